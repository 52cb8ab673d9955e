/* The facts about paths, and about what was written to them. */
#include <errno.h>
#include <linux/fs.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/model/programs.h"
#include "reports/observation/observer.h"
#include "reports/static/diff.h"
#include "reports/static/facts.h"

#define ADDED_BYTES (16 * KIB)
#define SHORTEST_RANDOM 32

struct act {
    struct observer *observer;
    json_object *event;
    int64_t process;
    bool succeeded;
};

static bool existed(const struct observer *observer, const char *path)
{
    char *folder = xstrdup(path);
    bool made = false;

    for (char *slash = strchr(folder, '\0'); slash && !made; slash = path_last_separator(folder)) {
        *slash = '\0';
        made = json_flag(observer->created, folder);
    }
    free(folder);
    return !made;
}

static struct fact begin(const struct act *act, enum source source, const char *path, const char *operation)
{
    struct observer *observer = act->observer;
    struct fact fact = fact_begin(observer, source, act->process,
                                  processes_time(observer->behaviour->tree, json_int(act->event, "time")));

    field_add(fact.fields, "TargetFilename", path);
    field_add(fact.fields, "Operation", operation);
    field_add_flag(fact.fields, "Existed",
                   json_int(act->event, "result") != -ENOENT && existed(observer, path));
    field_add_flag(fact.fields, "Succeeded", act->succeeded);
    field_add_flag(fact.fields, "Decoy",
                   json_flag(observer->behaviour->decoys, path) ||
                       json_flag(observer->behaviour->decoys, json_text(act->event, "path")));
    fact_cite(&fact, "/files", json_member(observer->files, path), "%s%s %s",
              act->succeeded ? "" : "failed to ", operation, path);
    return fact;
}

/* As a watch on writes and attributes would report it. */
static void audit(const struct act *act, const char *path, const char *operation)
{
    if (!matching_wants(act->observer->matching, SOURCE_AUDITD))
        return;

    struct fact fact = begin(act, SOURCE_AUDITD, path, operation);

    field_add(fact.fields, "type", "PATH");
    field_add(fact.fields, "name", path);
    field_add(fact.fields, "nametype",
              text_fits_any(operation, "create mkdir link rename") ? "CREATE"
              : text_fits(operation, "delete")                     ? "DELETE"
                                                                   : "NORMAL");
    fact_submit(act->observer, &fact);
}

/* How many folders in a row above the path the process has listed. A backup lists them; a thief names the
 * file. */
static int64_t sweep_depth(const struct act *act, const char *path, bool lists)
{
    char *key = xasprintf("%ld %s", act->process, path);
    int64_t depth = 0;

    if (lists)
        json_set_flag(act->observer->listed, key, true);
    for (char *slash; (slash = strrchr(key, path_is_windows(path) ? '\\' : '/')) &&
                      (*slash = '\0', json_flag(act->observer->listed, key));)
        depth++;
    free(key);
    return depth;
}

static void note(const struct act *act, enum source source, const char *path, const char *operation)
{
    struct fact fact = begin(act, source, path, operation);

    if (source == SOURCE_FILE_ACCESS) {
        field_add(fact.fields, "FileName", path);
        field_add_number(fact.fields, "Swept", sweep_depth(act, path, strcmp(operation, "list") == 0));
    } else {
        audit(act, path, operation);
    }
    field_add(fact.fields, "LinkTarget", json_text(act->event, "target"));
    fact_submit(act->observer, &fact);
}

/* The lines that the image's file lacks. */
static void add_new_text(struct fact *fact, const struct act *act, const char *path, struct cursor after)
{
    const struct evidence *evidence = act->observer->evidence;
    const char *original = json_text(act->observer->behaviour->originals, path);
    struct buffer diff = {0}, added = {0};
    struct cursor before;

    if (*original && after.left <= LIMIT_DIFF_BYTES && evidence->fetch(RUN_ORIGINALS, original, &before)) {
        diff_write(&diff, before, after);
        evidence->release(before);
        for (const char *line = buffer_text(&diff); (line = strstr(line, "\n+")); line++)
            text_escape(&added, line + 2, strcspn(line + 2, "\n") + 1);
    } else {
        text_escape(&added, after.data, cursor_first(after, ADDED_BYTES).left);
    }
    field_add(fact->fields, "Added", buffer_text(&added));
    buffer_free(&added);
    buffer_free(&diff);
}

/* A short file cannot use every value of a byte, so it is held to what its length allows. */
static void add_entropy(struct fact *fact, struct cursor bytes)
{
    double bits = facts_entropy(bytes), most = bytes.left ? fmin(8, log2((double)bytes.left)) : 0;
    char text[16];

    snprintf(text, sizeof text, "%.3f", bits);
    field_add(fact->fields, "Entropy", text);
    field_add_flag(fact->fields, "Random", bytes.left >= SHORTEST_RANDOM && bits > 0.85 * most);
}

