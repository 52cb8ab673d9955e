/* Waits for 100 s in each way that there is, and prints how far each clock has moved, in seconds. */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define WAIT 100
#define READING_SECONDS 0.03

struct clocks {
    double wall, monotonic, boot, uptime, tsc;
};

static double seconds_of(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct clocks read_each_clock(void)
{
    char text[64] = "";
    int fd = open("/proc/uptime", O_RDONLY);

    if (read(fd, text, sizeof text - 1) < 0 || close(fd) < 0)
        exit(EXIT_FAILURE);
    return (struct clocks){seconds_of(CLOCK_REALTIME), seconds_of(CLOCK_MONOTONIC),
                           seconds_of(CLOCK_BOOTTIME), strtod(text, NULL), (double)__rdtsc()};
}

/* A busy host may stop the guest between two readings, which would look like clocks that disagree. */
static struct clocks read_clocks(void)
{
    for (;;) {
        double start = seconds_of(CLOCK_MONOTONIC);
        struct clocks clocks = read_each_clock();

        if (seconds_of(CLOCK_MONOTONIC) - start < READING_SECONDS)
            return clocks;
    }
}

static void ignore(int signal)
{
    (void)signal;
}

/* Returns its name. The last uses the kernel's timer wheel, which may be an eighth late. */
static const char *wait_in_way(int way)
{
    struct timespec duration = {WAIT, 0}, date = {time(NULL) + WAIT + 1, 0};
    int fds[2] = {timerfd_create(CLOCK_MONOTONIC, 0)}, word = 0;

    switch (way) {
    case 0:
        return nanosleep(&duration, NULL), "nanosleep";
    case 1:
        return clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &date, NULL), "date";
    case 2:
        return poll(NULL, 0, WAIT * 1000), "poll";
    case 3:
        return epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, WAIT * 1000), "epoll";
    case 4:
        timerfd_settime(fds[0], 0, &(struct itimerspec){.it_value = duration}, NULL);
        return read(fds[0], &date, sizeof date) > 0 ? "timerfd" : NULL;
    case 5:
        return syscall(SYS_futex, &word, FUTEX_WAIT, 0, &duration, NULL, 0), "futex";
    case 6:
        return signal(SIGALRM, ignore), alarm(WAIT), pause(), "alarm";
    case 7:
        socketpair(AF_UNIX, SOCK_DGRAM, 0, fds);
        setsockopt(fds[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){WAIT, 0}, sizeof(struct timeval));
        return read(fds[0], &word, 1) < 0 ? "socket" : NULL;
    default:
        return NULL;
    }
}

/* The TSC's rate is taken while it is busy, when no time can be skipped. */
int main(void)
{
    read_clocks();

    struct clocks start = read_clocks(), end;

    while (seconds_of(CLOCK_MONOTONIC) - start.monotonic < 0.2)
        continue;
    end = read_clocks();

    double rate = (end.tsc - start.tsc) / (end.monotonic - start.monotonic);
    const char *name;

    for (int way = 0; start = read_clocks(), name = wait_in_way(way); way++) {
        end = read_clocks();
        printf("%s %f %f %f %f %f\n", name, end.wall - start.wall, end.monotonic - start.monotonic,
               end.boot - start.boot, end.uptime - start.uptime, (end.tsc - start.tsc) / rate);
    }
    return EXIT_SUCCESS;
}
