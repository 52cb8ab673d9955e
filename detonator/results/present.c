#include "detonator/results/present.h"

#include <string.h>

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

static bool hear(struct role *role, struct buffer *result, bool *different, struct error *error)
{
    int64_t deadline = clock_steady() + LIMIT_ANALYSIS_SECONDS * SECOND;

    for (const struct message *message; (message = role_receive(role, deadline, error));) {
        if (message->type == MESSAGE_DONE)
            return true;
        if (message->type == PRESENTER_REFUSED)
            return error_refuse(error, "cannot read a report: %s", message->data);
        if (message->type == PRESENTER_DIFFERENT && different)
            *different = true;
        else if (message->type == PRESENTER_TEXT && result->length < LIMIT_REPORT_BYTES)
            buffer_add(result, message->data, message->length);
        else
            return role_misbehaved(role, error);
    }
    return false;
}

bool present_file(const char *task, int fd, struct buffer *result, bool *different, struct error *error)
{
    struct role *role = role_spawn(ROLE_PRESENTER, (char *[]){(char *)task, NULL}, &fd, 1, error);
    bool ok = role && hear(role, result, different, error);

    role_end(role);
    return ok;
}

bool present(const char *task, const struct buffer *documents, struct buffer *result, bool *different,
             struct error *error)
{
    int fd = memory_file(documents->data, documents->length, error);
    bool ok = fd >= 0 && present_file(task, fd, result, different, error);

    close_fd(&fd);
    return ok;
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
