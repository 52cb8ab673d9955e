#include "capture/internet/apis.h"

#include <string.h>

#include "common/clock.h"
#include "common/embed.h"
#include "common/stored/digest.h"
#include "common/text.h"

extern const struct embedded service_apis;

enum column {
    HOSTS,
    METHODS,
    PATHS,
    STATUS,
    BODY,
    COLUMNS
};

struct filling {
    const struct internet *internet;
    const struct resource *resource;
};

/* The forms are those of our own table. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void add_date(struct buffer *body, const char *form, time_t seconds)
{
    char text[64];

    buffer_add(body, text, strftime(text, sizeof text, form, gmtime_r(&seconds, &(struct tm){0})));
}
#pragma GCC diagnostic pop

static void fill_slot(struct buffer *body, const char *slot, void *context)
{
    const struct filling *filling = context;
    const char *host = filling->resource->host;
    int64_t seconds = filling->internet->date / SECOND;
    char *seed = xasprintf("%s %zu", filling->resource->path, filling->internet->journal.made_up);
    char *form = xasprintf("%.*s", (int)strcspn(slot, "}"), slot);
    struct digest digest = digest_of_text(seed);

    if (text_is(form, "host"))
        buffer_add(body, host, strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.-"));
    else if (text_is(form, "word"))
        buffer_printf(body, "%.8s", digest.hex);
    else if (text_is(form, "number"))
        buffer_printf(body, "%lu", strtoul(digest.hex + sizeof digest.hex - 8, NULL, 16) + 1);
    else if (text_is(form, "seconds"))
        buffer_printf(body, "%ld", seconds);
    else if (text_is(form, "address"))
        buffer_add_text(body, INTERNET_OWN_ADDRESS);
    else
        add_date(body, form, seconds);
    free(form);
    free(seed);
}

static bool answer_by(struct internet *internet, const struct resource *resource, char *const *row,
                      struct reply *reply)
{
    char *path = xasprintf("%.*s", (int)strcspn(resource->path, "?"), resource->path);
    bool fits = text_fits_any(resource->host, row[HOSTS]) && text_fits_any(resource->method, row[METHODS]) &&
                text_fits_any(path, row[PATHS]);
    const char *body = row[BODY] + strspn(row[BODY], " ");

    free(path);
    if (!fits)
        return false;
    reply->status = (int)strtol(row[STATUS], NULL, 10);
    reply->type = text_fits_any(body, "{\"* [*") ? "application/json" : "text/plain";
    text_fill(&reply->body, body, fill_slot, &(struct filling){internet, resource});
    journal_note_made_up(&internet->journal, buffer_cursor(&reply->body));
    return true;
}

/* Each answer may differ, and is noted in the journal, so there is an end to them. */
bool apis_answer(struct internet *internet, const struct wish *wish, struct reply *reply)
{
    struct cursor rest = {service_apis.data,
                          internet->journal.made_up < LIMIT_MARKED_STAND_INS ? service_apis.size : 0};
    bool is_answered = false;

    for (char *line; !is_answered && (line = line_take(&rest)); free(line)) {
        struct strings row = {0};

        strings_split(&row, *line == '#' ? "" : line, "|");
        is_answered = row.count == COLUMNS && answer_by(internet, &wish->resource, row.items, reply);
        strings_free(&row);
    }
    return is_answered;
}
