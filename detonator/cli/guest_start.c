/* The commands that give a live guest a supervisor: start, fork, restore and import. */
#include <fcntl.h>
#include <string.h>

#include "common/text.h"
#include "detonator/cli/guest.h"
#include "detonator/cli/terminal.h"
#include "detonator/library/result.h"
#include "detonator/live/base.h"
#include "detonator/live/bundle.h"
#include "detonator/live/checkpoint.h"
#include "detonator/live/supervisor.h"
#include "detonator/run/url.h"
#include "detonator/settings/values.h"

#define NO_SAMPLE "#!/bin/sh\n"
#define MOST_GUESTS 4096

static const struct progress to_terminal = {terminal_say};

struct start {
    struct run_request request;
    struct live_terms terms;
    unsigned most_guests;
};

static json_object *describe_settings(const struct options *options)
{
    json_object *settings = json_object_new_object();

    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!option_is_among(id, GUEST_INHERITED) || !options->values[id].count)
            continue;

        char *path =
            id == OPTION_RESPONSES || id == OPTION_REPLAY ? realpath(options_get(options, id), NULL) : NULL;

        json_set_bytes(settings, option_describe(id)->name, path ?: options_get(options, id));
        free(path);
    }
    return settings;
}

static void inherit_settings(struct options *options, json_object *settings)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const char *name = option_describe(id)->name;
        char *value = text_unescaped(json_text(settings, name));

        if (*value && option_is_among(id, GUEST_INHERITED) && !options_is_flag(options, id))
            options_add(options, id, value, name);
        free(value);
    }
}

static bool take_terms(struct invocation *invocation, struct start *start, struct error *error)
{
    const struct options *options = &invocation->options;
    const char *moment = NULL;

    start->request.home = invocation->home;
    start->request.is_live = true;
    start->terms.request = &start->request;
    json_object_put(start->terms.settings);
    start->terms.settings = describe_settings(options);
    start->terms.prolongs = options_is_flag(options, OPTION_GUEST_TIME);

    bool ok = values_make_request(options, &start->request, error) &&
              values_take_seconds(options, OPTION_LIFETIME, &start->terms.lifetime, error) &&
              values_take_size(options, OPTION_GUEST_QUOTA, &start->terms.quota, error) &&
              values_take_count(options, OPTION_MAX_GUESTS, MOST_GUESTS, &start->most_guests, error) &&
              (!options_get(options, OPTION_PAUSE_AT) ||
               values_choose(options, OPTION_PAUSE_AT, (const char *[]){"start", "network", NULL},
                             "start or network", &moment, error)) &&
              command_adopt_cgroups(invocation, error);

    start->request.pauses = !moment                    ? WIRE_PAUSE_NEVER
                            : text_is(moment, "start") ? WIRE_PAUSE_AT_START
                                                       : WIRE_PAUSE_AT_NETWORK;
    if (start->terms.checkpoint && !options_is_flag(options, OPTION_CLOCK))
        start->request.clock = 0;
    return ok;
}

/* Prints the id of a new guest, or else takes its folder away. */
static bool conclude(struct start *start, struct place *place, bool ok)
{
    if (ok)
        printf(getenv(CALL_VARIABLE) ? "%s" : "%s\n", place->id);
    else if (place->fd >= 0)
        place_remove(place, &(struct error){0});
    place_close(place);
    json_object_put(start->terms.settings);
    return ok;
}

static bool await_pause(const struct place *place, struct error *error)
{
    json_object *reply = control_ask(place, control_request("wait"), error);

    if (!json_text_is(reply, "state", "paused"))
        terminal_say(reply ? "it has settled without using the network, and will pause if it does"
                           : error->message);
    json_object_put(reply);
    return true;
}

bool command_guest_start(struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    int nothing = operands->count ? -1 : memory_file(NO_SAMPLE, strlen(NO_SAMPLE), error);
    char *stand_in = xasprintf("/proc/self/fd/%d", nothing), *url = NULL;
    struct start start = {.request = {.sample = operands->count ? operands->items[0] : stand_in,
                                      .sample_name = operands->count ? NULL : "empty.sh"}};
    struct place place = PLACE_CLOSED;
    bool ok = (!url_is_meant(start.request.sample) ||
               (start.request.url = url = url_tidy(start.request.sample, error))) &&
              take_terms(invocation, &start, error) &&
              place_make(&place, invocation->home, start.most_guests, error) &&
              supervisor_start(&place, &start.terms, &to_terminal, error) &&
              (!start.request.pauses || await_pause(&place, error));

    free(url);
    free(stand_in);
    close_fd(&nothing);
    return conclude(&start, &place, ok);
}

