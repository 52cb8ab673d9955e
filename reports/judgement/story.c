#include "reports/judgement/story.h"

#include <ctype.h>
#include <string.h>

#include "common/guest.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/judgement/stages.h"
#include "reports/model/programs.h"

#define NAMED 3
#define NAME_BYTES 100

/* Takes over `names`. Says nothing if there are none. */
static void say(json_object *story, const char *opening, json_object *names, const char *closing)
{
    size_t count = json_count(names), shown = count > NAMED + 1 ? NAMED : count;
    struct buffer text = {0};

    buffer_add_text(&text, opening);
    for (size_t i = 0; i < shown; i++) {
        const char *name = json_as_text(json_at(names, i));
        size_t length = text_prefix_length(name, NAME_BYTES);

        buffer_printf(&text, "%s%.*s%s",
                      !i               ? " "
                      : i + 1 == count ? " and "
                                       : ", ",
                      (int)length, name, name[length] ? "..." : "");
    }
    if (count > shown)
        buffer_printf(&text, " and %zu more", count - shown);
    buffer_printf(&text, "%s.", closing);
    if (count)
        json_append_text(story, buffer_text(&text));
    buffer_free(&text);
    json_object_put(names);
}

static void include(json_object *names, char *name)
{
    json_include_text(names, name);
    free(name);
}

/* Several URLs may give the same bytes. Where it is known which was saved where, only that one ran. */
static void sort_downloads(json_object *programs, json_object *file, json_object *run, json_object *fetched)
{
    json_object *transfers = json_member(file, "transfers");
    const char *origin = stages_origin(programs, file);

    for (size_t i = 0; i < json_count(transfers); i++) {
        json_object *transfer = json_at(transfers, i);
        bool ran = stages_was_run(programs, transfer) ||
                   (stages_was_run(programs, file) && json_text_is(transfer, "url", origin));

        if (json_text_is(transfer, "direction", "download"))
            json_include_text(ran ? run : fetched, json_text(transfer, "url"));
    }
}

static void tell_downloads(json_object *story, json_object *report)
{
    json_object *programs = stages_programs(report), *dropped = json_member(report, "dropped");
    json_object *run = json_object_new_array(), *fetched = json_object_new_array(),
                *made = json_object_new_array();

    for (size_t i = 0; i < json_count(dropped); i++) {
        json_object *file = json_at(dropped, i), *paths = json_member(file, "paths");
        bool ran = stages_was_run(programs, file);

        if (programs_download_of(file) &&
            (json_count(paths) || text_fits_any(json_text(file, "type"), "*script* ELF* PE32*")))
            sort_downloads(programs, file, run, fetched);
        else if (ran)
            json_include_text(made, json_as_text(json_at(paths, json_count(paths) - 1)));
    }
    say(story, "It downloaded and ran", run, "");
    say(story, "It downloaded", fetched, "");
    say(story, "It wrote and ran", made, "");
    json_object_put(programs);
}

static void tell_beacons(json_object *story, json_object *rows)
{
    json_object *beacons = json_object_new_array(), *lookups = json_object_new_array();

    for (size_t i = 0; i < json_count(rows); i++) {
        json_object *row = json_at(rows, i);

        include(json_int(row, "dport") == 53 && json_member(row, "name") ? lookups : beacons,
                xasprintf("%s every %.0f s (%ld times)",
                          json_text(row, json_member(row, "name") ? "name" : "dst"),
                          json_number(row, "period"), json_int(row, "count")));
    }
    say(story, "It beaconed to", beacons, "");
    say(story, "It looked up", lookups, "");
}

