#include "reports/sigma/index.h"

#include <string.h>

#define BUCKET_BITS 16

_Static_assert(FIELDS < UINT8_MAX, "a guard names its field in one byte");

struct guard {
    const char *piece;
    uint32_t length, offset; /* the second is that of the letters which it is found by */
    uint32_t rule, older;    /* the second is the next in its bucket, or 0 */
    uint8_t source, field;
};

struct rule_index {
    GArray *guards; /* from 1 */
    bool is_guarded[SOURCES][FIELDS];
    uint32_t newest[1 << BUCKET_BITS];
    uint8_t sizes[1 << BUCKET_BITS];
};

size_t guards_keep_better(struct buffer *guards, size_t first, size_t second, size_t first_worth,
                          size_t second_worth)
{
    size_t added = guards->length - second;

    if (second_worth > first_worth)
        memmove(guards->data + first, guards->data + second, added);
    guards->length = second_worth > first_worth ? first + added : second;
    buffer_add(guards, "", 0);
    return MAX(first_worth, second_worth);
}

struct rule_index *index_make(void)
{
    struct rule_index *index = xcalloc(1, sizeof *index);

    index->guards = g_array_set_size(g_array_new(false, true, sizeof(struct guard)), 1);
    return index;
}

void index_free(struct rule_index *index)
{
    if (index)
        g_array_unref(index->guards);
    free(index);
}

/* Setting the bit 0x20 makes a letter small. That it also joins some other bytes does no harm in a hash. */
static uint32_t bucket_of(enum source source, enum field field, const char *letters)
{
    const uint8_t *bytes = (const uint8_t *)letters;
    uint32_t key = (bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | 0x202020) +
                   ((field * SOURCES + source) << 20);

    return key * 0x9e3779b1U >> (32 - BUCKET_BITS);
}

/* Of a piece's letters, those in the emptiest bucket are taken, and of those the last: paths start alike. */
void index_add(struct rule_index *index, enum source source, const char *guards, size_t rule)
{
    for (const char *end; (end = strchr(guards, *GUARD_END)); guards = end + 1) {
        struct guard guard = {guards + 1, (uint32_t)(end - guards - 1), .rule = (uint32_t)rule,
                              .source = (uint8_t)source, .field = (uint8_t)*guards};
        uint32_t chosen = 0;

        for (uint32_t at = 0; at + GUARD_LEAST_BYTES <= guard.length; at++) {
            uint32_t bucket = bucket_of(source, guard.field, guard.piece + at);

            if (!at || index->sizes[bucket] <= index->sizes[chosen]) {
                chosen = bucket;
                guard.offset = at;
            }
        }
        guard.older = index->newest[chosen];
        index->newest[chosen] = index->guards->len;
        index->sizes[chosen] += index->sizes[chosen] < UINT8_MAX;
        index->is_guarded[source][guard.field] = true;
        g_array_append_val(index->guards, guard);
    }
}

void index_search(const struct rule_index *index, enum source source, const struct fact *part,
                  void (*found)(void *context, size_t rule), void *context)
{
    const struct guard *guards = (const struct guard *)index->guards->data;

    for (const struct field_text *held = part->texts; held < part->texts + part->count; held++) {
        size_t length = index->is_guarded[source][held->field] ? strlen(held->text) : 0;

        for (size_t at = 0; at + GUARD_LEAST_BYTES <= length; at++)
            for (const struct guard *guard =
                     &guards[index->newest[bucket_of(source, held->field, held->text + at)]];
                 guard != guards; guard = &guards[guard->older])
                if (guard->field == held->field && guard->source == source && guard->offset <= at &&
                    strncasecmp(held->text + at - guard->offset, guard->piece, guard->length) == 0)
                    found(context, guard->rule);
    }
}
