#include "detonator/run/analyse.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"
#include "common/layout.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/analysis/role.h"

static bool is_named_as_rules(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && (strcasecmp(dot, ".yar") == 0 || strcasecmp(dot, ".yara") == 0);
}

/* A file that was named is taken whatever it is called. A folder may hold other things too. */
static bool add_rule_files(const char *path, struct strings *files, struct error *error)
{
    struct strings found = {0};
    size_t before = files->count;
    bool ok = list_files(path, &found, error);

    for (size_t i = 0; ok && i < found.count; i++)
        if (strcmp(found.items[i], path) == 0 || is_named_as_rules(found.items[i]))
            strings_add(files, "%s", found.items[i]);
    strings_free(&found);
    return ok && (files->count > before || error_set(error, "%s holds no .yar or .yara file", path));
}

bool analyse_find_rules(const struct strings *paths, struct strings *files, struct error *error)
{
    char *built_in = layout_data("rules");
    bool ok = add_rule_files(built_in, files, error);

    for (size_t i = 0; ok && i < paths->count; i++) {
        ok = add_rule_files(paths->items[i], files, error);
        error->refused = true;
    }
    free(built_in);
    return ok;
}

static bool open_evidence(int folder, const char *path, int *fds, struct error *error)
{
    static const char *const names[ANALYSIS_FILES] = {[ANALYSIS_RECORD] = RUN_RECORD,
                                                      [ANALYSIS_SAMPLE] = RUN_SAMPLE,
                                                      [ANALYSIS_EVENTS] = RUN_EVENTS,
                                                      [ANALYSIS_CAPTURE] = RUN_CAPTURE};
    struct stat status;

    for (size_t i = 0; i < ANALYSIS_FILES; i++) {
        fds[i] = openat(folder, names[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (fds[i] < 0 || fstat(fds[i], &status) < 0)
            return error_refuse(error, "%s is not a finished run: cannot read %s: %s", path, names[i],
                                strerror(errno));
        if (!S_ISREG(status.st_mode))
            return error_refuse(error, "%s is not a finished run: %s is not a file", path, names[i]);
    }
    return true;
}

static bool hear_analysis(struct role *role, const char *path, const struct progress *progress,
                          struct reports *reports, struct error *error)
{
    int64_t deadline = clock_steady() + LIMIT_ANALYSIS_SECONDS * SECOND;

    for (const struct message *message; (message = role_receive(role, deadline, error));) {
        struct buffer *part = message->type == ANALYSIS_JSON      ? &reports->json
                              : message->type == ANALYSIS_PAGE    ? &reports->page
                              : message->type == ANALYSIS_SUMMARY ? &reports->summary
                                                                  : NULL;

        if (message->type == MESSAGE_DONE)
            return true;
        if (message->type == ANALYSIS_REFUSED)
            return error_refuse(error, "cannot analyse %s: %s", path, message->data);
        if (message->type == ANALYSIS_WARNING)
            progress_say(progress, "%s", message->data);
        else if (part && part->length < LIMIT_REPORT_BYTES)
            buffer_add(part, message->data, message->length);
        else
            return role_misbehaved(role, error);
    }
    return error_prefix(error, "cannot analyse %s", path);
}

bool analyse(const char *path, const struct strings *rule_files, const struct progress *progress,
             struct reports *reports, struct error *error)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fds[ANALYSIS_FILES];
    struct role *role = NULL;

    memset(fds, -1, sizeof fds);

    bool ok = (folder >= 0 || error_refuse(error, "%s is not a run's folder: %s", path, strerror(errno))) &&
              open_evidence(folder, path, fds, error) &&
              (role = role_spawn(ROLE_ANALYSIS, rule_files->items, fds, ANALYSIS_FILES, error)) &&
              hear_analysis(role, path, progress, reports, error) &&
              write_file(folder, RUN_PAGE, reports->page.data, reports->page.length, error) &&
              write_file(folder, RUN_REPORT, reports->json.data, reports->json.length, error);

    role_end(role);
    for (size_t i = 0; i < ANALYSIS_FILES; i++)
        close_fd(&fds[i]);
    close_fd(&folder);
    return ok;
}

void reports_free(struct reports *reports)
{
    buffer_free(&reports->json);
    buffer_free(&reports->page);
    buffer_free(&reports->summary);
}
