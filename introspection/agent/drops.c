#include "introspection/agent/drops.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define DELETED " (deleted)"
#define KERNEL_MINOR_BITS 20

_Static_assert(LIMIT_DROPPED_FILES + LIMIT_DROPPED_PROGRAMS + LIMIT_INSTALLED_FILES + 1024 <
                   DROPS_MAX_DESCRIPTORS,
               "every known file can be held, beside the hooks' descriptors");

struct known_file {
    struct file_identity identity;
    unsigned versions;
    int held;          /* a file that keeps changing is held, and sent once more at the end; else -1 */
    uint32_t instance; /* its last writer */
};

void drops_init(struct drops *drops, struct outbox *outbox, const struct monitor *monitor,
                struct boot_folders folders)
{
    *drops = (struct drops){.closings = fanotify_init(FAN_CLOEXEC | FAN_NONBLOCK | FAN_UNLIMITED_QUEUE,
                                                      O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOATIME),
                            .outbox = outbox,
                            .monitor = monitor,
                            .folders = folders,
                            .descriptors = openat(folders.proc, "self/fd", O_PATH | O_CLOEXEC)};
}

static void watch_file_system(const struct drops *drops, int folder, const char *path)
{
    fanotify_mark(drops->closings, FAN_MARK_ADD | FAN_MARK_FILESYSTEM, FAN_CLOSE_WRITE, folder, path);
}

/* The root is watched behind the overlay, where a mapped file is closed only once it is unmapped too. */
void drops_watch(const struct drops *drops)
{
    static const char *const others[] = {"/dev", "/dev/shm", "/run", "/run/lock"};

    watch_file_system(drops, drops->folders.changes, NULL);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        watch_file_system(drops, AT_FDCWD, others[i]);
}

void drops_begin(struct drops *drops)
{
    drops->omitted = 0;
    drops->known_count = drops->files = drops->bytes = 0;
    strings_free(&drops->originals);
}

/* Returns whether all of it was sent. */
static bool send_content(struct drops *drops, int fd, size_t limit)
{
    char block[WIRE_MAX_PAYLOAD];
    size_t sent = 0;

    for (ssize_t count = sizeof block;
         count == sizeof block && (count = pread(fd, block, sizeof block, (off_t)sent)) > 0;) {
        size_t taken = (size_t)count < limit - sent ? (size_t)count : limit - sent;

        outbox_add_content(drops->outbox, block, taken);
        sent += taken;
        drops->bytes += taken;
        if (taken < (size_t)count)
            return false;
    }
    return true;
}

static int open_in_image(const struct drops *drops, const char *path, unsigned flags)
{
    struct open_how how = {.flags = flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};

    return (int)syscall(SYS_openat2, drops->folders.image, path, &how, sizeof how);
}

/* The image never changes, and files tend to come a folder at a time. */
static bool is_in_new_folder(struct drops *drops, const char *path)
{
    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash + 1 - path) : 0;

    if (!drops->last_folder || strncmp(drops->last_folder, path, length) != 0 || drops->last_folder[length]) {
        free(drops->last_folder);
        drops->last_folder = xasprintf("%.*s", (int)length, path);

        int folder = open_in_image(drops, drops->last_folder, O_PATH);

        drops->is_last_folder_new = folder < 0 && errno == ENOENT;
        close_fd(&folder);
    }
    return drops->is_last_folder_new;
}

/* The analysis shows a changed text as its difference from this. */
static void send_original(struct drops *drops, const char *path)
{
    struct stat status;

    for (size_t i = 0; i < drops->originals.count; i++)
        if (strcmp(drops->originals.items[i], path) == 0)
            return;
    if (drops->originals.count == LIMIT_ORIGINALS || is_in_new_folder(drops, path))
        return;

    int fd = open_in_image(drops, path, O_RDONLY | O_NONBLOCK);

    if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        bool small = (size_t)status.st_size <= LIMIT_DIFF_BYTES;
        size_t before = drops->bytes;

        strings_add(&drops->originals, "%s", path);
        send_content(drops, fd, small ? LIMIT_DIFF_BYTES : 0);
        drops->bytes = before;
        outbox_report(drops->outbox,
                      (struct wire_event){.kind = KIND_ORIGINAL,
                                          .flags = small ? 0 : FLAG_CUT,
                                          .numbers = {(uint64_t)status.st_size}},
                      path, strlen(path));
    }
    close_fd(&fd);
}

