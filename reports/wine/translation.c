/*
 * To start a Windows program, Wine forks twice and runs its loader, and then its server says which program
 * that has become, and whose child. Those steps, and Wine's helpers, are no processes in the report. What
 * they do beyond Wine's routine is listed under the program that they stand for, so that nothing can hide in
 * one.
 */
#include <string.h>

#include "common/windows.h"
#include "common/windows_text.h"
#include "reports/tables/tables.h"
#include "reports/wine/inside.h"

#define CHANGES                                                                                              \
    (KIND_BIT(KIND_WRITE) | KIND_BIT(KIND_TRUNCATE) | KIND_BIT(KIND_DELETE) | KIND_BIT(KIND_MAKE) |          \
     KIND_BIT(KIND_RENAME) | KIND_BIT(KIND_LINK) | KIND_BIT(KIND_SYMLINK) | KIND_BIT(KIND_DROPPED))

#define HOSTED_FILES                                                                                         \
    "*.bat *.cmd *.vbs *.vbe *.js *.jse *.wsf *.hta *.chm *.ps1 *.reg *.msi *.cpl *.dll *.dll,* *.xll,* "    \
    "*.cpl,*"
#define ROOT_KEYS "HKLM\\*\\SystemCertificates\\Root\\Certificates\\*"
#define ARCHIVERS                                                                                            \
    "C:\\windows\\sys*\\tar.exe C:\\windows\\sys*\\expand.exe" /* Linux's bsdtar does their work */
#define POWERSHELL_SETTINGS "-w -wi* -ep -ex* -v -ve*"         /* switches that take a value */

/* An instance that is Wine's, or a Windows program. Its forks share it. */
struct hosted {
    int64_t stands_for; /* an instance that the report has; 0 for Wine itself */
    int64_t ending_pid; /* whose exit is that one's */
    const char *program;
    struct event *held; /* the loader's exec, until it is known who wanted it */
    bool is_launcher;   /* its first child takes the place of the agent's fork */
    bool is_ours;       /* the agent started it for a purpose of its own */
    bool has_folder;    /* it has opened its working folder, as each does first */
};

static struct hosted *host(struct wine *wine, const struct event *event, struct hosted *hosted)
{
    return by_number_set(wine->arena, &wine->instances, event->instance, hosted);
}

static struct hosted *add(struct wine *wine, const struct event *event, int64_t stands_for,
                          int64_t ending_pid)
{
    return host(wine, event, NEW(wine->arena, struct hosted, stands_for, ending_pid, .program = ""));
}

static void tell(const struct wine *wine, struct event *event)
{
    wine->sink.take(wine->sink.context, event);
}

/* The fork that is made up has the negative of the new instance's number. */
static void tell_spawn(const struct wine *wine, struct event *exec, int64_t parent)
{
    struct event fork = event_make(KIND_FORK);

    fork.time = exec->time;
    fork.pid = exec->pid;
    fork.ppid = exec->ppid;
    fork.uid = exec->uid;
    fork.parent = parent;
    fork.instance = exec->replaced = -(exec->instance & INT64_MAX);
    tell(wine, &fork);
    tell(wine, exec);
}

static void replace_launcher(const struct wine *wine, struct event *exec, struct hosted *launcher)
{
    exec->replaced = launcher->stands_for;
    launcher->is_launcher = false;
    tell(wine, exec);
}

static void take_exec(struct wine *wine, struct event *exec)
{
    struct hosted *origin = by_number_get(wine->instances, exec->replaced);
    bool is_loader = text_starts_with(exec->exe, WINDOWS_LOADERS);

    wine->in_use |= is_loader;
    if (origin && (is_loader || (text_fits_any(origin->program, ARCHIVERS) &&
                                 text_fits_any(exec->exe, "/usr/bin/env /usr/bin/bsdtar"))))
        host(wine, exec, origin);
    else if (is_loader && text_is(list_text(exec->argv, 1), WINDOWS_LAUNCHER))
        add(wine, exec, exec->replaced, 0)->is_launcher = true;
    else if (is_loader)
        add(wine, exec, exec->replaced, exec->pid)->held = arena_copy(wine->arena, exec, sizeof *exec);
    else if (origin && origin->is_launcher)
        replace_launcher(wine, exec, origin);
    else if (origin && origin->stands_for)
        tell_spawn(wine, exec, origin->stands_for);
    else
        tell(wine, exec);
}

/* A Linux program that runs Wine is shown doing so. */
static void release_held(const struct wine *wine, struct hosted *hosted)
{
    if (!hosted || !hosted->held)
        return;
    tell(wine, hosted->held);
    hosted->stands_for = hosted->held->instance;
    hosted->held = NULL;
}

