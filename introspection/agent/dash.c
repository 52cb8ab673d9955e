#include "introspection/agent/dash.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "common/memory.h"

/* Only eval has these two words in one text. The other commands are in the order of BUILTINS. */
#define EVALUATED ": joined"
#define SCRIPT                                                                                               \
    "kill -STOP $$; eval " EVALUATED "; export a; unset a; trap : 1; set +e; alias a=a; . /dev/null"
#define MAX_STEPS 200000
#define LONGEST_CALL 7 /* bytes of the instruction */

struct tracee {
    pid_t pid;
    unsigned long start, end, offset; /* of the program's own code */
};

static bool peek(const struct tracee *tracee, unsigned long address, void *bytes, size_t length)
{
    struct iovec theirs = {(void *)address, length}; /* NOLINT(performance-no-int-to-ptr) */

    return process_vm_readv(tracee->pid, &(struct iovec){bytes, length}, 1, &theirs, 1, 0) == (ssize_t)length;
}

static bool points_to(const struct tracee *tracee, unsigned long address, const char *text)
{
    char found[sizeof EVALUATED];

    return peek(tracee, address, found, strlen(text) + 1) && memcmp(found, text, strlen(text) + 1) == 0;
}

/* A position-independent program lies below its libraries. */
static void find_code(struct tracee *tracee)
{
    char *path = xasprintf("/proc/%d/maps", tracee->pid), line[512], *rest;
    FILE *maps = fopen(path, "re");

    while (maps && !tracee->end && fgets(line, sizeof line, maps)) {
        if (!strstr(line, " r-xp "))
            continue;
        tracee->start = strtoul(line, &rest, 16);
        tracee->end = strtoul(rest + 1, &rest, 16);
        tracee->offset = strtoul(rest + strlen(" r-xp "), NULL, 16);
    }
    if (maps)
        fclose(maps);
    free(path);
}

/* The first function that is given the text is evalstring. A built-in command is given argc and argv. */
static void note_call(const struct tracee *tracee, const struct user_regs_struct *registers,
                      struct dash_functions *found)
{
    static const char *const names[] = {BUILTINS};
    size_t offset = registers->rip - tracee->start + tracee->offset;
    unsigned long name;

    if (!found->evaluate && points_to(tracee, registers->rdi, EVALUATED))
        found->evaluate = offset;
    if (registers->rdi < 2 || registers->rdi > 3 || !peek(tracee, registers->rsi, &name, sizeof name))
        return;
    for (size_t i = 0; i < BUILTINS_OF_DASH; i++)
        if (!found->builtins[i] && points_to(tracee, name, i == BUILTIN_SOURCE ? "." : names[i]))
            found->builtins[i] = offset;
}

static bool has_stopped(pid_t pid)
{
    int status;

    return waitpid(pid, &status, 0) == pid && WIFSTOPPED(status);
}

static void step_through(const struct tracee *tracee, struct dash_functions *found)
{
    struct user_regs_struct before = {0}, now;
    unsigned long back;

    for (size_t i = 0; i < MAX_STEPS && !found->builtins[BUILTIN_SOURCE] &&
                       ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, NULL) == 0 && has_stopped(tracee->pid) &&
                       ptrace(PTRACE_GETREGS, tracee->pid, NULL, &now) == 0;
         i++, before = now)
        if (now.rip >= tracee->start && now.rip < tracee->end && now.rsp == before.rsp - sizeof back &&
            peek(tracee, now.rsp, &back, sizeof back) && back - before.rip <= LONGEST_CALL)
            note_call(tracee, &now, found);
}

/* It stops once at the exec, and again at its own signal. */
struct dash_functions dash_find_functions(const char *path)
{
    struct dash_functions found = {0};
    struct tracee tracee = {.pid = fork()};

    if (tracee.pid == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execle(path, path, "-c", SCRIPT, NULL, (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    if (tracee.pid < 0 || !has_stopped(tracee.pid))
        return found;
    if (ptrace(PTRACE_CONT, tracee.pid, NULL, NULL) == 0 && has_stopped(tracee.pid)) {
        find_code(&tracee);
        step_through(&tracee, &found);
    }
    kill(tracee.pid, SIGKILL);
    waitpid(tracee.pid, NULL, 0);
    return found;
}
