/* The facts about paths, and about what was written to them. */
#include <errno.h>
#include <linux/fs.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "introspection/receiver/kinds.h"
#include "reports/observation/observer.h"
#include "reports/static/diff.h"
#include "reports/static/entropy.h"

#define ADDED_BYTES (16 * KIB)
#define SHORTEST_RANDOM 32
#define FEW_ARGUMENTS 8
#define PRESERVERS "cp cat tar gzip xz bzip2 zstd zip rsync logrotate python*"

/* An act, with one of its paths. */
struct file_act {
    struct observer *observer;
    const struct act *act;
    const struct event *event;
    const char *path;
    bool succeeded;
};

static bool existed(const struct observer *observer, const char *path)
{
    char *folder = xstrdup(path);
    bool made = false;

    for (char *slash = strchr(folder, '\0'); slash && !made; slash = path_last_separator(folder)) {
        *slash = '\0';
        made = map_has(observer->created, folder);
    }
    free(folder);
    return !made;
}

static void mark_created(const struct file_act *use)
{
    if (use->succeeded)
        map_set(use->act->arena, &use->observer->created, use->path, NULL);
}

static struct fact *begin(const struct file_act *use, enum source source, const char *operation)
{
    const struct model *model = use->act->model;
    const struct file *file = files_find(model, use->path);
    const struct bait *bait = map_get(model->bait, use->path);
    const struct content *written = map_get(use->observer->latest, use->path);
    struct fact *fact = observer_begin(use->observer, source, use->act->process, use->act->time);

    fact_add(fact, FIELD_TARGET_FILENAME, use->path);
    fact_add_bytes(fact, FIELD_OPERATION, operation);
    fact_add_flag(fact, FIELD_EXISTED, use->event->result != -ENOENT && existed(use->observer, use->path));
    fact_add_flag(fact, FIELD_SUCCEEDED, use->succeeded);
    fact_add_flag(fact, FIELD_DECOY,
                  map_has(model->decoys, use->path) ||
                      (use->event->path != use->path && map_has(model->decoys, use->event->path)));
    fact_add(fact, FIELD_BAIT, bait ? bait->kind : NULL);
    fact_add(fact, FIELD_FILE_TYPE, written && !written->simulated ? written->type : NULL);
    fact->subject = (struct subject){
        "/files", file ? file->index : -1, {use->succeeded ? "" : "failed to ", operation, " ", use->path}};
    return fact;
}

/* As a watch on writes and attributes would report it. */
static void audit(const struct file_act *use, const char *operation)
{
    if (!matching_wants(use->observer->matching, SOURCE_AUDITD))
        return;

    struct fact *fact = begin(use, SOURCE_AUDITD, operation);

    fact_add(fact, FIELD_TYPE, "PATH");
    fact_add(fact, FIELD_NAME, use->path);
    fact_add(fact, FIELD_NAMETYPE,
             text_fits_any(operation, "create mkdir link rename") ? "CREATE"
             : text_is(operation, "delete")                       ? "DELETE"
                                                                  : "NORMAL");
    observer_submit(use->observer);
}

/* How many of the path's parent folders are among those. A backup lists them; a thief does not. */
static int64_t sweep_depth(GHashTable *listed, const char *path)
{
    char *folder = xstrdup(path), separator = path_is_windows(path) ? '\\' : '/';
    int64_t depth = 0;

    for (char *slash; (slash = strrchr(folder, separator)) && (*slash = '\0', map_has(listed, folder));)
        depth++;
    free(folder);
    return depth;
}

/*
 * Whether a library read the file on its usual round: Perl's getpwuid() goes on from the accounts to their
 * hashes, and MySQL's clients from the system's settings to the user's.
 */
static bool is_read_in_passing(const struct file_act *use)
{
    const struct model *model = use->act->model;
    const char *before = by_number_get(use->observer->last_accessed, use->act->process->id);

    if (text_is(use->path, "/etc/shadow"))
        return text_is(before, "/etc/passwd") && text_is(use->act->process->program.exe, "/usr/bin/perl") &&
               !scripts_mention(model, "shadow") && !scripts_mention(model, "getpwent");
    return text_is(path_name(use->path), ".my.cnf") && text_is(before, "/etc/mysql/my.cnf") &&
           !scripts_mention(model, ".my.cnf");
}

/* A listing of its folder, for `ls` or a wildcard, does not make a file one among many. */
static bool is_singled_out(const struct file_act *use)
{
    const struct process *process = use->act->process;
    const char *name = path_name(use->path);

    if (use->event->result == -ENOENT)
        return true;
    if (text_starts_with(use->path, "/etc/") && name == use->path + strlen("/etc/"))
        return scripts_mention(use->act->model, use->path) ||
               (process->program.argv && process->program.argv->len <= FEW_ARGUMENTS &&
                strstr(process->program.command, name) &&
                !text_is(process->parent->program.exe, "/usr/bin/find"));
    return map_has(use->act->model->bait, use->path) && !text_is(name, "config") &&
           scripts_mention(use->act->model, name);
}

