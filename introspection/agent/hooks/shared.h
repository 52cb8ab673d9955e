/* What the hooks and the agent share besides events: the values of their maps. */
#pragma once

#include <stdbool.h>

#include "introspection/agent/hooks/wine_protocol.h"
#include "introspection/wire.h"

#define AGENT_PRIORITY 99 /* real-time; no other process may have it */

/* So soon after the agent has sent its events, a deletion or a closed file waits for the next sending. */
#define BURST_NANOSECONDS 5000000

#define SHORT_OF_MEMORY 1
#define SHORT_OF_DISK 2

#define SLEEP_ORDERS 64

/* The place of a number's highest bit. */
static inline unsigned order_of(__u64 number)
{
    unsigned order = 0;

    for (unsigned step = 32; step; step /= 2)
        order += number >> order >> step ? step : 0;
    return order;
}

enum fork_purpose {
    FORK_FOR_SAMPLE,
    FORK_FOR_TRIGGER,
    FORK_FOR_ANALYST
};

/* The one value of the map "shared". */
struct hooks_shared {
    __u64 events_lost;
    __u64 frames, first_frame, last_frame, skips, skipped; /* as in struct wire_status */
    __u64 all_processors, more_blocks; /* the mask that affinity shows, and what statfs adds to the root */
    __u64 flushed;                     /* when the agent last sent its events */
    __u32 is_urgent;                   /* since then, there has been one that must not wait */
    __u32 agent_pid, gate_thread;
    __u32 recording;
    __u32 learning;   /* of the guest's own programs, each exec is reported all the same */
    __u32 triggering; /* an enum fork_purpose: what the agent's next fork is for */
    __u32 pauses;     /* the job's first socket for the internet is to be reported */
    __u32 gate_is_open, skipping;
    __u32 job_processes; /* those alive */
    __u32 last_instance;
    __u32 wine_server; /* its pid */
    __u32 wine_client_instance,
        wine_client_pid;            /* whose request it is working on; the first is 0 between them */
    __u32 wine_traces;              /* it is Wine 10 */
    __u8 wine_requests[WINE_CODES]; /* by code: an enum wine_request */
    __u32 last_program_id, last_map_id, last_link_id; /* BPF objects up to these are the monitor's */
    __u32 shortages;
    __u32 has_code_readers;     /* some process has been marked as one, so reads need a look */
    __u32 sleeps[SLEEP_ORDERS]; /* that the job has slept out, by the order of their nanoseconds */
};

/* Why a process's memory is worth keeping. */
enum dump_reason {
    DUMP_NONE,
    DUMP_COPY,   /* it is a fork of a process with code of its own */
    DUMP_SAMPLE, /* it is the job's first process, which may be an interpreter */
    DUMP_OWN,    /* it has code that is not from the image */
};

/* The map "processes", by pid. */
struct process {
    __u32 instance;
    bool of_job;
    bool launching; /* it is still the agent's code, preparing the job's first exec */
    __u8 dump;
    bool is_interpreter;
    bool is_loading; /* the next file that it maps as code is its program */
    bool compiles;   /* its anonymous code is its runtime's, as long as it has mapped none from outside the
                        image */
    __u32 complaints;
    __u64 mount_to_write;
    __u64 compiled_text; /* the handle of what Node is compiling */
    bool input_is_code,
        opens_code;           /* the agent sets these; the second is for the next stream that it opens */
    __u64 input, opened_code; /* the addresses of those open files */
};

/* The shells' own commands that are recorded. A probe's cookie is the index of its command. */
#define BUILTINS "export", "unset", "trap", "set", "alias", "source", "declare", "history", "disown"
#define BUILTIN_SOURCE 5
#define BUILTINS_OF_DASH 6 /* the first so many */

/* The map "timers", by the timer's address. */
struct job_timer {
    __s64 due, length;
    __u64 pid;
};

/* The map "written": the files that the job has changed since they were last kept. */
struct file_identity {
    __u64 device, inode; /* the device is in the kernel's form */
};

struct file_writer {
    __u32 instance;
    __u32 mapped; /* it may change again with no call to tell of it */
};

/* Kinds of event that ask something of the agent, and go no further. The second number is a thread's id. */
#define REQUEST_DUMP (KIND_END + 1)  /* the first is a dump_reason */
#define REQUEST_MEMFD (KIND_END + 2) /* the first is the new descriptor */
#define REQUEST_WINE                                                                                         \
    (KIND_END + 3) /* no numbers; its parts are a request's block, the reply's, and the data */
#define REQUEST_LAST_LOOK (KIND_END + 4) /* no numbers; the instance's window is about to go */
#define REQUEST_FLUSH (KIND_END + 5)     /* no numbers; the guest may be about to go down */
#define REQUEST_TRACE (KIND_END + 6)     /* no numbers; its part is a line that Wine wrote */
#define REQUEST_REBOOT (KIND_END + 7)    /* no numbers; the kernel has agreed to one */
#define REQUEST_PAUSE (KIND_END + 8)     /* no numbers */
