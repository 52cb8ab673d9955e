/* Reads one line of JSON with simdjson, which has no C interface of its own. It builds no tree. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum value_type {
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_TRUE,
    VALUE_ITEM /* one text of an array */
};

/* Its texts last until the next line is read. */
struct json_pair {
    const char *key;
    enum value_type type;
    int64_t number;
    const char *text;
};

struct json_line *json_line_make(void);
void json_line_free(struct json_line *line);
/* Calls `take` for each member of those types. Fails unless the bytes are one object in valid UTF-8. */
bool json_line_read(struct json_line *line, const uint8_t *bytes, size_t length,
                    void (*take)(void *context, const struct json_pair *pair), void *context);

#ifdef __cplusplus
}
#endif
