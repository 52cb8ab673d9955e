#include "introspection/agent/monitor.h"

#include <bpf/libbpf.h>
#include <string.h>
#include <sys/mman.h>

#include "common/embed.h"

extern const struct embedded hooks_object;

static int take_event(void *outbox, void *record, size_t size)
{
    struct wire_event event;

    (void)size;
    memcpy(&event, record, sizeof event);
    outbox_add_event(outbox, event, (const char *)record + sizeof event);
    return 0;
}

bool monitor_attach(struct monitor *monitor, struct outbox *outbox, struct error *error)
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

    monitor->shared = shared;
    monitor->ring =
        ring_buffer__new(bpf_object__find_map_fd_by_name(object, "events"), take_event, outbox, NULL);
    return (shared != MAP_FAILED && monitor->ring) || error_system(error, "cannot map the hooks' memory");
}

int monitor_fd(const struct monitor *monitor)
{
    return ring_buffer__epoll_fd(monitor->ring);
}

void monitor_drain(struct monitor *monitor)
{
    ring_buffer__consume(monitor->ring);
}
