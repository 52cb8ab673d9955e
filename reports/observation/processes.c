/* The facts about starting programs, and about actions. */
#include <string.h>

#include "introspection/receiver/kinds.h"
#include "reports/observation/observer.h"

#define COMM_BYTES 15

static void submit_audit(struct observer *observer, const struct event *exec, struct fact *fact)
{
    const char *text;

    fact->source = SOURCE_AUDITD;
    fact_add(fact, FIELD_TYPE, "SYSCALL");
    fact_add(fact, FIELD_SYSCALL, "execve");
    for (size_t at = 0; (text = fact_next(fact->actor, FIELD_IMAGE, &at));)
        fact_add_bytes(fact, FIELD_EXE, text);
    fact_add(fact, FIELD_COMM, arena_take(fact->arena, g_strndup(basename(exec->invoked), COMM_BYTES)));
    fact_add(fact, FIELD_CWD, exec->cwd);
    fact_add_number(fact, FIELD_EUID, exec->uid);
    fact_add_number(fact, FIELD_UID, exec->uid);
    fact_add_number(fact, FIELD_PID, exec->pid);
    fact_add_number(fact, FIELD_PPID, exec->ppid);
    observer_submit(observer);

    fact->count = 0;
    fact_add(fact, FIELD_TYPE, "EXECVE");
    fact_add_number(fact, FIELD_ARGC, (int64_t)list_count(exec->argv));
    for (size_t i = 0; i < AUDITED_ARGUMENTS && i < list_count(exec->argv); i++)
        fact_add(fact, FIELD_ARGUMENTS + i, list_text(exec->argv, i));
    observer_submit(observer);
}

/* A process that the report had no room for is listed under an ancestor, and is judged all the same. */
static void observe_exec(struct observer *observer, const struct act *act)
{
    const struct event *exec = act->event;
    struct process own = {
        .parent = act->process, .pid = exec->pid, .program = program_of_exec(act->arena, exec)};
    struct fact *fact = observer_begin(observer, SOURCE_PROCESS, act->process, act->time), unlisted;
    struct field_text room[FACT_TEXTS];

    if (!list_equals(act->process->program.argv, exec->argv) ||
        !text_is(act->process->program.exe, exec->exe)) {
        unlisted = observer_describe(observer, &own, room);
        fact->actor = &unlisted;
    }
    fact_add_flag(fact, FIELD_SUCCEEDED, true);
    fact->subject = (struct subject){NULL, -1, {"ran ", own.program.command}};
    observer_submit(observer);
    if (matching_wants(observer->matching, SOURCE_AUDITD))
        submit_audit(observer, exec, fact);
    fact->actor = NULL;
}

static void observe_action(struct observer *observer, const struct act *act, const char *detail)
{
    const struct event *event = act->event;
    const struct action *action = action_find(act, detail);
    const char *name = kind_describe(event->kind)->name;
    struct fact *fact = observer_begin(observer, SOURCE_ACTION, act->process, act->time);

    fact_add(fact, FIELD_ACTION, name);
    fact_add(fact, FIELD_DETAIL, detail);
    fact_add(fact, FIELD_TARGET_NAME, event->name);
    fact_add_flag(fact, FIELD_SUCCEEDED, event->result >= 0);
    if (event->target_pid)
        fact_add_flag(fact, FIELD_TARGET_IS_OWN, by_number_get(observer->own_pids, event->target_pid));
    fact->subject = (struct subject){"/actions", action ? action->index : -1, {name, ": ", detail}};
    observer_submit(observer);
}

void observe_process_act(struct observer *observer, const struct act *act)
{
    bool started = act->event->kind == KIND_EXEC && act->event->result == 0;
    const char *detail = action_describe(act);

    if (started || act->event->kind == KIND_FORK)
        by_number_set(act->arena, &observer->own_pids, act->event->pid, act->process);
    if (started)
        observe_exec(observer, act);
    else if (detail)
        observe_action(observer, act, detail);
}
