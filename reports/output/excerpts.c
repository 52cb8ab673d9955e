#include "reports/output/excerpts.h"

#include <glib.h>
#include <string.h>

#include "common/text.h"

#define PAGE_BYTES 12000
#define ROW_BYTES 2500
#define MEMBER_BYTES 600
#define MATCHES 20
#define CONTEXT_BYTES 80

static json_object *abridge(json_object *value, size_t most, const char *section, const char *key)
{
    size_t bytes = strlen(json_compact(value));

    if (bytes <= most)
        return json_object_get(value);

    json_object *stub = json_object_new_object();
    char *pointer = xasprintf("%s/%s", section, key);

    json_set_text(stub, "see_section", pointer);
    json_set_int(stub, json_count(value) ? "rows" : "bytes", (int64_t)(json_count(value) ?: bytes));
    free(pointer);
    return stub;
}

static size_t add_rows(json_object *page, json_object *list, const char *section, size_t offset)
{
    json_object *rows = json_set_array(page, "rows");

    for (size_t bytes = 0; offset < json_count(list) && bytes < PAGE_BYTES; offset++) {
        char *key = xasprintf("%zu", offset);

        bytes +=
            strlen(json_compact(json_append(rows, abridge(json_at(list, offset), ROW_BYTES, section, key))));
        free(key);
    }
    return offset;
}

static const char *start_of_character(const char *text, size_t offset)
{
    return text + text_prefix_length(text, offset);
}

json_object *excerpts_page(json_object *documents)
{
    json_object *query = json_at(documents, 0), *page = json_object_new_object(), *value = NULL;
    const char *section = json_text(query, "section");
    size_t offset = (size_t)MAX(json_int(query, "offset"), 0), total = 0, next = 0;

    if (json_pointer_get(json_at(documents, 1), section, &value) != 0) {
        json_set_text(page, "error", "the report has no such section; the section \"\" lists them");
    } else if (json_object_is_type(value, json_type_array)) {
        total = json_count(value);
        next = add_rows(page, value, section, offset);
    } else if (json_object_is_type(value, json_type_object)) {
        json_object *members = json_set_object(page, "members");

        json_object_object_foreach (value, key, member)
            json_set(members, key, abridge(member, MEMBER_BYTES, section, key));
    } else if (json_object_is_type(value, json_type_string)) {
        const char *text = json_as_text(value), *start = start_of_character(text, offset);
        size_t length = text_prefix_length(start, PAGE_BYTES);

        total = strlen(text);
        next = (size_t)(start - text) + length;
        json_set(page, "text", json_object_new_string_len(start, (int)length));
    } else {
        json_set(page, "value", json_object_get(value));
    }
    if (total)
        json_set_int(page, "total", (int64_t)total);
    if (next < total)
        json_set_int(page, "next_offset", (int64_t)next);
    return page;
}

static void find_in(json_object *value, const char *section, const char *wanted, json_object *matches)
{
    const char *text = json_as_text(value), *found = strcasestr(text, wanted);

    if (json_count(matches) == MATCHES)
        return;
    if (found) {
        const char *start = start_of_character(text, (size_t)MAX(found - text - CONTEXT_BYTES, 0));
        json_object *match = json_append_object(matches);

        json_set_text(match, "section", section);
        json_set(
            match, "text",
            json_object_new_string_len(start, (int)text_prefix_length(start, (size_t)3 * CONTEXT_BYTES)));
    }
    for (size_t i = 0; i < json_count(value); i++) {
        char *inner = xasprintf("%s/%zu", section, i);

        find_in(json_at(value, i), inner, wanted, matches);
        free(inner);
    }
    if (!json_object_is_type(value, json_type_object))
        return;
    json_object_object_foreach (value, key, member) {
        char *inner = xasprintf("%s/%s", section, key);

        find_in(member, inner, wanted, matches);
        free(inner);
    }
}

json_object *excerpts_find(json_object *documents)
{
    json_object *matches = json_object_new_array();
    const char *wanted = json_text(json_at(documents, 0), "text");

    if (*wanted)
        find_in(json_at(documents, 1), "", wanted, matches);
    return matches;
}
