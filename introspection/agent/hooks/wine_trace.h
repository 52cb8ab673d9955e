/*
 * Takes the lines that Wine 10 and our Windows programs write to Linux's standard error: API calls, loaded
 * libraries and Wine's own messages. Each starts with a process's and a thread's number, or with TOLD_MARK.
 */
#pragma once

#include "introspection/agent/hooks/files.h"
#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/windows/told.h"

#define SYSTEM_CALL_WRITE_32 4
#define NUMBERS_BYTES 10 /* "0020:0024:" */
#define VERB_BYTES 5     /* "Call " or "Ret  " */

struct api_use {
    __u32 instance;
    char name[44];
};

/* How many lines an instance has written about a function. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, 8192);
    __type(key, struct api_use);
    __type(value, __u32);
} api_uses SEC(".maps");

/* A loop of calls would otherwise wake the agent for each. The last line that is reported is marked as cut.
 */
static __noinline bool is_within_limit(void)
{
    struct api_use use = {.instance = record.event.instance};

    for (int i = 0; i < (int)sizeof use.name && record.parts[NUMBERS_BYTES + VERB_BYTES + i] != '('; i++)
        use.name[i] = record.parts[NUMBERS_BYTES + VERB_BYTES + i];
    bpf_map_update_elem(&api_uses, &use, &(__u32){0}, BPF_NOEXIST);

    __u32 *lines = bpf_map_lookup_elem(&api_uses, &use);

    if (!lines || *lines >= 2 * LIMIT_CALLS_OF_ONE)
        return false;
    record.event.flags |= ++*lines == 2 * LIMIT_CALLS_OF_ONE ? FLAG_CUT : 0;
    return true;
}

/* The write is refused, so the line is in nobody's output. Wine does not mind. */
SEC("?lsm/file_permission")
int wine_on_trace(__u64 *context)
{
    struct hooks_shared *state = context[1] & MAY_WRITE ? get_shared() : NULL;

    if (!state || !state->wine_traces)
        return 0;

    struct pt_regs *registers = (void *)bpf_task_pt_regs(bpf_get_current_task_btf());
    __u64 call = registers->orig_ax, bx = registers->bx, cx = registers->cx, di = registers->di,
          si = registers->si, length = (__u32)registers->dx;
    bool is_narrow = call == SYSTEM_CALL_WRITE_32;
    const void *line = (void *)(is_narrow ? (__u32)cx : si);
    char start[NUMBERS_BYTES + VERB_BYTES + 1] = "";

    if ((!is_narrow && call != SYSTEM_CALL_WRITE) || (__u32)(is_narrow ? bx : di) != STANDARD_ERROR ||
        length < sizeof start || bpf_probe_read_user(start, sizeof start, line))
        return 0;

    bool is_told = has_name(start, TOLD_MARK, sizeof TOLD_MARK - 1),
         is_call = has_name(start + NUMBERS_BYTES, "Call ", VERB_BYTES),
         is_return = has_name(start + NUMBERS_BYTES, "Ret  ", VERB_BYTES);

    if (!is_told &&
        (start[4] != ':' || start[NUMBERS_BYTES - 1] != ':' ||
         !(is_call || is_return || has_name(start + NUMBERS_BYTES, "trace:", 6) ||
           has_name(start + NUMBERS_BYTES, "Starti", 6) || has_name(start + NUMBERS_BYTES, "fixme:", 6) ||
           has_name(start + NUMBERS_BYTES, "err:", 4))))
        return 0;
    if (length > WINE_LINE_BYTES)
        length = WINE_LINE_BYTES;
    if (begin_event(REQUEST_TRACE, 0, false) && bpf_probe_read_user(record.parts, length, line) == 0 &&
        (!(is_call || is_return) || is_within_limit())) {
        end_part(0, length);
        submit_event(is_told || is_return);
    }
    return -EPERM;
}