/* Whether the sample was after this very file, and did not just come upon it among many. */
static bool is_targeted(const struct file_act *use, const struct fact *fact, int64_t swept)
{
    int64_t enough = text_fits_any(use->path, "/root/*/* /home/*/*/* C:*") ? 2 : 1;

    if (observer_is_tool(fact, "inventory") || (swept && observer_is_tool(fact, "backup")) ||
        is_read_in_passing(use))
        return false;
    return sweep_depth(use->observer->listed_by_any, use->path) < enough || is_singled_out(use);
}

/* dpkg looks at each file that it installs, and a package loads its own. */
static void note_access(const struct file_act *use, const char *operation)
{
    if (package_has_file(use->act->model, use->path) && !map_has(use->act->model->bait, use->path))
        return;

    struct observer *observer = use->observer;
    struct arena *arena = use->act->arena;
    GHashTable *listed = by_number_get(observer->listed, use->act->process->id);
    struct fact *fact = begin(use, SOURCE_FILE_ACCESS, operation);
    int64_t swept = sweep_depth(listed, use->path);

    if (text_is(operation, "list")) {
        map_set(arena, &listed, use->path, NULL);
        map_set(arena, &observer->listed_by_any, use->path, NULL);
        by_number_set(arena, &observer->listed, use->act->process->id, listed);
    }
    if (text_is(operation, "read") && text_fits_any(path_name(use->act->process->program.exe), PRESERVERS))
        map_set(arena, &observer->preserved, use->path, NULL);
    fact_add(fact, FIELD_FILE_NAME, use->path);
    fact_add_number(fact, FIELD_SWEPT, swept);
    fact_add_flag(fact, FIELD_TARGETED, is_targeted(use, fact, swept));
    fact->is_routine = observer_is_tool(fact, "package");
    observer_submit(observer);
    by_number_set(arena, &observer->last_accessed, use->act->process->id, (void *)use->path);
}

/* Whether the path is in a home folder that the sample made. */
static bool is_of_new_account(const struct file_act *use)
{
    const char *end =
        text_starts_with(use->path, "/home/") ? strchr(use->path + strlen("/home/"), '/') : NULL;

    return end && map_has(use->observer->created,
                          arena_printf(use->act->arena, "%.*s", (int)(end - use->path), use->path));
}

static void note(const struct file_act *use, enum source source, const char *operation)
{
    struct fact *fact = begin(use, source, operation);

    fact_add(fact, FIELD_LINK_TARGET, use->event->target);
    fact_add_flag(fact, FIELD_NEW_ACCOUNT, is_of_new_account(use));
    fact_add_flag(fact, FIELD_PRESERVED, map_has(use->observer->preserved, use->path));
    observer_submit(use->observer);
    audit(use, operation);
}

/* The lines that the image's file lacks. */
static void add_new_text(struct fact *fact, const struct file_act *use, struct cursor after)
{
    const struct evidence *evidence = use->act->model->evidence;
    const char *original = map_get(use->act->model->contents.originals, use->path);
    struct buffer diff = {0}, added = {0};
    struct cursor before;

    if (original && after.left <= LIMIT_DIFF_BYTES && evidence->fetch(RUN_ORIGINALS, original, &before)) {
        diff_write(&diff, before, after);
        evidence->release(before);
        for (const char *line = buffer_text(&diff); (line = strstr(line, "\n+")); line++)
            text_escape(&added, line + 2, strcspn(line + 2, "\n") + 1);
    } else {
        text_escape(&added, after.data, cursor_first(after, ADDED_BYTES).left);
    }
    fact_add(fact, FIELD_ADDED, arena_take(fact->arena, buffer_release(&added)));
    buffer_free(&diff);
}

/* A short file cannot use every value of a byte, so it is held to what its length allows. */
static void add_entropy(struct fact *fact, struct cursor bytes)
{
    double bits = entropy_of(bytes), most = bytes.left ? fmin(8, log2((double)bytes.left)) : 0;

    fact_add(fact, FIELD_ENTROPY, arena_printf(fact->arena, "%.3f", bits));
    fact_add_flag(fact, FIELD_RANDOM, bytes.left >= SHORTEST_RANDOM && bits > 0.85 * most);
}

