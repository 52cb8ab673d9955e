/* The commands that look at a live guest, steer it, save it and end it. */
#include "detonator/cli/guest.h"

#include <fcntl.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/cli/terminal.h"
#include "detonator/live/base.h"
#include "detonator/live/bundle.h"
#include "detonator/live/checkpoint.h"
#include "detonator/settings/values.h"

bool guest_open_named(const struct invocation *invocation, struct place *place, struct error *error)
{
    return place_open(place, invocation->home, invocation->options.operands.items[0], error);
}

char *guest_find_checkpoint(const struct invocation *invocation, const struct place *place,
                            struct error *error)
{
    const char *name = invocation->options.operands.items[1];
    char *path = xasprintf("%s/" PLACE_CHECKPOINTS "/%s", place->path, name);

    if (place_check_name(name, error) &&
        (access(path, F_OK) == 0 ||
         error_refuse(error, "the guest %s has no checkpoint \"%s\"; see detonator guest list", place->id,
                      name)))
        return path;
    free(path);
    return NULL;
}

bool guest_ask_to_write(const struct place *place, const char *op, const char *folder, const char *name,
                        struct error *error)
{
    json_object *request = control_request(op);

    json_set_bytes(request, "folder", folder);
    json_set_text(request, "name", name);
    return control_tell(place, request, error);
}

bool guest_stop_if_running(const struct place *place, struct error *error)
{
    return !place_is_running(place) || control_tell(place, control_request("stop"), error) ||
           !place_is_running(place);
}

static void print_row(json_object *row)
{
    struct buffer line = {0};

    buffer_printf(&line, "%s  %-8s %-10s  %s", json_text(row, "id"), json_text(row, "state"),
                  json_text(row, "net"), json_text(row, "name"));
    FOR_EACH_ROW (name, json_member(row, "checkpoints"))
        buffer_printf(&line, "  @%s", json_as_text(name));
    if (json_member(row, "stopped"))
        buffer_printf(&line, "  (%s)", json_text(row, "stopped"));
    terminal_line(stdout, "%s", buffer_text(&line));
    buffer_free(&line);
}

bool command_guest_list(struct invocation *invocation, struct error *error)
{
    json_object *rows = control_describe_all(invocation->home);

    (void)error;
    if (options_get(&invocation->options, OPTION_JSON))
        puts(json_pretty(rows));
    else if (!json_count(rows))
        terminal_say("there is no live guest; `detonator guest start` makes one");
    else
        FOR_EACH_ROW (row, rows)
            print_row(row);
    json_object_put(rows);
    return true;
}

static bool tell(const struct invocation *invocation, json_object *request, struct error *error)
{
    struct place place;
    bool ok =
        guest_open_named(invocation, &place, error) && control_tell(&place, json_object_get(request), error);

    json_object_put(request);
    place_close(&place);
    return ok;
}

bool command_guest_pause(struct invocation *invocation, struct error *error)
{
    return tell(invocation, control_request("pause"), error);
}

bool command_guest_resume(struct invocation *invocation, struct error *error)
{
    return tell(invocation, control_request("resume"), error);
}

bool command_guest_wait(struct invocation *invocation, struct error *error)
{
    int64_t guest_time = 0;

    if (options_is_flag(&invocation->options, OPTION_GUEST_TIME) &&
        !values_take_seconds(&invocation->options, OPTION_GUEST_TIME, &guest_time, error))
        return false;

    json_object *request = control_request("wait");

    json_set_int(request, "guest_time", guest_time);
    return tell(invocation, request, error);
}

bool command_guest_stop(struct invocation *invocation, struct error *error)
{
    struct place place;
    bool ok = guest_open_named(invocation, &place, error) && guest_stop_if_running(&place, error);

    place_close(&place);
    return ok;
}

bool command_guest_checkpoint(struct invocation *invocation, struct error *error)
{
    const char *name = invocation->options.operands.items[1];
    struct place place;

    if (!guest_open_named(invocation, &place, error) || !place_check_name(name, error)) {
        place_close(&place);
        return false;
    }

    char *staging = xasprintf("%s/" PLACE_CHECKPOINTS "/.%d", place.path, getpid());
    char *path = xasprintf("%s/" PLACE_CHECKPOINTS "/%s", place.path, name);
    bool ok = guest_ask_to_write(&place, "checkpoint", staging, name, error) &&
              checkpoint_publish(staging, path, error);

    remove_tree(staging, &(struct error){0});
    free(path);
    free(staging);
    place_close(&place);
    return ok;
}

bool command_guest_export(struct invocation *invocation, struct error *error)
{
    struct place place;
    char *checkpoint =
        guest_open_named(invocation, &place, error) ? guest_find_checkpoint(invocation, &place, error) : NULL;
    bool ok = checkpoint &&
              bundle_write(invocation->home, checkpoint, invocation->options.operands.items[2], error);

    free(checkpoint);
    place_close(&place);
    return ok;
}

/* The absolute path of a folder that is ready for a run, as a new string; or NULL. */
static char *claim_folder(const struct invocation *invocation, struct error *error)
{
    struct run_request request = {.home = invocation->home,
                                  .out = options_get(&invocation->options, OPTION_OUT)};
    char *path = run_folder_choose(&request, error);
    char *whole = path && run_folder_check_free(path, error) ? realpath(path, NULL) : NULL;

    free(path);
    return whole;
}

static bool copy_part(const struct place *place, const char *name, const char *to, struct error *error)
{
    char *from = place_path(place, name);
    bool ok = run_folder_copy(from, to, error);

    free(from);
    return ok;
}

bool command_guest_report(struct invocation *invocation, struct error *error)
{
    struct place place;
    struct buffer rules = {0};
    char *folder = NULL;
    bool ok = guest_open_named(invocation, &place, error) && command_plan_rules(invocation, &rules, error) &&
              (folder = claim_folder(invocation, error)) &&
              (place_is_running(&place) ? guest_ask_to_write(&place, "evidence", folder, NULL, error)
                                        : copy_part(&place, PLACE_RUN, folder, error)) &&
              command_judge(invocation, folder, &rules, error);

    free(folder);
    buffer_free(&rules);
    place_close(&place);
    return ok;
}

static bool copy_abandoned(const struct place *place, const char *folder, struct error *error)
{
    bool ok = true, is_there = true;

    for (unsigned number = 1; ok && is_there; number++) {
        char *name = xasprintf(PLACE_ABANDONED "/%u", number), *to = xasprintf("%s/%s", folder, name);

        is_there = faccessat(place->fd, name, F_OK, 0) == 0;
        ok = !is_there || copy_part(place, name, to, error);
        free(to);
        free(name);
    }
    return ok;
}

bool command_guest_end(struct invocation *invocation, struct error *error)
{
    struct place place;
    struct buffer rules = {0};
    char *folder = NULL;
    int lock = -1;
    bool ok = guest_open_named(invocation, &place, error) && command_plan_rules(invocation, &rules, error) &&
              (folder = claim_folder(invocation, error)) && guest_stop_if_running(&place, error) &&
              (lock = place_lock(&place, error)) >= 0 && copy_part(&place, PLACE_RUN, folder, error) &&
              copy_abandoned(&place, folder, error) && place_remove(&place, error);

    close_fd(&lock);
    base_remove_unused(invocation->home);
    ok = ok && command_judge(invocation, folder, &rules, error);
    free(folder);
    buffer_free(&rules);
    place_close(&place);
    return ok;
}
