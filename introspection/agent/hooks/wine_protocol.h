/*
 * What the hooks and the agent know of how Wine's programs talk to its server. A request is a block and then
 * its data, on a pipe; so is the reply. A request's code is its place in the server's protocol.def, which
 * changes with the version, so the agent tells the hooks what each code means.
 */
#pragma once

#include <linux/types.h>

#define WINE_BLOCK_BYTES 64
#define WINE_DATA_BYTES 30000 /* of a request; the rest is cut */
#define WINE_CODES 256        /* no higher one matters */
#define WINE_LINE_BYTES 1024  /* of Wine's trace */

enum wine_request {
    WINE_OTHER,
    WINE_NEW_PROCESS,
    WINE_INIT_FIRST_THREAD,
    WINE_TERMINATE_PROCESS,
    WINE_DUP_HANDLE,
    WINE_CREATE_MUTEX,
    WINE_OPEN_MUTEX,
    WINE_CREATE_KEY,
    WINE_OPEN_KEY,
    WINE_DELETE_KEY,
    WINE_SET_KEY_VALUE,
    WINE_DELETE_KEY_VALUE,
    WINE_RENAME_KEY,
    WINE_SET_WINDOW_POS,
    WINE_SET_WINDOW_TEXT,
    WINE_NEW_THREAD, /* these are followed only in Wine 10 */
    WINE_QUEUE_APC,
    WINE_OPEN_PROCESS,
    WINE_OPEN_THREAD,
    WINE_READ_MEMORY,
    WINE_WRITE_MEMORY,
    WINE_SET_CONTEXT,
    WINE_CREATE_PIPE,
    WINE_REQUESTS
};

struct wine_request_block {
    __u32 code, data_bytes, reply_room;
    __u32 fields[13];
};

struct wine_reply_block {
    __u32 status, data_bytes;
    __u32 fields[14];
};