/* Programs have a reserve of their own, so that a flood of other files cannot push out a later one. */
static size_t room_for(const struct drops *drops, int fd)
{
    char start[4] = "";
    bool is_tight = drops->files >= LIMIT_DROPPED_FILES ||
                    drops->bytes > LIMIT_DROPPED_BYTES - 2 * LIMIT_DROPPED_FILE_BYTES;
    bool program =
        is_tight && pread(fd, start, sizeof start, 0) > 0 &&
        (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0 || memcmp(start, "MZ", 2) == 0);
    size_t files = LIMIT_DROPPED_FILES + (program ? LIMIT_DROPPED_PROGRAMS : 0);
    size_t bytes = LIMIT_DROPPED_BYTES - (program ? 0 : LIMIT_DROPPED_FILE_BYTES);

    if (drops->files >= files || drops->bytes >= bytes)
        return 0;
    return bytes - drops->bytes < LIMIT_DROPPED_FILE_BYTES ? bytes - drops->bytes : LIMIT_DROPPED_FILE_BYTES;
}

static size_t room_for_installed(struct drops *drops, size_t size)
{
    if (drops->installed_files >= LIMIT_INSTALLED_FILES || size > LIMIT_DROPPED_FILE_BYTES ||
        size > LIMIT_INSTALLED_BYTES - drops->installed_bytes)
        return 0;
    drops->installed_files++;
    drops->installed_bytes += size;
    return size;
}

static bool send_file(struct drops *drops, int fd, const struct stat *status, uint32_t instance)
{
    char link[16], path[LIMIT_PATH_BYTES + 1];
    bool is_installed = drops->installer && instance == drops->installer;
    size_t room = is_installed ? room_for_installed(drops, (size_t)status->st_size) : room_for(drops, fd),
           before = drops->bytes;

    snprintf(link, sizeof link, "%d", fd);
    if (!room) {
        drops->omitted++;
        return false;
    }

    ssize_t length = readlinkat(drops->descriptors, link, path, sizeof path - 1);

    path[length > 0 ? length : 0] = '\0';
    if (status->st_nlink == 0 && text_ends_with(path, DELETED))
        path[strlen(path) - strlen(DELETED)] = '\0';

    if (drops->ignored && text_starts_with(path, drops->ignored))
        return false;

    bool whole = send_content(drops, fd, room);

    drops->files += !is_installed;
    drops->bytes = is_installed ? before : drops->bytes;
    outbox_report(drops->outbox,
                  (struct wire_event){.kind = KIND_DROPPED,
                                      .instance = instance,
                                      .flags = whole ? 0 : FLAG_CUT,
                                      .numbers = {(uint64_t)status->st_size}},
                  path, strlen(path));
    send_original(drops, path);
    return true;
}

/* A file system in memory numbers its files upwards, so a new one is seldom searched for. */
static struct known_file *find_known(const struct drops *drops, struct file_identity identity)
{
    for (size_t i = identity.inode > drops->highest_inode ? 0 : drops->known_count; i-- > 0;)
        if (drops->known[i].identity.inode == identity.inode &&
            drops->known[i].identity.device == identity.device)
            return &drops->known[i];
    return NULL;
}

static struct file_identity identify(const struct stat *status)
{
    return (struct file_identity){major(status->st_dev) << KERNEL_MINOR_BITS | minor(status->st_dev),
                                  status->st_ino};
}

/*
 * Takes over the descriptor. `behind` is its identity if that is not what fstat says, as through the overlay.
 */
static void keep(struct drops *drops, int fd, const struct file_identity *behind)
{
    struct stat status = {0};
    struct file_writer writer;

    fstat(fd, &status);
    /* A memfd's own mark would keep it in memory. */
    if (!behind && status.st_nlink == 0)
        fanotify_mark(drops->closings, FAN_MARK_REMOVE, FAN_CLOSE_WRITE, fd, NULL);

    struct file_identity identity = behind ? *behind : identify(&status);
    struct known_file *known = find_known(drops, identity);
    bool changed = bpf_map_lookup_and_delete_elem(drops->monitor->written, &identity, &writer) == 0;

    if (changed && writer.mapped && !behind)
        bpf_map_update_elem(drops->monitor->written, &identity, &writer, BPF_NOEXIST);
    if (!changed || status.st_size == 0) {
        close(fd);
    } else if (known && known->versions >= LIMIT_DROPPED_VERSIONS) {
        drops->omitted += known->held >= 0;
        close_fd(&known->held);
        *known = (struct known_file){identity, known->versions, fd, writer.instance};
    } else {
        if (send_file(drops, fd, &status, writer.instance) && !known) {
            drops->known = array_grow(drops->known, drops->known_count, sizeof *drops->known);
            known = &drops->known[drops->known_count++];
            *known = (struct known_file){identity, 0, -1, writer.instance};
            if (identity.inode > drops->highest_inode)
                drops->highest_inode = identity.inode;
        }
        if (known)
            known->versions++;
        close(fd);
    }
}

