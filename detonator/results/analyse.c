#include "detonator/results/analyse.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/jail/spawn.h"
#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/results/detection.h"
#include "detonator/results/extraction.h"
#include "detonator/results/rule_plan.h"
#include "detonator/run/contents.h"

/* Returns -1, with the cause in errno, for anything but a regular file. */
static int open_plain(int folder, const char *name)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    struct stat status;

    if (fd >= 0 && (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
        close_fd(&fd);
        errno = EINVAL;
    }
    return fd;
}

/* A report says what a folder lacks. It must not say so of a file that we only failed to open. */
static bool check_lacking(const char *name, struct error *error)
{
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EINVAL ||
           error_system(error, "cannot read %s", name);
}

/* One that is not there reads as empty. */
static int open_optional(int folder, const char *name, struct error *error)
{
    int fd = open_plain(folder, name);

    return fd < 0 && check_lacking(name, error) ? memory_file("", 0, error) : fd;
}

static bool open_evidence(int folder, const char *path, const char *siblings, int *fds, struct error *error)
{
    const char *const names[ANALYSIS_JOURNAL] = {
        [ANALYSIS_RECORD] = RUN_RECORD,
        [ANALYSIS_SAMPLE] = (RUN_SAMPLE),
        [ANALYSIS_EVENTS] = RUN_EVENTS,
        [ANALYSIS_CAPTURE] = RUN_CAPTURE,
        [ANALYSIS_ENTRY] = faccessat(folder, RUN_ENTRY, F_OK, 0) == 0 ? RUN_ENTRY : RUN_SAMPLE};

    for (size_t i = ANALYSIS_RECORD; i < COUNT_OF(names); i++) {
        fds[i] = open_plain(folder, names[i]);
        if (fds[i] < 0)
            return error_refuse(error, "%s is not a finished run: cannot read %s: %s", path, names[i],
                                strerror(errno));
    }
    fds[ANALYSIS_JOURNAL] = open_optional(folder, RUN_JOURNAL, error);
    fds[ANALYSIS_DOCUMENTS] = open_optional(folder, RUN_DOCUMENTS, error);
    fds[ANALYSIS_SIBLINGS] = memory_file(siblings, strlen(siblings), error);
    fds[ANALYSIS_EARLIER] = open_plain(folder, RUN_REPORT);
    if (fds[ANALYSIS_EARLIER] < 0)
        fds[ANALYSIS_EARLIER] = memory_file("", 0, error);
    return fds[ANALYSIS_JOURNAL] >= 0 && fds[ANALYSIS_DOCUMENTS] >= 0 && fds[ANALYSIS_EARLIER] >= 0 &&
           fds[ANALYSIS_SIBLINGS] >= 0;
}

struct hearing {
    struct role *role;
    int folder;
    const char *path;
    const struct progress *progress;
    struct reports *reports;
    struct content_sink transfers;
    const struct buffer *plan;
    size_t extractions, detections;
    struct buffer capture; /* for Suricata */
};

static bool is_content_path(char *path)
{
    char *slash = strchr(path, '/');

    if (!slash)
        return false;
    *slash = '\0';

    bool is_content = run_is_content_folder(path) && run_is_content_name(slash + 1);

    *slash = '/';
    return is_content;
}

/* Frees the answer. */
static bool send_answer(const struct hearing *hearing, uint32_t type, struct buffer *answer,
                        struct error *error)
{
    int fd = memory_file(buffer_text(answer), answer->length, error);
    bool ok = fd >= 0 && role_send_fd(hearing->role, type, fd, error);

    close_fd(&fd);
    buffer_free(answer);
    return ok;
}

static bool serve_extraction(struct hearing *hearing, struct message *message, struct error *error)
{
    char *extractor = message->data, *path = strsep(&extractor, "\n");
    struct buffer answer = {0};

    if (!extractor || !rule_plan_has(hearing->plan, PLAN_EXTRACTOR, extractor) ||
        ++hearing->extractions > LIMIT_EXTRACTIONS ||
        (!text_is(path, RUN_SAMPLE) && !text_is(path, RUN_ENTRY) && !is_content_path(path)))
        return role_misbehaved(hearing->role, error);

    int file = open_plain(hearing->folder, path);

    if (file < 0)
        return error_system(error, "cannot read %s", path);
    extraction_run(extractor, file, &answer);
    close_fd(&file);
    return send_answer(hearing, ANALYSIS_EXTRACT, &answer, error);
}

static bool serve_detection(struct hearing *hearing, const struct message *message, struct error *error)
{
    struct buffer lines = {0};

    buffer_add(&hearing->capture, message->data, message->length);
    if (hearing->detections || hearing->capture.length > 2 * (LIMIT_CAPTURE_BYTES + LIMIT_CLEAR_TEXT_BYTES))
        return role_misbehaved(hearing->role, error);
    if (message->type != ANALYSIS_DETECT)
        return true;
    hearing->detections++;
    detection_run(hearing->plan, &hearing->capture, &lines);
    return send_answer(hearing, ANALYSIS_DETECT, &lines, error);
}

static bool serve_fetch(const struct hearing *hearing, struct message *message, struct error *error)
{
    if (!is_content_path(message->data))
        return role_misbehaved(hearing->role, error);

    int fd = open_plain(hearing->folder, message->data);
    bool ok = (fd >= 0 || check_lacking(message->data, error)) &&
              role_send_fd(hearing->role, ANALYSIS_FETCH, fd, error);

    close_fd(&fd);
    return ok;
}

