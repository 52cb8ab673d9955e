/*
 * The outbox. A result's folder is filled under a hidden name, marked as staged in the queue, and then
 * renamed. If a staged folder is gone, it was renamed, so a result that its reader has taken away is never
 * written again.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/service/folder/inputs.h"
#include "detonator/service/queue/outgoing.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"

#define RESULT_FILE "result.json"
#define TITLE_BYTES 200

static char *make_title(json_object *result)
{
    char *name = text_unescaped(json_text(result, "name"));

    name[text_prefix_length(name, TITLE_BYTES)] = '\0';
    for (char *letter = name; *letter; letter++)
        *letter = (char)((unsigned char)*letter < ' ' || *letter == '\x7f' ? '_' : *letter);

    char *title = xasprintf("%s.%ld", name, json_int(result, "task"));

    free(name);
    return title;
}

/* A task that was deleted just after it ended has no reports left. */
static bool copy_report(const struct inbox *inbox, json_object *result, const char *name, int folder,
                        struct error *error)
{
    char *run = queue_fetch_run(inbox->queue, json_int(result, "task"), name, error);
    char *path = xasprintf("%s/%s", run ? run : "", name);
    struct buffer text = {0};
    bool ok = !run ? error->code == ERROR_REFUSED
                   : access(path, F_OK) < 0 || (read_file(AT_FDCWD, path, LIMIT_REPORT_BYTES, &text, error) &&
                                                write_file(folder, name, text.data, text.length, error) &&
                                                tree_sync_one(folder, name, error));

    free(run);
    buffer_free(&text);
    free(path);
    return ok;
}

static bool stage(const struct inbox *inbox, int outbox, const char *hidden, json_object *result,
                  struct error *error)
{
    int folder = folder_open(outbox, hidden, 0777);
    struct strings left_over = {0};

    if (folder < 0)
        error_system(error, "cannot write in the outbox");
    folder_list(folder, &left_over);
    for (size_t i = 0; i < left_over.count; i++)
        unlinkat(folder, left_over.items[i], 0);

    bool ok = folder >= 0 &&
              (!json_text_is(result, "status", "reported") ||
               (copy_report(inbox, result, RUN_REPORT, folder, error) &&
                copy_report(inbox, result, RUN_PAGE, folder, error))) &&
              json_write(folder, RESULT_FILE, result, error) && tree_sync_one(folder, RESULT_FILE, error) &&
              tree_sync_one(folder, ".", error) && tree_sync_one(outbox, ".", error);

    strings_free(&left_over);
    close_fd(&folder);
    return ok;
}

/* An outbox that an earlier queue wrote in may have the name already. */
static bool reveal(int outbox, const char *hidden, const char *title, const char *random, struct error *error)
{
    char *other = xasprintf("%s-%.8s", title, random);
    bool ok = renameat(outbox, hidden, outbox, title) == 0 || errno == ENOENT ||
              renameat(outbox, hidden, outbox, other) == 0 ||
              error_system(error, "cannot write %s in the outbox", title);

    free(other);
    return ok && tree_sync_one(outbox, ".", error);
}

static bool publish(const struct inbox *inbox, int outbox, json_object *input, struct error *error)
{
    const char *key = json_text(input, "key");
    json_object *result = json_member(input, "result");
    char *title = make_title(result), *hidden = xasprintf(".%s.part", basename(key));
    bool ok =
        (json_flag(input, "staged") ||
         (stage(inbox, outbox, hidden, result, error) && queue_stage_input(inbox->queue, key, error))) &&
        inputs_release(inbox, key, result, title, error) &&
        reveal(outbox, hidden, title, basename(key), error) && queue_forget_input(inbox->queue, key, error);

    free(hidden);
    free(title);
    return ok;
}

static int open_outbox(const struct inbox *inbox)
{
    const char *chosen = inbox->service->outbox;

    return folder_open(chosen ? AT_FDCWD : inbox->fd, chosen ? chosen : FOLDER_OUTBOX, 0777);
}

/* One that fails holds up no other. */
bool outbox_publish(const struct inbox *inbox, struct error *error)
{
    int outbox = open_outbox(inbox);
    bool ok = outbox >= 0 || error_system(error, "cannot open the outbox");

    for (int64_t after = 0, more = ok; more;) {
        struct error cause;
        json_object *inputs =
            queue_ended_inputs(inbox->queue, digest_of_text(inbox->service->watch).hex, after, &cause);
        bool fine = inputs != NULL;

        more = (int64_t)json_count(inputs);
        FOR_EACH_ROW (input, inputs) {
            fine = publish(inbox, outbox, input, &cause) && fine;
            after = json_int(json_member(input, "result"), "task");
        }
        if (!fine)
            *error = cause;
        ok = ok && fine;
        json_object_put(inputs);
    }
    close_fd(&outbox);
    return ok;
}
