#include "reports/model/analyst.h"

#include <netinet/in.h>
#include <stdio.h>

#include "common/limits.h"
#include "reports/support/table.h"

#define KEY_BYTES 128

enum {
    BY_ANALYST = 1,
    BY_OTHERS = 2
};

static const char *key_of(char key[KEY_BYTES], unsigned protocol, const char *address, unsigned port,
                          unsigned source_port)
{
    snprintf(key, KEY_BYTES, "%u %.64s %u %u", protocol, address, protocol == IPPROTO_ICMP ? 0 : port,
             protocol == IPPROTO_ICMP ? 0 : source_port);
    return key;
}

static void note_socket(struct analyst *analyst, struct arena *arena, const struct event *event, size_t who)
{
    char key[KEY_BYTES];

    key_of(key, (uint16_t)event->protocol, event->address, (uint16_t)event->port,
           (uint16_t)event->source_port);

    size_t known = map_count(analyst->sockets, key);

    if (!(known & who))
        map_set(arena, &analyst->sockets, arena_text(arena, key), GSIZE_TO_POINTER(known | who));
}

static bool is_running(const struct process_tree *tree, int64_t pid)
{
    FOR_EACH (const struct process, process, tree->all)
        if (process->pid == pid && !process->replaced && !process->status.has_ended)
            return true;
    return false;
}

bool analyst_take(struct analyst *analyst, struct process_tree *tree, const struct event *event)
{
    struct arena *arena = tree->causes.arena;
    bool is_analysts = event->flags & FLAG_ANALYST;

    if (!analyst->is_present)
        return false;
    if (event->kind == KIND_CONNECT || event->kind == KIND_CONNECTED || event->kind == KIND_SEND)
        note_socket(analyst, arena, event, is_analysts ? BY_ANALYST : BY_OTHERS);
    if (!is_analysts)
        return false;
    causes_note_analyst(&tree->causes, event);
    if (event->kind == KIND_EXEC && event->result == 0 && list_count(analyst->commands) < LIMIT_LIVE_ACTS)
        list_add(arena, &analyst->commands,
                 NEW(arena, struct analyst_command, event->time, program_of_exec(arena, event).command));
    if (event->kind == KIND_SIGNAL && event->result == 0 && !analyst->has_signalled)
        analyst->has_signalled = is_running(tree, event->target_pid);
    return true;
}

/* A socket that had no port yet when it was reported is known only by where it led. */
bool analyst_made_flow(const struct analyst *analyst, unsigned protocol, const char *address, unsigned port,
                       unsigned source_port)
{
    char key[KEY_BYTES];

    return (map_count(analyst->sockets, key_of(key, protocol, address, port, source_port))
                ?: map_count(analyst->sockets, key_of(key, protocol, address, port, 0))) == BY_ANALYST;
}
