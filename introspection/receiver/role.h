/*
 * The receiver, as the supervisor sees it. It is given the channel, and only reads from it. If it joins a job
 * that is under way, it has one argument: the guest time to add to each event's.
 */
#pragma once

#include "common/jail/message.h"
#include "introspection/wire.h"

/* Files come as MESSAGE_CONTENT. When the channel closes, it sends MESSAGE_DONE with its totals. */
enum {
    RECEIVER_HELLO = MESSAGE_OF_ROLE,
    RECEIVER_STATUS,   /* a checked struct wire_status; every earlier event has been sent */
    RECEIVER_EVENTS,   /* more of events.jsonl */
    RECEIVER_BROKEN,   /* a sentence about how the agent broke the protocol; the rest is ignored */
    RECEIVER_OBTAINED, /* a struct obtained; its content has been sent */
    RECEIVER_CARRY,    /* these two: the payload of such a frame */
    RECEIVER_SESSION,
};

/* A file that a page or a macro gave. Each text ends with a NUL, and the name has no folder in it. */
struct obtained {
    char sha256[65], how[16], name[200];
    char hints[4000]; /* what the page said, which may have its password */
};

struct receiver_totals {
    uint64_t events_dropped;  /* for want of room in events.jsonl */
    uint64_t bytes_left_over; /* of a frame that never ended */
    uint64_t deeds;           /* programs started, files changed, connections tried and signals sent */
};
