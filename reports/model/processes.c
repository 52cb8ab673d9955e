#include "reports/model/processes.h"

#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "common/limits.h"
#include "reports/model/causes.h"
#include "reports/model/table.h"

struct image {
    int64_t number;       /* the events' "image"; first, as the key of the search tree */
    struct image *origin; /* the one that forked or became it */
    struct image *next;   /* in the order of their birth */
    json_object *program; /* exe, invoked, cwd and argv; a fork shares its origin's */
    int64_t pid, ppid, uid, time, status, id;
    char service[12]; /* what started it on the sample's behalf, or "" */
    char *trigger;    /* the file whose trigger started it, or NULL */
    bool by_exec, replaced, has_children, daemon;
};

struct processes {
    int64_t started;
    void *by_number;
    struct image *first, *last;
    json_object *users;
    struct causes causes;
    json_object *asked; /* by sequence number: the image on whose behalf init did that */
};

static int compare_numbers(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;

    return (one > other) - (one < other);
}

static struct image *find_number(const struct processes *processes, int64_t number)
{
    void **found = tfind(&number, &processes->by_number, compare_numbers);

    return found ? *found : NULL;
}

static struct image *find(const struct processes *processes, json_object *event, const char *key)
{
    return find_number(processes, json_int(event, key));
}

static struct image *find_actor(const struct processes *processes, json_object *event)
{
    char key[24];

    if (json_int(event, "pid") != 1)
        return find(processes, event, "image");
    snprintf(key, sizeof key, "%ld", json_int(event, "seq"));
    return json_member(processes->asked, key) ? find(processes, processes->asked, key)
                                              : find(processes, event, "image");
}

struct processes *processes_make(int64_t started)
{
    struct processes *processes = xcalloc(1, sizeof *processes);

    processes->started = started;
    processes->users = json_object_new_object();
    processes->causes = causes_make();
    processes->asked = json_object_new_object();
    return processes;
}

static void free_image(void *image)
{
    json_object_put(((struct image *)image)->program);
    free(((struct image *)image)->trigger);
    free(image);
}

