#include "reports/model/actions.h"

#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>

#include "common/limits.h"

static void describe_signal(struct buffer *text, json_object *event)
{
    const char *name = sigabbrev_np((int)(json_int(event, "signal") & 0xff));

    name ? buffer_printf(text, "SIG%s", name) : buffer_printf(text, "signal %ld", json_int(event, "signal"));
    buffer_printf(text, " to %s (pid %ld)", json_text(event, "name"), json_int(event, "target"));
}

static void describe_credentials(struct buffer *text, json_object *event)
{
    buffer_printf(text, "uid %ld, gid %ld, capabilities %#lx", json_int(event, "user"),
                  json_int(event, "group"), json_int(event, "capabilities"));
}

static void describe_ptrace(struct buffer *text, json_object *event)
{
    if (json_int(event, "target"))
        buffer_printf(text, "attach to %s (pid %ld)", json_text(event, "name"), json_int(event, "target"));
    else
        buffer_add_text(text, "ask to be traced");
}

static void describe_injection(struct buffer *text, json_object *event)
{
    buffer_printf(text, "write to the memory of pid %ld", json_int(event, "target"));
}

static void describe_code(struct buffer *text, json_object *event)
{
    buffer_printf(text, "%ld bytes of %s made %sexecutable", json_int(event, "length"),
                  *json_text(event, "path") ? json_text(event, "path") : "anonymous memory",
                  json_flag(event, "write") ? "writable and " : "");
}

static void describe_bpf(struct buffer *text, json_object *event)
{
    buffer_printf(text, "load a program of type %ld", json_int(event, "type"));
}

static void describe_mount(struct buffer *text, json_object *event)
{
    uint64_t flags = (uint64_t)json_int(event, "flags");
    const char *how = flags & MS_REMOUNT                            ? "remount"
                      : flags & MS_BIND                             ? "bind"
                      : flags & (MS_PRIVATE | MS_SLAVE | MS_SHARED) ? "propagation"
                                                                    : json_text(event, "type");

    buffer_printf(text, "%s on %s (%s)", *json_text(event, "source") ? json_text(event, "source") : "none",
                  json_text(event, "path"), *how ? how : "attach");
}

static void describe_namespaces(struct buffer *text, json_object *event)
{
    static const struct {
        uint64_t flag;
        const char *name;
    } kinds[] = {{CLONE_NEWUSER, "user"},     {CLONE_NEWNS, "mount"}, {CLONE_NEWPID, "pid"},
                 {CLONE_NEWNET, "net"},       {CLONE_NEWUTS, "uts"},  {CLONE_NEWIPC, "ipc"},
                 {CLONE_NEWCGROUP, "cgroup"}, {CLONE_NEWTIME, "time"}};

    buffer_add_text(text, json_text(event, "call"));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((uint64_t)json_int(event, "flags") & kinds[i].flag)
            buffer_printf(text, " %s", kinds[i].name);
}

static void add_name(struct buffer *text, const char *const *names, size_t count, int64_t number)
{
    if (number >= 0 && (size_t)number < count && names[number])
        buffer_printf(text, "%s ", names[number]);
    else
        buffer_printf(text, "%ld ", number);
}

static void describe_socket(struct buffer *text, json_object *event)
{
    static const char *const families[] = {
        [AF_INET] = "inet",     [AF_INET6] = "inet6", [AF_NETLINK] = "netlink",
        [AF_PACKET] = "packet", [AF_ALG] = "alg",     [AF_VSOCK] = "vsock"};
    static const char *const types[] = {
        [SOCK_STREAM] = "stream", [SOCK_DGRAM] = "datagram", [SOCK_RAW] = "raw"};

    add_name(text, families, COUNT_OF(families), json_int(event, "family"));
    add_name(text, types, COUNT_OF(types), json_int(event, "type"));
    buffer_printf(text, "socket, protocol %ld", json_int(event, "protocol"));
}

/* With no function, the detail is one member of the event. */
static const struct kind {
    const char *event, *member;
    void (*describe)(struct buffer *text, json_object *event);
} kinds[] = {
    {"signal", NULL, describe_signal},
    {"name", "name", NULL},
    {"credentials", NULL, describe_credentials},
    {"ptrace", NULL, describe_ptrace},
    {"inject", NULL, describe_injection},
    {"code", NULL, describe_code},
    {"module", "name", NULL},
    {"bpf", NULL, describe_bpf},
    {"mount", NULL, describe_mount},
    {"unmount", "path", NULL},
    {"namespace", NULL, describe_namespaces},
    {"chroot", "path", NULL},
    {"socket", NULL, describe_socket},
    {"unix_connect", "path", NULL},
    {"unix_bind", "path", NULL},
    {"tamper", "how", NULL},
};

struct actions actions_make(void)
{
    return (struct actions){table_make(SIZE_MAX), json_object_new_object()};
}

void actions_free(struct actions *actions)
{
    table_free(&actions->table);
    json_object_put(actions->counts);
}

static void add_action(struct actions *actions, const struct processes *processes, json_object *event,
                       const char *detail)
{
    const char *name = json_text(event, "event"), *failure = processes_error(event);
    int64_t process = processes_id(processes, event), listed = json_int(actions->counts, name);
    char *key = xasprintf("%s %ld %s %s", name, process, failure ? failure : "", detail);
    json_object *row = table_row_if(&actions->table, key, listed < LIMIT_REPORT_ACTIONS);

    if (table_row_is_new(row)) {
        json_set_int(actions->counts, name, listed + 1);
        json_set_text(row, "action", name);
        json_set_text(row, "detail", detail);
        json_set_text(row, "error", failure);
        json_set_int(row, "process", process);
        json_set(row, "t", processes_time(processes, json_int(event, "time")));
    }
    if (row)
        json_set_int(row, "count", json_int(row, "count") + (uint32_t)json_int(event, "repeat"));
    free(key);
}

/* The C library tries nscd's socket for every name that it looks up. */
char *actions_describe(json_object *event)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        struct buffer detail = {0};

        if (!json_text_is(event, "event", kind->event) || json_text_is(event, "path", "/var/run/nscd/socket"))
            continue;
        kind->describe ? kind->describe(&detail, event)
                       : buffer_add_text(&detail, json_text(event, kind->member));
        return buffer_release(&detail);
    }
    return NULL;
}

void actions_take(struct actions *actions, const struct processes *processes, json_object *event)
{
    char *detail = actions_describe(event);

    if (detail)
        add_action(actions, processes, event, detail);
    free(detail);
}
