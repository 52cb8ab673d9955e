#include "introspection/agent/disks.h"

#include <fcntl.h>
#include <linux/blkpg.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/swap.h>
#include <unistd.h>

#include "common/io.h"

#define EROFS_BLOCK_COUNT_OFFSET (1024 + 36)
#define EROFS_BLOCK_BYTES 4096LL

/* The disk has no partition table: each layer starts where the one before it ends. */
static bool add_partition(int disk, struct blkpg_partition *partition)
{
    uint32_t blocks = 0;

    partition->start += partition->length;
    partition->pno++;
    if (pread(disk, &blocks, sizeof blocks, partition->start + EROFS_BLOCK_COUNT_OFFSET) < 0)
        return false;
    partition->length = blocks * EROFS_BLOCK_BYTES;
    return ioctl(disk, BLKPG,
                 &(struct blkpg_ioctl_arg){BLKPG_ADD_PARTITION, 0, sizeof *partition, partition}) == 0;
}

/* An overlay with no upper layer needs two lower ones, so the lowest is an empty folder. */
char *disks_mount_layers(struct error *error)
{
    int disk = open("/dev/" DISK_ROOT, O_RDONLY | O_CLOEXEC);
    off_t size = lseek(disk, 0, SEEK_END);
    struct blkpg_partition partition = {0};
    char *lower = xstrdup("/empty");

    mkdir(lower, 0755);
    while (lower && partition.start + partition.length < size) {
        char *device = xasprintf("/dev/" DISK_ROOT "%d", partition.pno + 1), *below = lower;
        char *folder = xasprintf("/layer%d", partition.pno + 1);
        bool ok = (add_partition(disk, &partition) && mkdir(folder, 0755) == 0 &&
                   mount(device, folder, "erofs", MS_RDONLY, NULL) == 0) ||
                  error_system(error, "cannot mount %s", device);

        lower = ok ? xasprintf("%s:%s", folder, below) : NULL;
        free(below);
        free(folder);
        free(device);
    }
    close_fd(&disk);
    return lower;
}

/* The kernel has a quicker way to find free swap space on a disk that does not rotate. */
bool disks_add_swap(struct error *error)
{
    write_setting("/sys/block/" DISK_SCRATCH "/queue/rotational", "0");
    write_setting("/sys/block/" DISK_SCRATCH "/queue/scheduler", "none");
    disks_allow_swapping(false);
    return swapon("/dev/" DISK_SCRATCH, 0) == 0 || error_system(error, "cannot use the scratch disk");
}

void disks_allow_swapping(bool allowed)
{
    write_setting("/proc/sys/vm/swappiness", allowed ? "60" : "0");
}
