/* The table of commands, and the program's exit status. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "detonator/cli/guest.h"
#include "detonator/cli/terminal.h"
#include "detonator/library/result.h"
#include "detonator/settings/configuration.h"

enum {
    EXIT_FOUND = 1,
    EXIT_REFUSED = 2,
    EXIT_BROKEN = 3,
    EXIT_NOT_RUN = 125 /* in place of those two, where any other status is the guest's */
};

#define GUEST_OPTIONS                                                                                        \
    "net timeout guest-time real-time trigger engine image user clock env stdin with password entry export " \
    "interact command profile cpus memory seed "
#define CLIENT_OPTIONS "server token ca-certificate "
#define SITE_OPTIONS "queue store s3-endpoint "
#define RUN_DEFAULTS                                                                                         \
    "net timeout guest-time real-time trigger engine image user clock env password interact build-image "    \
    "dependencies profile cpus memory seed "
#define TASK_OPTIONS "priority tag reference wait json "
#define LIST_OPTIONS "status verdict tag since limit json "

static const struct command_row {
    const char *words[2], *usage;
    size_t least_operands, most_operands;
    bool takes_rest;
    const char *options;
    bool (*run)(struct invocation *invocation, struct error *error);
    const char *help;
} commands[] = {
    {{"run"},
     "run FILE|URL [-- ARG...]",
     1,
     1,
     true,
     GUEST_OPTIONS OPTIONS_OF_RULES "responses replay build-image dependencies fail-on out json",
     command_run,
     "detonate a file or a URL in a clean guest, and report what it did"},
    {{"batch"},
     "batch PATH... --out DIR",
     1,
     SIZE_MAX,
     true,
     GUEST_OPTIONS OPTIONS_OF_RULES "responses replay build-image dependencies out repeat workers",
     command_batch,
     "run files under each of --net A,B,C, and compare what they did"},
    {{"analyse"},
     "analyse RUN",
     1,
     1,
     false,
     OPTIONS_OF_RULES SITE_OPTIONS "json",
     command_analyse,
     "rebuild a run's reports from its folder, with today's rules"},
    {{"diff"},
     "diff RUN RUN",
     2,
     2,
     false,
     SITE_OPTIONS "json",
     command_diff,
     "show the behaviour that one run has and the other lacks"},
    {{"export"},
     "export RUN --format NAME",
     1,
     1,
     false,
     SITE_OPTIONS "format",
     command_export,
     "write a report as STIX, MISP, CSV, Cuckoo's or CAPE's JSON, an ATT&CK layer or SARIF"},
    {{"guest", "start"},
     "guest start [FILE]",
     0,
     1,
     true,
     GUEST_OPTIONS "responses replay build-image dependencies pause-at lifetime",
     command_guest_start,
     "start a live guest, and print its id"},
    {{"guest", "exec"},
     "guest exec ID -- CMD...",
     1,
     1,
     true,
     "user env as-sample",
     command_guest_exec,
     "run a command in it, and pass on its output and status"},
    {{"guest", "shell"},
     "guest shell ID",
     1,
     1,
     true,
     "user env as-sample",
     command_guest_shell,
     "open a shell in it"},
    {{"guest", "put"},
     "guest put ID FILE [PATH]",
     2,
     3,
     false,
     "user",
     command_guest_put,
     "copy a file into it"},
    {{"guest", "get"},
     "guest get ID PATH [FILE]",
     2,
     3,
     false,
     "user",
     command_guest_get,
     "copy a file out of it"},
    {{"guest", "pause"}, "guest pause ID", 1, 1, false, "", command_guest_pause, "stop it and its clocks"},
    {{"guest", "resume"}, "guest resume ID", 1, 1, false, "", command_guest_resume, "let it go on"},
    {{"guest", "wait"},
     "guest wait ID",
     1,
     1,
     false,
     "guest-time",
     command_guest_wait,
     "wait until the sample has settled, or skip some guest time"},
    {{"guest", "list"},
     "guest list",
     0,
     0,
     false,
     "json",
     command_guest_list,
     "list the live guests and their checkpoints"},
    {{"guest", "checkpoint"},
     "guest checkpoint ID NAME",
     2,
     2,
     false,
     "",
     command_guest_checkpoint,
     "save this moment"},
    {{"guest", "restore"},
     "guest restore ID NAME",
     2,
     2,
     false,
     GUEST_INHERITED " clock",
     command_guest_restore,
     "go back to a checkpoint"},
    {{"guest", "fork"},
     "guest fork ID [NAME]",
     1,
     2,
     false,
     GUEST_INHERITED " clock",
     command_guest_fork,
     "start another guest from this moment or a checkpoint, and print its id"},
    {{"guest", "export"},
     "guest export ID NAME FILE",
     3,
     3,
     false,
     "",
     command_guest_export,
     "save a checkpoint in a file, for another computer"},
    {{"guest", "import"},
     "guest import FILE",
     1,
     1,
     false,
     GUEST_INHERITED " clock",
     command_guest_import,
     "start a guest from such a file, and print its id"},
    {{"guest", "report"},
     "guest report ID",
     1,
     1,
     false,
     OPTIONS_OF_RULES "fail-on out json",
     command_guest_report,
     "write the reports so far, and let it go on"},
    {{"guest", "stop"},
     "guest stop ID",
     1,
     1,
     false,
     "",
     command_guest_stop,
     "stop it, and keep its evidence and checkpoints"},
    {{"guest", "end"},
     "guest end ID",
     1,
     1,
     false,
     OPTIONS_OF_RULES "fail-on out json",
     command_guest_end,
     "stop it, write its run's folder and reports, and remove it"},
    {{"mcp"},
     "mcp",
     0,
     0,
     false,
     OPTIONS_OF_RULES "folder allow-net",
     command_mcp,
     "serve the Model Context Protocol on standard input and output"},
    {{"serve"},
     "serve",
     0,
     0,
     false,
     OPTIONS_OF_RULES RUN_DEFAULTS SITE_OPTIONS "listen watch outbox workers no-auth",
     command_serve,
     "run the queue, its workers, the API and the web interface"},
    {{"worker"},
     "worker",
     0,
     0,
     false,
     OPTIONS_OF_RULES RUN_DEFAULTS SITE_OPTIONS "workers",
     command_worker,
     "run the tasks of a queue that several computers share"},
    {{"submit"},
     "submit FILE...",
     1,
     SIZE_MAX,
     true,
     CLIENT_OPTIONS GUEST_OPTIONS TASK_OPTIONS "responses repeat",
     command_submit,
     "give files, folders or URLs to the service"},
    {{"tasks"},
     "tasks [TASK]",
     0,
     1,
     false,
     CLIENT_OPTIONS LIST_OPTIONS,
     command_tasks,
     "list the service's tasks, or show one's history"},
    {{"rerun"},
     "rerun TASK...|--tag TAG",
     0,
     SIZE_MAX,
     true,
     CLIENT_OPTIONS TASK_OPTIONS "net timeout guest-time real-time trigger engine image user clock env "
                                 "password entry export interact command profile cpus memory seed responses",
     command_rerun,
     "run tasks again, under other options"},
    {{"cancel"},
     "cancel TASK...|--tag TAG",
     0,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS "tag",
     command_cancel,
     "stop tasks that are waiting or running"},
    {{"delete"},
     "delete TASK...|--tag TAG",
     0,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS "tag",
     command_delete,
     "remove tasks, with their reports and evidence"},
    {{"comment"},
     "comment TASK TEXT",
     2,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS "json",
     command_comment,
     "add a comment to a task's history"},
    {{"overrule"},
     "overrule TASK VERDICT WHY",
     2,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS "json",
     command_overrule,
     "give a task another verdict, or with \"none\" the analysis's again"},
    {{"search"},
     "search TEXT",
     1,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS LIST_OPTIONS,
     command_search,
     "find tasks by hash, indicator, rule, technique or similar:TASK"},
    {{"hunt"},
     "hunt",
     0,
     0,
     false,
     CLIENT_OPTIONS SITE_OPTIONS "sigma yara since tag apply json",
     command_hunt,
     "try new rules on stored runs"},
    {{"token", "create"},
     "token create NAME",
     1,
     1,
     false,
     SITE_OPTIONS "read-only",
     command_token_create,
     "make a token for the API"},
    {{"token", "list"},
     "token list",
     0,
     0,
     false,
     SITE_OPTIONS "json",
     command_token_list,
     "list the tokens"},
    {{"token", "revoke"},
     "token revoke NAME",
     1,
     1,
     false,
     SITE_OPTIONS,
     command_token_revoke,
     "end a token and its sessions"},
    {{"backup"},
     "backup FILE",
     1,
     1,
     false,
     SITE_OPTIONS,
     command_backup,
     "save the queue, its samples, results and rules in one file"},
    {{"restore"},
     "restore FILE",
     1,
     1,
     false,
     SITE_OPTIONS,
     command_restore,
     "bring back whatever a backup has and the queue lacks"},
    {{"migrate"},
     "migrate --queue URL",
     0,
     0,
     false,
     SITE_OPTIONS,
     command_migrate,
     "copy this state folder's queue into PostgreSQL and S3"},
    {{"rules", "list"},
     "rules list",
     0,
     0,
     false,
     OPTIONS_OF_RULES "json",
     command_rules_list,
     "list the rules, and why any is not used"},
    {{"rules", "test"},
     "rules test RULE RUN",
     2,
     2,
     false,
     OPTIONS_OF_RULES SITE_OPTIONS,
     command_rules_test,
     "explain why a rule, or a file of them, does or does not match"},
    {{"rules", "applied"},
     "rules applied [RULE]",
     0,
     1,
     false,
     CLIENT_OPTIONS SITE_OPTIONS "json",
     command_rules_applied,
     "list the rules that hunts have applied, or show one"},
    {{"rules", "withdraw"},
     "rules withdraw RULE...",
     1,
     SIZE_MAX,
     false,
     CLIENT_OPTIONS SITE_OPTIONS "json",
     command_rules_withdraw,
     "take an applied rule back, and judge its matches again"},
    {{"image", "build"},
     "image build [NAME|DIR]",
     0,
     1,
     false,
     "force mirror powershell",
     command_image_build,
     "make a guest image from its recipe, unless it is current"},
    {{"image", "import"},
     "image import NAME PATH",
     2,
     2,
     false,
     "",
     command_image_import,
     "make a guest image of an exported one, a root's tarball, or an OCI image"},
    {{"image", "export"},
     "image export NAME FILE",
     2,
     2,
     false,
     "",
     command_image_export,
     "save a built image in a file, to import on another computer"},
    {{"image", "publish"},
     "image publish NAME...",
     1,
     SIZE_MAX,
     false,
     "store s3-endpoint keep-images",
     command_image_publish,
     "put built images in the bucket, and print their digests"},
    {{"image", "fetch"},
     "image fetch NAME[@DIGEST]",
     1,
     SIZE_MAX,
     false,
     "store s3-endpoint",
     command_image_fetch,
     "take published images from the bucket, unless they are here"},
    {{"image", "list"},
     "image list",
     0,
     0,
     false,
     "json",
     command_image_list,
     "list the images, with their age and use"},
    {{"image", "remove"},
     "image remove NAME...",
     1,
     SIZE_MAX,
     false,
     "",
     command_image_remove,
     "remove images, with their snapshots"},
    {{"lab"},
     "lab up|down|status",
     1,
     1,
     false,
     "",
     command_lab,
     "manage the networks of the host-only and full modes"},
    {{"doctor"},
     "doctor",
     0,
     0,
     false,
     "engine image net self-test",
     command_doctor,
     "check that this computer can run samples, and say how to mend it"},
};

