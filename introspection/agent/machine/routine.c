#include "introspection/agent/machine/routine.h"

#include <ctype.h>
#include <stdint.h>

#include "common/buffer.h"

static void add_without_digits(struct buffer *text, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!isdigit((unsigned char)bytes[i]))
            buffer_add(text, bytes + i, 1);
}

/* FNV-1a, of the program and its arguments. */
static uint64_t hash_of(const struct wire_event *exec, const char *parts)
{
    const __u16 *lengths = exec->lengths;
    struct buffer text = {0};
    uint64_t hash = 0xcbf29ce484222325;

    buffer_add(&text, parts, lengths[0]);
    add_without_digits(&text, parts + lengths[0] + lengths[1] + lengths[2], lengths[3]);
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ text.data[i]) * 0x100000001b3;
    buffer_free(&text);
    return hash;
}

bool routine_has(const struct routine *routine, const struct wire_event *exec, const char *parts)
{
    uint64_t hash = hash_of(exec, parts);

    for (size_t i = 0; i < routine->count; i++)
        if (routine->hashes[i] == hash)
            return true;
    return false;
}

void routine_learn(struct routine *routine, const struct wire_event *exec, const char *parts)
{
    if (routine->count < ROUTINE_COMMANDS && !routine_has(routine, exec, parts))
        routine->hashes[routine->count++] = hash_of(exec, parts);
}
