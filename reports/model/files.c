/* What the sample did to each path. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "reports/model/model.h"

#define NOTE(act, file, member, value)                                                                       \
    ((file)->member = (value), list_include((act)->arena, &(file)->noted, #member, SIZE_MAX))

/* For events other than KIND_OPEN. */
static const enum operation changes[KIND_END] = {
    [KIND_WRITE] = OP_WRITE,  [KIND_TRUNCATE] = OP_TRUNCATE, [KIND_DELETE] = OP_DELETE,
    [KIND_MAKE] = OP_CREATE,  [KIND_RENAME] = OP_RENAME,     [KIND_LINK] = OP_LINK,
    [KIND_SYMLINK] = OP_LINK, [KIND_CHMOD] = OP_CHMOD,       [KIND_CHOWN] = OP_CHOWN,
    [KIND_XATTR] = OP_XATTR,  [KIND_CHATTR] = OP_CHATTR,     [KIND_TIMES] = OP_TIMES};

const char *operation_name(enum operation operation)
{
    static const char *const names[OPERATIONS] = {
        "open",   "find",   "read", "list",  "execute", "create", "write",  "truncate",
        "delete", "rename", "link", "chmod", "chown",   "xattr",  "chattr", "times"};

    return names[operation];
}

bool operations_have(const struct operations *operations, enum operation operation)
{
    return memchr(operations->order, (int)operation, operations->count);
}

static void include(struct operations *operations, enum operation operation)
{
    if (!operations_have(operations, operation))
        operations->order[operations->count++] = (uint8_t)operation;
}

bool file_is_new(const struct file *file)
{
    return operations_have(&file->done, OP_CREATE) || operations_have(&file->done, OP_LINK) || file->from;
}

struct file *files_find(const struct model *model, const char *path)
{
    return map_get(model->changed.by_key, path) ?: map_get(model->seen.by_key, path);
}

/* A path has one row, in the table of what first happened to it. A crowded one refuses floods. */
static struct file *obtain(const struct act *act, const char *path, bool change)
{
    struct file *file = files_find(act->model, path);

    if (file)
        return file;

    char *folder = g_strndup(path, (size_t)((path_last_separator(path) ?: path) - path));
    bool flooded = map_tally(act->arena, &act->model->folders, folder) >= LIMIT_REPORT_REPEATS;

    free(folder);
    file = table_row(act->arena, change ? &act->model->changed : &act->model->seen, path, sizeof *file,
                     flooded ? ORDINARY_SHARE(LIMIT_REPORT_FILES) : LIMIT_REPORT_FILES);
    if (file)
        *file = (struct file){.path = path, .time = act->time};
    return file;
}

/* Returns the path's file if the operation succeeded and there is room for it. OP_OPEN is not listed yet. */
static struct file *note(const struct act *act, const char *path, enum operation operation, bool change)
{
    struct file *file = obtain(act, arena_path(act->arena, "/", path), change);
    const char *failure = event_error(act->event);

    if (!file)
        return NULL;
    if (act->process->id && list_count(file->processes) < LIMIT_REPORT_FILE_PROCESSES &&
        !(file->processes && g_ptr_array_find(file->processes, act->process, NULL)))
        list_add(act->arena, &file->processes, act->process);
    if (operation != OP_OPEN)
        include(failure ? &file->failed : &file->done, operation);
    if (failure && operation != OP_OPEN)
        list_include(act->arena, &file->errors, failure, SIZE_MAX);
    else if (failure)
        file->not_found = failure;
    return failure ? NULL : file;
}

/* An open for writing that succeeds changes nothing yet: the write has an event of its own. */
static void take_open(const struct act *act, const struct event *event)
{
    if (event->flags & FLAG_EXECUTE)
        note(act, event->path, OP_EXECUTE, false);
    else if (event->result < 0 && event->flags & (FLAG_WRITE | FLAG_CREATE))
        note(act, event->path, OP_WRITE, true);
    else if (event->flags & FLAG_CREATE)
        note(act, event->path, OP_CREATE, true);
    else
        note(act, event->path,
             !(event->flags & FLAG_READ)  ? OP_OPEN
             : event->flags & FLAG_FOLDER ? OP_LIST
                                          : OP_READ,
             event->flags & FLAG_WRITE);
}