static void note_content(const struct file_act *use, const struct content *file)
{
    struct observer *observer = use->observer;
    const struct model *model = observer->model;
    const char *sample = model_first_process(model)->program.file;
    const struct content *earlier = map_get(observer->latest, use->path);
    struct cursor bytes;

    if (!file)
        return;

    map_set(model->arena, &observer->latest, use->path, file);

    struct fact *fact = begin(use, SOURCE_FILE_CONTENT, "write");

    fact_add_flag(fact, FIELD_REWRITTEN, existed(observer, use->path) || (earlier && earlier != file));
    fact_add(fact, FIELD_SHA256, file->sha256);
    fact_add_number(fact, FIELD_SIZE, file->size);
    fact_add_flag(fact, FIELD_DOWNLOADED, content_download(file));
    fact_add_flag(fact, FIELD_IS_SAMPLE, text_is(model->record.entry.sha256, file->sha256));
    if (matching_wants(observer->matching, SOURCE_FILE_CONTENT) && !file->simulated &&
        model->evidence->fetch(RUN_DROPPED, file->sha256, &bytes)) {
        add_entropy(fact, bytes);
        if (!memchr(bytes.data, '\0', cursor_first(bytes, ADDED_BYTES).left))
            add_new_text(fact, use, bytes);
        fact_add_flag(fact, FIELD_NAMES_SAMPLE,
                      *sample && model_is_own_file(model, sample) &&
                          strstr(fact_text(fact, FIELD_ADDED), sample));
        model->evidence->release(bytes);
    }
    observer_submit(observer);
}

static void take_open(const struct file_act *use)
{
    enum wire_flag flags = use->event->flags;

    if (flags & FLAG_CREATE)
        mark_created(use);
    if (flags & FLAG_EXECUTE)
        note_access(use, "execute");
    else if (flags & FLAG_CREATE || (flags & FLAG_WRITE && !use->succeeded))
        note(use, SOURCE_FILE_EVENT, use->succeeded ? "create" : "write");
    else if (flags & FLAG_READ)
        note_access(use, flags & FLAG_FOLDER ? "list" : "read");
}

static void take_find(const struct file_act *use)
{
    note_access(use, "find");
}

static void take_write(const struct file_act *use)
{
    note(use, use->event->kind == KIND_DELETE ? SOURCE_FILE_DELETE : SOURCE_FILE_EVENT,
         kind_describe(use->event->kind)->name);
}

static void take_rename(const struct file_act *use)
{
    struct file_act to = *use;

    to.path = arena_path(use->act->arena, "/", use->event->to);
    if (!map_has(use->act->model->contents.originals, to.path) && !existed(use->observer, use->path))
        mark_created(&to);

    const char *dot = strrchr(path_name(to.path), '.');
    struct fact *fact = begin(&to, SOURCE_FILE_RENAME, "rename");

    map_set(use->act->arena, &use->observer->preserved, use->path, NULL);
    fact_add(fact, FIELD_SOURCE_FILENAME, use->path);
    fact_add(fact, FIELD_ADDED_EXTENSION,
             text_starts_with(to.path, use->path) && dot == to.path + strlen(use->path) ? dot : NULL);
    observer_submit(use->observer);
    note(&to, SOURCE_FILE_EVENT, "rename");
    if (use->succeeded)
        note_content(&to, map_get(use->observer->latest, use->path));
}

static void take_change(const struct file_act *use)
{
    const struct event *event = use->event;
    const char *operation = event->kind == KIND_MAKE ? "mkdir" : kind_describe(event->kind)->name;
    struct fact *fact = begin(use, SOURCE_FILE_CHANGE, operation);

    if (event->kind == KIND_MAKE || event->kind == KIND_CHMOD)
        fact_add(fact, FIELD_MODE, arena_printf(fact->arena, "%04o", (unsigned)(event->mode & 07777)));
    fact_add(fact, FIELD_ATTRIBUTE, event->name);
    fact_add(fact, FIELD_ATTRIBUTE,
             event->bits & FS_IMMUTABLE_FL ? "immutable"
             : event->bits & FS_APPEND_FL  ? "append-only"
                                           : NULL);
    observer_submit(use->observer);
    audit(use, operation);
}

static void take_new_name(const struct file_act *use)
{
    bool made = use->event->kind == KIND_MAKE;

    if (made && use->event->result == -EEXIST)
        return;
    mark_created(use);
    if (made && S_ISDIR(use->event->mode))
        take_change(use);
    else
        note(use, SOURCE_FILE_EVENT, !made ? "link" : S_ISFIFO(use->event->mode) ? "mkfifo" : "create");
}

static void take_dropped(const struct file_act *use)
{
    note_content(use, map_get(use->act->model->contents.dropped.by_key, use->event->sha256));
}

void observe_file_act(struct observer *observer, const struct act *act)
{
    static void (*const takers[KIND_END])(const struct file_act *) = {
        [KIND_OPEN] = take_open,      [KIND_FIND] = take_find,     [KIND_WRITE] = take_write,
        [KIND_TRUNCATE] = take_write, [KIND_DELETE] = take_write,  [KIND_RENAME] = take_rename,
        [KIND_MAKE] = take_new_name,  [KIND_LINK] = take_new_name, [KIND_SYMLINK] = take_new_name,
        [KIND_CHMOD] = take_change,   [KIND_CHOWN] = take_change,  [KIND_TIMES] = take_change,
        [KIND_XATTR] = take_change,   [KIND_CHATTR] = take_change, [KIND_DROPPED] = take_dropped};
    const struct event *event = act->event;

    if (takers[event->kind])
        takers[event->kind](&(struct file_act){observer, act, event, arena_path(act->arena, "/", event->path),
                                               event->result >= 0});
}