/* rundll32 takes the function's name after a comma. */
static const char *find_hosted_file(struct arena *arena, const struct event *exec)
{
    bool is_host = table_lists(&script_hosts_txt, path_name(exec->exe));

    for (size_t i = 1; is_host && i < list_count(exec->argv); i++) {
        const char *word = list_text(exec->argv, i), *folder = path_is_windows(word) ? "" : exec->cwd;

        if (text_fits(word, "shell32.dll,Control_RunDLL") ||
            text_fits_any(list_text(exec->argv, i - 1), POWERSHELL_SETTINGS))
            continue;
        if (text_fits_any(word, HOSTED_FILES) && !strstr(word, "://"))
            return arena_printf(arena, "%s%s%.*s", folder,
                                *folder && !text_ends_with(folder, "\\") ? "\\" : "", (int)strcspn(word, ","),
                                word);
        if (!strchr("/-", *word))
            break;
    }
    return exec->exe;
}

static void make_exec(const struct wine *wine, struct event *launch)
{
    char *command = text_unescaped(launch->command);
    struct strings arguments = {0};

    windows_split(&arguments, command);
    launch->kind = KIND_EXEC;
    launch->invoked = launch->exe;
    launch->exe = map_get(wine->spellings, arena_lower(wine->arena, launch->exe)) ?: launch->exe;
    if (strlen(launch->cwd) > strlen("C:\\") && text_ends_with(launch->cwd, "\\"))
        launch->cwd = arena_take(wine->arena, g_strndup(launch->cwd, strlen(launch->cwd) - 1));
    launch->command_line = launch->command;
    launch->argv = list_of_bytes(wine->arena, &arguments);
    launch->hosted_file = path_is_windows(launch->exe) ? find_hosted_file(wine->arena, launch) : NULL;
    strings_free(&arguments);
    free(command);
}

/* What one of Wine's services starts, it starts for the sample, since nothing else asks. */
static void take_launch(struct wine *wine, struct event *launch)
{
    struct hosted *parent = by_number_get(wine->instances, launch->parent);
    int64_t starter = parent ? parent->stands_for : 0,
            owner = (int64_t)map_count(wine->service_owners, launch->command);

    if (!*launch->exe) {
        release_held(wine, by_number_get(wine->instances, launch->instance));
        return;
    }
    if ((parent && parent->is_ours) || wine_is_helper(wine, launch)) {
        parent ? host(wine, launch, parent) : add(wine, launch, 0, 0);
        return;
    }
    make_exec(wine, launch);
    if (parent && parent->is_launcher) {
        replace_launcher(wine, launch, parent);
    } else {
        launch->by_service = !starter;
        tell_spawn(wine, launch, starter ?: owner ?: wine->last_actor);
    }
    wine->last_actor = launch->instance;
    add(wine, launch, launch->instance, launch->pid)->program = launch->exe;
}

static void translate_paths(struct wine *wine, struct event *event)
{
    event->path = wine_path(wine->arena, event->path);
    event->to = wine_path(wine->arena, event->to);
    event->target = wine_path(wine->arena, event->target);

    const char *named = event->kind == KIND_RENAME ? event->to : event->path;

    if (path_is_windows(named) && event->result >= 0 && text_fits_any(named, "*.exe *.com *.scr *.pif"))
        map_set(wine->arena, &wine->spellings, arena_lower(wine->arena, named), named);
}

/* The simulated user presses buttons because of the sample, and adds the run's own root certificate whatever
 * it does. */
static bool is_for_sample(const struct event *event)
{
    return (event->kind == KIND_REGISTRY && !text_fits(event->key, ROOT_KEYS)) ||
           (event->kind == KIND_WINDOWS && text_is(event->op, "pressed")) ||
           (path_is_windows(event->path) && (event->flags & FLAG_CREATE || KIND_BIT(event->kind) & CHANGES));
}

/* A trigger names a value by its key and its name, and a service by its key. */
static void place_in_registry(struct wine *wine, struct event *event)
{
    bool is_service = text_fits(event->key, WINDOWS_SERVICE_KEYS) && text_fits(event->name, "ImagePath");

    event->path = is_service ? event->key : arena_printf(wine->arena, "%s\\%s", event->key, event->name);
    if (is_service)
        map_set(wine->arena, &wine->service_owners, event->value, GSIZE_TO_POINTER(event->instance));
}

/* A helper's memory is Wine's code, a console saves its settings, and a program's own file is read in order
 * to start it. */
static bool is_part_of_starting(struct hosted *hosted, const struct event *event)
{
    bool is_own = event->pid == hosted->ending_pid;

    if (event->kind == KIND_MEMORY || event->kind == KIND_LOADED)
        return !is_own;
    if (event->kind == KIND_REGISTRY)
        return !is_own && text_is(event->key, "HKCU\\Console");
    if (event->kind != KIND_OPEN || event->flags & FLAG_WRITE)
        return false;
    if (is_own && event->flags & FLAG_SERVED && event->flags & FLAG_FOLDER && !hosted->has_folder)
        return hosted->has_folder = true;
    return (!is_own && path_is_windows(event->path) &&
            (event->flags & FLAG_FOLDER || text_fits(event->path, "*.exe"))) ||
           (!hosted->has_folder && text_fits(event->path, hosted->program));
}

