/* The few sentences that sum up a run. */
#include <ctype.h>

#include "common/clock.h"
#include "common/guest.h"
#include "common/run_folder.h"
#include "reports/judgement/inside.h"

#define NAMED 3
#define NAME_BYTES 100
#define INCLUDE(model, names, ...)                                                                           \
    list_include((model)->arena, names, arena_printf((model)->arena, __VA_ARGS__), SIZE_MAX)

/* Says nothing if there are no names. */
static void say(struct model *model, const char *opening, const GPtrArray *names, const char *closing)
{
    size_t count = list_count(names), shown = count > NAMED + 1 ? NAMED : count;
    struct buffer text = {0};

    for (size_t i = 0; i < shown; i++) {
        const char *name = list_text(names, i);
        size_t length = text_prefix_length(name, NAME_BYTES);

        buffer_printf(&text, "%s%.*s%s",
                      !i               ? " "
                      : i + 1 == count ? " and "
                                       : ", ",
                      (int)length, name, name[length] ? "..." : "");
    }
    if (count > shown)
        buffer_printf(&text, " and %zu more", count - shown);
    if (count)
        INCLUDE(model, &model->verdict.summary, "%s%s%s.", opening, buffer_text(&text), closing);
    buffer_free(&text);
}

static void tell_downloads(struct model *model)
{
    GPtrArray *run = NULL, *fetched = NULL, *made = NULL;

    FOR_EACH (const struct content, file, model->contents.dropped.rows) {
        bool ran = model_ran(model, file->paths);
        bool is_told =
            content_download(file) && (file->paths || text_fits_any(file->type, "*script* ELF* PE32*"));

        FOR_EACH (const struct transfer, transfer, is_told ? file->transfers : NULL)
            if (text_is(transfer->direction, "download"))
                INCLUDE(model,
                        model_ran(model, transfer->paths) ||
                                (ran && text_is(transfer->url, download_that_ran(model, file)))
                            ? &run
                            : &fetched,
                        "%s", transfer->url);
        if (!is_told && ran)
            INCLUDE(model, &made, "%s", list_text(file->paths, list_count(file->paths) - 1));
    }
    say(model, "It downloaded and ran", run, "");
    say(model, "It downloaded", fetched, "");
    say(model, "It wrote and ran", made, "");
}

static void tell_network(struct model *model, const struct traffic *network)
{
    GPtrArray *reached = NULL, *tried = NULL, *scans = NULL, *beacons = NULL, *lookups = NULL;

    FOR_EACH (const struct connection, row, network->connections) {
        const char *host = row->name ?: row->at.dst;
        int64_t port = row->at.dport;

        if (!row->scan && !text_is(row->service, "dns") && !text_fits_any(host, "127.* ::1 " GUEST_GATEWAY))
            INCLUDE(model, row->result >= RESULT_ANSWERED ? &reached : &tried,
                    port && port != 80 && port != 443 ? "%s on port %ld" : "%s", host, port);
    }
    FOR_EACH (const struct dns_query, query, network->dns.rows)
        if (!text_is(query->result, "answered"))
            INCLUDE(model, &tried, "%s", query->query);
    FOR_EACH (const struct scan, scan, network->scans.rows)
        INCLUDE(model, &scans, "%s", scan_describe(model->arena, scan));
    FOR_EACH (const struct beacon, beacon, network->beacons)
        INCLUDE(model, beacon->at.dport == 53 && beacon->name ? &lookups : &beacons,
                "%s every %.0f s (%ld times)", beacon->name ?: beacon->at.dst,
                (double)beacon->period / SECOND, beacon->at.count);
    say(model, "It contacted", reached, "");
    say(model, "It tried to reach", tried, ", without an answer");
    say(model, "It scanned", scans, "");
    say(model, "It beaconed to", beacons, "");
    say(model, "It looked up", lookups, "");
}

