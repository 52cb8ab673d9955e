#include "common/jail/message.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/io.h"

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

static bool transmit(int socket, struct iovec *parts, size_t count, int fd)
{
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = count};
    union rights rights = {.space = {0}};

    if (fd >= 0) {
        rights.header.cmsg_len = CMSG_LEN(sizeof fd);
        rights.header.cmsg_level = SOL_SOCKET;
        rights.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&rights.header), &fd, sizeof fd);
        packet.msg_control = &rights;
        packet.msg_controllen = sizeof rights;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) >= 0;
}

bool message_send(int socket, uint32_t type, const void *data, size_t length)
{
    assert(length <= MESSAGE_MAX_BYTES);
    return transmit(socket, (struct iovec[]){{&type, sizeof type}, {(void *)data, length}}, 2, -1);
}

bool message_send_fd(int socket, uint32_t type, int fd)
{
    return transmit(socket, &(struct iovec){&type, sizeof type}, 1, fd);
}

bool message_send_plain(int socket, const void *data, size_t length, int fd)
{
    return transmit(socket, &(struct iovec){(void *)data, length}, 1, fd);
}

bool message_send_stream(int socket, uint32_t type, const void *data, size_t length)
{
    for (size_t done = 0; done < length; done += MESSAGE_MAX_BYTES) {
        size_t part = length - done < MESSAGE_MAX_BYTES ? length - done : MESSAGE_MAX_BYTES;

        if (!message_send(socket, type, (const char *)data + done, part))
            return false;
    }
    return true;
}

bool message_peer_has_gone(void)
{
    return errno == EPIPE || errno == ECONNRESET;
}

bool message_receive(int socket, struct message *message, bool want_fd, int flags)
{
    struct iovec parts[] = {{&message->type, sizeof message->type}, {message->data, MESSAGE_MAX_BYTES}};
    union rights rights;
    /* With room for exactly one descriptor, the kernel closes any others. */
    struct msghdr packet = {.msg_iov = parts,
                            .msg_iovlen = 2,
                            .msg_control = &rights,
                            .msg_controllen = want_fd ? CMSG_LEN(sizeof(int)) : 0};
    ssize_t count;

    /* ECONNRESET says that the other side left some of ours unread. Its last words still follow. */
    do
        count = recvmsg(socket, &packet, flags | MSG_CMSG_CLOEXEC);
    while (count < 0 && (errno == EINTR || errno == ECONNRESET));

    message->fd = -1;
    if (count < 0)
        return false;
    if (CMSG_FIRSTHDR(&packet) && rights.header.cmsg_type == SCM_RIGHTS)
        memcpy(&message->fd, CMSG_DATA(&rights.header), sizeof message->fd);
    if ((size_t)count < sizeof message->type || (packet.msg_flags & MSG_TRUNC)) {
        close_fd(&message->fd);
        errno = count == 0 ? EPIPE : EBADMSG;
        return false;
    }
    message->length = (size_t)count - sizeof message->type;
    message->data[message->length] = '\0';
    return true;
}

bool message_unpack(const struct message *message, void *destination, size_t size)
{
    if (message->length != size)
        return false;
    memcpy(destination, message->data, size);
    return true;
}
