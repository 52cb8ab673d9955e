#include "introspection/agent/scripts.h"

#include <bpf/bpf.h>
#include <string.h>

#include "common/interpreter.h"
#include "common/limits.h"
#include "common/memory.h"
#include "common/text.h"

#define SHORT_BYTES 64
#define INPUT "input"

static struct cursor part_of(const struct wire_event *event, const char *parts, size_t index)
{
    for (size_t i = 0; i < index; i++)
        parts += event->lengths[i];
    return (struct cursor){(const uint8_t *)parts, event->lengths[index]};
}

static void split_words(struct cursor rest, struct strings *words)
{
    while (rest.left) {
        size_t length = strnlen((const char *)rest.data, rest.left);

        strings_add(words, "%.*s", (int)length, (const char *)rest.data);
        rest = cursor_from(rest, length + 1);
    }
}

/* The process cannot run while the agent does, so it has read nothing yet. */
static void mark_reader(struct scripts *scripts, const struct wire_event *event, const char *parts)
{
    bool is_exec = event->kind == KIND_EXEC;
    struct process process;
    struct strings name = {0}, words = {0};

    if (bpf_map_lookup_elem(scripts->monitor->processes, &event->pid, &process) < 0 ||
        !process.is_interpreter || !event->lengths[0])
        return;
    split_words(part_of(event, parts, 0), &name);
    split_words(part_of(event, parts, is_exec ? 3 : 1), &words);

    const char *operand = is_exec       ? interpreter_operand(name.items[0], words.items)
                          : words.count ? words.items[0]
                                        : NULL;

    if (operand && (!*operand || text_fits_any(operand, DESCRIPTOR_PATHS))) {
        *(*operand ? &process.opens_code : &process.input_is_code) = true;
        bpf_map_update_elem(scripts->monitor->processes, &event->pid, &process, BPF_EXIST);
        scripts->monitor->shared->has_code_readers = true;
    }
    strings_free(&words);
    strings_free(&name);
}

/* An empty piece that is cut tells the host that some were left out. */
static bool has_room(struct scripts *scripts, struct wire_event event, size_t *count, size_t length)
{
    if (++*count <= LIMIT_SCRIPT_EVENTS && scripts->bytes + length <= LIMIT_SCRIPTS_BYTES) {
        scripts->bytes += length;
        return true;
    }
    event.kind = KIND_SCRIPT;
    event.flags = FLAG_CUT;
    memset(event.lengths, 0, sizeof event.lengths);
    if (!scripts->has_omitted)
        outbox_add_event(scripts->outbox, event, "");
    scripts->has_omitted = true;
    return false;
}

void scripts_flush(struct scripts *scripts)
{
    if (!scripts->input.length)
        return;
    scripts->first.lengths[1] = (uint16_t)(scripts->input.length - strlen(INPUT));
    if (has_room(scripts, scripts->first, &(size_t){0}, scripts->input.length))
        outbox_add_event(scripts->outbox, scripts->first, scripts->input.data);
    buffer_clear(&scripts->input);
}

static void take_input(struct scripts *scripts, const struct wire_event *event, struct cursor bytes)
{
    if (event->instance != scripts->first.instance ||
        scripts->input.length + bytes.left > 2 * LIMIT_ARGV_BYTES)
        scripts_flush(scripts);
    if (!scripts->input.length) {
        scripts->first = *event;
        buffer_add_text(&scripts->input, INPUT);
    }
    buffer_add(&scripts->input, bytes.data, bytes.left);
}

/* Short texts have a limit of their own, so that a loop of them cannot push out a long one. */
bool scripts_collect(struct scripts *scripts, const struct wire_event *event, const char *parts)
{
    size_t length = event->lengths[1];

    if (event->kind == KIND_SCRIPT && cursor_starts_with(part_of(event, parts, 0), INPUT)) {
        take_input(scripts, event, part_of(event, parts, 1));
        return true;
    }
    scripts_flush(scripts);
    if ((event->kind == KIND_EXEC && !event->result) ||
        (event->kind == KIND_BUILTIN && cursor_starts_with(part_of(event, parts, 0), "source")))
        mark_reader(scripts, event, parts);
    if (event->kind == KIND_BUILTIN)
        return !has_room(scripts, *event, &scripts->builtins, length);
    return event->kind == KIND_SCRIPT &&
           !has_room(scripts, *event,
                     length < SHORT_BYTES && !(event->flags & FLAG_MORE) ? &scripts->short_texts
                                                                         : &scripts->long_texts,
                     length);
}
