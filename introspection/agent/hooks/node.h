/*
 * Hooks for the code that Node evaluates. They read V8's strings, as laid out with 64-bit pointers. A string
 * may be a tree of pieces until it has been compiled, so it is read as the compiler returns.
 */
#pragma once

#include "introspection/agent/hooks/scripts.h"

#define V8_TAG 1
#define V8_TYPE_OFFSET 12 /* in a map; the rest are in a string */
#define V8_LENGTH_OFFSET 12
#define V8_CONTENT_OFFSET 16
#define V8_SLICE_OFFSET 24
#define V8_FORM_MASK 0x87 /* the highest bit says that it is no string */
#define V8_FLAT 0
#define V8_EXTERNAL 2
#define V8_SLICED 3
#define V8_ONE_BYTE 8

struct node_text {
    __u64 bytes, left;
    bool is_wide;
};

static long report_node_piece(__u32 index, struct node_text *text)
{
    __u64 length = text->left < PIECE_BYTES ? text->left : PIECE_BYTES;

    if (!begin_event(KIND_SCRIPT, 0, false))
        return 1;
    add_text(0, text->is_wide ? "utf-16" : "eval");
    if (bpf_probe_read_user(next_part(), length, (void *)text->bytes))
        return 1;
    end_part(1, length);
    text->bytes += length;
    text->left -= length;
    record.event.flags = (index ? FLAG_MORE : 0) |
                         (text->left && index + 1 == LIMIT_SCRIPT_BYTES / PIECE_BYTES ? FLAG_CUT : 0);
    submit_event(false);
    return !text->left;
}

/* A string that is not flat leads to one that is. An external one has its text behind a cached pointer. */
static __noinline void report_node_text(__u64 handle)
{
    __u64 string = user_pointer(handle) - V8_TAG, start = 0;
    __u64 length = (__u32)user_pointer(string + V8_LENGTH_OFFSET);

    for (int depth = 0; depth < 3; depth++) {
        __u64 type = (__u16)user_pointer(user_pointer(string) - V8_TAG + V8_TYPE_OFFSET);
        __u64 form = type & V8_FORM_MASK, width = type & V8_ONE_BYTE ? 1 : 2;

        if (form == V8_FLAT || form == V8_EXTERNAL) {
            __u64 content =
                form == V8_FLAT ? string + V8_CONTENT_OFFSET : user_pointer(string + V8_SLICE_OFFSET);
            struct node_text text = {content + start * width, length * width, width == 2};

            if (length && start + length <= (__u32)user_pointer(string + V8_LENGTH_OFFSET))
                bpf_loop(LIMIT_SCRIPT_BYTES / PIECE_BYTES, report_node_piece, &text, 0);
            return;
        }
        start += form == V8_SLICED ? user_pointer(string + V8_SLICE_OFFSET) >> 32 : 0;
        string = user_pointer(string + V8_CONTENT_OFFSET) - V8_TAG;
    }
}

static __always_inline int note_node_text(__u64 handle)
{
    struct process *process = current_process();

    if (process)
        process->compiled_text = handle;
    return 0;
}

/* Compiler::GetFunctionFromEval(source), for eval and Function */
SEC("uprobe")
int probe_node_eval(struct pt_regs *registers)
{
    return note_node_text(registers->di);
}

/* ScriptCompiler::CompileUnboundScript(isolate, source), for the module vm; the text is the source's first */
SEC("uprobe")
int probe_node_script(struct pt_regs *registers)
{
    return note_node_text(user_pointer(registers->si));
}

SEC("uretprobe")
int probe_node_compiled(struct pt_regs *registers)
{
    struct process *process = current_process();

    if (process && process->compiled_text)
        report_node_text(process->compiled_text);
    return note_node_text(0);
}