/* Our rules' titles start with a verb, so they can follow "It". Others' are quoted. */
static void tell_findings(struct model *model)
{
    GPtrArray *own = NULL, *others = NULL;

    FOR_EACH (const struct finding, finding, model->signatures) {
        if (finding_points(finding) < SCORE_SUSPICIOUS)
            break;
        if (!text_is(finding->author, "Detonator") || !*finding->title)
            INCLUDE(model, &others, "\"%s\"", finding->title);
        else if (list_count(own) < NAMED)
            INCLUDE(model, &own, "%c%s", tolower((unsigned char)*finding->title), finding->title + 1);
    }
    FOR_EACH (const struct finding, finding, model->yara)
        if (finding_points(finding) >= SCORE_SUSPICIOUS)
            INCLUDE(model, &others, "%s", finding->title);
    say(model, "It", own, "");
    say(model, "It matches", others, "");
}

static void tell_desktop(struct model *model, const struct desktop *desktop)
{
    const struct page *last = list_at(desktop->pages, list_count(desktop->pages) - 1);
    GPtrArray *receivers = NULL, *files = NULL, *ending = NULL;

    FOR_EACH (const struct sent_bait, sent, desktop->bait_sent)
        INCLUDE(model, &receivers, "%s", sent->receiver);
    FOR_EACH (const struct obtained_file, file, desktop->is_office ? NULL : desktop->obtained)
        INCLUDE(model, &files, "%s", file->name);
    if (last && list_count(desktop->redirects) > 1 && !desktop->bait_sent)
        INCLUDE(model, &ending, "%s", last->url);
    say(model, "It sent the typed password to", receivers, "");
    say(model, "It led to", ending, "");
    say(model, "It gave the user", files, "");
    say(model, "Its macros went for", desktop->urls, "");
    say(model, "Its macros tried to run", desktop->commands, "");
    say(model, "Its macros tried to write", desktop->files, "");
}

static void tell_reading(struct model *model)
{
    size_t count = list_count(model->documents), links = 0, active = 0;

    FOR_EACH (const struct document, document, model->documents) {
        FOR_EACH (const struct hyperlink, link, document->links)
            links += link->remote;
        active += list_count(document->active) + list_count(document->forms);
    }
    INCLUDE(model, &model->verdict.summary, "%s read, with no guest: %zu link%s, and %s active content.",
            count > 1 ? arena_printf(model->arena, "Its %zu documents were", count) : "It was", links,
            links == 1 ? "" : "s", active ? "some" : "no");
}

void story_tell(struct model *model)
{
    size_t processes = list_count(model->tree.listed), changed = 0;
    const struct chain *chain = list_at(model->verdict.chains, 0);
    GPtrArray *places = NULL, *stolen = NULL;

    if (model->verdict.family)
        INCLUDE(model, &model->verdict.summary, "It belongs to the family %.*s.",
                (int)text_prefix_length(model->verdict.family, NAME_BYTES), model->verdict.family);
    if (chain)
        INCLUDE(model, &model->verdict.summary, "It %c%s: %s.", tolower((unsigned char)*chain->title),
                chain->title + 1, chain->subject);
    tell_findings(model);
    FOR_EACH (const struct leak, leak, model->leaks.rows)
        INCLUDE(model, &stolen, "%s to %s%s%s", leak->bait->path, leak->destination,
                leak->process->phase ? " at " : "", leak->process->phase ?: "");
    say(model, "It sent", stolen, "");
    tell_desktop(model, &model->desktop);
    if (!model->desktop.program)
        tell_downloads(model);
    FOR_EACH (const struct persistence, entry, model->persistence)
        list_add(model->arena, &places, entry->path);
    say(model, "It set up persistence in", places, "");
    tell_network(model, &model->network);
    FOR_EACH (const struct file, file, model->files)
        changed += file->changed;
    if (text_is(model->outcome, OUTCOME_NOT_EXECUTED))
        INCLUDE(model, &model->verdict.summary, "It did not run: %s.", model->reason);
    else if (model->record.is_only_read)
        tell_reading(model);
    else if (model->desktop.program && processes == 1)
        INCLUDE(model, &model->verdict.summary, "It was opened in %s.",
                model->desktop.is_office ? "LibreOffice" : "Chromium");
    else
        INCLUDE(model, &model->verdict.summary,
                changed ? "In all it ran %zu process%s, and changed or tried to change %zu file%s."
                        : "In all it ran %zu process%s, and changed no file.",
                processes, processes == 1 ? "" : "es", changed, changed == 1 ? "" : "s");
}
