/*
 * Hooks for the code that interpreters run. Those named probe_* are uprobes, which the agent places on
 * functions of the image's interpreters. Their arguments are in di, si and dx.
 */
#pragma once

#include "introspection/agent/hooks/record.h"

#define PIECE_BYTES LIMIT_ARGV_BYTES
#define BUILTIN_WORDS 12
#define WORD_BYTES 1024
#define PERL_TEXT_OFFSET 16 /* sv_u, in every Perl since 5.10 */
#define PHP_TEXT_OFFSET 24  /* val, in a zend_string */

static __always_inline __u64 user_pointer(__u64 address)
{
    __u64 pointer = 0;

    bpf_probe_read_user(&pointer, sizeof pointer, (void *)address);
    return pointer;
}

/* Returns 1 after the last piece, as bpf_loop wants. */
static long report_evaluated_piece(__u32 index, __u64 *text)
{
    if (!begin_event(KIND_SCRIPT, 0, false))
        return 1;
    add_text(0, "eval");

    long size = bpf_probe_read_user_str(next_part(), PIECE_BYTES, (void *)*text);

    if (size <= 1)
        return 1;
    end_part(1, size - 1);
    record.event.flags =
        (index ? FLAG_MORE : 0) |
        (size == PIECE_BYTES && index + 1 == LIMIT_SCRIPT_BYTES / PIECE_BYTES ? FLAG_CUT : 0);
    submit_event(false);
    *text += size - 1;
    return size < PIECE_BYTES;
}

static __always_inline int report_evaluated(__u64 text)
{
    if (text)
        bpf_loop(LIMIT_SCRIPT_BYTES / PIECE_BYTES, report_evaluated_piece, &text, 0);
    return 0;
}

/* evalstring(text), in both bash and dash */
SEC("uprobe")
int probe_shell(struct pt_regs *registers)
{
    return report_evaluated(registers->di);
}

/* Perl_lex_start(interpreter, scalar), where a file has no scalar */
SEC("uprobe")
int probe_perl(struct pt_regs *registers)
{
    return report_evaluated(user_pointer(registers->si + PERL_TEXT_OFFSET));
}

/* compile_string(text) */
SEC("uprobe")
int probe_php(struct pt_regs *registers)
{
    return report_evaluated(registers->di + PHP_TEXT_OFFSET);
}

/* PySys_Audit("compile", "yO", text). The constants may not be paged in, so this sleeps, before any event. */
SEC("uprobe.s")
int probe_python(struct pt_regs *registers)
{
    char event[sizeof "compile"] = "", format = 0;

    bpf_copy_from_user(event, sizeof event, (void *)registers->di);
    if (bpf_strncmp(event, sizeof event, "compile"))
        return 0;
    bpf_copy_from_user(&format, 1, (void *)registers->si);
    return format == 'y' ? report_evaluated(registers->dx) : 0;
}

/* bash has a list of cells, each with the next and a pointer to a word's pointer. dash has an array. */
static __always_inline int report_builtin(struct pt_regs *registers, __u64 place, bool is_list)
{
    static const char names[][8] = {BUILTINS};
    __u64 index = bpf_get_attach_cookie(registers);

    if (index >= sizeof names / sizeof *names || !begin_event(KIND_BUILTIN, 0, false))
        return 0;
    add_text(0, names[index]);
    for (int i = 0; i < BUILTIN_WORDS; i++) {
        __u64 word = user_pointer(is_list ? user_pointer(place + sizeof place) : place);
        long size = bpf_probe_read_user_str(next_part(), WORD_BYTES, (void *)word);

        if (!word)
            break;
        /* dash's empty word lies in a page that it may never have touched. A failed read leaves zeros. */
        size = size > 0 ? size : 1;
        record.event.lengths[1] += size;
        record.used += size;
        place = is_list ? user_pointer(place) : place + sizeof place;
    }
    submit_event(index == BUILTIN_SOURCE);
    return 0;
}

SEC("uprobe")
int probe_bash_builtin(struct pt_regs *registers)
{
    return report_builtin(registers, registers->di, true);
}

SEC("uprobe")
int probe_dash_builtin(struct pt_regs *registers)
{
    return report_builtin(registers, registers->si + sizeof(__u64), false);
}

static __always_inline struct process *code_reader(void)
{
    struct hooks_shared *state = get_shared();

    return state && state->has_code_readers ? current_process() : NULL;
}

/* A long here-document is a deleted file. */
static __noinline void note_opened_code(struct file *file)
{
    struct process *process = code_reader();
    struct inode *inode = AS(file, file)->f_inode;

    if (process && process->opens_code && ((inode->i_mode & S_IFMT) == S_IFIFO || !inode->i_nlink)) {
        process->opens_code = false;
        process->opened_code = (__u64)file;
    }
}

struct read_code {
    __u64 bytes, left;
};

static long report_read_piece(__u32 index, struct read_code *code)
{
    __u64 length = code->left < PIECE_BYTES ? code->left : PIECE_BYTES;

    if (!begin_event(KIND_SCRIPT, 0, false))
        return 1;
    add_text(0, "input");
    if (bpf_probe_read_user(next_part(), length, (void *)code->bytes))
        return 1;
    end_part(1, length);
    record.event.flags = FLAG_MORE;
    submit_event(false);
    code->bytes += length;
    code->left -= length;
    return !code->left;
}

SEC("fexit/vfs_read")
int after_read(void *context)
{
    struct process *process = code_reader();

    if (!process)
        return 0;

    __u64 file = argument(context, 0);
    struct read_code code = {argument(context, 1), returned(context)};

    if (file != process->opened_code && (!process->input_is_code || file != process->input))
        return 0;
    if ((long)code.left > 0)
        bpf_loop(LIMIT_SCRIPT_BYTES / PIECE_BYTES, report_read_piece, &code, 0);
    return 0;
}

/* A file that is opened later may get the same address. */
SEC("lsm/file_free_security")
int on_file_freed(void *context)
{
    struct process *process = code_reader();

    if (process && process->opened_code == argument(context, 0))
        process->opened_code = 0;
    return 0;
}
