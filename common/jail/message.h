/* Bounded messages between the supervisor and a role, one for each packet of a SOCK_SEQPACKET socket. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define MESSAGE_MAX_BYTES 65536

enum {
    MESSAGE_FAILED = 1, /* from a role: the reason why it is about to end, then a NUL and its error code */
    MESSAGE_DONE,       /* from a role: it has started, or has done what it was asked */
    MESSAGE_CONTENT,    /* from a role: more of a file that is named by its hash */
    MESSAGE_KEEP,       /* ends that file: the name of the folder that it belongs in */
    MESSAGE_OF_ROLE,    /* each role numbers its own messages from here */
};

struct message {
    uint32_t type;
    int fd; /* a descriptor that came with it, or -1; the receiver owns it */
    size_t length;
    char data[MESSAGE_MAX_BYTES + 1]; /* a NUL follows the last byte */
};

bool message_send(int socket, uint32_t type, const void *data, size_t length);
bool message_send_fd(int socket, uint32_t type, int fd);
/* For other protocols: the bytes alone, with a descriptor unless `fd` is negative. */
bool message_send_plain(int socket, const void *data, size_t length, int fd);
/* Sends any amount, as that many messages of one type. */
bool message_send_stream(int socket, uint32_t type, const void *data, size_t length);

/* After a send has failed: whether errno says that the other side has gone. */
bool message_peer_has_gone(void);

/*
 * Returns false with errno EPIPE when the other side has gone, EBADMSG for a malformed message, and
 * EAGAIN when `flags` has MSG_DONTWAIT and none is waiting. A descriptor is taken only if `want_fd`.
 */
bool message_receive(int socket, struct message *message, bool want_fd, int flags);

/* Copies the payload out if it has exactly this size. */
bool message_unpack(const struct message *message, void *destination, size_t size);
