/*
 * The protocol between the host and the agent: little-endian frames, each a header and a bounded payload.
 * The hooks write events in this form too, so the header uses only the kernel's types.
 */
#pragma once

#include <linux/types.h>

#define WIRE_VERSION 10
#define WIRE_MAGIC 0xd37a
#define WIRE_MAX_PAYLOAD 60000

struct wire_header {
    __u16 magic, type;
    __u32 length;
};

enum wire_type {
    /* To the agent. A job is SYNC, any number of the next four, and START. */
    WIRE_SYNC = 1, /* struct wire_sync; answered by WIRE_HELLO */
    WIRE_FILE,     /* struct wire_file, then a path: makes that file */
    WIRE_DATA,     /* more of its contents */
    WIRE_ARGUMENT, /* the first is the program's path */
    WIRE_VARIABLE, /* NAME=VALUE */
    WIRE_START,    /* the name of the user to run the program as */
    WIRE_STOP,     /* asks for a last WIRE_STATUS */
    WIRE_POLL,  /* asks for a WIRE_STATUS; the guest has no timer for that, which would cut its skips short */
    WIRE_GRANT, /* struct wire_grant; answers a status that is `asking` */
    WIRE_ZEROS, /* a __u32; stands for a WIRE_DATA of that many zeros */
    WIRE_OPEN,  /* in place of WIRE_START: the arguments are for the desktop's driver */
    WIRE_REST, /* asks for a status that is RESTING; then nothing runs, and nothing is sent, until the next */
    WIRE_WAKE, /* with a struct wire_sync if it is now another guest, restored from a checkpoint */
    WIRE_GO,   /* a __s64: a live job is watched for that much guest time from now */
    WIRE_BOOT, /* ends a reboot's frames, which are any number of WIRE_CARRY; a struct wire_sync */

    /* From the agent. It is silent between jobs, so a snapshot never holds half a frame. */
    WIRE_HELLO = 0x100, /* a __u32 of WIRE_VERSION; also sent once at boot */
    WIRE_EVENT,         /* struct wire_event, then its parts */
    WIRE_STATUS,        /* struct wire_status */
    WIRE_CONTENT,       /* more of the bytes that the next event with a content is about */

    /* Both ways. */
    WIRE_CARRY = 0x200, /* something that outlasts a reboot; the host keeps it unread */
    WIRE_SESSION,       /* struct wire_session, then its bytes */
};

#define WIRE_TRIGGER_BOOT 1
#define WIRE_TRIGGER_LOGIN 2
#define WIRE_TRIGGER_REBOOT 4

#define WIRE_MACHINE_MAGIC 0x656e6968

/* What the agent needs before there is a root. On a boot, the scratch disk starts with it. */
struct wire_machine {
    __u32 magic, seed;
    __s64 date;
    __u32 age; /* seconds of uptime */
    __u32 cpus, disk_gib;
    __u32 waits; /* it greets the host before it has a root, and then takes a reboot's frames */
    char name[36], zone[48], locale[16]; /* the last two are empty for the image's own */
};

enum wire_pause {
    WIRE_PAUSE_NEVER,
    WIRE_PAUSE_AT_START,
    WIRE_PAUSE_AT_NETWORK
};

/* A session is a command, a shell or a copy in a live guest. One piece is under way in each direction. */
enum wire_session_step {
    SESSION_OPEN,   /* a wire_session_kind, with its flags; texts that each end with a NUL: the user, the
                       variables, an empty one, the arguments */
    SESSION_INPUT,  /* none is the end of input; answered by SESSION_TAKEN */
    SESSION_RESIZE, /* rows << 16 | columns */
    SESSION_MORE,   /* answers an output */
    SESSION_CLOSE,

    SESSION_TAKEN, /* this and the rest are from the agent */
    SESSION_OUTPUT,
    SESSION_ERRORS,
    SESSION_ENDED, /* a status of wait, or a negative errno */
};

enum wire_session_kind {
    SESSION_COMMAND,
    SESSION_SHELL, /* a command on a terminal */
    SESSION_PUT,   /* the arguments are a path, a name for when that is a folder, and a mode */
    SESSION_GET,   /* a path */
    SESSION_TOUCH, /* the display: threes of an X11 event's type, and its detail or its x and y */
    SESSION_KINDS,
    SESSION_AS_SAMPLE = 0x100
};

struct wire_session {
    __u32 id, step;
    __s32 number;
};

