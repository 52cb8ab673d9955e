#include "detonator/batch/batch.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/batch/items.h"
#include "detonator/results/matrix.h"
#include "detonator/results/present.h"
#include "detonator/run/mailbox.h"

#define SETTINGS "settings.json"
#define NAME_BYTES 40

struct work {
    const struct batch *batch;
    int folder;
    json_object *samples; /* each has name, path, sha256 and folder */
    struct strings paths; /* of the samples, as bytes */
    struct batch_item *items;
    size_t count;
};

static bool check_settings(const struct work *work, struct error *error)
{
    const struct batch *batch = work->batch;

    json_set_int(batch->settings, "format", BATCH_FORMAT);
    if (faccessat(work->folder, SETTINGS, F_OK, 0) < 0)
        return (faccessat(work->folder, "runs", F_OK, 0) < 0 &&
                faccessat(work->folder, BATCH_PAGE, F_OK, 0) < 0)
                   ? json_write(work->folder, SETTINGS, batch->settings, error)
                   : error_refuse(error,
                                  "%s holds runs or " BATCH_PAGE " of something else; choose another --out",
                                  batch->folder);

    json_object *before = json_read(work->folder, SETTINGS, error);
    bool ok = before != NULL;

    json_object_object_foreach (batch->settings, key, value)
        ok = ok &&
             (json_object_equal(json_member(before, key), value) ||
              error_refuse(
                  error,
                  "the batch in %s has %s %.100s, not %.100s; repeat its options, or choose another --out",
                  batch->folder, key, json_compact(json_member(before, key)), json_compact(value)));
    json_object_put(before);
    return ok;
}

static bool claim_folder(struct work *work, struct error *error)
{
    const char *path = work->batch->folder;

    if (!make_folders(path, error) || (work->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return error_refuse(error, "cannot write in %s", path);
    return (flock(work->folder, LOCK_EX | LOCK_NB) == 0 ||
            error_refuse(error, "another batch is running in %s", path)) &&
           check_settings(work, error);
}

/* A sample is its name and its contents, so one that has changed is run afresh, and a copy is run once. */
static void add_sample(struct work *work, const char *path, json_object *known)
{
    struct digest content = {""};
    struct stat status;
    struct error ignored;

    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= LIMIT_SAMPLE_BYTES) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);

        digest_of_fd(fd, &content, &ignored);
        close_fd(&fd);
    }

    char *identity = xasprintf("%s %s", content.hex, *content.hex ? basename(path) : path);
    char *folder = xasprintf("runs/%.*s-%.12s", NAME_BYTES, basename(path), digest_of_text(identity).hex);

    for (char *letter = folder + strlen("runs/"); *letter; letter++)
        *letter = (char)(isalnum((unsigned char)*letter) || *letter == '-' ? *letter : '_');
    if (!json_member(known, folder)) {
        json_object *sample = json_append_object(work->samples);

        json_set_flag(known, folder, true);
        json_set_bytes(sample, "name", basename(path));
        json_set_bytes(sample, "path", path);
        json_set_text(sample, "sha256", *content.hex ? content.hex : NULL);
        json_set_text(sample, "folder", folder);
        strings_add(&work->paths, "%s", path);
    }
    free(folder);
    free(identity);
}

/* Only what lies in new/ or cur/ of a Maildir is mail. The rest is its server's own. */
static bool is_maildirs_own(const char *path, const char *given)
{
    bool is_own = false;

    for (const char *slash = strchr(path + strlen(given) - text_ends_with(given, "/"), '/'); slash;
         slash = strchr(slash + 1, '/')) {
        char *new = xasprintf("%.*s/new/", (int)(slash - path), path),
             *cur = xasprintf("%.*s/cur/", (int)(slash - path), path);

        if (access(new, F_OK) == 0 && access(cur, F_OK) == 0)
            is_own = !text_starts_with(path, new) && !text_starts_with(path, cur);
        free(cur);
        free(new);
    }
    return is_own;
}

