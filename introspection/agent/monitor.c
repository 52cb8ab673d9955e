#include "introspection/agent/monitor.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <signal.h>
#include <sys/mman.h>

#include "common/embed.h"
#include "common/text.h"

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

bool monitor_attach(struct monitor *monitor, bool with_wine, event_taker *take, void *context,
                    struct error *error)
{
    struct bpf_object *object = bpf_object__open_mem(hooks_object.data, hooks_object.size, NULL);
    struct bpf_program *hook;

    if (!object)
        return error_system(error, "cannot read the hooks");
    bpf_object__for_each_program (hook, object)
        if (text_starts_with(bpf_program__name(hook), "wine_"))
            bpf_program__set_autoload(hook, with_wine);
    if (bpf_object__load(object) < 0)
        return error_system(error, "the kernel refused the hooks");
    bpf_object__for_each_program (hook, object)
        if (bpf_program__autoload(hook) && !text_starts_with(bpf_program__name(hook), "probe_") &&
            !bpf_program__attach(hook))
            return error_system(error, "cannot attach %s", bpf_program__section_name(hook));

    void *shared = mmap(NULL, sizeof *monitor->shared, PROT_READ | PROT_WRITE, MAP_SHARED,
                        bpf_object__find_map_fd_by_name(object, "shared"), 0);
    int events = bpf_object__find_map_fd_by_name(object, "events");

    *monitor = (struct monitor){.shared = shared,
                                .object = object,
                                .ring = ring_buffer__new(events, take_record, monitor, NULL),
                                .events = events,
                                .processes = bpf_object__find_map_fd_by_name(object, "processes"),
                                .written = bpf_object__find_map_fd_by_name(object, "written"),
                                .stirs = bpf_object__find_map_fd_by_name(object, "stirs"),
                                .timers = bpf_object__find_map_fd_by_name(object, "timers"),
                                .take = take,
                                .context = context};
    if (shared == MAP_FAILED || !monitor->ring)
        return error_system(error, "cannot map the hooks' memory");
    return true;
}

void monitor_guard_hooks(struct monitor *monitor)
{
    monitor->shared->last_program_id = last_id(bpf_prog_get_next_id);
    monitor->shared->last_map_id = last_id(bpf_map_get_next_id);
    monitor->shared->last_link_id = last_id(bpf_link_get_next_id);
}

void monitor_drain(struct monitor *monitor)
{
    ring_buffer__consume(monitor->ring);
}

void monitor_release(struct monitor *monitor, uint32_t pid)
{
    struct process process;

    if (bpf_map_lookup_elem(monitor->processes, &pid, &process) == 0 && process.of_job) {
        process.of_job = false;
        bpf_map_update_elem(monitor->processes, &pid, &process, BPF_EXIST);
        monitor->shared->job_processes--;
    }
}

void monitor_disown(struct monitor *monitor)
{
    uint32_t pid;

    for (const uint32_t *last = NULL; bpf_map_get_next_key(monitor->processes, last, &pid) == 0; last = &pid)
        monitor_release(monitor, pid);
    monitor->shared->job_processes = 0;
}

void monitor_report_ends(const struct monitor *monitor, struct outbox *outbox)
{
    struct process process;
    uint32_t pid;

    for (const uint32_t *last = NULL; bpf_map_get_next_key(monitor->processes, last, &pid) == 0; last = &pid)
        if (bpf_map_lookup_elem(monitor->processes, &pid, &process) == 0 && process.of_job)
            outbox_report(
                outbox,
                (struct wire_event){
                    .kind = KIND_EXIT, .instance = process.instance, .pid = pid, .numbers = {SIGKILL}},
                "", 0);
}
