/* What the libFuzzer targets share. seeds.py writes inputs in the shapes that they take. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "common/stored/json.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

/* A big-endian number, or 0 past the end. */
static inline uint32_t take_number(struct cursor *input, size_t width)
{
    uint32_t number = 0;

    if (!cursor_take_number(input, width, &number))
        input->left = 0;
    return number;
}

/* The bytes up to the next NUL. */
static inline struct cursor take_text(struct cursor *input)
{
    struct cursor text = {input->data, strnlen((const char *)input->data, input->left)};

    cursor_take(input, text.left + (text.left < input->left));
    return text;
}

/* A copy in a block of exactly its size, so that ASan sees a read past it. The caller frees its data. */
static inline struct cursor copy_exactly(struct cursor bytes)
{
    return (struct cursor){memcpy(xcalloc(bytes.left, 1), bytes.data, bytes.left), bytes.left};
}

static inline void require_valid_json(json_object *value)
{
    const char *text = json_compact(value);
    json_object *again = json_parse_object(text, strlen(text));

    require(again, "what is written is JSON in valid UTF-8");
    json_object_put(again);
}

static inline void try_writer(void (*write)(struct buffer *, json_object *), json_object *value)
{
    struct buffer text = {0};

    write(&text, value);
    buffer_free(&text);
}