/* Wine 10's events tell the same acts in Windows' terms. */
static bool is_servers_reach(const struct wine *wine, const struct event *event)
{
    return wine->tells_reaches && event->flags & FLAG_SERVED &&
           (event->kind == KIND_PTRACE || event->kind == KIND_INJECT ||
            text_fits(event->path, "/proc/*/mem"));
}

/*
 * Wine copies Linux's root certificates into the registry. Wine 8.0 makes keys that do not last. Wine 10 has
 * them in the snapshot, and writes them all again when a program adds one.
 */
static bool is_import_of_roots(struct wine *wine, const struct event *event)
{
    if (!text_fits(event->key, ROOT_KEYS))
        return false;
    if (text_is(event->op, "create"))
        map_set(wine->arena, &wine->roots, event->key, event->type ? NULL : "added");
    return !text_starts_with(event->op, "delete") && !map_get(wine->roots, event->key) &&
           (wine->tells_reaches || map_has(wine->roots, event->key));
}

static void take_act(struct wine *wine, struct event *event)
{
    struct hosted *hosted = by_number_get(wine->instances, event->instance);
    int64_t actor = hosted ? hosted->stands_for : 0;
    bool is_wines = hosted ? !actor : event->instance < wine->first_born;

    translate_paths(wine, event);
    if (is_wines && by_number_get(wine->injected, event->pid))
        actor = (int64_t)GPOINTER_TO_SIZE(by_number_get(wine->injected, event->pid));
    else if (is_wines && is_for_sample(event))
        actor = wine->last_actor;
    else if (actor && !hosted->is_launcher && !hosted->held && event->pid == hosted->ending_pid)
        wine->last_actor = actor;
    if (actor && ((hosted && (is_part_of_starting(hosted, event) || is_import_of_roots(wine, event))) ||
                  wine_is_noise(event) || is_servers_reach(wine, event)))
        return;
    event->instance = actor ?: event->instance;
    if (event->kind == KIND_REGISTRY)
        place_in_registry(wine, event);
    if (actor && event->kind == KIND_WINDOWS && text_fits_any(event->op, "thread apc context"))
        by_number_set(wine->arena, &wine->injected, event->target_pid, GSIZE_TO_POINTER(actor));
    tell(wine, event);
}

static void take_exit(struct wine *wine, struct event *event)
{
    struct hosted *hosted = by_number_get(wine->instances, event->instance);

    if (hosted && event->pid != hosted->ending_pid)
        return;
    release_held(wine, hosted);
    event->instance = hosted ? hosted->stands_for : event->instance;
    tell(wine, event);
}

/* Linux's loader is opened after Wine's, before the exec's owner is known. The server empties new files. */
static bool belongs_to_previous(struct wine *wine, const struct event *event)
{
    struct event *previous = &wine->previous;

    if (!previous->kind || previous->instance != event->instance ||
        !(event->flags & FLAG_EXECUTE || event->kind == KIND_TRUNCATE))
        return false;
    previous->kind = 0;
    return event->flags & FLAG_EXECUTE
               ? previous->flags & FLAG_EXECUTE
               : event->flags & FLAG_SERVED && text_is(previous->path, wine_path(wine->arena, event->path));
}

static void dispatch(struct wine *wine, struct event *event)
{
    wine->tells_reaches |= event->kind == KIND_WINDOWS;
    if (event->kind == KIND_FORK && !wine->first_born)
        wine->first_born = event->instance;
    if (wine->in_use && event->kind == KIND_TRIGGER && event->ours && *event->path == 'H')
        add(wine, event, 0, 0)->is_ours = true;
    else if (event->kind == KIND_EXEC && event->result == 0)
        take_exec(wine, event);
    else if (!wine->in_use)
        tell(wine, event);
    else if (event->kind == KIND_FORK && by_number_get(wine->instances, event->parent))
        host(wine, event, by_number_get(wine->instances, event->parent));
    else if (event->kind == KIND_LAUNCH)
        take_launch(wine, event);
    else if (event->kind == KIND_EXIT)
        take_exit(wine, event);
    else
        take_act(wine, event);
}

void wine_translate(struct wine *wine, struct event *event)
{
    bool opens_loader = event->flags & FLAG_EXECUTE && text_starts_with(event->path, WINDOWS_LOADERS);
    bool creates = wine->in_use && event->flags & FLAG_CREATE;

    wine_note_change(wine, event);
    if (!opens_loader && (creates || !belongs_to_previous(wine, event)))
        dispatch(wine, event);
    if (opens_loader || creates)
        wine->previous = *event;
}
