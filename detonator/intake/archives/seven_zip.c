/* Containers that only the 7-Zip program reads, such as an encrypted 7z. It runs inside the unpacker's jail.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "common/jail/roles.h"
#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/archives/container.h"

#define ARCHIVE ROLE_SCRATCH "/archive"

/* Returns whether the program succeeded, and kept within `limit`. */
static bool run(const char *command, const char *output_switch, const char *password, size_t limit,
                struct buffer *output)
{
    char *password_switch = xasprintf("-p%s", password);
    int ends[2], status = -1;
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (pid < 0)
        abort();
    if (pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        close_range(ROLE_CONTROL_FD, ~0U, 0);
        execle(ROLE_7ZIP, ROLE_7ZIP, command, output_switch, "-ba", "-mmt=off", password_switch, ARCHIVE,
               NULL, (char *[]){"LC_ALL=C.UTF-8", NULL});
        _exit(127);
    }
    close(ends[1]);
    buffer_clear(output);

    bool whole = read_all(ends[0], limit, output);

    close(ends[0]);
    waitpid(pid, &status, 0);
    free(password_switch);
    return whole && status == 0;
}

/* The listing has a block of "Name = value" lines for each member, in the order in which they are written. */
bool container_read_listing(struct container *container, char *text, struct listing *listing)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t count = listing->paths.count;

        if (text_starts_with(line, "Path = ")) {
            strings_add(&listing->paths, "%s", line + strlen("Path = "));
            listing->sizes = array_grow(listing->sizes, count, sizeof *listing->sizes);
            if (!container_check_path(container, listing->paths.items[count]))
                return false;
        } else if (count && text_starts_with(line, "Size = ") && !listing->sizes[count - 1]) {
            uint64_t size = listing->sizes[count - 1] = strtoull(line + strlen("Size = "), NULL, 10);

            if (!container_check_size(container, listing->paths.items[count - 1], size) ||
                !container_check_size(container, listing->paths.items[count - 1], listing->total += size))
                return false;
        }
    }
    return true;
}

static bool try_password(struct container *container, const char *password)
{
    struct buffer output = {0};
    struct listing listing = {0};
    bool ok = run("l", "-slt", password, 16 * MIB, &output) &&
              container_read_listing(container, (char *)output.data, &listing) &&
              run("x", "-so", password, listing.total, &output) && output.length == listing.total;

    for (size_t i = 0, at = 0; ok && i < listing.paths.count; at += listing.sizes[i++])
        ok = !listing.sizes[i] ||
             container_add(container, listing.paths.items[i], output.data + at, listing.sizes[i]);
    strings_free(&listing.paths);
    free(listing.sizes);
    buffer_free(&output);
    return ok || container->reading == READ_REFUSED;
}

void container_read_with_7zip(struct container *container)
{
    int fd = open(ARCHIVE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool settled = false, stored = fd >= 0 && write_all(fd, container->file.data, container->file.left);

    close_fd(&fd);
    for (char *const *password = container->passwords; stored && !settled && *password; password++)
        settled = try_password(container, *password);
    if (!settled)
        container_fail(container, READ_DAMAGED, "7-Zip cannot read it");
}
