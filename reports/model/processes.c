#include "reports/model/processes.h"

#include <string.h>
#include <sys/wait.h>

#include "common/limits.h"
#include "reports/support/table.h"

const struct process no_process = {
    .parent = &no_process,
    .cause = "",
    .user = "",
    .program = {.exe = "", .invoked = "", .cwd = "", .command = "", .file = ""}};

struct exit_status exit_status_of(struct arena *arena, int64_t wait_status)
{
    int value = (int)(wait_status & 0xffff);
    const char *known = sigabbrev_np(WTERMSIG(value));

    if (wait_status < 0 || !WIFSIGNALED(value))
        return (struct exit_status){wait_status >= 0, wait_status >= 0 ? WEXITSTATUS(value) : 0, NULL};
    return (struct exit_status){
        true, 0, known ? arena_printf(arena, "SIG%s", known) : arena_printf(arena, "SIG%d", WTERMSIG(value))};
}

static struct process *add(struct process_tree *tree, const struct event *event, struct process *origin)
{
    struct arena *arena = tree->causes.arena;
    struct process *process =
        NEW(arena, struct process, .instance = event->instance, .origin = origin, .listed = &no_process,
            .pid = event->pid, .ppid = event->ppid, .uid = event->uid, .time = event->time,
            .phase = event->phase
                         ?: origin ? origin->phase
                                   : NULL,
            .duty = event->duty);

    return by_number_set(arena, &tree->by_instance, event->instance, list_add(arena, &tree->all, process));
}

static struct process *add_program(struct process_tree *tree, const struct event *exec,
                                   struct process *origin)
{
    struct process *process = add(tree, exec, origin);

    process->by_exec = process->has_program = true;
    process->program = program_of_exec(tree->causes.arena, exec);
    process->cause = exec->by_service ? "service" : NULL;
    if (origin->trigger && !origin->has_program) {
        process->cause = origin->cause;
        process->trigger = origin->trigger;
    }
    return process;
}

static void add_fork(struct process_tree *tree, const struct event *event, struct process *origin)
{
    struct process *process = add(tree, event, origin);

    origin->has_children = true;
    process->has_program = origin->has_program;
    process->program = origin->program;
}

/* By default, a service's program is put under the sample's first, which follows the agent's fork. */
static void take_foreign(struct process_tree *tree, struct event *event)
{
    struct cause cause = causes_judge(&tree->causes, event);
    struct process *origin = cause.process ?: list_at(tree->all, 1);

    if (cause.name && origin && event->kind == KIND_EXEC) {
        struct process *process = add_program(tree, event, origin);

        process->cause = cause.name;
        process->daemon = cause.daemon;
    } else if (cause.name && origin) {
        event->instance = origin->instance;
    }
}

/* The agent's fork for a trigger stands under whoever wrote the file. */
static void take_trigger(struct process_tree *tree, const struct event *event)
{
    struct process *writer = causes_take_trigger(&tree->causes, event) ?: list_at(tree->all, 1);

    if (writer && !event->ours) {
        struct process *process = add(tree, event, writer);

        process->cause = event->login == WIRE_CAUSE_ANALYST ? "analyst"
                         : event->login == WIRE_CAUSE_TASK  ? "task"
                         : event->login                     ? "login"
                                                            : "boot";
        process->trigger = event->path;
    }
}

void tree_take(struct process_tree *tree, struct event *event)
{
    bool fork = event->kind == KIND_FORK, exec = event->kind == KIND_EXEC;
    struct process *process = by_number_get(tree->by_instance, event->instance);
    struct process *origin =
        fork || exec ? by_number_get(tree->by_instance, fork ? event->parent : event->replaced) : NULL;

    if (process && event->kind == KIND_EXIT) {
        process->status = exit_status_of(tree->causes.arena, event->status);
    } else if (process) {
        causes_note_act(&tree->causes, event, process);
    } else if (fork && origin && !origin->daemon) {
        add_fork(tree, event, origin);
    } else if (fork && event->flags & FLAG_SAMPLE && !tree->all) {
        add(tree, event, NULL);
    } else if (exec && origin) {
        origin->replaced = true;
        add_program(tree, event, origin);
    } else if (event->kind == KIND_TRIGGER) {
        take_trigger(tree, event);
    } else if (event->kind != KIND_USER) {
        take_foreign(tree, event);
    } else if (!by_number_get(tree->users, event->id)) {
        by_number_set(tree->causes.arena, &tree->users, event->id, event->name);
    }
}

/* The agent's own fork has no program. A package manager's helpers are part of it. */
static bool is_folded(const struct process *process)
{
    return !process->has_program || (!process->by_exec && process->replaced && !process->has_children) ||
           ((process->duty == DUTY_MANAGER || process->duty == DUTY_TOOL) &&
            process->origin->duty != DUTY_DRIVER);
}

static const char *cause_of(const struct process *process)
{
    if (!process->by_exec)
        return "fork";
    if (!process->origin->has_program)
        return "sample";
    return is_folded(process->origin) ? "spawn" : "exec";
}

struct tallies {
    size_t forks;
    GHashTable *files, *commands;
};

/* Forks and repeated commands have limits of their own, and the list's last fifth is for new programs. */
static bool has_room(struct process_tree *tree, struct tallies *tallies, const struct process *process)
{
    struct arena *arena = tree->causes.arena;
    const struct program *program = &process->program;
    bool crowded = list_count(tree->listed) >= ORDINARY_SHARE(LIMIT_REPORT_PROCESSES);

    if (!process->by_exec)
        return tallies->forks++ < LIMIT_REPORT_FORKS && !crowded;
    if ((map_tally(arena, &tallies->files, program->invoked) && crowded) ||
        list_count(tree->listed) == LIMIT_REPORT_PROCESSES)
        return false;
    return map_tally(arena, &tallies->commands,
                     arena_printf(arena, "%s\n%s\n%s\n%d%d%d%d\n%zu %s", program->exe, program->invoked,
                                  program->cwd, program->script, program->deleted, program->input_socket,
                                  program->input_pipe, list_count(program->argv), program->command)) <
           LIMIT_REPORT_REPEATS;
}

void tree_finish(struct process_tree *tree, int64_t started)
{
    struct arena *arena = tree->causes.arena;
    struct tallies tallies = {0};

    FOR_EACH (struct process, process, tree->all) {
        process->parent = process->listed = process->origin ? process->origin->listed : &no_process;
        if (!process->origin || is_folded(process))
            continue;
        if (!has_room(tree, &tallies, process)) {
            tree->omitted++;
            continue;
        }
        process->listed = list_add(arena, &tree->listed, process);
        process->id = (int64_t)list_count(tree->listed);
        process->cause = process->cause ?: cause_of(process);
        process->user = by_number_get(tree->users, process->uid) ?: arena_printf(arena, "%ld", process->uid);
        process->time = process->time > started ? process->time - started : 0;
    }
}

const struct process *tree_find(const struct process_tree *tree, const struct event *event)
{
    const struct process *process = by_number_get(tree->by_instance, event->instance);

    return process ? process->listed : NULL;
}