void processes_free(struct processes *processes)
{
    tdestroy(processes->by_number, free_image);
    json_object_put(processes->users);
    json_object_put(processes->asked);
    causes_free(&processes->causes);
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

static json_object *describe_program(json_object *exec)
{
    json_object *program = json_object_new_object(), *given = json_member(exec, "argv");

    json_set_text(program, "exe", json_text(exec, "exe"));
    json_set_text(program, "invoked", json_text(exec, "invoked"));

    json_object *argv = json_set(program, "argv", json_object_new_array());

    for (size_t i = 0; i < json_count(given); i++)
        json_append_text(argv, json_as_text(json_at(given, i)));
    json_set_text(program, "cwd", json_text(exec, "cwd"));
    for (const char *const *key =
             (const char *[]){"script", "memfd", "deleted", "input_socket", "input_pipe", NULL};
         *key; key++)
        json_set_flag(program, *key, json_flag(exec, *key));
    for (const char *const *key = (const char *[]){"command_line", "emulator", NULL}; *key; key++)
        if (json_member(exec, *key))
            json_set_text(program, *key, json_text(exec, *key));
    return program;
}

static struct image *add_program(struct processes *processes, json_object *exec, struct image *origin)
{
    struct image *image = add_image(processes, exec, origin);

    image->by_exec = true;
    image->program = describe_program(exec);
    if (json_flag(exec, "by_service"))
        strcpy(image->service, "service");
    if (origin->trigger && !origin->program) {
        memcpy(image->service, origin->service, sizeof image->service);
        image->trigger = xstrdup(origin->trigger);
    }
    return image;
}

/* With no better guess, a service's program is put under the sample's first. */
static void take_foreign(struct processes *processes, json_object *event)
{
    struct cause cause = causes_judge(&processes->causes, event);
    struct image *origin = find_number(processes, cause.image);

    if (!origin && processes->first)
        origin = processes->first->next;
    if (!cause.name || !origin)
        return;
    if (json_text_is(event, "event", "exec")) {
        struct image *image = add_program(processes, event, origin);

        snprintf(image->service, sizeof image->service, "%s", cause.name);
        image->daemon = cause.daemon;
    } else {
        char *key = xasprintf("%ld", json_int(event, "seq"));

        json_set_int(processes->asked, key, origin->number);
        free(key);
    }
}

/* The agent's fork for a trigger stands under whoever wrote the file. */
static void take_trigger(struct processes *processes, json_object *event)
{
    struct image *writer = find_number(processes, causes_take_trigger(&processes->causes, event));

    if (!writer && processes->first)
        writer = processes->first->next;
    if (!writer || json_int(event, "ours"))
        return;

    struct image *image = add_image(processes, event, writer);

    snprintf(image->service, sizeof image->service, "%s", json_int(event, "login") ? "login" : "boot");
    image->trigger = xstrdup(json_text(event, "path"));
}

static void take_user(struct processes *processes, json_object *event)
{
    char *uid = xasprintf("%ld", json_int(event, "id"));

    if (!json_member(processes->users, uid))
        json_set_text(processes->users, uid, json_text(event, "name"));
    free(uid);
}

void processes_take(struct processes *processes, json_object *event)
{
    bool fork = json_text_is(event, "event", "fork"), exec = json_text_is(event, "event", "exec");
    struct image *image = find(processes, event, "image");
    struct image *origin = fork || exec ? find(processes, event, fork ? "parent" : "replaced") : NULL;

    if (image && json_text_is(event, "event", "exit")) {
        image->status = json_int(event, "status");
    } else if (image) {
        causes_note_act(&processes->causes, event);
    } else if (fork && origin && !origin->daemon) {
        origin->has_children = true;
        add_image(processes, event, origin)->program = json_object_get(origin->program);
    } else if (fork && json_flag(event, "sample") && !processes->first) {
        add_image(processes, event, NULL);
    } else if (exec && origin) {
        origin->replaced = true;
        add_program(processes, event, origin);
    } else if (json_text_is(event, "event", "trigger")) {
        take_trigger(processes, event);
    } else if (json_text_is(event, "event", "user")) {
        take_user(processes, event);
    } else {
        take_foreign(processes, event);
    }
}

/* The agent's own fork has no program. */
static bool is_folded(const struct image *image)
{
    return !image->program || (!image->by_exec && image->replaced && !image->has_children);
}

static const char *cause_of(const struct image *image)
{
    if (*image->service)
        return image->service;
    if (!image->by_exec)
        return "fork";
    if (!image->origin->program)
        return "sample";
    return is_folded(image->origin) ? "spawn" : "exec";
}

const char *processes_error(json_object *event)
{
    int64_t result = json_int(event, "result");
    const char *name = result < 0 && result > -4096 ? strerrorname_np((int)-result) : NULL;

    return name || result >= 0 ? name : "unknown";
}

void processes_put_status(json_object *object, const char *exit_key, int64_t status)
{
    int value = (int)(status & 0xffff);
    bool killed = status >= 0 && WIFSIGNALED(value);
    const char *known = sigabbrev_np(WTERMSIG(value));
    char *name = known ? xasprintf("SIG%s", known) : xasprintf("SIG%d", WTERMSIG(value));

    json_set(object, exit_key, status >= 0 && !killed ? json_object_new_int(WEXITSTATUS(value)) : NULL);
    json_set_text(object, "signal", killed ? name : NULL);
    free(name);
}

static json_object *describe(const struct processes *processes, const struct image *image)
{
    json_object *process = json_object_new_object();
    char *uid = xasprintf("%ld", image->uid);

    json_set_int(process, "id", image->id);
    json_set(process, "parent", processes_reference(image->origin->id));
    json_set_text(process, "cause", cause_of(image));
    if (image->trigger)
        json_set_text(process, "trigger", image->trigger);
    json_set_int(process, "pid", image->pid);
    json_set_int(process, "ppid", image->ppid);
    json_set_text(process, "user",
                  json_member(processes->users, uid) ? json_text(processes->users, uid) : uid);
    json_object_object_foreach (image->program, key, value)
        json_set(process, key, json_object_get(value));
    processes_put_status(process, "exit", image->status);
    json_set(process, "t", processes_time(processes, image->time));
    free(uid);
    return process;
}

static int64_t tally(json_object *tallies, const char *kind, json_object *value)
{
    char *key = xasprintf("%s %s", kind, json_compact(value));
    int64_t count = table_tally(tallies, key);

    free(key);
    return count;
}

/* Forks and repeated commands have limits of their own, and the list's last fifth is for new programs. */
static bool has_room(json_object *tallies, size_t listed, const struct image *image)
{
    bool crowded = listed >= LIMIT_REPORT_PROCESSES / 5 * 4;

    if (!image->by_exec)
        return tally(tallies, "fork", NULL) < LIMIT_REPORT_FORKS && !crowded;

    bool new_program = tally(tallies, "file", json_member(image->program, "invoked")) == 0;

    return listed < LIMIT_REPORT_PROCESSES &&
           tally(tallies, "command", image->program) < LIMIT_REPORT_REPEATS && (!crowded || new_program);
}

/* An image that is not listed takes its origin's id, so what it did is listed under its nearest ancestor. */
json_object *processes_finish(struct processes *processes, size_t *omitted)
{
    json_object *list = json_object_new_array(), *tallies = json_object_new_object();

    *omitted = 0;
    for (struct image *image = processes->first; image; image = image->next) {
        if (!image->origin)
            continue;
        if (is_folded(image) || !has_room(tallies, json_count(list), image)) {
            image->id = image->origin->id;
            *omitted += !is_folded(image);
        } else {
            image->id = (int64_t)json_count(list) + 1;
            json_append(list, describe(processes, image));
        }
    }
    json_object_put(tallies);
    return list;
}

bool processes_owns(const struct processes *processes, json_object *event)
{
    return find_actor(processes, event) != NULL;
}

int64_t processes_id(const struct processes *processes, json_object *event)
{
    const struct image *image = find_actor(processes, event);

    return image ? image->id : 0;
}

json_object *processes_reference(int64_t id)
{
    return id ? json_object_new_int64(id) : NULL;
}

json_object *processes_time(const struct processes *processes, int64_t guest_time)
{
    return json_seconds(guest_time > processes->started ? guest_time - processes->started : 0);
}