/* Each mail of an mbox is a sample of its own, and is kept in the batch's folder. */
static bool add_file(struct work *work, const char *path, json_object *known, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), folder = -1;
    char *mails = xasprintf("%s/mails/%.12s", work->batch->folder, digest_of_text(path).hex);
    struct strings names = {0};
    bool ok = !mailbox_is_likely(file) || (remove_tree(mails, error) && make_folders(mails, error) &&
                                           (folder = open(mails, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0 &&
                                           mailbox_split(work->batch->modes[0].request.home, file,
                                                         basename(path), folder, &names, error));

    for (size_t i = 0; ok && i < names.count; i++) {
        char *mail = xasprintf("%s/%s", mails, names.items[i]);

        add_sample(work, mail, known);
        free(mail);
    }
    if (!names.count)
        add_sample(work, path, known);
    strings_free(&names);
    close_fd(&folder);
    close_fd(&file);
    free(mails);
    return ok;
}

/* A path that cannot be listed is taken as a sample, whose runs then say what is wrong with it. */
static bool list_samples(struct work *work, struct error *error)
{
    char *own = realpath(work->batch->folder, NULL),
         *inside = xasprintf("%s/", own ? own : work->batch->folder);
    json_object *known = json_object_new_object();
    bool ok = true;

    for (size_t i = 0; i < work->batch->paths->count; i++) {
        struct strings found = {0};

        list_every_file(work->batch->paths->items[i], &found);
        for (size_t j = 0; j < found.count; j++) {
            char *real = realpath(found.items[j], NULL);

            if (ok && (!real || !text_starts_with(real, inside)) &&
                !is_maildirs_own(found.items[j], work->batch->paths->items[i]))
                ok = add_file(work, found.items[j], known, error);
            free(real);
        }
        strings_free(&found);
    }
    json_object_put(known);
    free(inside);
    free(own);
    return ok && (work->paths.count ||
                  error_refuse(error, "there is no sample in %s, outside the batch's own folder",
                               work->batch->paths->items[0]));
}

static bool plan_items(struct work *work, struct error *error)
{
    const struct batch *batch = work->batch;
    size_t each = batch->mode_count * batch->repeat, count = work->paths.count * each;
    struct batch_item *items =
        mmap(NULL, count * sizeof *items, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (items == MAP_FAILED)
        return error_system(error, "cannot plan %zu runs", count);
    for (size_t i = 0; i < count; i++) {
        const struct batch_mode *mode = &batch->modes[i % each / batch->repeat];
        unsigned repetition = (unsigned)(i % batch->repeat) + 1;

        items[i] = (struct batch_item){.sample = work->paths.items[i / each], .mode = mode};
        items[i].folder = xasprintf("%s/%s-%u", json_text(json_at(work->samples, i / each), "folder"),
                                    net_mode_name(mode->request.net), repetition);
    }
    work->items = items;
    work->count = count;
    return true;
}

static bool compare_sample(const struct work *work, size_t index, struct matrix *matrix, struct error *error)
{
    size_t each = work->count / work->paths.count;

    matrix_begin_sample(matrix, json_at(work->samples, index));
    for (struct batch_item *item = work->items + index * each; item < work->items + (index + 1) * each;
         item++) {
        char *path = item->reported ? xasprintf("%s/%s", work->batch->folder, item->folder) : NULL;
        json_object *run = matrix_add_run(matrix, net_mode_name(item->mode->request.net), path,
                                          &item->reported, &item->error);

        json_set_text(run, "status",
                      item->reported                      ? "reported"
                      : item->error.code == ERROR_REFUSED ? "refused"
                                                          : "failed");
        json_set_bytes(run, "reason", item->reported ? "" : item->error.message);
        json_set_text(run, "folder", item->reported ? item->folder : NULL);
        free(path);
    }
    return matrix_end_sample(matrix, error);
}

static bool write_results(const struct work *work, struct buffer *summary, struct error *error)
{
    struct matrix matrix = matrix_begin();
    struct buffer page = {0}, record = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < work->paths.count; i++)
        ok = compare_sample(work, i, &matrix, error);
    ok = ok && matrix_write(&matrix, PRESENTER_BATCH_PAGE, &page, error) &&
         matrix_write(&matrix, PRESENTER_BATCH_JSON, &record, error) &&
         matrix_write(&matrix, PRESENTER_BATCH_SUMMARY, summary, error) &&
         write_file(work->folder, BATCH_PAGE, page.data, page.length, error) &&
         write_file(work->folder, BATCH_RECORD, record.data, record.length, error);
    buffer_free(&record);
    buffer_free(&page);
    matrix_free(&matrix);
    return ok;
}

/* When not one run worked, the fault is hardly the samples'. */
static bool check_any_reported(const struct work *work, struct error *error)
{
    for (size_t i = 0; i < work->count; i++)
        if (work->items[i].reported)
            return true;
    *error = work->items[0].error;
    return error_prefix(error, "no run of the batch gave a report");
}

bool batch_run(const struct batch *batch, struct buffer *summary, struct error *error)
{
    struct work work = {.batch = batch, .folder = -1, .samples = json_object_new_array()};
    bool ok = list_samples(&work, error) && claim_folder(&work, error) && plan_items(&work, error);

    if (ok)
        batch_items_run(batch, work.items, work.count);
    ok = ok && write_results(&work, summary, error) && check_any_reported(&work, error);
    for (size_t i = 0; i < work.count; i++)
        free(work.items[i].folder);
    if (work.items)
        munmap(work.items, work.count * sizeof *work.items);
    strings_free(&work.paths);
    json_object_put(work.samples);
    close_fd(&work.folder);
    return ok;
}