static bool hear(struct hearing *hearing, struct message *message, struct error *error)
{
    struct reports *reports = hearing->reports;
    struct buffer *part = message->type == ANALYSIS_JSON       ? &reports->json
                          : message->type == ANALYSIS_PAGE     ? &reports->page
                          : message->type == ANALYSIS_SUMMARY  ? &reports->summary
                          : message->type == ANALYSIS_FINDINGS ? &reports->findings
                                                               : NULL;

    if (is_content(message))
        return content_sink_take(&hearing->transfers, hearing->role, message, error);
    if (message->type == ANALYSIS_FETCH)
        return serve_fetch(hearing, message, error);
    if (message->type == ANALYSIS_EXTRACT)
        return serve_extraction(hearing, message, error);
    if (message->type == ANALYSIS_CAPTURE_PART || message->type == ANALYSIS_DETECT)
        return serve_detection(hearing, message, error);
    if (message->type == ANALYSIS_REFUSED)
        return error_refuse(error, "%s", message->data);
    if (message->type == ANALYSIS_MAY_MATCH)
        reports->may_match = true;
    else if (message->type == ANALYSIS_WARNING)
        progress_say(hearing->progress, "%s", message->data);
    else if (part && part->length + message->length <= LIMIT_REPORT_BYTES)
        buffer_add(part, message->data, message->length);
    else if (message->type != ANALYSIS_STANDING ||
             !message_unpack(message, &reports->standing, sizeof reports->standing))
        return role_misbehaved(hearing->role, error);
    return true;
}

static bool hear_all(struct hearing *hearing, struct error *error)
{
    int64_t deadline = clock_steady() + LIMIT_ANALYSIS_SECONDS * SECOND;

    for (struct message *message; (message = role_receive(hearing->role, deadline, error));) {
        if (message->type == MESSAGE_DONE)
            return true;
        if (!hear(hearing, message, error))
            break;
    }
    return hearing->path && error_prefix(error, "cannot analyse %s", hearing->path);
}

static struct role *start(const struct buffer *plan, struct error *error)
{
    int fd = memory_file(plan->data, plan->length, error);
    struct role *role = fd >= 0 ? role_spawn(ROLE_ANALYSIS, NULL, &fd, 1, error) : NULL;

    close_fd(&fd);
    return role;
}

void analyse_prepare(const struct buffer *plan, struct reports *reports)
{
    struct error repeated_later;

    reports->prepared = start(plan, &repeated_later);
}

static bool send_evidence(struct role *role, const int *fds, struct error *error)
{
    bool ok = true;

    for (size_t i = ANALYSIS_RECORD; ok && i < ANALYSIS_FILES; i++)
        ok = role_send_fd(role, ANALYSIS_EVIDENCE, fds[i], error);
    return ok;
}

static bool consult(const char *path, const struct buffer *plan, const char *siblings,
                    const struct progress *progress, struct reports *reports, struct error *error)
{
    int folder = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1, fds[ANALYSIS_FILES];
    struct hearing hearing = {reports->prepared,
                              folder,
                              path,
                              progress,
                              reports,
                              {folder, RUN_DROPPED, LIMIT_TRANSFERS, LIMIT_TRANSFERS_BYTES, {0}},
                              plan,
                              0,
                              0,
                              {0}};

    reports->prepared = NULL;
    memset(fds, -1, sizeof fds);

    bool ok = (!path || folder >= 0 ||
               error_refuse(error, "%s is not a run's folder: %s", path, strerror(errno))) &&
              (!path || open_evidence(folder, path, siblings, fds, error)) &&
              (hearing.role || (hearing.role = start(plan, error))) &&
              (!path || send_evidence(hearing.role, fds, error)) && hear_all(&hearing, error);

    if (ok && reports->searched % LIMIT_SEARCHED_RUNS)
        reports->prepared = hearing.role;
    else
        role_end(hearing.role);
    buffer_free(&hearing.capture);
    content_sink_free(&hearing.transfers);
    for (size_t i = 0; i < ANALYSIS_FILES; i++)
        close_fd(&fds[i]);
    close_fd(&folder);
    return ok;
}

bool analyse_ask(const char *path, const struct buffer *plan, const struct progress *progress,
                 struct reports *reports, struct error *error)
{
    return consult(path, plan, "{}", progress, reports, error);
}

bool analyse_may_match(const char *path, const struct buffer *plan, struct reports *searcher)
{
    searcher->searched++;
    searcher->may_match = false;
    return !analyse_ask(path, plan, &(struct progress){0}, searcher, &(struct error){0}) ||
           searcher->may_match;
}

/* Neither report is replaced until both are on the disk, so a full one cannot leave two that disagree. */
static bool write_reports(const char *path, const struct reports *reports, struct error *error)
{
    char *page = xasprintf("%s/" RUN_PAGE, path), *report = xasprintf("%s/" RUN_REPORT, path);
    char *waiting = xasprintf("%s.%d.new", page, getpid());
    bool ok = write_file(AT_FDCWD, waiting, reports->page.data, reports->page.length, error) &&
              write_file(AT_FDCWD, report, reports->json.data, reports->json.length, error) &&
              (rename(waiting, page) == 0 || error_system(error, "cannot write %s", page));

    unlink(waiting);
    free(waiting);
    free(report);
    free(page);
    return ok;
}

bool analyse(const char *path, const struct buffer *plan, const char *siblings,
             const struct progress *progress, struct reports *reports, struct error *error)
{
    return consult(path, plan, siblings, progress, reports, error) && write_reports(path, reports, error);
}

void reports_free(struct reports *reports)
{
    role_end(reports->prepared);
    buffer_free(&reports->json);
    buffer_free(&reports->page);
    buffer_free(&reports->summary);
    buffer_free(&reports->findings);
}
