/* One process opens another, reads or writes its memory, or makes it run something. The server does it all.
 */
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "introspection/agent/wine/exchange.h"

#define HANDLE_MARK                                                                                          \
    "#" /* a handle to a process or a thread is remembered as this and the process's number                  \
         */
#define MOST_THREADS 65536

enum apc_type {
    APC_USER = 1,
    APC_MAP_VIEW = 11,
    APC_MAP_VIEW_EX,
    APC_UNMAP_VIEW,
    APC_CREATE_THREAD
};

/* Processes and threads draw their numbers, which are multiples of 4, from one pool. */
static struct member *member_of(struct exchanges *exchanges, uint32_t number)
{
    if (number / 4 >= MOST_THREADS)
        return NULL;
    for (; exchanges->member_count <= number / 4; exchanges->member_count++)
        exchanges->members =
            array_grow(exchanges->members, exchanges->member_count, sizeof *exchanges->members);
    return &exchanges->members[number / 4];
}

static void note_owner(struct exchanges *exchanges, uint32_t number, uint32_t process)
{
    struct member *member = member_of(exchanges, number);

    if (member)
        member->process = process;
}

void reach_meet(const struct exchange *exchange, const char *program)
{
    uint32_t number = exchange->reply.fields[0];
    struct member *member = member_of(exchange->exchanges, number);

    if (!member)
        return;
    free(member->program);
    *member = (struct member){number, exchange->event.pid, xstrdup(program ?: ""), false, false};
    note_owner(exchange->exchanges, exchange->reply.fields[1], number);
}

static struct member *find_process(const struct exchanges *exchanges, uint32_t pid, uint32_t handle)
{
    const char *name = exchanges_name(exchanges, pid, handle);
    size_t index = name && *name == *HANDLE_MARK ? strtoul(name + 1, NULL, 10) / 4 : 0;

    return index && index < exchanges->member_count && exchanges->members[index].program
               ? &exchanges->members[index]
               : NULL;
}

const char *exchanges_program(const struct exchanges *exchanges, uint32_t pid, uint32_t handle)
{
    const struct member *process = find_process(exchanges, pid, handle);

    return process && process->pid != pid ? process->program : NULL;
}

static struct member find_member(const struct exchanges *exchanges, uint32_t pid)
{
    for (size_t i = 0; i < exchanges->member_count; i++)
        if (exchanges->members[i].pid == pid)
            return exchanges->members[i];
    return (struct member){0};
}

bool exchanges_is_altered(const struct exchanges *exchanges, uint32_t pid)
{
    return find_member(exchanges, pid).is_altered;
}

bool exchanges_is_entered(const struct exchanges *exchanges, uint32_t pid)
{
    return find_member(exchanges, pid).is_entered;
}

static void remember_process(const struct exchange *exchange, uint32_t handle, uint32_t number)
{
    char name[16];

    snprintf(name, sizeof name, HANDLE_MARK "%u", number);
    exchange_remember(exchange, handle, name);
}

/* A handle of unknown origin was inherited or handed over, and leads to another process all but always. */
static void report(struct exchange *exchange, const char *operation, uint32_t handle, uint64_t address,
                   uint64_t length)
{
    struct member *target = find_process(exchange->exchanges, exchange->event.pid, handle);
    char place[24];

    if (handle >= THIS_PROCESS - 1 || (target && target->pid == exchange->event.pid))
        return;
    if (target) {
        target->is_altered |= text_fits_any(operation, "unmap write_image");
        target->is_entered |= !text_fits_any(operation, "open read terminate");
    }
    snprintf(place, sizeof place, "%#lx", address);
    exchange_report(exchange, KIND_WINDOWS,
                    (const char *[]){operation, target ? target->program : "", place, NULL},
                    target ? target->pid : 0, length);
}

/* After its type, a call has four bytes of flags or of a handle, and then its function or its address. */
static void take_apc(struct exchange *exchange)
{
    static const char *const operations[] = {[APC_USER] = "apc",
                                             [APC_MAP_VIEW] = "map",
                                             [APC_MAP_VIEW_EX] = "map",
                                             [APC_UNMAP_VIEW] = "unmap",
                                             [APC_CREATE_THREAD] = "thread"};
    uint64_t type = cursor_little(exchange->data, 0, 4);
    uint32_t handle = exchange->request.fields[0];

    /* The user's own threads get most of these, and their handles may be copies. */
    if (type < COUNT_OF(operations) && operations[type] &&
        (type != APC_USER || find_process(exchange->exchanges, exchange->event.pid, handle)))
        report(exchange, operations[type], handle,
               cursor_little(exchange->data, type == APC_USER ? 16 : 8, 8), 0);
}

static void take_new_thread(struct exchange *exchange)
{
    const struct member *process =
        find_process(exchange->exchanges, exchange->event.pid, exchange->request.fields[0]);
    const char *name = exchanges_name(exchange->exchanges, exchange->event.pid, exchange->request.fields[0]);
    uint32_t owner = process                         ? process->process
                     : name && *name == *HANDLE_MARK ? (uint32_t)strtoul(name + 1, NULL, 10)
                                                     : 0;

    for (size_t i = 0; !owner && i < exchange->exchanges->member_count; i++)
        if (exchange->exchanges->members[i].pid == exchange->event.pid &&
            exchange->exchanges->members[i].process == 4 * i)
            owner = (uint32_t)(4 * i);
    note_owner(exchange->exchanges, exchange->reply.fields[0], owner);
    remember_process(exchange, exchange->reply.fields[1], owner);
}

void reach_take(struct exchange *exchange)
{
    const uint32_t *asked = exchange->request.fields, *given = exchange->reply.fields;
    uint64_t address = asked[1] | (uint64_t)asked[2] << 32;
    const struct member *thread;

    if (exchange_has_failed(exchange))
        return;
    switch (exchange->kind) {
    case WINE_NEW_PROCESS:
        remember_process(exchange, given[2], given[1]);
        break;
    case WINE_NEW_THREAD:
        take_new_thread(exchange);
        break;
    case WINE_OPEN_PROCESS:
        remember_process(exchange, given[0], asked[0]);
        report(exchange, "open", given[0], asked[1], 0);
        break;
    case WINE_OPEN_THREAD:
        thread = member_of(exchange->exchanges, asked[0]);
        remember_process(exchange, given[0], thread ? thread->process : 0);
        break;
    case WINE_READ_MEMORY:
        report(exchange, "read", asked[0], address, exchange->request.reply_room);
        break;
    case WINE_WRITE_MEMORY:
        report(exchange, cursor_starts_with(exchange->data, "MZ") ? "write_image" : "write", asked[0],
               address, exchange->request.data_bytes);
        break;
    case WINE_SET_CONTEXT:
        if (!given[0] && find_process(exchange->exchanges, exchange->event.pid, asked[0]))
            report(exchange, "context", asked[0], 0, 0);
        break;
    case WINE_TERMINATE_PROCESS:
        if (asked[0] && !given[0])
            report(exchange, "terminate", asked[0], 0, 0);
        break;
    case WINE_QUEUE_APC:
        take_apc(exchange);
        break;
    default:
        break;
    }
}
