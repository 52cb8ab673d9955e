/* The supervisor's side of a role: the one way to start it, hear from it and end it. */
#pragma once

#include <sys/types.h>

#include "common/buffer.h"
#include "common/jail/message.h"
#include "common/jail/roles.h"

struct role;

/*
 * Starts the role's program in namespaces of its own, within its share of the host, with nothing open
 * but `fds`. The program finishes the jail with jail_close. The kernel kills it, with all that it
 * started, when the calling thread ends. `arguments` ends with NULL, or is NULL.
 */
struct role *role_spawn(enum role_id id, char *const *arguments, const int *fds, size_t fd_count,
                        struct error *error);

struct more_memory {
    size_t mapped, touched;
};

/* The same for a machine, whose share grows by its guest's RAM. */
struct role *role_spawn_with_memory(enum role_id id, struct more_memory more, char *const *arguments,
                                    const int *fds, size_t fd_count, struct error *error);
/* Kills the role and waits until it has gone. Accepts NULL. */
void role_end(struct role *role);

/* For poll. */
int role_fd(const struct role *role);
pid_t role_pid(const struct role *role);
/* Whether it has hung up. Accepts NULL, which has not. */
bool role_is_lost(const struct role *role);

/* Neither blocks, so a stuck role cannot hold up the supervisor. */
bool role_send(struct role *role, uint32_t type, const void *data, size_t length, struct error *error);
bool role_send_fd(struct role *role, uint32_t type, int fd, struct error *error);

/*
 * Waits for a message until `deadline`, a time of clock_steady. Returns NULL with the reason if the role
 * failed, died or stayed silent. The message, and a descriptor in it, last until the next call.
 */
struct message *role_receive(struct role *role, int64_t deadline, struct error *error);

/* Joins its messages of one type, up to its MESSAGE_DONE. Fails past `most` bytes or that many seconds. */
bool role_collect(struct role *role, uint32_t type, size_t most, int seconds, struct buffer *answer,
                  struct error *error);

/* A deadline for an answer that needs no long work. */
int64_t role_answer_deadline(void);

/* These report a message that makes no sense, and a silence that is too long. They return false. */
bool role_misbehaved(const struct role *role, struct error *error);
bool role_hung(const struct role *role, struct error *error);
