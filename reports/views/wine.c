/*
 * A Windows program under Wine. To start one, Wine forks twice and runs its loader, and then its server says
 * which program that has become, and whose child. Those steps, and Wine's helpers, are no processes in the
 * report. What they do beyond Wine's routine is listed under the program that they stand for, so that nothing
 * can hide in one.
 */
#include "common/text.h"
#include "common/windows.h"
#include "common/windows_text.h"
#include "reports/views/view.h"

#include <stdlib.h>
#include <string.h>

/* The members of an image's object. */
#define STANDS_FOR "stands for" /* an image that the report has; 0 for Wine itself */
#define ENDS_IT "ends it"       /* the pid whose exit is that image's */
#define IS_LAUNCHER "launcher"  /* its first child takes the place of the agent's fork */
#define IS_OURS "ours"          /* the agent started it for a purpose of its own */
#define HAS_FOLDER "has folder" /* it has opened its working folder, as each does first */
#define PROGRAM "program"
#define IMPORTED "imported" /* the key of the last root certificate */
#define HELD "held"         /* the loader's exec, until it is known who wanted it */

#define CHANGES "write truncate delete make rename link symlink dropped"

static json_object *find_image(const struct wine_view *view, json_object *event, const char *member)
{
    return json_member(view->images, view_key(event, member));
}

static json_object *add_image(struct wine_view *view, json_object *event, int64_t stands_for,
                              int64_t ending_pid)
{
    json_object *image = json_set(view->images, view_key(event, "image"), json_object_new_object());

    json_set_int(image, STANDS_FOR, stands_for);
    json_set_int(image, ENDS_IT, ending_pid);
    return image;
}

static void inherit(struct wine_view *view, json_object *event, json_object *origin)
{
    json_set(view->images, view_key(event, "image"), json_object_get(origin));
}

static void translate_paths(json_object *event)
{
    for (const char *const *key = (const char *[]){"path", "to", "target", NULL}; *key; key++) {
        char *path = json_member(event, *key) ? views_name_path(json_text(event, *key)) : NULL;

        if (path)
            json_set_text(event, *key, path);
        free(path);
    }
}

/* The fork that is made up has the negative of the new image's number. */
static void tell_spawn(json_object *exec, int64_t parent, struct audience audience)
{
    json_object *fork = json_object_new_object();

    for (const char *const *key = (const char *[]){"time", "pid", "ppid", "uid", NULL}; *key; key++)
        json_share(fork, *key, exec);
    json_set_text(fork, "event", "fork");
    json_set_int(fork, "image", -(json_int(exec, "image") & INT64_MAX));
    json_set_int(fork, "parent", parent);
    json_set_int(exec, "replaced", json_int(fork, "image"));
    audience.visit(audience.context, fork);
    audience.visit(audience.context, exec);
    json_object_put(fork);
}

static void take_exec(struct wine_view *view, json_object *exec, struct audience audience)
{
    json_object *origin = find_image(view, exec, "replaced");
    bool is_loader = text_starts_with(json_text(exec, "exe"), WINDOWS_LOADERS);

    view->in_use |= is_loader;
    if (is_loader && origin) {
        inherit(view, exec, origin);
    } else if (is_loader &&
               strcmp(json_as_text(json_at(json_member(exec, "argv"), 1)), WINDOWS_LAUNCHER) == 0) {
        json_set_flag(add_image(view, exec, json_int(exec, "replaced"), 0), IS_LAUNCHER, true);
    } else if (is_loader) {
        json_set(add_image(view, exec, json_int(exec, "replaced"), json_int(exec, "pid")), HELD,
                 json_object_get(exec));
    } else if (json_int(origin, STANDS_FOR)) {
        tell_spawn(exec, json_int(origin, STANDS_FOR), audience);
    } else {
        audience.visit(audience.context, exec);
    }
}

/* A Linux program that runs Wine is shown doing so. */
static void release_held(json_object *image, struct audience audience)
{
    json_object *exec = json_member(image, HELD);

    if (!exec)
        return;
    audience.visit(audience.context, exec);
    json_set_int(image, STANDS_FOR, json_int(exec, "image"));
    json_object_object_del(image, HELD);
}

