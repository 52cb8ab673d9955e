#include "detonator/service/front/gate.h"

#include <sys/socket.h>

#include "common/clock.h"

#define GRACE (10 * SECOND)
#define MOST_CREDIT (30 * SECOND)
#define SLOWEST_BYTES_A_SECOND 4096

/* The connection's own thread then sees it end, and closes it. */
static void cut(struct caller *caller)
{
    shutdown(caller->fd, SHUT_RDWR);
    caller->cut = true;
}

static bool deserves_less(const struct caller *one, const struct caller *other)
{
    return one->accepted != other->accepted ? other->accepted : one->deadline < other->deadline;
}

struct caller *gate_enter(struct gate *gate, int fd)
{
    struct caller *place = NULL, *victim = NULL;
    unsigned count = 0;

    pthread_mutex_lock(&gate->lock);
    for (struct caller *caller = gate->callers; caller < gate->callers + LIMIT_CALLERS; caller++) {
        if (!caller->present) {
            place = caller;
        } else if (!caller->cut) {
            count++;
            victim = !victim || deserves_less(caller, victim) ? caller : victim;
        }
    }
    if (victim && count >= LIMIT_CONNECTIONS)
        cut(victim);
    if (place)
        *place = (struct caller){.fd = fd, .present = true, .deadline = clock_steady() + GRACE};
    else
        shutdown(fd, SHUT_RDWR);
    pthread_mutex_unlock(&gate->lock);
    return place;
}

void gate_leave(struct gate *gate, struct caller *caller)
{
    pthread_mutex_lock(&gate->lock);
    if (caller)
        caller->present = false;
    pthread_mutex_unlock(&gate->lock);
}

void gate_expect(struct gate *gate, struct caller *caller, bool accepted)
{
    pthread_mutex_lock(&gate->lock);
    if (caller) {
        caller->accepted = accepted;
        caller->deadline = clock_steady() + GRACE;
    }
    pthread_mutex_unlock(&gate->lock);
}

void gate_credit(struct gate *gate, struct caller *caller, size_t bytes)
{
    int64_t latest = clock_steady() + MOST_CREDIT;

    pthread_mutex_lock(&gate->lock);
    if (caller) {
        caller->deadline += (int64_t)bytes * SECOND / SLOWEST_BYTES_A_SECOND;
        caller->deadline = caller->deadline < latest ? caller->deadline : latest;
    }
    pthread_mutex_unlock(&gate->lock);
}

void gate_excuse(struct gate *gate, struct caller *caller, int64_t duration)
{
    pthread_mutex_lock(&gate->lock);
    if (caller)
        caller->deadline = clock_steady() + duration;
    pthread_mutex_unlock(&gate->lock);
}

void gate_cut_late(struct gate *gate)
{
    int64_t now = clock_steady();

    pthread_mutex_lock(&gate->lock);
    for (struct caller *caller = gate->callers; caller < gate->callers + LIMIT_CALLERS; caller++)
        if (caller->present && !caller->cut && caller->deadline < now)
            cut(caller);
    pthread_mutex_unlock(&gate->lock);
}