#define WIRE_SESSION_BYTES 57344
#define WIRE_ANALYST 0x80000000U /* in the instance of every process that is the analyst's */

/* A trigger event's `login`. */
enum wire_cause {
    WIRE_CAUSE_BOOT,
    WIRE_CAUSE_LOGIN,
    WIRE_CAUSE_TASK,
    WIRE_CAUSE_ANALYST
};

struct wire_sync {
    __s64 date; /* nanoseconds since 1970 */
    __u8 seed[64];
    __s64 guest_time,
        longest_guest_time; /* the second, if the job wakes, or what it left is first due, by then */
    __u8 record;            /* 0 for a job of our own, during which the guest may start what it likes */
    __u8 real_time, triggers;
    __u8 lab; /* statuses are to say whether it is `connected` */
    __u8 interacts;
    __u8 live;   /* it is watched until WIRE_STOP */
    __u8 pauses; /* an enum wire_pause */
    __u8 may_reboot;
    __u32 memory_mib; /* of RAM for the job, or 0 */
    __u32 prolongs;   /* a restored guest is watched for `guest_time` from now */
};

/* The guest may skip to `until`, as long as its count of frames is this one. */
struct wire_grant {
    __u64 frames;
    __s64 until;
    __u64 paced; /* that only keeps up with real time, and is no skip */
};

enum wire_use {
    USE_PROGRAM,   /* the job starts in its folder */
    USE_COMPANION, /* is left out if its path is taken */
    USE_INPUT,     /* the program's standard input; the path is ignored */
    USE_SYSTEM,    /* is added to the end of one of root's files, which is made if its folder exists */
    USE_LINK,      /* a NUL and its target follow the path; is left out if that is taken */
    USE_BAIT,      /* is left out if its path is taken; it and its new folders belong to their home's owner */
};

struct wire_file {
    __u32 mode, use;
};

#define WIRE_JOB_FOLDER "/tmp"
#define WIRE_NOTICE_DESCRIPTOR 1000 /* a write to it is a notice, with a NUL between each two parts */

enum wire_halt {
    HALT_NONE,
    HALT_PAUSING, /* it has come to its wire_pause, and waits for WIRE_REST */
    HALT_RESTING,
    HALT_REBOOTING, /* all WIRE_CARRY have been sent */
    HALT_TOO_LARGE, /* it would reboot, but for the size of its changes */
};

/* Guest times are nanoseconds of its CLOCK_MONOTONIC. */
struct wire_status {
    __u64 time, started, end; /* `end` is when the agent means to stop watching */
    __u64 events_lost;
    __u64 skips, skipped;                  /* how many, and their sum */
    __u64 frames, first_frame, last_frame; /* both ways; the times of those since the last status, or 0 */
    __u32 files_omitted, dumps_omitted;    /* contents that were not sent */
    __u32 processes;                       /* the job's that are alive */
    __s32 start_error;                     /* the errno that kept the program from starting */
    __s32 wait_status;                     /* of the job's first process, or -1 while it lives */
    __u8 idle;                             /* nothing but the agent was ready to run */
    __u8 last;            /* the job has ended or was stopped, and every event has been sent */
    __u8 asking;          /* it is idle, and would skip if its network is quiet */
    __u8 connected;       /* it has a TCP connection to the outside that may yet bring something */
    __u8 settled;         /* a live job has come to where a run would end */
    __u8 attended;        /* its idle time is to pass at the real pace */
    __u8 halt;            /* an enum wire_halt */
    __u8 interrupted;     /* the reboot was not the job's wish, and it was still running */
    __u32 events_dropped; /* the receiver fills this in */
};