static bool take_terms_of(struct invocation *invocation, const char *checkpoint, struct start *start,
                          struct error *error)
{
    char *path = xasprintf("%s/" CHECKPOINT_RECORD, checkpoint);
    json_object *document = place_read(AT_FDCWD, path, error);
    struct network_plan network = {0};

    inherit_settings(&invocation->options, json_member(document, "settings"));
    start->terms.checkpoint = checkpoint;

    bool ok = document && take_terms(invocation, start, error) &&
              engine_choose(json_text(document, "engine"), error) &&
              network_plan_make(&start->request, &to_terminal, &network, error);

    network_plan_free(&network);
    json_object_put(document);
    free(path);
    return ok;
}

bool command_guest_fork(struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    struct place parent, place = PLACE_CLOSED;
    struct start start = {.terms = {.act = "fork", .origin = operands->items[0]}};
    char *named = NULL, *passing = NULL;
    bool ok =
        guest_open_named(invocation, &parent, error) &&
        (operands->count < 2 || (named = guest_find_checkpoint(invocation, &parent, error))) &&
        values_take_count(&invocation->options, OPTION_MAX_GUESTS, MOST_GUESTS, &start.most_guests, error) &&
        place_make(&place, invocation->home, start.most_guests, error) &&
        (named ||
         guest_ask_to_write(&parent, "checkpoint", passing = place_path(&place, ".parent"), NULL, error)) &&
        take_terms_of(invocation, named ?: passing, &start, error) &&
        supervisor_start(&place, &start.terms, &to_terminal, error);

    if (passing)
        remove_tree(passing, &(struct error){0});
    free(passing);
    free(named);
    place_close(&parent);
    return conclude(&start, &place, ok);
}

/* Sets `kept` to where the run now is, if there was one. */
static bool abandon_run(const struct place *place, char **kept, struct error *error)
{
    char *folder = place_path(place, PLACE_ABANDONED), *run = place_path(place, PLACE_RUN);
    int lock = place_lock(place, error);
    bool ok = lock >= 0 && make_folders(folder, error);

    for (unsigned number = 1; ok && (!*kept || access(*kept, F_OK) == 0); number++) {
        free(*kept);
        *kept = xasprintf("%s/%u", folder, number);
    }
    ok = ok && (rename(run, *kept) == 0 || error_system(error, "cannot move %s", run));
    close_fd(&lock);
    free(run);
    free(folder);
    return ok;
}

static void take_back_run(const struct place *place, const char *kept)
{
    char *run = place_path(place, PLACE_RUN);

    if (!place_is_running(place) && remove_tree(run, &(struct error){0}))
        rename(kept, run);
    free(run);
}

bool command_guest_restore(struct invocation *invocation, struct error *error)
{
    struct start start = {.terms = {.act = "restore", .origin = invocation->options.operands.items[1]}};
    struct place place;
    char *checkpoint = NULL, *kept = NULL;
    bool ok = guest_open_named(invocation, &place, error) &&
              (checkpoint = guest_find_checkpoint(invocation, &place, error)) &&
              take_terms_of(invocation, checkpoint, &start, error) && guest_stop_if_running(&place, error) &&
              place_check_room(invocation->home, start.most_guests, error) &&
              abandon_run(&place, &kept, error);

    if (ok && !(ok = supervisor_start(&place, &start.terms, &to_terminal, error)))
        take_back_run(&place, kept);
    json_object_put(start.terms.settings);
    free(kept);
    free(checkpoint);
    place_close(&place);
    return ok;
}

bool command_guest_import(struct invocation *invocation, struct error *error)
{
    const char *path = invocation->options.operands.items[0];
    struct start start = {.terms = {.act = "import", .origin = basename(path)}};
    struct place place = PLACE_CLOSED;
    char *checkpoint = NULL;

    base_remove_unused(invocation->home);

    bool ok =
        take_terms(invocation, &start, error) &&
        place_make(&place, invocation->home, start.most_guests, error) &&
        bundle_read(invocation->home, path, checkpoint = place_path(&place, PLACE_CHECKPOINTS "/imported"),
                    start.terms.quota, error) &&
        take_terms_of(invocation, checkpoint, &start, error) &&
        supervisor_start(&place, &start.terms, &to_terminal, error);

    free(checkpoint);
    return conclude(&start, &place, ok);
}