static void note_spelling(struct wine_view *view, json_object *event)
{
    char *key = xstrdup(json_text(event, json_member(event, "to") ? "to" : "path"));

    text_lower(key);
    if (path_is_windows(key) && json_int(event, "result") >= 0 &&
        text_fits_any(key, "*.exe *.com *.scr *.pif"))
        json_set_text(view->spellings, key, json_text(event, json_member(event, "to") ? "to" : "path"));
    free(key);
}

static void make_exec(const struct wine_view *view, json_object *launch)
{
    char *command = text_unescaped(json_text(launch, "command")), *key = xstrdup(json_text(launch, "exe"));
    char *folder = xstrdup(json_text(launch, "cwd"));
    struct strings arguments = {0};

    text_lower(key);
    windows_split(&arguments, command);
    if (strlen(folder) > strlen("C:\\") && text_ends_with(folder, "\\"))
        folder[strlen(folder) - 1] = '\0';
    json_set_text(launch, "event", "exec");
    json_set_text(launch, "invoked", json_text(launch, "exe"));
    if (json_member(view->spellings, key))
        json_set_text(launch, "exe", json_text(view->spellings, key));
    json_set_text(launch, "cwd", folder);
    json_set_text(launch, "command_line", json_text(launch, "command"));
    json_set(launch, "argv", json_bytes_list(&arguments));
    strings_free(&arguments);
    free(folder);
    free(key);
    free(command);
}

/* What one of Wine's services starts, it starts for the sample, since nothing else asks. */
static void take_launch(struct wine_view *view, json_object *launch, struct audience audience)
{
    json_object *parent = find_image(view, launch, "parent");
    int64_t starter = json_int(parent, STANDS_FOR),
            owner = json_int(view->service_owners, json_text(launch, "command"));

    if (!*json_text(launch, "exe")) {
        release_held(find_image(view, launch, "image"), audience);
        return;
    }
    if (json_flag(parent, IS_OURS) ||
        wine_is_helper(view, json_text(launch, "exe"), json_text(launch, "command"))) {
        json_object_get(parent);
        if (parent)
            inherit(view, launch, parent);
        else
            add_image(view, launch, 0, 0);
        json_object_put(parent);
        return;
    }
    make_exec(view, launch);
    if (json_flag(parent, IS_LAUNCHER)) {
        json_set_int(launch, "replaced", starter);
        json_set_flag(parent, IS_LAUNCHER, false);
        audience.visit(audience.context, launch);
    } else {
        json_set_flag(launch, "by_service", !starter);
        tell_spawn(launch, starter ? starter : owner ? owner : view->last_actor, audience);
    }
    view->last_actor = json_int(launch, "image");
    json_set_text(add_image(view, launch, view->last_actor, json_int(launch, "pid")), PROGRAM,
                  json_text(launch, "exe"));
}

static bool is_change_for_windows(json_object *event)
{
    return json_text_is(event, "event", "registry") ||
           (path_is_windows(json_text(event, "path")) &&
            (json_flag(event, "create") || text_fits_any(json_text(event, "event"), CHANGES)));
}

/* A trigger names a value by its key and its name, and a service by its key. */
static void place_in_registry(struct wine_view *view, json_object *event)
{
    bool is_service = text_fits(json_text(event, "key"), WINDOWS_SERVICE_KEYS) &&
                      text_fits(json_text(event, "name"), "ImagePath");
    char *place = xasprintf("%s\\%s", json_text(event, "key"), json_text(event, "name"));

    json_set_text(event, "path", is_service ? json_text(event, "key") : place);
    if (is_service)
        json_set_int(view->service_owners, json_text(event, "value"), json_int(event, "image"));
    free(place);
}

/* A helper's memory is Wine's code, and a program's own file is read in order to start it. */
static bool is_part_of_starting(json_object *image, json_object *event)
{
    bool is_own = json_int(event, "pid") == json_int(image, ENDS_IT);

    if (json_text_is(event, "event", "memory"))
        return image && !is_own;
    if (!image || !json_text_is(event, "event", "open") || json_flag(event, "write"))
        return false;
    if (is_own && json_flag(event, "served") && json_flag(event, "folder") && !json_flag(image, HAS_FOLDER)) {
        json_set_flag(image, HAS_FOLDER, true);
        return true;
    }
    return (!is_own && path_is_windows(json_text(event, "path")) &&
            (json_flag(event, "folder") || text_fits(json_text(event, "path"), "*.exe"))) ||
           (!json_flag(image, HAS_FOLDER) && text_fits(json_text(event, "path"), json_text(image, PROGRAM)));
}

