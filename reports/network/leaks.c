/* Finds the markers of bait in what the sample sent. */
#include <string.h>

#include "common/limits.h"
#include "reports/network/talk.h"
#include "reports/support/unwrap.h"

/* A piece is enough, so a marker that is split between requests or names is still found. */
#define PIECE_BYTES 10

/* Every Debian has these lines, so they need no marker. */
static const struct bait account_files[] = {{"accounts", "/etc/passwd", ":x:1:1:dae", ""},
                                            {"accounts", "/etc/shadow", "\ndaemon:*:", ""}};

/* All that was sent to one host in requests or names, end to end, for data that comes in parts. */
struct series {
    struct leak origin;
    struct buffer bytes;
    size_t parts;
};

struct searching {
    struct decoding *decoding;
    struct leak origin;
};

/* Only what was read can leave, which spares most runs the search. A variable needs no reading. */
void leaks_begin(struct decoding *decoding)
{
    struct model *model = decoding->model;
    GPtrArray *all = NULL;

    FOR_EACH (const struct bait, bait, model->record.bait)
        list_add(model->arena, &all, bait);
    for (size_t i = 0; i < COUNT_OF(account_files); i++)
        list_add(model->arena, &all, &account_files[i]);
    FOR_EACH (const struct bait, bait, all)
        if (model->seen.omitted || model->changed.omitted || model->record.has_runtimes ||
            files_find(model, bait->path))
            list_add(model->arena, &decoding->sought, bait);
    decoding->unwrapping_budget = LIMIT_UNWRAPPED_BYTES;
}

static bool holds(struct cursor bytes, const struct bait *bait)
{
    for (size_t start = 0; start + PIECE_BYTES <= strnlen(bait->marker, LIMIT_LABEL_BYTES);
         start += PIECE_BYTES)
        if (memmem(bytes.data, bytes.left, bait->marker + start, PIECE_BYTES))
            return true;
    return false;
}

static void look(void *context, struct cursor bytes, const char *encoding)
{
    const struct searching *searching = context;
    struct model *model = searching->decoding->model;
    const char *destination = searching->origin.destination;

    FOR_EACH (const struct bait, bait, searching->decoding->sought) {
        struct leak *leak = text_is(bait->host, destination) || !holds(bytes, bait)
                                ? NULL
                                : table_row(model->arena, &model->leaks,
                                            arena_printf(model->arena, "%s %s", destination, bait->path),
                                            sizeof *leak, LIMIT_REPORT_LEAKS);

        if (leak && !leak->bait) {
            *leak = searching->origin;
            leak->bait = bait;
            leak->encoding = *encoding ? arena_text(model->arena, encoding) : NULL;
        }
    }
}

static void search(struct decoding *decoding, struct leak origin, struct cursor bytes)
{
    if (decoding->sought)
        decoding->is_search_cut |=
            !unwrap(bytes, &decoding->unwrapping_budget, look, &(struct searching){decoding, origin});
}

static struct leak origin_of(const struct talk *talk, const char *destination, const char *channel)
{
    const struct endpoint *at = &talk->contact->row.at;

    return (struct leak){
        NULL,        destination,
        channel,     NULL,
        at->process, MAX(at->time, model_time(talk->model, talk_guest_time(talk->model, talk->flow->time)))};
}

void leaks_search(const struct talk *talk, const char *channel, struct cursor bytes)
{
    search(talk->decoding, origin_of(talk, talk_host(talk), channel), bytes);
}

static void add_part(const struct talk *talk, const char *destination, const char *channel,
                     struct cursor bytes)
{
    struct series *series = !talk->decoding->sought || !bytes.left
                                ? NULL
                                : table_row(talk->arena, &talk->decoding->series,
                                            arena_printf(talk->arena, "%s %s", channel, destination),
                                            sizeof *series, LIMIT_REPORT_CONNECTIONS);

    if (series && !series->parts++)
        series->origin = origin_of(talk, destination, channel);
    if (series)
        buffer_add(&series->bytes, bytes.data, bytes.left);
}

void leaks_take_body(const struct talk *talk, const char *channel, struct cursor body)
{
    add_part(talk, talk_host(talk), channel, body);
}

/* The data is what precedes the last two labels, but for a label that looks like a counter or a fixed word.
 */
void leaks_take_name(const struct talk *talk, const char *name)
{
    char **labels = g_strsplit(name, ".", 0);
    size_t count = g_strv_length(labels) - text_ends_with(name, ".");
    const char *domain =
        count > 2 ? arena_lower(talk->arena,
                                arena_printf(talk->arena, "%s.%s", labels[count - 2], labels[count - 1]))
                  : NULL;
    bool is_new = domain && !map_tally(talk->arena, &talk->decoding->asked, name);

    for (size_t i = 0; is_new && i + 2 < count; i++)
        if (strlen(labels[i]) >= PIECE_BYTES)
            add_part(talk, domain, "dns", (struct cursor){(uint8_t *)labels[i], strlen(labels[i])});
    g_strfreev(labels);
}

void leaks_finish(struct decoding *decoding)
{
    struct model *model = decoding->model;

    FOR_EACH (struct series, series, decoding->series.rows) {
        search(decoding, series->origin, buffer_cursor(&series->bytes));
        buffer_free(&series->bytes);
    }
    model_note_omitted(model, model->leaks.omitted, "leaks not listed");
    if (decoding->is_search_cut)
        list_add(model->arena, &model->unchecked, "it sent too much to search all of it for stolen files");
}
