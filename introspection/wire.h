/*
 * The protocol between the host and the agent: little-endian frames, each a header and a bounded payload.
 * The hooks write events in this form too, so the header uses only the kernel's types.
 */
#pragma once

#include <linux/types.h>

#define WIRE_VERSION 1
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

    /* From the agent. It is silent between jobs, so a snapshot never holds half a frame. */
    WIRE_HELLO = 0x100, /* a __u32 of WIRE_VERSION; also sent once at boot */
    WIRE_EVENT,         /* struct wire_event, then its parts */
    WIRE_STATUS,        /* struct wire_status */
};

struct wire_sync {
    __s64 date; /* nanoseconds since 1970 */
    __u8 seed[64];
};

struct wire_file {
    __u32 mode;
    __u32 is_input; /* the file is the program's standard input, and the path is ignored */
};

#define WIRE_JOB_FOLDER "/tmp" /* where a job starts */
#define WIRE_STATUS_INTERVAL_MS 500

/* Guest times are nanoseconds of its CLOCK_BOOTTIME. */
struct wire_status {
    __u64 time, started;
    __u64 events_lost;
    __u32 processes;   /* the job's that are alive */
    __s32 start_error; /* the errno that kept the program from starting */
    __s32 wait_status; /* of the job's first process, or -1 while it lives */
    __u8 idle;         /* nothing but the agent was ready to run */
    __u8 last;         /* the job has ended or was stopped, and every event has been sent */
    __u8 reserved[2];
};

/* The comments name the event's `number` and its parts. */
enum wire_kind {
    KIND_FORK = 1,  /* the parent's image; the event is the child's */
    KIND_EXEC,      /* the image replaced; executable, path as invoked, working folder, arguments */
    KIND_EXIT,      /* wait status */
    KIND_OPEN,      /* path */
    KIND_WRITE,     /* path; once for each file and image */
    KIND_TRUNCATE,  /* path */
    KIND_DELETE,    /* path */
    KIND_MAKE,      /* mode; path of a folder or a node */
    KIND_RENAME,    /* path, new path */
    KIND_LINK,      /* new path, existing path */
    KIND_SYMLINK,   /* new path, its text */
    KIND_CHMOD,     /* mode; path */
    KIND_CHOWN,     /* owner; path */
    KIND_CONNECT,   /* struct wire_socket; sent as the attempt begins */
    KIND_CONNECTED, /* struct wire_socket; sent if it returns */
    KIND_SEND,      /* struct wire_socket; once for each destination of datagrams and image */
    KIND_LISTEN,    /* struct wire_socket */
    KIND_OUTPUT,    /* descriptor; what the job wrote to it */
    KIND_USER,      /* uid; name */
    KIND_END,
};

enum wire_flag {
    FLAG_CUT = 1 << 0,    /* a part was too long to send whole */
    FLAG_SAMPLE = 1 << 1, /* the fork that starts the job */
    FLAG_READ = 1 << 2,   /* this and the rest: what an open asked for, or did */
    FLAG_WRITE = 1 << 3,
    FLAG_CREATE = 1 << 4,
    FLAG_EXECUTE = 1 << 5,
    FLAG_FOLDER = 1 << 6,
};

#define WIRE_PARTS 4

struct wire_event {
    __u64 sequence; /* from 1 in each job, with no gaps */
    __u64 time;
    __u32 repeat; /* how many times in a row it happened; everything below is the same each time */
    __u32 image;  /* a process has a new image after each fork and exec, and no number is used twice */
    __u32 pid, ppid, uid;
    __s32 result; /* 0, or a negative errno */
    __u32 number;
    __u16 kind, flags;
    __u16 lengths[WIRE_PARTS];
};

struct wire_socket {
    __u16 family, type, protocol, port;
    __u8 address[16];
};
