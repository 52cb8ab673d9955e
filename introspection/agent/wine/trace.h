/* Makes events of the lines that hooks/wine_trace.h takes. */
#pragma once

#include "introspection/agent/wine/calls.h"

/* Starts zeroed, but for the first two of `calls`, and `send`. */
struct trace {
    struct calls calls;
    /* Gives the host more of the next event's content. */
    void (*send)(void *context, const void *bytes, size_t length);

    struct module {
        uint32_t pid;
        uint64_t address;
        bool is_program, is_runtime; /* the second is for the files of PowerShell and .NET */
        bool is_stock;               /* it is the image's own, and runs no script or package */
    } * modules;
    size_t module_count, messages, contents, content_bytes;
    int64_t started; /* when the job did, in seconds since 1970 */
};

/* Takes a REQUEST_TRACE. The process must not have gone on from an urgent one yet. */
void trace_take(struct trace *trace, const struct wire_event *event, const char *line);
/* The module that Wine has loaded at that address, or NULL. */
const struct module *trace_find_module(const struct trace *trace, uint32_t pid, uint64_t address);
/* Whether it is a Windows process that has run only the image's own code. */
bool trace_is_stock_process(const struct trace *trace, uint32_t pid);
/* Sends a program that was only in memory. `how` is the event's `op`. */
void trace_keep(struct trace *trace, const struct wire_event *about, const char *how, struct cursor bytes);
void trace_forget(struct trace *trace, uint32_t pid);
void trace_free(struct trace *trace);