/* Wine copies Linux's root certificates into keys that do not last. One that a program adds does. */
static bool is_import_of_roots(json_object *image, json_object *event)
{
    if (!image || !text_fits(json_text(event, "key"), "HKLM\\*\\SystemCertificates\\Root\\Certificates\\*"))
        return false;
    if (json_text_is(event, "op", "create"))
        json_set_text(image, IMPORTED, json_int(event, "type") ? json_text(event, "key") : "");
    return json_text_is(image, IMPORTED, json_text(event, "key"));
}

static void take_act(struct wine_view *view, json_object *event, struct audience audience)
{
    json_object *image = find_image(view, event, "image");
    int64_t actor = json_int(image, STANDS_FOR);
    bool is_wines = image ? !actor : json_int(event, "image") < view->first_born;

    translate_paths(event);
    note_spelling(view, event);
    if (is_wines && is_change_for_windows(event))
        actor = view->last_actor;
    else if (actor && !json_flag(image, IS_LAUNCHER) && json_int(event, "pid") == json_int(image, ENDS_IT))
        view->last_actor = actor;
    if (actor &&
        (is_part_of_starting(image, event) || is_import_of_roots(image, event) || wine_is_noise(event)))
        return;
    if (actor)
        json_set_int(event, "image", actor);
    if (json_text_is(event, "event", "registry"))
        place_in_registry(view, event);
    audience.visit(audience.context, event);
}

static void take_exit(struct wine_view *view, json_object *event, struct audience audience)
{
    json_object *image = find_image(view, event, "image");

    if (image && json_int(event, "pid") != json_int(image, ENDS_IT))
        return;
    release_held(image, audience);
    if (image)
        json_set_int(event, "image", json_int(image, STANDS_FOR));
    audience.visit(audience.context, event);
}

/* Wine's loader and Linux's are opened before it is known whose the exec is. The server empties even a new
 * file. */
static bool is_prelude(struct wine_view *view, json_object *event)
{
    bool is_loader =
        json_flag(event, "execute") && text_starts_with(json_text(event, "path"), WINDOWS_LOADERS);
    bool follows = view->previous && json_int(view->previous, "image") == json_int(event, "image");

    if (is_loader || (view->in_use && json_flag(event, "create"))) {
        json_object_put(view->previous);
        view->previous = json_object_get(event);
        return is_loader;
    }
    if (!follows || !(json_flag(event, "execute") || json_text_is(event, "event", "truncate")))
        return false;

    char *path = views_name_path(json_text(event, "path"));
    bool is_part = json_flag(event, "execute")
                       ? json_flag(view->previous, "execute")
                       : json_flag(event, "served") && json_text_is(view->previous, "path", path);

    json_object_put(view->previous);
    view->previous = NULL;
    free(path);
    return is_part;
}

void wine_view_take(struct wine_view *view, json_object *event, struct audience audience)
{
    const char *kind = json_text(event, "event");

    wine_note_change(view, event);
    if (is_prelude(view, event))
        return;
    if (strcmp(kind, "fork") == 0 && !view->first_born)
        view->first_born = json_int(event, "image");
    if (view->in_use && strcmp(kind, "trigger") == 0 && json_int(event, "ours") &&
        *json_text(event, "path") == 'H')
        json_set_flag(add_image(view, event, 0, 0), IS_OURS, true);
    else if (strcmp(kind, "exec") == 0 && json_int(event, "result") == 0)
        take_exec(view, event, audience);
    else if (!view->in_use)
        audience.visit(audience.context, event);
    else if (strcmp(kind, "fork") == 0 && find_image(view, event, "parent"))
        inherit(view, event, find_image(view, event, "parent"));
    else if (strcmp(kind, "launch") == 0)
        take_launch(view, event, audience);
    else if (strcmp(kind, "exit") == 0)
        take_exit(view, event, audience);
    else
        take_act(view, event, audience);
}
