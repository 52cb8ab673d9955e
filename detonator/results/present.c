#include "detonator/results/present.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"

bool present_add_report(struct buffer *documents, const char *path, struct error *error)
{
    char *file = text_ends_with(path, ".json") ? xstrdup(path) : xasprintf("%s/" RUN_REPORT, path);
    struct buffer report = {0};
    bool ok = read_text_file(file, LIMIT_REPORT_BYTES, &report, error);

    present_add_text(documents, ok ? buffer_text(&report) : "");
    if (!ok) {
        error_prefix(error, "%s is not a run with a report", path);
        error->code = ERROR_REFUSED;
    }
    buffer_free(&report);
    free(file);
    return ok;
}

void present_add_text(struct buffer *documents, const char *json)
{
    buffer_add(documents, json, strlen(json) + 1);
}

char *present_find_content(const char *folder, const char *sha256)
{
    for (int member = 0; run_is_content_name(sha256) && member <= LIMIT_MEMBERS; member++) {
        FOR_EACH_WORD (kind, RUN_DROPPED, RUN_MEMORY) {
            char *path = member ? xasprintf("%s/" RUN_MEMBERS "/%d/%s/%s", folder, member, kind, sha256)
                                : xasprintf("%s/%s/%s", folder, kind, sha256);

            if (access(path, F_OK) == 0)
                return path;
            free(path);
        }
    }
    return NULL;
}

/* The presenter asks for the sample first. */
static bool serve_fetch(struct role *role, const char *folder, const char *sha256, bool is_first,
                        struct error *error)
{
    char *path = is_first ? xasprintf("%s/" RUN_SAMPLE, folder) : present_find_content(folder, sha256);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
    struct stat status;

    if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode)))
        close_fd(&fd);

    bool ok = role_send_fd(role, PRESENTER_FETCH, fd, error);

    close_fd(&fd);
    free(path);
    return ok;
}

static bool hear(struct role *role, const char *folder, struct buffer *result, bool *different,
                 struct error *error)
{
    int64_t deadline = clock_steady() + LIMIT_ANALYSIS_SECONDS * SECOND;
    size_t fetches = 0;

    for (const struct message *message; (message = role_receive(role, deadline, error));) {
        if (message->type == MESSAGE_DONE)
            return true;
        if (message->type == PRESENTER_REFUSED)
            return error_refuse(error, "cannot read a report: %s", message->data);
        if (message->type == PRESENTER_FETCH && folder) {
            if (!serve_fetch(role, folder, message->data, !fetches++, error))
                return false;
            continue;
        }
        if (message->type == PRESENTER_DIFFERENT && different)
            *different = true;
        else if (message->type == PRESENTER_TEXT && result->length < LIMIT_REPORT_BYTES)
            buffer_add(result, message->data, message->length);
        else
            return role_misbehaved(role, error);
    }
    return false;
}

static bool consult(const char *task, int fd, const char *folder, struct buffer *result, bool *different,
                    struct error *error)
{
    struct role *role = role_spawn(ROLE_PRESENTER, (char *[]){(char *)task, NULL}, &fd, 1, error);
    bool ok = role && hear(role, folder, result, different, error);

    role_end(role);
    return ok;
}

bool present_file(const char *task, int fd, struct buffer *result, bool *different, struct error *error)
{
    return consult(task, fd, NULL, result, different, error);
}

static bool consult_about(const char *task, const struct buffer *documents, const char *folder,
                          struct buffer *result, bool *different, struct error *error)
{
    int fd = memory_file(documents->data, documents->length, error);
    bool ok = fd >= 0 && consult(task, fd, folder, result, different, error);

    close_fd(&fd);
    return ok;
}

bool present(const char *task, const struct buffer *documents, struct buffer *result, bool *different,
             struct error *error)
{
    return consult_about(task, documents, NULL, result, different, error);
}

bool present_run(const char *task, const char *folder, json_object *later, struct buffer *result,
                 struct error *error)
{
    struct buffer documents = {0};
    bool ok = present_add_report(&documents, folder, error);

    present_add_text(&documents, later ? json_compact(later) : "");
    ok = ok && consult_about(task, &documents, folder, result, NULL, error);
    buffer_free(&documents);
    return ok;
}

bool present_needs_files(const char *task)
{
    return text_fits_any(task, "cuckoo* cape*");
}

json_object *present_index(const struct buffer *report, struct error *error)
{
    struct buffer text = {0};
    json_object *index = NULL;

    if (present(PRESENTER_INDEX, report, &text, NULL, error) &&
        (text.length > LIMIT_INDEX_BYTES || !(index = json_parse_object(text.data, text.length))))
        error_set(error, "the presenter sent an index that makes no sense");
    buffer_free(&text);
    return index;
}

json_object *present_index_of(const char *folder, struct error *error)
{
    struct buffer report = {0};
    json_object *index = present_add_report(&report, folder, error) ? present_index(&report, error) : NULL;

    buffer_free(&report);
    return index;
}