static void take_change(const struct act *act, const struct event *event)
{
    struct file *file = note(act, event->path, changes[event->kind], true);
    struct file *other = event->kind == KIND_RENAME ? note(act, event->to, OP_RENAME, true) : NULL;

    if (other)
        NOTE(act, other, from, event->path);
    if (!file)
        return;
    if (event->kind == KIND_RENAME)
        NOTE(act, file, to, event->to);
    else if (changes[event->kind] == OP_LINK)
        NOTE(act, file, target, event->target);
    else if (event->kind == KIND_XATTR)
        NOTE(act, file, attribute, event->name);
    else if (event->kind == KIND_MAKE && S_ISDIR(event->mode))
        NOTE(act, file, folder, true);
    else if (event->kind == KIND_CHMOD)
        NOTE(act, file, mode, arena_printf(act->arena, "%04o", (unsigned)(event->mode & 07777)));
}

/* Making a folder that is there already is how programs make sure of it. */
void files_take(const struct act *act)
{
    const struct event *event = act->event;

    if (event->kind == KIND_OPEN)
        take_open(act, event);
    else if (event->kind == KIND_FIND)
        note(act, event->path, OP_OPEN, false);
    else if (event->kind == KIND_EXEC && event->result < 0 && *event->invoked == '/')
        note(act, event->invoked, OP_EXECUTE, false);
    else if (changes[event->kind] && !(event->kind == KIND_MAKE && event->result == -EEXIST))
        take_change(act, event);
}

/* Nearly every shell script writes to these devices, which keep nothing. */
static bool is_changed(const struct file *file)
{
    if (text_is(file->path, "/dev/null") || text_is(file->path, "/dev/tty"))
        return operations_have(&file->done, OP_DELETE) || operations_have(&file->done, OP_RENAME) ||
               operations_have(&file->done, OP_CHMOD);
    for (enum operation operation = OP_CREATE; operation < OPERATIONS; operation++)
        if (operations_have(&file->done, operation) || operations_have(&file->failed, operation))
            return true;
    return false;
}

static void finish_file(struct model *model, struct file *file)
{
    if (!file->done.count && !file->failed.count && file->not_found) {
        include(&file->failed, OP_FIND);
        list_add(model->arena, &file->errors, file->not_found);
    } else if (!file->done.count && !file->failed.count) {
        include(&file->done, OP_OPEN);
    }
    file->sha256 = map_get(model->contents.latest, file->path);
    file->changed = is_changed(file);
    file->decoy = map_has(model->decoys, file->path);
    file->index = (int64_t)list_count(model->files);
    list_add(model->arena, &model->files, file);
}

/* A path that found no room among the seen, and was changed later, is counted with the changed. */
static void count_once(void *path, void *file, void *context)
{
    struct model *model = context;

    model->seen.omitted -= !file && map_has(model->changed.by_key, path);
}

void files_finish(struct model *model)
{
    struct file **changed = list_items(model->changed.rows), **seen = list_items(model->seen.rows);

    while (*changed || *seen)
        finish_file(model, !*seen || (*changed && (*changed)->time < (*seen)->time) ? *changed++ : *seen++);
    if (model->seen.omitted)
        g_hash_table_foreach(model->seen.by_key, count_once, model);
    model_note_omitted(model, model->changed.omitted + model->seen.omitted, "files not listed");

    /* /bin is the last folder in PATH, so a search that gets there has found nothing. */
    FOR_EACH (const struct file, file, model->seen.rows)
        if (text_starts_with(file->path, "/bin/") && list_has(file->errors, "ENOENT") && !file->done.count)
            list_add(model->arena, &model->missing_programs, file->path + strlen("/bin/"));
}
