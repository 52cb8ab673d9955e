/* What each process's handles stand for, and how an exchange becomes an event. */
#include "introspection/agent/wine/exchange.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"

#define MOST_HANDLES 32768
#define STATUS_FAILED 0x80000000
#define STATUS_NO_SUCH_NAME 0xc0000034
#define STATUS_NO_SUCH_PATH 0xc000003a

static struct handles *find_process(const struct exchanges *exchanges, uint32_t pid)
{
    for (size_t i = exchanges->process_count; i-- > 0;)
        if (exchanges->processes[i].pid == pid)
            return &exchanges->processes[i];
    return NULL;
}

/* A kernel handle is a multiple of 4. A window's is even, and its upper half only counts reuses. */
static size_t index_of(uint32_t pid, uint32_t handle)
{
    return pid == WINDOWS_PID ? (handle & 0xffff) / 2 : handle / 4;
}

const char *exchanges_name(const struct exchanges *exchanges, uint32_t pid, uint32_t handle)
{
    const struct handles *handles = find_process(exchanges, pid);

    return handles && index_of(pid, handle) < handles->count ? handles->names[index_of(pid, handle)] : NULL;
}

/* Closings are not followed, since a handle's next opening says what it has become. */
void exchanges_remember(struct exchanges *exchanges, uint32_t pid, uint32_t handle, const char *name)
{
    struct handles *handles = find_process(exchanges, pid);
    size_t index = index_of(pid, handle);

    if (index >= MOST_HANDLES)
        return;
    if (!handles) {
        exchanges->processes = array_grow(exchanges->processes, exchanges->process_count, sizeof *handles);
        handles = &exchanges->processes[exchanges->process_count++];
        handles->pid = pid;
    }
    for (; handles->count <= index; handles->count++)
        handles->names = array_grow(handles->names, handles->count, sizeof *handles->names);

    char *copy = name ? xasprintf("%.*s", KEY_BYTES, name) : NULL;

    free(handles->names[index]);
    handles->names[index] = copy;
}

void exchange_remember(const struct exchange *exchange, uint32_t handle, const char *name)
{
    exchanges_remember(exchange->exchanges, exchange->event.pid, handle, name);
}

void exchanges_forget(struct exchanges *exchanges, uint32_t pid)
{
    struct handles *handles = find_process(exchanges, pid);

    if (!handles)
        return;
    while (handles->count)
        free(handles->names[--handles->count]);
    free(handles->names);
    *handles = exchanges->processes[--exchanges->process_count];
}

bool exchange_has_failed(const struct exchange *exchange)
{
    return exchange->reply.status & STATUS_FAILED;
}

void exchange_report(const struct exchange *exchange, enum wire_kind kind, const char *const *texts,
                     uint64_t first, uint64_t second)
{
    uint32_t status = exchange->reply.status;
    struct wire_event event = exchange->event;
    struct buffer parts = {0};

    event.kind = kind;
    event.flags &= FLAG_CUT;
    event.result = !exchange_has_failed(exchange)                                   ? 0
                   : status == STATUS_DENIED                                        ? -EACCES
                   : status == STATUS_NO_SUCH_NAME || status == STATUS_NO_SUCH_PATH ? -ENOENT
                                                                                    : -EINVAL;
    event.numbers[0] = first;
    event.numbers[1] = second;
    memset(event.lengths, 0, sizeof event.lengths);
    for (size_t i = 0; texts[i]; i++) {
        event.lengths[i] = (uint16_t)strnlen(texts[i], VALUE_BYTES);
        event.flags |= event.lengths[i] == VALUE_BYTES ? FLAG_CUT : 0;
        buffer_add(&parts, texts[i], event.lengths[i]);
    }
    exchange->exchanges->report(exchange->exchanges->context, &event, buffer_text(&parts));
    buffer_free(&parts);
}
