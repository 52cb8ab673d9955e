/*
 * What the hooks and the agent know of how Wine 8.0's programs talk to its server. A request is a block and
 * then its data, on a pipe; so is the reply. The numbers are places in the server's protocol.def.
 */
#pragma once

#include <linux/types.h>

#define WINE_BLOCK_BYTES 64
#define WINE_DATA_BYTES 30000 /* of a request; the rest is cut */

enum wine_request {
    WINE_NEW_PROCESS = 0,
    WINE_INIT_FIRST_THREAD = 5,
    WINE_TERMINATE_PROCESS = 7,
    WINE_DUP_HANDLE = 23,
    WINE_CREATE_MUTEX = 35,
    WINE_OPEN_MUTEX = 37,
    WINE_CREATE_KEY = 80,
    WINE_OPEN_KEY = 81,
    WINE_DELETE_KEY = 82,
    WINE_SET_KEY_VALUE = 85,
    WINE_DELETE_KEY_VALUE = 88,
    WINE_RENAME_KEY = 93,
    WINE_SET_WINDOW_POS = 145,
    WINE_SET_WINDOW_TEXT = 148,
};

struct wine_request_block {
    __u32 code, data_bytes, reply_room;
    __u32 fields[13];
};

struct wine_reply_block {
    __u32 status, data_bytes;
    __u32 fields[14];
};
