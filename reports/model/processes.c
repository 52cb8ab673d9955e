#include "reports/model/processes.h"

#include <search.h>
#include <string.h>
#include <sys/wait.h>

#include "common/limits.h"

struct image {
    int64_t number;       /* the events' "image"; first, as the key of the search tree */
    struct image *origin; /* the one that forked or became it */
    struct image *next;   /* in the order of their birth */
    json_object *program; /* exe, invoked, cwd and argv; a fork shares its origin's */
    int64_t pid, ppid, uid, time, status, id;
    bool by_exec, replaced, has_children;
};

struct processes {
    int64_t started;
    void *by_number;
    struct image *first, *last;
    json_object *users;
};

static int compare_numbers(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;

    return (one > other) - (one < other);
}

static struct image *find(const struct processes *processes, json_object *event, const char *key)
{
    void **found = tfind(&(int64_t){json_int(event, key)}, &processes->by_number, compare_numbers);

    return found ? *found : NULL;
}

struct processes *processes_make(int64_t started)
{
    struct processes *processes = xcalloc(1, sizeof *processes);

    processes->started = started;
    processes->users = json_object_new_object();
    return processes;
}

static void free_image(void *image)
{
    json_object_put(((struct image *)image)->program);
    free(image);
}

void processes_free(struct processes *processes)
{
    tdestroy(processes->by_number, free_image);
    json_object_put(processes->users);
    free(processes);
}

static struct image *add_image(struct processes *processes, json_object *event, struct image *origin)
{
    struct image *image = xcalloc(1, sizeof *image);

    *image = (struct image){.number = json_int(event, "image"),
                            .origin = origin,
                            .pid = json_int(event, "pid"),
                            .ppid = json_int(event, "ppid"),
                            .uid = json_int(event, "uid"),
                            .time = json_int(event, "time"),
                            .status = -1};
    if (!tsearch(image, &processes->by_number, compare_numbers))
        abort();
    *(processes->last ? &processes->last->next : &processes->first) = image;
    processes->last = image;
    return image;
}

static void take_fork(struct processes *processes, json_object *event)
{
    struct image *parent = find(processes, event, "parent");

    if (parent) {
        parent->has_children = true;
        add_image(processes, event, parent)->program = json_object_get(parent->program);
    } else if (json_flag(event, "sample") && !processes->first) {
        add_image(processes, event, NULL);
    }
}

static void take_exec(struct processes *processes, json_object *event)
{
    struct image *replaced = find(processes, event, "replaced");

    if (!replaced)
        return;

    struct image *image = add_image(processes, event, replaced);
    json_object *given = json_get(event, "argv");

    replaced->replaced = true;
    image->by_exec = true;
    image->program = json_object_new_object();
    json_put_text(image->program, "exe", json_text(event, "exe"));
    json_put_text(image->program, "invoked", json_text(event, "invoked"));

    json_object *argv = json_put(image->program, "argv", json_object_new_array());

    for (size_t i = 0; i < json_count(given); i++)
        json_append_text(argv, json_as_text(json_at(given, i)));
    json_put_text(image->program, "cwd", json_text(event, "cwd"));
}

void processes_take(struct processes *processes, json_object *event)
{
    struct image *image = find(processes, event, "image");

    if (json_text_is(event, "event", "fork") && !image) {
        take_fork(processes, event);
    } else if (json_text_is(event, "event", "exec") && !image) {
        take_exec(processes, event);
    } else if (json_text_is(event, "event", "exit") && image) {
        image->status = json_int(event, "status");
    } else if (json_text_is(event, "event", "user")) {
        char *uid = xasprintf("%ld", json_int(event, "id"));

        if (!json_get(processes->users, uid))
            json_put_text(processes->users, uid, json_text(event, "name"));
        free(uid);
    }
}

/* The agent's own fork has no program. */
static bool is_folded(const struct image *image)
{
    return !image->program || (!image->by_exec && image->replaced && !image->has_children);
}

static const char *cause_of(const struct image *image)
{
    if (!image->by_exec)
        return "fork";
    if (!image->origin->program)
        return "sample";
    return is_folded(image->origin) ? "spawn" : "exec";
}

void processes_put_status(json_object *object, const char *exit_key, int64_t status)
{
    int value = (int)(status & 0xffff);
    bool killed = status >= 0 && WIFSIGNALED(value);
    const char *known = sigabbrev_np(WTERMSIG(value));
    char *name = known ? xasprintf("SIG%s", known) : xasprintf("SIG%d", WTERMSIG(value));

    json_put(object, exit_key, status >= 0 && !killed ? json_object_new_int(WEXITSTATUS(value)) : NULL);
    json_put_text(object, "signal", killed ? name : NULL);
    free(name);
}

static json_object *describe(const struct processes *processes, const struct image *image)
{
    json_object *process = json_object_new_object();
    char *uid = xasprintf("%ld", image->uid);

    json_put_int(process, "id", image->id);
    json_put(process, "parent", image->origin->id ? json_object_new_int64(image->origin->id) : NULL);
    json_put_text(process, "cause", cause_of(image));
    json_put_int(process, "pid", image->pid);
    json_put_int(process, "ppid", image->ppid);
    json_put_text(process, "user", json_get(processes->users, uid) ? json_text(processes->users, uid) : uid);
    json_object_object_foreach (image->program, key, value)
        json_put(process, key, json_object_get(value));
    processes_put_status(process, "exit", image->status);
    json_put(process, "t", processes_time(processes, image->time));
    free(uid);
    return process;
}

/* An image that is not listed takes its origin's id, so what it did is listed under its nearest ancestor. */
json_object *processes_finish(struct processes *processes, size_t *omitted)
{
    json_object *list = json_object_new_array();

    *omitted = 0;
    for (struct image *image = processes->first; image; image = image->next) {
        if (!image->origin)
            continue;
        if (is_folded(image) || json_count(list) == LIMIT_REPORT_PROCESSES) {
            image->id = image->origin->id;
            *omitted += !is_folded(image);
        } else {
            image->id = (int64_t)json_count(list) + 1;
            json_append(list, describe(processes, image));
        }
    }
    return list;
}

bool processes_owns(const struct processes *processes, json_object *event)
{
    return find(processes, event, "image") != NULL;
}

int64_t processes_id(const struct processes *processes, json_object *event)
{
    const struct image *image = find(processes, event, "image");

    return image ? image->id : 0;
}

json_object *processes_time(const struct processes *processes, int64_t guest_time)
{
    return json_seconds(guest_time > processes->started ? guest_time - processes->started : 0);
}