static void note_content(const struct act *act, const char *path, const char *sha256)
{
    struct observer *observer = act->observer;
    json_object *place = json_member(observer->dropped, sha256);
    struct cursor bytes;

    if (!place)
        return;

    json_object *file = json_at(observer->behaviour->dropped, (size_t)json_object_get_int64(place));
    struct fact fact = begin(act, SOURCE_FILE_CONTENT, path, "write");

    field_add_flag(fact.fields, "Rewritten",
                   existed(observer, path) || (json_member(observer->latest, path) &&
                                               !json_text_is(observer->latest, path, sha256)));
    json_set_text(observer->latest, path, json_text(file, "sha256"));
    field_add(fact.fields, "sha256", json_text(file, "sha256"));
    field_add(fact.fields, "FileType", json_text(file, "type"));
    field_add_number(fact.fields, "Size", json_int(file, "size"));
    field_add_flag(fact.fields, "Downloaded", programs_download_of(file));
    field_add_flag(
        fact.fields, "IsSample",
        json_text_is(json_member(observer->evidence->record,
                                 json_member(observer->evidence->record, "entry") ? "entry" : "sample"),
                     "sha256", json_text(file, "sha256")));
    if (observer->evidence->fetch(RUN_DROPPED, json_text(file, "sha256"), &bytes)) {
        add_entropy(&fact, bytes);
        if (!memchr(bytes.data, '\0', cursor_first(bytes, ADDED_BYTES).left))
            add_new_text(&fact, act, path, bytes);
        observer->evidence->release(bytes);
    }
    fact_submit(observer, &fact);
}

static void take_open(const struct act *act, const char *path)
{
    json_object *event = act->event;

    if (json_flag(event, "create") && act->succeeded)
        json_set_flag(act->observer->created, path, true);
    if (json_flag(event, "execute"))
        note(act, SOURCE_FILE_ACCESS, path, "execute");
    else if (json_flag(event, "create") || (json_flag(event, "write") && !act->succeeded))
        note(act, SOURCE_FILE_EVENT, path, act->succeeded ? "create" : "write");
    else if (json_flag(event, "read"))
        note(act, SOURCE_FILE_ACCESS, path, json_flag(event, "folder") ? "list" : "read");
}

static void take_rename(const struct act *act, const char *path)
{
    struct observer *observer = act->observer;
    char *to = path_tidy("/", json_text(act->event, "to"));
    const char *dot = strrchr(path_name(to), '.');

    if (act->succeeded && !json_object_object_get_ex(observer->behaviour->originals, to, NULL) &&
        !existed(observer, path))
        json_set_flag(observer->created, to, true);

    struct fact fact = begin(act, SOURCE_FILE_RENAME, to, "rename");

    field_add(fact.fields, "SourceFilename", path);
    field_add(fact.fields, "AddedExtension",
              dot && text_starts_with(to, path) && dot == to + strlen(path) ? dot : "");
    fact_submit(observer, &fact);
    note(act, SOURCE_FILE_EVENT, to, "rename");
    if (act->succeeded)
        note_content(act, to, json_text(observer->latest, path));
    free(to);
}

static void take_change(const struct act *act, const char *path, const char *operation)
{
    struct fact fact = begin(act, SOURCE_FILE_CHANGE, path, operation);
    uint64_t mode = (uint64_t)json_int(act->event, "mode"), flags = (uint64_t)json_int(act->event, "flags");
    char octal[8];

    snprintf(octal, sizeof octal, "%04o", (unsigned)(mode & 07777));
    field_add(fact.fields, "Mode", json_member(act->event, "mode") ? octal : "");
    field_add(fact.fields, "Attribute", json_text(act->event, "name"));
    field_add(fact.fields, "Attribute",
              flags & FS_IMMUTABLE_FL ? "immutable"
              : flags & FS_APPEND_FL  ? "append-only"
                                      : "");
    fact_submit(act->observer, &fact);
    audit(act, path, operation);
}

static void take_new_name(const struct act *act, const char *path)
{
    bool made = json_text_is(act->event, "event", "make");
    int64_t mode = json_int(act->event, "mode");

    if (made && json_int(act->event, "result") == -EEXIST)
        return;
    if (act->succeeded)
        json_set_flag(act->observer->created, path, true);
    if (made && S_ISDIR(mode))
        take_change(act, path, "mkdir");
    else
        note(act, SOURCE_FILE_EVENT, path, !made ? "link" : S_ISFIFO(mode) ? "mkfifo" : "create");
}

void observe_file_event(struct observer *observer, json_object *event, int64_t process)
{
    const struct act act = {observer, event, process, json_int(event, "result") >= 0};
    const char *kind = json_text(event, "event");
    char *path = path_tidy("/", json_text(event, "path"));

    if (strcmp(kind, "open") == 0)
        take_open(&act, path);
    else if (strcmp(kind, "find") == 0)
        note(&act, SOURCE_FILE_ACCESS, path, kind);
    else if (text_fits_any(kind, "write truncate"))
        note(&act, SOURCE_FILE_EVENT, path, kind);
    else if (strcmp(kind, "delete") == 0)
        note(&act, SOURCE_FILE_DELETE, path, kind);
    else if (strcmp(kind, "rename") == 0)
        take_rename(&act, path);
    else if (text_fits_any(kind, "make link symlink"))
        take_new_name(&act, path);
    else if (text_fits_any(kind, "chmod chown times xattr chattr"))
        take_change(&act, path, kind);
    else if (strcmp(kind, "dropped") == 0)
        note_content(&act, path, json_text(event, "sha256"));
    free(path);
}
