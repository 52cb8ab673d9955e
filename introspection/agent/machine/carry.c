#include "introspection/agent/machine/carry.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "common/io.h"
#include "common/limits.h"

#define BLOCK_BYTES 57344

/* Each name is a NAME or a LINK, any number of DATA, an OWNER, any number of ATTRIBUTE, and a DATE. */
struct piece {
    enum {
        PIECE_MEMENTO,
        PIECE_NAME,      /* the mode and the device; a path, and a symbolic link's target */
        PIECE_LINK,      /* a path, and an earlier one of the same file */
        PIECE_DATA,      /* the offset */
        PIECE_OWNER,     /* the mode, user << 32 | group, and the size */
        PIECE_ATTRIBUTE, /* a name, and its value */
        PIECE_DATE
    } kind;
    uint64_t numbers[3];
};

struct departure {
    struct outbox *outbox;
    size_t bytes;
    struct strings linked; /* for each file with several names: its number, a space, and the first name */
};

/* Two texts have a NUL between them. */
static bool send_piece(struct departure *departure, struct piece piece, const char *first, const void *rest,
                       size_t length)
{
    struct buffer payload = {0};

    buffer_add(&payload, &piece, sizeof piece);
    if (first)
        buffer_add(&payload, first, strlen(first) + 1);
    buffer_add(&payload, rest, length);
    departure->bytes += sizeof(struct wire_header) + payload.length;

    bool fits = departure->bytes <= LIMIT_CARRIED_BYTES && payload.length <= WIRE_MAX_PAYLOAD;

    if (fits)
        outbox_add(departure->outbox, WIRE_CARRY, payload.data, payload.length);
    if (departure->outbox->frames.length > 2 * BLOCK_BYTES)
        outbox_flush(departure->outbox);
    buffer_free(&payload);
    return fits;
}

static bool send_data(struct departure *departure, const char *path)
{
    char block[BLOCK_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOATIME);
    bool ok = fd >= 0;
    ssize_t count;

    for (off_t at = 0;
         ok && (at = lseek(fd, at, SEEK_DATA)) >= 0 && (count = pread(fd, block, sizeof block, at)) > 0;
         at += count)
        ok = send_piece(departure, (struct piece){PIECE_DATA, {(uint64_t)at}}, NULL, block, (size_t)count);
    close_fd(&fd);
    return ok;
}

/* The overlay keeps its own marks in these. */
static bool send_attributes(struct departure *departure, const char *path)
{
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t end = llistxattr(path, names, sizeof names);
    bool ok = true;

    for (const char *name = names; ok && name < names + end; name += strlen(name) + 1) {
        ssize_t length = lgetxattr(path, name, value, sizeof value);

        ok = length >= 0 &&
             send_piece(departure, (struct piece){.kind = PIECE_ATTRIBUTE}, name, value, (size_t)length);
    }
    return ok;
}

static const char *find_earlier_name(struct departure *departure, const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode) || status->st_nlink < 2)
        return NULL;
    for (size_t i = 0; i < departure->linked.count; i++)
        if (strtoul(departure->linked.items[i], NULL, 10) == status->st_ino)
            return strchr(departure->linked.items[i], ' ') + 1;
    strings_add(&departure->linked, "%lu %s", status->st_ino, path);
    return NULL;
}

static bool send_name(struct departure *departure, const char *path, const struct stat *status)
{
    const char *earlier = find_earlier_name(departure, path, status);
    char target[PATH_MAX];
    ssize_t length = S_ISLNK(status->st_mode) ? readlink(path, target, sizeof target) : 0;

    if (earlier)
        return send_piece(departure, (struct piece){.kind = PIECE_LINK}, path, earlier, strlen(earlier));
    return length >= 0 &&
           send_piece(departure, (struct piece){PIECE_NAME, {status->st_mode, status->st_rdev}}, path, target,
                      (size_t)length) &&
           (!S_ISREG(status->st_mode) || send_data(departure, path)) &&
           send_piece(departure,
                      (struct piece){PIECE_OWNER,
                                     {status->st_mode, (uint64_t)status->st_uid << 32 | status->st_gid,
                                      (uint64_t)status->st_size}},
                      NULL, "", 0) &&
           send_attributes(departure, path) &&
           send_piece(departure,
                      (struct piece){PIECE_DATE,
                                     {(uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec}},
                      NULL, "", 0);
}

/* A folder is sent again after its contents, which have changed its date. */
bool carry_out(struct outbox *outbox, const struct memento *memento)
{
    struct departure departure = {.outbox = outbox};
    FTS *tree = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    bool ok =
        tree && send_piece(&departure, (struct piece){.kind = PIECE_MEMENTO}, NULL, memento, sizeof *memento);

    for (const FTSENT *entry; ok && (entry = fts_read(tree));)
        ok = entry->fts_info != FTS_NS && entry->fts_info != FTS_DNR && entry->fts_info != FTS_ERR &&
             send_name(&departure, entry->fts_path, entry->fts_statp);
    if (tree)
        fts_close(tree);
    strings_free(&departure.linked);
    return ok;
}

static void make_name(struct arrival *arrival, const struct piece *piece, const char *path, const char *other)
{
    mode_t mode = (mode_t)piece->numbers[0];

    close_fd(&arrival->file);
    free(arrival->path);
    arrival->path = xstrdup(path);
    if (piece->kind == PIECE_LINK)
        (void)!link(other, path);
    else if (S_ISREG(mode))
        arrival->file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    else if (S_ISLNK(mode))
        (void)!symlink(other, path);
    else if (S_ISDIR(mode))
        mkdir(path, 0700);
    else
        mknod(path, mode, piece->numbers[1]);
}

/* Changing the size or the owner would clear the set-user-ID bit and the capabilities, so it comes first. */
static void set_owner(const struct arrival *arrival, const uint64_t *numbers)
{
    (void)!ftruncate(arrival->file, (off_t)numbers[2]);
    (void)!lchown(arrival->path, (uid_t)(numbers[1] >> 32), (gid_t)numbers[1]);
    if (!S_ISLNK(numbers[0]))
        chmod(arrival->path, numbers[0] & ALLPERMS);
}

void carry_in(struct arrival *arrival, struct cursor payload)
{
    struct piece piece = {0};
    struct buffer copy = {0};

    cursor_copy(&payload, &piece, sizeof piece);
    buffer_add(&copy, payload.data, payload.left);

    const char *first = buffer_text(&copy);
    struct cursor rest = cursor_from(buffer_cursor(&copy), strlen(first) + 1);
    struct timespec date = {(time_t)piece.numbers[0], (long)piece.numbers[1]};

    if (piece.kind == PIECE_MEMENTO)
        cursor_copy(&payload, &arrival->memento, sizeof arrival->memento);
    else if (piece.kind == PIECE_NAME || piece.kind == PIECE_LINK)
        make_name(arrival, &piece, first, rest.left ? (const char *)rest.data : "");
    else if (piece.kind == PIECE_DATA)
        (void)!pwrite(arrival->file, payload.data, payload.left, (off_t)piece.numbers[0]);
    else if (arrival->path && piece.kind == PIECE_OWNER)
        set_owner(arrival, piece.numbers);
    else if (arrival->path && piece.kind == PIECE_ATTRIBUTE)
        lsetxattr(arrival->path, first, rest.data, rest.left, 0);
    else if (arrival->path)
        utimensat(AT_FDCWD, arrival->path, (struct timespec[]){date, date}, AT_SYMLINK_NOFOLLOW);
    buffer_free(&copy);
}