/* The table in receiver/kinds.c names each kind's numbers and parts. */
enum wire_kind {
    KIND_FORK = 1, /* the event is the child's */
    KIND_EXEC,
    KIND_EXIT,
    KIND_OPEN,
    KIND_FIND,  /* only when it fails */
    KIND_WRITE, /* once for each file and instance */
    KIND_TRUNCATE,
    KIND_DELETE,
    KIND_MAKE,
    KIND_RENAME,
    KIND_LINK,
    KIND_SYMLINK,
    KIND_CHMOD,
    KIND_CHOWN,
    KIND_XATTR,
    KIND_CHATTR,
    KIND_TIMES,
    KIND_CONNECT,   /* sent as the attempt begins */
    KIND_CONNECTED, /* sent if it returns */
    KIND_SEND,      /* once for each destination of datagrams, source port and instance */
    KIND_LISTEN,
    KIND_SOCKET, /* of any kind but TCP, UDP and Unix */
    KIND_UNIX_CONNECT,
    KIND_UNIX_BIND,
    KIND_SIGNAL,
    KIND_NAME,
    KIND_CREDENTIALS,
    KIND_PTRACE,
    KIND_INJECT,
    KIND_CODE,
    KIND_MODULE,
    KIND_BPF,
    KIND_MOUNT,
    KIND_UNMOUNT,
    KIND_NAMESPACE,
    KIND_CHROOT,
    KIND_TAMPER,
    KIND_OUTPUT, /* this and the rest are the agent's own */
    KIND_USER,
    KIND_SCHEDULE,
    KIND_DROPPED,
    KIND_ORIGINAL,
    KIND_MEMORY,
    KIND_TRIGGER, /* the instance is that of the fork which follows */
    KIND_LAUNCH,  /* this and the rest are about Wine: a Linux process has become a Windows one */
    KIND_REGISTRY,
    KIND_MUTEX,
    KIND_WINDOW,
    KIND_SCREEN,    /* its content is rows of pixels, compressed by zlib */
    KIND_COMPLAINT, /* an interpreter wrote to its standard error, wherever that leads */
    KIND_QUESTION,  /* a read of the job's standard input, when it was given none; once for each instance */
    KIND_SHORTAGE,  /* these two are the agent's own, as the watch ends */
    KIND_ASLEEP,
    KIND_SCRIPT,   /* a piece of the code that an interpreter evaluates, or reads from a stream */
    KIND_BUILTIN,  /* a shell runs one of its own commands, with these expanded arguments */
    KIND_INQUIRY,  /* a call that asks for the machine's size; once for each instance */
    KIND_DESKTOP,  /* these three are the word of the desktop's driver */
    KIND_PICTURE,  /* its content is a PNG */
    KIND_OBTAINED, /* its content is a file that a page or a macro gave, which the host is to detonate */
    KIND_NOTICE,   /* the word of the package driver */
    KIND_CALL,     /* these three are about Wine 10: a call of Windows' API, or of .NET by PowerShell */
    KIND_WINDOWS,  /* its `op` says what: a reach into another process, a library, a pipe, a message... */
    KIND_LOADED,   /* its content is a program that was in memory */
    KIND_END,
};

enum wire_flag {
    FLAG_CUT = 1 << 0,    /* a part or a content was too long to send whole */
    FLAG_SAMPLE = 1 << 1, /* the fork that starts the job */
    FLAG_READ = 1 << 2,   /* these five: what an open asked for, or did */
    FLAG_WRITE = 1 << 3,
    FLAG_CREATE = 1 << 4,
    FLAG_EXECUTE = 1 << 5,
    FLAG_FOLDER = 1 << 6,
    FLAG_SCRIPT = 1 << 7, /* these three: what an exec ran */
    FLAG_DELETED = 1 << 8,
    FLAG_MEMFD = 1 << 9,
    FLAG_REMOVE = 1 << 10,       /* an extended attribute is removed, not set */
    FLAG_INPUT_SOCKET = 1 << 11, /* these two: the new program's standard input; only an IP socket counts */
    FLAG_INPUT_PIPE = 1 << 12,
    FLAG_SERVED = 1 << 13,  /* Wine's server did it, at the instance's request */
    FLAG_MORE = 1 << 14,    /* the piece goes on from the instance's last */
    FLAG_ANALYST = 1 << 15, /* the receiver sets this, by the instance */
};

#define WIRE_PIXEL_BYTES 4 /* blue, green, red and one unused */

#define WIRE_NUMBERS 3
#define WIRE_PARTS 4

struct wire_event {
    __u64 sequence; /* from 1 in each job, with no gaps */
    __u64 time;
    __u32 repeat;   /* how many times in a row it happened; everything below is the same each time */
    __u32 instance; /* a process has a new instance after each fork and exec, and no number is used twice */
    __u32 pid, ppid, uid;
    __s32 result; /* 0, or a negative errno */
    __u16 kind, flags;
    __u16 lengths[WIRE_PARTS];
    __u32 reserved;
    __u64 numbers[WIRE_NUMBERS];
};

/* A stretch of a process's memory. A dump is its stretches, end to end. */
struct wire_region {
    __u64 address, length;
};

struct wire_socket {
    __u8 family, type;
    __u16 protocol, port;
    __u16 source_port; /* 0 until the socket has one */
    __u8 address[16];
};
