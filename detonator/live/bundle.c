#include "detonator/live/bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/live/base.h"
#include "detonator/live/checkpoint.h"
#include "vmm/machine.h"

#define BASE "base"
#define MOST_FILES 50000

static bool add_file(int bundle, const char *path, const char *name, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct bundle_entry entry = {.size = (uint64_t)lseek(fd, 0, SEEK_END)};
    struct digest digest = {""};
    bool ok = fd >= 0 ? digest_of_pages(fd, &digest, error) : error_system(error, "cannot read %s", path);

    snprintf(entry.name, sizeof entry.name, "%s", name);
    memcpy(entry.digest, digest.hex, sizeof entry.digest);
    ok = ok && ((write_all(bundle, &entry, sizeof entry) && pages_read(fd, pages_to_packed(&bundle)) &&
                 pages_end_packed(bundle)) ||
                error_system(error, "cannot write the checkpoint's file"));
    close_fd(&fd);
    return ok;
}

static bool add_folder(int bundle, const char *folder, const char *prefix, struct error *error)
{
    struct strings files = {0};
    bool ok = list_files(folder, &files, error);

    for (size_t i = 0; ok && i < files.count; i++) {
        char *name = xasprintf("%s%s", prefix, files.items[i] + strlen(folder) + 1);

        ok = add_file(bundle, files.items[i], name, error);
        free(name);
    }
    strings_free(&files);
    return ok;
}

bool bundle_write(const char *home, const char *checkpoint, const char *path, struct error *error)
{
    char *record = xasprintf("%s/" CHECKPOINT_RECORD, checkpoint),
         *part = xasprintf("%s.%d.part", path, getpid());
    json_object *document = place_read(AT_FDCWD, record, error);
    char *base = base_path(home, document);
    int fd = document ? open(part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    bool ok = document &&
              (write_all(fd, BUNDLE_SIGNATURE, strlen(BUNDLE_SIGNATURE)) ||
               error_refuse(error, "cannot write %s", path)) &&
              add_folder(fd, checkpoint, "", error) && add_folder(fd, base, BASE "/", error) &&
              ((write_all(fd, &(struct bundle_entry){0}, sizeof(struct bundle_entry)) && fsync(fd) == 0 &&
                rename(part, path) == 0) ||
               error_system(error, "cannot write %s", path));

    unlink(part);
    close_fd(&fd);
    free(base);
    json_object_put(document);
    free(part);
    free(record);
    return ok;
}

static bool is_own_name(const char *name)
{
    const char *last = basename(name);
    char *folder = xasprintf("%.*s", (int)(last - name), name);
    bool is_plain = *last && *last != '.' && !last[strspn(last, "abcdefghijklmnopqrstuvwxyz0123456789.-")];
    bool is_known = !*folder || text_is(folder, BASE "/") || text_is(folder, PLACE_RUN "/");

    FOR_EACH_WORD (inner, RUN_INPUT, RUN_DROPPED, RUN_ORIGINALS, RUN_MEMORY, RUN_SCREENS, RUN_STREAMS,
                   RUN_UNPACKED) {
        char *known = xasprintf(PLACE_RUN "/%s/", inner);

        is_known |= text_is(folder, known);
        free(known);
    }
    free(folder);
    return is_plain && is_known;
}

bool bundle_take_entry(struct cursor *rest, struct bundle_entry *entry, struct error *error)
{
    uint64_t most = LIMIT_SCRATCH_BYTES + (uint64_t)MACHINE_MAX_MIB * MIB;

    if (!cursor_copy(rest, entry, sizeof *entry))
        return error_refuse(error, "it is cut short");
    return (!entry->name[sizeof entry->name - 1] && (!*entry->name || is_own_name(entry->name)) &&
            entry->size <= most) ||
           error_refuse(error, "it has a file that no checkpoint has");
}

static bool extract_file(struct cursor *rest, const struct bundle_entry *entry, const char *folder,
                         struct error *error)
{
    char *path = xasprintf("%s/%s", folder, entry->name), *above = path_beside(path, ".");
    int fd = make_folders(above, error) ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644) : -1;
    struct digest digest;
    bool ok = ((fd >= 0 && ftruncate(fd, (off_t)entry->size) == 0 &&
                pages_unpack(rest, entry->size, pages_to_file(&fd))) ||
               (errno == EBADMSG ? error_refuse(error, "it is cut short or damaged")
                                 : error_system(error, "cannot write %s", path))) &&
              digest_of_pages(fd, &digest, error) &&
              (memcmp(digest.hex, entry->digest, sizeof entry->digest) == 0 ||
               error_refuse(error, "its file %s is damaged", entry->name));

    close_fd(&fd);
    free(above);
    free(path);
    return ok;
}

static bool extract(struct cursor rest, const char *folder, int64_t room, struct error *error)
{
    struct bundle_entry entry;

    if (!cursor_starts_with(rest, BUNDLE_SIGNATURE))
        return error_refuse(error, "it is no checkpoint of this version's");
    if (rest.left > (size_t)room)
        return error_refuse(error, "it is larger than %ld MiB (guest-quota)", room / (int64_t)MIB);
    cursor_take(&rest, strlen(BUNDLE_SIGNATURE));
    for (size_t count = 0; bundle_take_entry(&rest, &entry, error); count++) {
        if (!*entry.name)
            return true;
        if (count == MOST_FILES)
            return error_refuse(error, "it has too many files");
        if (!extract_file(&rest, &entry, folder, error))
            break;
    }
    return false;
}

/*
 * Nothing that it says of itself is believed. Its base gets a name that no image or snapshot of ours has, and
 * it chooses neither a network nor a file of this computer.
 */
static bool adopt(const char *home, const char *checkpoint, struct error *error)
{
    char *record = xasprintf("%s/" CHECKPOINT_RECORD, checkpoint),
         *carried = xasprintf("%s/" BASE, checkpoint);
    json_object *document = place_read(AT_FDCWD, record, error), *image = json_member(document, "image");
    bool ok = document &&
              (json_object_is_type(image, json_type_object) || error_refuse(error, "it names no image"));

    if (ok) {
        json_set_text(document, "snapshot", digest_random().hex);
        json_set_text(image, "digest", digest_random().hex);
        json_set_text(image, "label", "@imported");
        json_set_object(document, "settings");
    }

    char *base = base_path(home, document), *above = path_beside(base, ".");

    ok = ok && json_write(AT_FDCWD, record, document, error) && make_folders(above, error) &&
         (rename(carried, base) == 0 || error_refuse(error, "it lacks its base"));
    free(above);
    free(base);
    json_object_put(document);
    free(carried);
    free(record);
    return ok;
}

bool bundle_read(const char *home, const char *path, const char *checkpoint, int64_t room,
                 struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct cursor bytes = {0};
    bool ok = (fd >= 0 || error_refuse(error, "%s", strerror(errno))) && map_file(fd, &bytes, error) &&
              extract(bytes, checkpoint, room, error) && adopt(home, checkpoint, error);

    unmap_file(bytes);
    close_fd(&fd);
    return ok || error_prefix(error, "cannot import %s", path);
}
