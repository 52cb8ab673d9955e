#include "introspection/agent/monitor.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>

#include "common/embed.h"

extern const struct embedded hooks_object;

static int take_record(void *context, void *record, size_t size)
{
    const struct monitor *monitor = context;

    (void)size;
    monitor->take(monitor->context, record, (const char *)record + sizeof(struct wire_event));
    return 0;
}

static uint32_t last_id(int (*next)(uint32_t, uint32_t *))
{
    uint32_t id = 0;

    while (next(id, &id) == 0)
        continue;
    return id;
}

bool monitor_attach(struct monitor *monitor, event_taker *take, void *context, struct error *error)
{
    struct bpf_object *object = bpf_object__open_mem(hooks_object.data, hooks_object.size, NULL);
    struct bpf_program *hook;

    if (!object || bpf_object__load(object) < 0)
        return error_system(error, "the kernel refused the hooks");
    bpf_object__for_each_program (hook, object)
        if (!bpf_program__attach(hook))
            return error_system(error, "cannot attach %s", bpf_program__section_name(hook));

    void *shared = mmap(NULL, sizeof *monitor->shared, PROT_READ | PROT_WRITE, MAP_SHARED,
                        bpf_object__find_map_fd_by_name(object, "shared"), 0);

    *monitor = (struct monitor){.shared = shared,
                                .ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "events"),
                                                         take_record, monitor, NULL),
                                .processes = bpf_object__find_map_fd_by_name(object, "processes"),
                                .written = bpf_object__find_map_fd_by_name(object, "written"),
                                .stirs = bpf_object__find_map_fd_by_name(object, "stirs"),
                                .take = take,
                                .context = context};
    if (shared == MAP_FAILED || !monitor->ring)
        return error_system(error, "cannot map the hooks' memory");
    monitor->shared->last_program_id = last_id(bpf_prog_get_next_id);
    monitor->shared->last_map_id = last_id(bpf_map_get_next_id);
    monitor->shared->last_link_id = last_id(bpf_link_get_next_id);
    return true;
}

int monitor_fd(const struct monitor *monitor)
{
    return ring_buffer__epoll_fd(monitor->ring);
}

void monitor_drain(struct monitor *monitor)
{
    ring_buffer__consume(monitor->ring);
}
