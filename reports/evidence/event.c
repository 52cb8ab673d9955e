#include "reports/evidence/event.h"

#include <string.h>
#include <sys/mman.h>

#include "common/limits.h"
#include "introspection/receiver/kinds.h"
#include "reports/evidence/json_line.h"

#define MAX_LINE_BYTES (1 * MIB) /* more than any frame can become */
#define STRETCH_BYTES (4 * MIB)  /* after which a mapped file's pages are let go */
#define WORD sizeof(uint64_t)
#define WORDS (sizeof(struct event) / WORD)
_Static_assert(sizeof(struct event) % WORD == 0 && WORDS <= UINT8_MAX, "the log numbers words with one byte");

/* clang-format off */
#define AS(key, member) {key, _Generic((struct event){0}.member, int64_t: VALUE_NUMBER, const char *: VALUE_TEXT, \
                                       GPtrArray *: VALUE_ITEM), offsetof(struct event, member)}
#define IS(member) AS(#member, member)
static const struct member {
    const char *key;
    enum value_type type;
    size_t offset;
} members[] = {
    AS("image", instance), IS(parent), IS(replaced), IS(time), IS(pid), IS(ppid), IS(uid), IS(result), IS(repeat),
    IS(status), IS(mode), AS("flags", bits), IS(family), IS(type), IS(protocol), IS(port), IS(source_port),
    AS("target", target_pid), IS(signal), IS(user), IS(group), IS(capabilities), IS(length), IS(fd), IS(id),
    IS(size), IS(login), IS(ours), IS(opened), IS(width), IS(height), IS(left), IS(earlier),
    IS(path), IS(to), IS(target), IS(name), IS(exe), IS(invoked), IS(cwd), IS(address), IS(source),
    AS("type", filesystem), IS(call), IS(how), IS(data), IS(line), IS(sha256), IS(command), IS(op), IS(key),
    IS(value), IS(title), IS(of), IS(argv)};
/* clang-format on */

struct decoding {
    struct arena *arena;
    GHashTable *offsets[VALUE_ITEM + 1]; /* by type and key; for VALUE_TRUE, the flag instead */
    GHashTable *kinds;
    struct event event;
    bool is_event;
};

struct event event_make(enum wire_kind kind)
{
    struct event event = {.kind = kind};

    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (members[i].type == VALUE_TEXT)
            *(const char **)((char *)&event + members[i].offset) = "";
    return event;
}

static void take_pair(void *context, const struct json_pair *pair)
{
    struct decoding *decoding = context;
    size_t offset = map_count(decoding->offsets[pair->type], pair->key);

    if (!offset && pair->type == VALUE_TEXT && text_is(pair->key, "event")) {
        decoding->event.kind = (enum wire_kind)map_count(decoding->kinds, pair->text);
        decoding->is_event = *pair->text;
    } else if (pair->type == VALUE_TRUE) {
        decoding->event.flags |= offset;
    } else if (offset) {
        void *member = (char *)&decoding->event + offset;

        if (pair->type == VALUE_NUMBER)
            *(int64_t *)member = pair->number;
        else if (pair->type == VALUE_TEXT)
            *(const char **)member = arena_text(decoding->arena, pair->text);
        else
            list_add(decoding->arena, member, arena_text(decoding->arena, pair->text));
    }
}

size_t events_decode(struct arena *arena, struct cursor lines, bool is_mapped, struct event_sink sink)
{
    struct decoding decoding = {.arena = arena};
    struct json_line *parser = json_line_make();
    const struct event blank = event_make(0);
    size_t damaged = 0, released = 0;

    for (size_t i = 0; i < COUNT_OF(members); i++)
        map_set(arena, &decoding.offsets[members[i].type], members[i].key,
                GSIZE_TO_POINTER(members[i].offset));
    for (unsigned bit = 0; flag_name(bit); bit++)
        map_set(arena, &decoding.offsets[VALUE_TRUE], flag_name(bit), GSIZE_TO_POINTER(1UL << bit));
    for (unsigned kind = KIND_FORK; kind < KIND_END; kind++)
        map_set(arena, &decoding.kinds, kind_describe(kind)->name, GSIZE_TO_POINTER(kind));
    for (struct cursor rest = lines; rest.left;) {
        struct cursor line = cursor_trim(cursor_take_line(&rest));

        decoding.event = blank;
        decoding.is_event = false;
        if (line.left <= MAX_LINE_BYTES &&
            json_line_read(parser, line.data, line.left, take_pair, &decoding) && decoding.is_event)
            sink.take(sink.context, &decoding.event);
        else
            damaged += line.left > 0;
        if (is_mapped && lines.left - rest.left > released + STRETCH_BYTES)
            madvise((void *)lines.data, released = lines.left - rest.left, MADV_DONTNEED);
    }
    json_line_free(parser);
    return damaged;
}

const char *event_error(const struct event *event)
{
    if (event->result >= 0)
        return NULL;
    return (event->result > -4096 ? strerrorname_np((int)-event->result) : NULL) ?: "unknown";
}

/* An entry is the number and the value of each word that differs from the last event's, then WORDS. */
void event_log_add(struct event_log *log, const struct event *event)
{
    uint8_t entry[WORDS * (1 + WORD) + 1], *end = entry;

    for (size_t i = 0; i < WORDS; i++) {
        if (memcmp((const char *)event + i * WORD, (char *)&log->last + i * WORD, WORD) != 0) {
            *end++ = (uint8_t)i;
            end = mempcpy(end, (const char *)event + i * WORD, WORD);
        }
    }
    *end++ = WORDS;
    buffer_add(&log->changes, entry, (size_t)(end - entry));
    memcpy(&log->last, event, sizeof *event);
}

bool event_log_next(struct cursor *rest, struct event *event)
{
    const uint8_t *word;

    while ((word = cursor_take(rest, 1)) && *word != WORDS)
        cursor_copy(rest, (char *)event + *word * WORD, WORD);
    return word != NULL;
}
