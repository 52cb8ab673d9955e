/* Containers that only 7-Zip reads, such as an encrypted 7z. It runs inside the unpacker's jail. */
#include <archive.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/roles.h"
#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/archives/container.h"

#define ARCHIVE ROLE_SCRATCH "/archive"
#define SIGNATURE_HEADER_BYTES 32
#define ZSTD_METHOD "04F71101"

static const char *program(void)
{
    return role_tool(role_describe(ROLE_UNPACKER));
}

/* Returns whether the program succeeded, and kept within `limit`. Maps its output. */
static bool run(struct spool *spool, const char *command, const char *output_switch, const char *password,
                size_t limit, struct cursor *output)
{
    char *password_switch = xasprintf("-p%s", password);
    int ends[2], status = -1;
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (pid < 0)
        abort();
    if (pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close_range(ROLE_CONTROL_FD, ~0U, 0);
        execle(program(), ROLE_7ZIP, command, output_switch, "-ba", "-mmt=off", password_switch, ARCHIVE,
               NULL, (char *[]){"LC_ALL=C.UTF-8", NULL});
        _exit(127);
    }
    close(ends[1]);

    bool whole = spool_add_all(spool, ends[0], limit);

    *output = spool_map(spool);
    close(ends[0]);
    waitpid(pid, &status, 0);
    free(password_switch);
    return whole && status == 0;
}

static bool take_size(struct container *container, const char *value, struct listing *listing)
{
    struct listed *row = &listing->rows[listing->count - 1];

    row->size = strtoull(value, NULL, 10);
    return container_check_size(container, row->path, row->size) &&
           container_check_size(container, row->path, listing->total += row->size);
}

/* The listing has a block of "Name = value" lines for each member, in the order in which they are written. */
bool container_read_listing(struct container *container, char *text, struct listing *listing)
{
    bool ok = true;

    for (char *line; ok && (line = strsep(&text, "\n"));) {
        struct listed *row = listing->count ? &listing->rows[listing->count - 1] : NULL;
        const char *value = strstr(line, " = ") ? strstr(line, " = ") + strlen(" = ") : "";

        if (text_starts_with(line, "Path = ")) {
            listing->rows = array_grow(listing->rows, listing->count, sizeof *listing->rows);
            listing->rows[listing->count++].path = xstrdup(value);
            ok = container_check_path(container, value);
        } else if (row && text_starts_with(line, "Size = ") && !row->size) {
            ok = take_size(container, value, listing);
        } else if (row && text_starts_with(line, "CRC = ")) {
            row->crc = (uint32_t)strtoul(value, NULL, 16);
        } else if (row && text_starts_with(line, "Attributes = ")) {
            row->is_link = strstr(line, " lrwx") != NULL;
        } else if (text_starts_with(line, "Packed Size = ")) {
            listing->packed += strtoull(value, NULL, 10);
        } else if (text_starts_with(line, "Method = ")) {
            listing->has_zstd |= strstr(value, ZSTD_METHOD) != NULL;
        }
    }
    return ok;
}

void listing_free(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->rows[i].path);
    free(listing->rows);
}

/* Neither Debian's 7-Zip nor its libarchive has zstd for 7z. But the frames lie in order after the header. */
static bool unpack_zstd(struct container *container, const struct listing *listing, struct cursor *output)
{
    container_decode(container, ARCHIVE_FILTER_ZSTD,
                     cursor_first(cursor_from(container->file, SIGNATURE_HEADER_BYTES), listing->packed),
                     output);

    bool ok = output->left == listing->total;

    for (size_t i = 0, at = 0; ok && i < listing->count; at += listing->rows[i++].size)
        ok = !listing->rows[i].size ||
             crc32_z(0, output->data + at, listing->rows[i].size) == listing->rows[i].crc;
    return ok;
}

static void add_listed(struct container *container, const struct listed *row, const uint8_t *bytes)
{
    char *target = row->is_link ? xasprintf("%.*s", (int)row->size, bytes) : NULL;

    if (target && strlen(target) == row->size)
        container_add_link(container, row->path, target);
    else
        container_add(container, row->path, bytes, row->size);
    free(target);
}

static bool list(struct container *container, const char *password, struct listing *listing)
{
    struct cursor output;
    bool ok = run(container->spool, "l", "-slt", password, 16 * MIB, &output);
    char *text = xasprintf("%.*s", (int)output.left, output.data);

    ok = ok && container_read_listing(container, text, listing);
    free(text);
    unmap_file(output);
    return ok;
}

static bool try_password(struct container *container, const char *password)
{
    size_t start = container->spool->start;
    struct cursor output = {0};
    struct listing listing = {0};
    bool ok = list(container, password, &listing) &&
              (listing.has_zstd ? unpack_zstd(container, &listing, &output)
                                : run(container->spool, "x", "-so", password, listing.total, &output)) &&
              output.left == listing.total;

    for (size_t i = 0, at = 0; ok && i < listing.count; at += listing.rows[i++].size)
        if (listing.rows[i].size)
            add_listed(container, &listing.rows[i], output.data + at);
    listing_free(&listing);
    unmap_file(output);
    if (!ok)
        spool_rewind(container->spool, start);
    return ok || container->reading == READ_REFUSED;
}

/* The second reading has the room that the first one's members took, and inherits its leftovers. */
static struct container start_again(const struct container *first)
{
    struct container second = {.file = first->archive,
                               .name = first->name,
                               .passwords = first->passwords,
                               .spool = first->spool,
                               .room_bytes = first->room_bytes,
                               .room_members = first->room_members + first->count + first->links.count};

    for (size_t i = 0; i < first->count; i++)
        second.room_bytes += first->members[i].content.left;
    for (const struct member *old = first->members; old < first->members + first->count; old++)
        if (old->is_leftover && container_add(&second, old->path, old->content.data, old->content.left))
            second.members[second.count - 1].is_leftover = true;
    return second;
}

void container_read_with_7zip(struct container *container, int64_t deadline)
{
    if (access(program(), X_OK) < 0) {
        error_set(&container->why, "it needs " ROLE_7ZIP ", which is not installed (see detonator doctor)");
        return;
    }

    struct container second = start_again(container);
    int fd = open(ARCHIVE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool settled = false, goes_on = fd >= 0 && write_all(fd, second.file.data, second.file.left);

    close_fd(&fd);
    for (char *const *password = second.passwords; goes_on && !settled && *password; password++) {
        settled = try_password(&second, *password);
        goes_on = container->reading == READ_LOCKED && clock_steady() < deadline;
    }
    container_free(settled ? container : &second);
    if (settled)
        *container = second;
}
