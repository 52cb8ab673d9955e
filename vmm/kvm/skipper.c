#include "vmm/kvm/skipper.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "common/clock.h"

#define SHORTEST (MILLISECOND / 20)
#define LONGEST (16 * MILLISECOND)

static bool set_alarm(const struct skipper *skipper, struct error *error)
{
    return syscall(SYS_timer_settime, skipper->timer, 0,
                   &(struct itimerspec){.it_value.tv_nsec = skipper->interval}, NULL) == 0 ||
           error_system(error, "cannot set an alarm");
}

bool skipper_start(struct skipper *skipper, struct error *error)
{
    struct sigevent alarm = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SKIPPER_SIGNAL};

    skipper->interval = LONGEST;
    return (syscall(SYS_timer_create, CLOCK_MONOTONIC, &alarm, &skipper->timer) == 0 ||
            error_system(error, "cannot make a timer")) &&
           set_alarm(skipper, error);
}

bool skipper_look(struct skipper *skipper, struct vm *vm, struct error *error)
{
    bool waiting = vm_is_waiting(vm);
    int64_t interval = waiting ? skipper->interval * 3 / 4 : skipper->interval * 2;

    skipper->interval = interval < SHORTEST ? SHORTEST : interval > LONGEST ? LONGEST : interval;
    return (!waiting || clocks_jump(vm, error)) && set_alarm(skipper, error);
}