static void tell_network(json_object *story, json_object *network)
{
    json_object *reached = json_object_new_array(), *tried = json_object_new_array(),
                *scans = json_object_new_array();

    for (size_t i = 0; i < json_count(json_member(network, "connections")); i++) {
        json_object *row = json_at(json_member(network, "connections"), i);
        const char *host = json_text(row, json_member(row, "name") ? "name" : "dst");
        int64_t port = json_int(row, "dport");

        if (!json_flag(row, "scan") && !json_text_is(row, "service", "dns") &&
            !text_fits_any(host, "127.* ::1 " GUEST_GATEWAY))
            include(text_fits_any(json_text(row, "result"), "connected answered") ? reached : tried,
                    port && port != 80 && port != 443 ? xasprintf("%s on port %ld", host, port)
                                                      : xstrdup(host));
    }
    for (size_t i = 0; i < json_count(json_member(network, "dns")); i++) {
        json_object *row = json_at(json_member(network, "dns"), i);

        if (!json_text_is(row, "result", "answered"))
            json_include_text(tried, json_text(row, "query"));
    }
    for (size_t i = 0; i < json_count(json_member(network, "scans")); i++) {
        json_object *row = json_at(json_member(network, "scans"), i);

        include(scans, json_member(row, "dst")
                           ? xasprintf("%ld ports of %s", json_int(row, "targets"), json_text(row, "dst"))
                           : xasprintf("%ld addresses on port %ld", json_int(row, "targets"),
                                       json_int(row, "dport")));
    }
    say(story, "It contacted", reached, "");
    say(story, "It tried to reach", tried, ", without an answer");
    say(story, "It scanned", scans, "");
    tell_beacons(story, json_member(network, "beacons"));
}

/* Our rules' titles start with a verb, so they can follow "It". Others' are quoted. */
static void tell_findings(json_object *story, json_object *report)
{
    json_object *own = json_object_new_array(), *others = json_object_new_array(),
                *signatures = json_member(report, "signatures");

    for (size_t i = 0; i < json_count(signatures); i++) {
        json_object *row = json_at(signatures, i);
        const char *title = json_text(row, "title");

        if (level_score(level_of_match(row)) < LEVEL_SUSPICIOUS_SCORE)
            break;
        if (json_text_is(row, "author", "Detonator"))
            include(own, xasprintf("%c%s", tolower((unsigned char)*title), title + 1));
        else
            include(others, xasprintf("\"%s\"", title));
    }
    for (size_t i = 0; i < json_count(json_member(report, "yara")); i++)
        if (level_score(json_text(json_at(json_member(report, "yara"), i), "level")) >=
            LEVEL_SUSPICIOUS_SCORE)
            json_include_text(others, json_text(json_at(json_member(report, "yara"), i), "rule"));
    if (json_count(own) > NAMED)
        json_object_array_del_idx(own, NAMED, json_count(own) - NAMED);
    say(story, "It", own, "");
    say(story, "It matches", others, "");
}

static void tell_totals(json_object *story, json_object *report)
{
    size_t processes = json_count(json_member(report, "processes")), changed = 0;

    for (size_t i = 0; i < json_count(json_member(report, "files")); i++)
        changed += json_flag(json_at(json_member(report, "files"), i), "changed");
    include(story,
            xasprintf(changed ? "In all it ran %zu process%s, and changed or tried to change %zu file%s."
                              : "In all it ran %zu process%s, and changed no file.",
                      processes, processes == 1 ? "" : "es", changed, changed == 1 ? "" : "s"));
}

json_object *story_tell(json_object *report)
{
    json_object *story = json_object_new_array(), *places = json_object_new_array(),
                *run = json_member(report, "run");

    tell_findings(story, report);
    tell_downloads(story, report);
    for (size_t i = 0; i < json_count(json_member(report, "persistence")); i++)
        json_append_text(places, json_text(json_at(json_member(report, "persistence"), i), "path"));
    say(story, "It set up persistence in", places, "");
    tell_network(story, json_member(report, "network"));
    if (json_text_is(run, "outcome", OUTCOME_NOT_EXECUTED))
        include(story, xasprintf("It did not run: %s.", json_text(run, "reason")));
    else
        tell_totals(story, report);
    return story;
}
