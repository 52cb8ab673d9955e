/* What the sample did that is neither about a path nor an IP connection: the report's `actions`. */
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>

#include "common/limits.h"
#include "introspection/receiver/kinds.h"
#include "reports/model/model.h"

static char *describe_signal(const struct event *event)
{
    const char *name = sigabbrev_np((int)(event->signal & 0xff));

    return name ? xasprintf("SIG%s to %s (pid %ld)", name, event->name, event->target_pid)
                : xasprintf("signal %ld to %s (pid %ld)", event->signal, event->name, event->target_pid);
}

static char *describe_mount(const struct event *event)
{
    const char *how = event->bits & MS_REMOUNT                            ? "remount"
                      : event->bits & MS_BIND                             ? "bind"
                      : event->bits & (MS_PRIVATE | MS_SLAVE | MS_SHARED) ? "propagation"
                                                                          : event->filesystem;

    return xasprintf("%s on %s (%s)", *event->source ? event->source : "none", event->path,
                     *how ? how : "attach");
}

static char *describe_namespaces(const struct event *event)
{
    static const struct {
        int64_t flag;
        const char *name;
    } kinds[] = {{CLONE_NEWUSER, "user"},     {CLONE_NEWNS, "mount"}, {CLONE_NEWPID, "pid"},
                 {CLONE_NEWNET, "net"},       {CLONE_NEWUTS, "uts"},  {CLONE_NEWIPC, "ipc"},
                 {CLONE_NEWCGROUP, "cgroup"}, {CLONE_NEWTIME, "time"}};
    struct buffer text = {0};

    buffer_add_text(&text, event->call);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (event->bits & kinds[i].flag)
            buffer_printf(&text, " %s", kinds[i].name);
    return buffer_release(&text);
}

static void add_name(struct buffer *text, const char *const *names, size_t count, int64_t number)
{
    if (number >= 0 && (size_t)number < count && names[number])
        buffer_printf(text, "%s ", names[number]);
    else
        buffer_printf(text, "%ld ", number);
}

static char *describe_socket(const struct event *event)
{
    static const char *const families[] = {
        [AF_INET] = "inet",     [AF_INET6] = "inet6", [AF_NETLINK] = "netlink",
        [AF_PACKET] = "packet", [AF_ALG] = "alg",     [AF_VSOCK] = "vsock"};
    static const char *const types[] = {
        [SOCK_STREAM] = "stream", [SOCK_DGRAM] = "datagram", [SOCK_RAW] = "raw"};
    struct buffer text = {0};

    add_name(&text, families, COUNT_OF(families), event->family);
    add_name(&text, types, COUNT_OF(types), event->type);
    buffer_printf(&text, "socket, protocol %ld", event->protocol);
    return buffer_release(&text);
}

static char *describe_builtin(const struct event *event)
{
    struct buffer text = {0};

    buffer_add_text(&text, event->name);
    FOR_EACH (const char, word, event->argv)
        buffer_printf(&text, " %s", word);
    return buffer_release(&text);
}

static char *describe(const struct event *event)
{
    switch (event->kind) {
    case KIND_SIGNAL:
        return describe_signal(event);
    case KIND_NAME:
    case KIND_MODULE:
        return xstrdup(event->name);
    case KIND_CREDENTIALS:
        return xasprintf("uid %ld, gid %ld, capabilities %#lx", event->user, event->group,
                         event->capabilities);
    case KIND_PTRACE:
        return event->target_pid ? xasprintf("attach to %s (pid %ld)", event->name, event->target_pid)
                                 : xstrdup("ask to be traced");
    case KIND_INJECT:
        return xasprintf("write to the memory of pid %ld", event->target_pid);
    case KIND_CODE:
        return xasprintf("%ld bytes of %s made %sexecutable", event->length,
                         *event->path ? event->path : "anonymous memory",
                         event->flags & FLAG_WRITE ? "writable and " : "");
    case KIND_BPF:
        return xasprintf("load a program of type %ld", event->type);
    case KIND_MOUNT:
        return describe_mount(event);
    case KIND_NAMESPACE:
        return describe_namespaces(event);
    case KIND_SOCKET:
        return describe_socket(event);
    case KIND_UNMOUNT:
    case KIND_CHROOT:
    case KIND_UNIX_CONNECT:
    case KIND_UNIX_BIND:
        /* The C library tries this socket for every name that it looks up. */
        return text_is(event->path, "/var/run/nscd/socket") ? NULL : xstrdup(event->path);
    case KIND_TAMPER:
        return xstrdup(event->how);
    case KIND_BUILTIN:
        return describe_builtin(event);
    case KIND_INQUIRY:
        return xstrdup(event->of);
    default:
        return NULL;
    }
}

/* Shells ask about the machine as they start, and the image's own scripts are full of built-in commands. */
static bool is_routine(const struct act *act)
{
    const struct program *program = &act->process->program;

    return act->event->kind == KIND_INQUIRY
               ? text_ends_with(program->exe, "sh") || program->emulator
               : act->event->kind == KIND_BUILTIN && model_is_stock_script(act->model, program);
}

const char *action_describe(const struct act *act)
{
    if (is_routine(act))
        return NULL;
    return arena_take(act->arena, describe(act->event));
}

static const char *key_of(const struct act *act, const char *failure, const char *detail)
{
    return arena_printf(act->arena, "%d %ld %s %s", act->event->kind, act->process->id, failure ?: "",
                        detail);
}

const struct action *action_find(const struct act *act, const char *detail)
{
    return map_get(act->model->latest_actions, key_of(act, NULL, detail));
}

/* Each kind has its own limit, so none can push out another. */
void actions_take(const struct act *act)
{
    struct model *model = act->model;
    const char *detail = action_describe(act);

    if (!detail)
        return;

    const char *name = kind_describe(act->event->kind)->name, *failure = event_error(act->event);
    struct action *action =
        table_row(act->arena, &model->actions, key_of(act, failure, detail), sizeof *action,
                  map_count(model->action_counts, name) < LIMIT_REPORT_ACTIONS ? SIZE_MAX : 0);

    if (action && !action->action) {
        *action = (struct action){
            name, detail, failure, act->process, act->time, 0, (int64_t)list_count(model->actions.rows) - 1};
        map_tally(act->arena, &model->action_counts, name);
        map_set(act->arena, &model->latest_actions, key_of(act, NULL, detail), action);
    }
    if (action)
        action->count += (uint32_t)act->event->repeat;
}
