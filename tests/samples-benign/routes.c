/* Creates and writes one file by each route into the kernel. Each is /tmp/made/NAME, and holds its name. */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/samples-benign/marker.h"

#define CREATE (O_RDWR | O_CREAT)

static long call_32(long number, long first, long second, long third)
{
    __asm__ volatile("int $0x80"
                     : "+a"(number)
                     : "b"(first), "c"(second), "d"(third)
                     : "memory", "r8", "r9", "r10", "r11");
    return (int)number;
}

static void by_32_bit_calls(void)
{
    char *low = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

    strcpy(low, "32-bit");
    MUST(call_32(4, MUST(call_32(5, (long)low, CREATE, 0644)), (long)low, 6));
}

/* A ring for one request, which a kernel worker carries out. */
static long by_ring(struct io_uring_sqe request)
{
    struct io_uring_params layout = {0};
    int ring = (int)MUST(syscall(SYS_io_uring_setup, 1, &layout));
    char *rings = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe *slot = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);

    request.flags = IOSQE_ASYNC;
    *slot = request;
    *(volatile uint32_t *)(rings + layout.sq_off.tail) = 1;
    MUST(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0));
    return ((volatile struct io_uring_cqe *)(rings + layout.cq_off.cqes))->res;
}

static void by_io_uring(void)
{
    int fd = (int)MUST(by_ring((struct io_uring_sqe){.opcode = IORING_OP_OPENAT,
                                                     .fd = AT_FDCWD,
                                                     .addr = (uintptr_t) "io_uring",
                                                     .open_flags = CREATE,
                                                     .len = 0644}));

    MUST(by_ring((struct io_uring_sqe){
        .opcode = IORING_OP_WRITE, .fd = fd, .addr = (uintptr_t) "io_uring", .len = 8}));
}

/* The bytes are stored after the descriptor is closed. */
static void by_mapping(const char *name, int protection)
{
    int fd = (int)MUST(open(name, CREATE, 0644));

    MUST(ftruncate(fd, (off_t)strlen(name)));

    char *bytes = mmap(NULL, strlen(name), protection, MAP_SHARED, fd, 0);

    close(fd);
    MUST(mprotect(bytes, strlen(name), PROT_READ | PROT_WRITE));
    for (size_t i = 0; name[i]; i++)
        bytes[i] = name[i];
    munmap(bytes, strlen(name));
}

static void by_sendfile(void)
{
    int source = (int)MUST(open("/proc/self/exe", O_RDONLY));
    char start[1 << 16];
    long size = MUST(read(source, start, sizeof start));
    off_t place = (char *)memmem(start, (size_t)size, "sendfile", 8) - start;

    MUST(sendfile((int)MUST(open("sendfile", CREATE, 0644)), source, &place, 8));
}

int main(void)
{
    exit_unless_in_test_guest();
    MUST(mkdir("/tmp/made", 0755));
    MUST(chdir("/tmp/made"));

    FILE *file = fopen("/tmp/made/libc", "w");

    MUST(file ? fputs("libc", file) : -1);
    fclose(file);
    MUST(syscall(SYS_write, MUST(syscall(SYS_open, "raw", CREATE, 0644)), "raw", 3));
    by_32_bit_calls();
    by_io_uring();
    by_mapping("mapping", PROT_READ | PROT_WRITE);
    by_mapping("mprotect", PROT_READ);
    by_sendfile();
    MUST(write((int)MUST(openat(open("/var", O_PATH), "run/../tmp/./made/relative", CREATE, 0644)),
               "relative", 8));
    return 0;
}