bool drops_keep_closed(struct drops *drops)
{
    struct fanotify_event_metadata closed[32];
    ssize_t bytes = read(drops->closings, closed, sizeof closed);

    for (ssize_t i = 0; i < bytes / (ssize_t)sizeof *closed; i++)
        keep(drops, closed[i].fd, NULL);
    return bytes > 0;
}

void drops_notice(struct drops *drops, const struct wire_event *event, const char *parts)
{
    char *path = NULL;

    if (event->kind == KIND_EXEC && drops->awaits_installer) {
        drops->installer = event->instance;
        drops->awaits_installer = false;
    } else if (event->kind == REQUEST_MEMFD) {
        path = xasprintf("%llu/fd/%llu", event->numbers[1], event->numbers[0]);
        drops->omitted +=
            fanotify_mark(drops->closings, FAN_MARK_ADD, FAN_CLOSE_WRITE, drops->folders.proc, path) < 0;
    } else if (event->kind == KIND_MOUNT && event->result == 0) {
        path = xasprintf("%u/root%.*s", event->pid, event->lengths[0], parts);
        watch_file_system(drops, drops->folders.proc, path);
    } else if (event->kind == KIND_RENAME && event->result == 0) {
        path = xasprintf("%.*s", event->lengths[1], parts + event->lengths[0]);
        send_original(drops, path);
    }
    free(path);
}

static bool is_written(const struct drops *drops, const struct stat *status, struct file_identity *identity)
{
    struct file_writer writer;

    *identity = identify(status);
    return bpf_map_lookup_elem(drops->monitor->written, identity, &writer) == 0;
}

/*
 * The hooks mark the file behind the overlay. It has the same path there or, if it is new, the same number.
 */
static bool find_written(const struct drops *drops, int folder, const char *link,
                         struct file_identity *identity)
{
    char path[LIMIT_PATH_BYTES + 8] = "upper";
    struct stat seen, behind;

    if (fstatat(folder, link, &seen, 0) < 0 || !S_ISREG(seen.st_mode))
        return false;
    if (is_written(drops, &seen, identity))
        return true;
    if (seen.st_nlink)
        return readlinkat(folder, link, path + strlen(path), LIMIT_PATH_BYTES) > 0 &&
               fstatat(drops->folders.changes, path, &behind, AT_SYMLINK_NOFOLLOW) == 0 &&
               is_written(drops, &behind, identity);
    if (fstat(drops->folders.changes, &behind) < 0)
        return false;
    behind.st_ino = seen.st_ino;
    return is_written(drops, &behind, identity);
}

static void keep_open_files(struct drops *drops, uint32_t pid, const char *kind)
{
    char *path = xasprintf("%u/%s", pid, kind);
    DIR *list = fdopendir(openat(drops->folders.proc, path, O_RDONLY | O_CLOEXEC));

    for (const struct dirent *entry; list && (entry = readdir(list));) {
        struct file_identity identity;
        int fd = find_written(drops, dirfd(list), entry->d_name, &identity)
                     ? openat(dirfd(list), entry->d_name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                     : -1;

        if (fd >= 0)
            keep(drops, fd, &identity);
    }
    if (list)
        closedir(list);
    free(path);
}

static bool any_written(const struct drops *drops)
{
    struct file_identity first;

    return bpf_map_get_next_key(drops->monitor->written, NULL, &first) == 0;
}

void drops_keep_rest(struct drops *drops)
{
    struct process process;
    uint32_t pid;

    while (drops_keep_closed(drops))
        continue;
    for (const uint32_t *last = NULL;
         any_written(drops) && bpf_map_get_next_key(drops->monitor->processes, last, &pid) == 0;
         last = &pid) {
        if (bpf_map_lookup_elem(drops->monitor->processes, &pid, &process) == 0 && process.of_job) {
            keep_open_files(drops, pid, "fd");
            keep_open_files(drops, pid, "map_files");
            /* With a thousand processes this is slow, and the host must not take it for silence. */
            outbox_add_content(drops->outbox, NULL, 0);
            outbox_flush(drops->outbox);
        }
    }
    for (struct known_file *known = drops->known; known < drops->known + drops->known_count; known++) {
        struct stat status;

        if (known->held >= 0 && fstat(known->held, &status) == 0)
            send_file(drops, known->held, &status, known->instance);
        close_fd(&known->held);
    }
}