static void print_overview(FILE *stream)
{
    fputs("Usage: detonator COMMAND [OPTION...]\n\n", stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-28s%s\n", commands[i].usage, commands[i].help);
    fputs("\n`detonator COMMAND --help` lists a command's options, and --version prints the version.\n"
          "Exit status: 0 done, whatever the verdict; 1 diff found a difference;\n"
          "2 bad usage or refused input; 3 the appliance failed.\n",
          stream);
}

static bool perform(const struct command_row *row, char **arguments, struct invocation *invocation,
                    struct error *error)
{
    struct options *options = &invocation->options;

    if (!options_parse(options, arguments, row->options, error))
        return false;
    if (options_get(options, OPTION_HELP)) {
        printf("detonator %s: %s\n\n", row->usage, row->help);
        options_print_help(stdout, row->options);
        return true;
    }
    if (options->operands.count < row->least_operands || options->operands.count > row->most_operands ||
        (options->rest.count && !row->takes_rest))
        return error_refuse(error, "usage: detonator %s", row->usage);
    invocation->home = configuration_find_home(error);
    if (!invocation->home)
        return false;
    invocation->configuration = configuration_find_file(invocation->home);
    options_read_environment(options);
    if (invocation->configuration && !configuration_read(invocation->configuration, options, error))
        return false;
    /* Several commands build images, and their scripts all find it here. */
    if (options_get(options, OPTION_MIRROR))
        setenv("DETONATOR_MIRROR", options_get(options, OPTION_MIRROR), true);
    if (options_get(options, OPTION_POWERSHELL))
        setenv("DETONATOR_POWERSHELL", options_get(options, OPTION_POWERSHELL), true);
    return row->run(invocation, error);
}

static bool dispatch(char **words, struct invocation *invocation, struct error *error)
{
    if (strcmp(words[0], "--version") == 0) {
        puts("detonator " DETONATOR_VERSION);
        return true;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        print_overview(stdout);
        return true;
    }

    struct buffer choices = {0};

    error_refuse(error, "there is no command \"%s\"; see detonator --help", words[0]);
    for (const struct command_row *row = commands; row < commands + COUNT_OF(commands); row++) {
        if (strcmp(words[0], row->words[0]) != 0)
            continue;
        if (!row->words[1] || (words[1] && strcmp(words[1], row->words[1]) == 0)) {
            buffer_free(&choices);
            return perform(row, words + (row->words[1] ? 2 : 1), invocation, error);
        }
        buffer_printf(&choices, "%s%s", choices.length ? ", or detonator " : "", row->usage);
    }
    if (strcmp(words[0], "guest") == 0)
        error_refuse(error, "usage: detonator guest "
                            "start|exec|shell|put|get|pause|resume|wait|list|checkpoint|restore|fork|export|"
                            "import|report|stop|end; see detonator --help");
    else if (choices.length)
        error_refuse(error, "usage: detonator %s", buffer_text(&choices));
    buffer_free(&choices);
    return false;
}

/* A library's caller may reap or ignore its children, so the library cannot go by the exit status. */
static void tell_library(const struct invocation *invocation, bool ok, const struct error *error)
{
    struct call_result result = {ok                             ? 0
                                 : error->code == ERROR_REFUSED ? EXIT_REFUSED
                                                                : EXIT_BROKEN,
                                 invocation->guest_status, "", ""};

    snprintf(result.message, sizeof result.message, "%s", ok ? "" : error->message);
    snprintf(result.folder, sizeof result.folder, "%s", invocation->folder ?: "");
    write_all(CALL_RESULT_FD, &result, sizeof result);
}

/* Only serve handles a signal: the kernel ends every role when this process dies, however it dies. */
int main(int argc, char **argv)
{
    struct invocation invocation = {.words = argv};
    struct error error;

    /* A caller may leave a standard stream closed, or children unwaitable. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            return EXIT_BROKEN;
    signal(SIGCHLD, SIG_DFL);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_REFUSED;
    }

    bool ok = dispatch(argv + 1, &invocation, &error);

    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_system(&error, "cannot write to standard output");
    if (getenv(CALL_VARIABLE))
        tell_library(&invocation, ok, &error);
    else if (!ok)
        terminal_say(error.message);
    free(invocation.folder);
    options_free(&invocation.options);
    free(invocation.configuration);
    free(invocation.home);
    if (invocation.passes_status)
        return ok ? invocation.guest_status : EXIT_NOT_RUN;
    if (ok)
        return invocation.has_found ? EXIT_FOUND : EXIT_SUCCESS;
    return error.code == ERROR_REFUSED ? EXIT_REFUSED : EXIT_BROKEN;
}
