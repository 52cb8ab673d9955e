#include "detonator/run/scratch_disk.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"

#define PAGE_BYTES 4096

/* The first page of swap space, as in Linux's union swap_header. */
struct swap_header {
    union {
        char boot[1024];
        struct wire_machine machine;
    };
    uint32_t version, last_page;
    char rest[PAGE_BYTES - 1024 - 2 * sizeof(uint32_t) - 10], magic[10];
};

static bool format(int fd, const struct wire_machine *machine)
{
    struct swap_header header = {
        .version = 1, .last_page = LIMIT_SCRATCH_BYTES / PAGE_BYTES - 1, .magic = "SWAPSPACE2"};

    if (machine)
        header.machine = *machine;
    return write_all(fd, &header, sizeof header) && ftruncate(fd, LIMIT_SCRATCH_BYTES) == 0;
}

int scratch_disk_make(const char *home, struct error *error)
{
    int fd = temporary_file(home, error);

    if (fd >= 0 && !format(fd, NULL)) {
        error_system(error, "cannot make the guest's scratch disk in %s", home);
        close_fd(&fd);
    }
    return fd;
}

int scratch_disk_make_sealed(const struct wire_machine *machine, struct error *error)
{
    int fd = memfd_create("scratch", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    if (fd < 0 || !format(fd, machine) || fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE) < 0) {
        error_system(error, "cannot make the guest's scratch disk");
        close_fd(&fd);
    }
    return fd;
}
