/*
 * The simulated internet, as the supervisor sees it. It has no network of its own: it is given sockets of
 * the run's namespace. Clear text comes as MESSAGE_CONTENT.
 */
#pragma once

#include "common/jail/message.h"

/* The order of the descriptors that it is given. */
enum {
    INTERNET_LISTENER,
    INTERNET_DATAGRAMS,
    INTERNET_LISTENER6,
    INTERNET_DATAGRAMS6,
    INTERNET_AUTHORITY, /* the file AUTHORITY_KEYS */
    INTERNET_RESPONSES, /* a JSON object whose "rules" are those of struct responses */
    INTERNET_BODIES,    /* and their bodies */
    INTERNET_REPLAY,    /* the files of an earlier run, as replay_load takes them; or empty */
    INTERNET_FILES
};

enum {
    INTERNET_JOURNAL = MESSAGE_OF_ROLE, /* more of simulated.jsonl */
    INTERNET_KEYS,                      /* more of tls.keys */
    INTERNET_IDLE,                      /* to it: a struct internet_idleness */
    INTERNET_SILENT, /* an int64_t: the guest time up to which it will send nothing unasked */
    INTERNET_DATE,   /* to it: an int64_t, what the guest's clock has just read */
    INTERNET_STOP,   /* to it; answered by MESSAGE_DONE with a struct internet_totals */
};

/* Nothing in the guest was ready to run. */
struct internet_idleness {
    int64_t guest_time;
    uint64_t asks; /* for INTERNET_SILENT; every frame that the guest has sent has arrived */
};

struct internet_totals {
    uint64_t records_omitted; /* clear texts, keys and lines of the journal that found no room */
};
