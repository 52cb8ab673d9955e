/*
 * A library to preload, which makes chosen allocations or writes fail, in detonator and in its roles. They
 * are counted across all processes, in the file that FAULTS names; test_faults.py has its other side.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum kind {
    ALLOCATION,
    WRITE,
    KINDS
};

static struct plan {
    _Atomic uint64_t count;
    uint64_t first, last; /* of those that fail */
} * plans;

#define ORIGINAL(name) ((__typeof__(&(name)))original(&(known), #name))

static void *original(void **known, const char *name)
{
    return *known ? *known : (*known = dlsym(RTLD_NEXT, name));
}

__attribute__((constructor)) static void map_plans(void)
{
    const char *path = getenv("FAULTS");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

    if (fd < 0)
        return;
    plans = mmap(NULL, KINDS * sizeof *plans, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
}

static bool fails(enum kind kind, int cause)
{
    uint64_t number = plans ? ++plans[kind].count : 0;
    bool chosen = plans && number >= plans[kind].first && number <= plans[kind].last;

    if (chosen)
        errno = cause;
    return chosen;
}

static bool is_stored(int fd)
{
    struct stat status;

    return fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

static ssize_t run_out(ssize_t written)
{
    (void)written;
    errno = ENOSPC;
    return -1;
}

#define REPLACE(type, name, parameters, arguments, condition, failure)                                       \
    type name parameters                                                                                     \
    {                                                                                                        \
        static void *known;                                                                                  \
        return (condition) ? (failure) : ORIGINAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */  \
    }
#define ALLOCATOR(name, parameters, arguments)                                                               \
    REPLACE(void *, name, parameters, arguments, fails(ALLOCATION, ENOMEM), NULL)
#define WRITER(name, parameters, arguments)                                                                  \
    REPLACE(int, name, parameters, arguments, fails(WRITE, ENOSPC), -1)

/* clang-format off */
/* common/allocator/sure_memory.c calls these four. */
ALLOCATOR(__libc_malloc, (size_t size), (size))
ALLOCATOR(__libc_calloc, (size_t count, size_t size), (count, size))
ALLOCATOR(__libc_realloc, (void *block, size_t size), (block, size))
ALLOCATOR(__libc_memalign, (size_t alignment, size_t size), (alignment, size))
REPLACE(void *, mmap, (void *at, size_t size, int protection, int flags, int fd, off_t offset),
        (at, size, protection, flags, fd, offset), fails(ALLOCATION, ENOMEM), MAP_FAILED)

WRITER(fsync, (int fd), (fd))
WRITER(fdatasync, (int fd), (fd))
WRITER(ftruncate64, (int fd, off64_t size), (fd, size))
WRITER(link, (const char *from, const char *to), (from, to))
WRITER(rename, (const char *from, const char *to), (from, to))
WRITER(renameat, (int old, const char *from, int new, const char *to), (old, from, new, to))
WRITER(renameat2, (int old, const char *from, int new, const char *to, unsigned how), (old, from, new, to, how))
REPLACE(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags),
        fails(WRITE, ENOBUFS), -1)

/* A write that fails has got half way. */
REPLACE(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size),
        is_stored(fd) && fails(WRITE, ENOSPC), run_out(ORIGINAL(write)(fd, bytes, size / 2)))
REPLACE(ssize_t, pwrite64, (int fd, const void *bytes, size_t size, off64_t at), (fd, bytes, size, at),
        fails(WRITE, ENOSPC), run_out(ORIGINAL(pwrite64)(fd, bytes, size / 2, at)))
/* clang-format on */

/* A role is started with no environment, and so would not load this library. */
int fexecve(int fd, char *const arguments[], char *const variables[])
{
    static void *known;

    (void)variables;
    return ORIGINAL(fexecve)(fd, arguments, environ);
}
