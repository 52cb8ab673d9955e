/* Decodes documents.jsonl. */
#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/documents/documents.h"
#include "reports/documents/sites.h"

#define MOST_HOSTS_COMPARED 2000

struct decoding {
    struct model *model;
    struct arena *arena;
    GHashTable *numbers, *followed; /* by SHA-256: its first member's, plus one; by URL */
    GHashTable *imitations;         /* by host */
    GPtrArray *recipients;          /* their hosts */
    size_t compared;
};

/* NULL for an empty one. */
static const char *text_of(const struct decoding *decoding, json_object *object, const char *key)
{
    return *json_text(object, key) ? arena_text(decoding->arena, json_text(object, key)) : NULL;
}

static GPtrArray *texts_of(const struct decoding *decoding, json_object *object, const char *key)
{
    GPtrArray *list = NULL;

    FOR_EACH_ROW (row, json_member(object, key))
        list_add(decoding->arena, &list, arena_text(decoding->arena, json_as_text(row)));
    return list;
}

static struct imitation imitation_of(struct decoding *decoding, const char *host)
{
    struct imitation *known = map_get(decoding->imitations, host), found = {0};

    if (known)
        return *known;
    if (decoding->compared++ < MOST_HOSTS_COMPARED)
        found = site_find_imitation(decoding->arena, host, decoding->recipients);
    map_set(decoding->arena, &decoding->imitations, host, arena_copy(decoding->arena, &found, sizeof found));
    return found;
}

#define TEXT(key) text_of(decoding, given, key)

static const struct mail *read_mail(struct decoding *decoding, json_object *whole)
{
    json_object *given = whole;
    struct mail *mail = NEW(decoding->arena, struct mail, TEXT("from"), TEXT("from_name"), TEXT("reply_to"),
                            TEXT("subject"), TEXT("date"), TEXT("message_id"), TEXT("spf"), TEXT("dkim"),
                            TEXT("dmarc"), .to = texts_of(decoding, given, "to"));

    for (size_t i = 0; (given = json_at(json_member(whole, "received"), i)); i++)
        list_add(decoding->arena, &mail->received,
                 NEW(decoding->arena, struct hop, TEXT("from"), TEXT("address"), TEXT("by"), TEXT("date")));
    decoding->recipients = NULL;
    decoding->imitations = NULL;
    FOR_EACH (const char, address, mail->to)
        list_include(decoding->arena, &decoding->recipients, site_host_of_address(decoding->arena, address),
                     5);
    mail->imitation = imitation_of(decoding, site_host_of_address(decoding->arena, mail->from));
    return mail;
}

/* A text that a line's end has cut names no other site. */
static const struct hyperlink *read_link(struct decoding *decoding, json_object *given)
{
    struct arena *arena = decoding->arena;
    struct hyperlink *link = NEW(arena, struct hyperlink, TEXT("url") ?: "", TEXT("how") ?: "link",
                                 TEXT("text"), TEXT("wrapped"), .remote = json_flag(given, "remote"));
    const char *shown = site_named_by(arena, link->text);

    link->host = site_host_of_url(arena, link->url);
    link->followed = map_has(decoding->followed, link->url);
    link->imitation = imitation_of(decoding, link->host);
    if (shown && *link->host && !site_is_same(arena, shown, link->host) &&
        (!text_starts_with(link->host, shown) || link->host[strlen(shown)] == '.') &&
        !(link->wrapped && site_is_same(arena, shown, site_host_of_url(arena, link->wrapped))))
        link->shown_site = shown;
    return link;
}

static void read_lists(struct decoding *decoding, json_object *facts, struct document *document)
{
    struct arena *arena = decoding->arena;

    FOR_EACH_ROW (given, json_member(facts, "links"))
        list_add(arena, &document->links, read_link(decoding, given));
    FOR_EACH_ROW (given, json_member(facts, "active"))
        list_add(
            arena, &document->active,
            NEW(arena, struct active_part, TEXT("kind") ?: "object", TEXT("name") ?: "", TEXT("text") ?: ""));
    FOR_EACH_ROW (given, json_member(facts, "forms")) {
        struct web_form *form = list_add(arena, &document->forms,
                                         NEW(arena, struct web_form, TEXT("action"), TEXT("method"),
                                             texts_of(decoding, given, "fields"), false));

        FOR_EACH (const char, field, form->fields)
            form->has_password |= text_starts_with(field, "password:");
    }
}

static void read_document(struct decoding *decoding, json_object *given)
{
    struct model *model = decoding->model;
    const char *sha256 = TEXT("sha256") ?: "";
    size_t place = map_count(decoding->numbers, sha256);

    if (!place || (!model->evidence->siblings && !text_is(sha256, model->record.entry.sha256)))
        return;
    map_set(decoding->arena, &decoding->numbers, sha256, NULL);

    const struct submitted *file =
        place > 1 ? list_at(model->record.members, place - 2) : &model->record.sample;
    struct document *document =
        NEW(decoding->arena, struct document, sha256, file->name, TEXT("format") ?: "office", TEXT("title"),
            TEXT("text") ?: "", TEXT("password"), TEXT("opens_in"),
            json_member(given, "mail") ? read_mail(decoding, json_member(given, "mail")) : NULL,
            .codes = texts_of(decoding, given, "codes"), .pictures = texts_of(decoding, given, "pictures"),
            .unread = texts_of(decoding, given, "unread"), .index = (int64_t)list_count(model->documents),
            .pages = record_amount(given, "pages"), .number = (int64_t)place - 1);

    read_lists(decoding, given, document);
    list_add(decoding->arena, &model->documents, document);
}

json_object *documents_findings_of(const struct model *model, int64_t number)
{
    return json_member(model->evidence->siblings, arena_printf(model->arena, RUN_MEMBERS "/%ld", number));
}

/* A browser adds a slash to a bare host. */
static void note_followed(struct decoding *decoding, const char *url)
{
    map_set(decoding->arena, &decoding->followed, url, NULL);
    if (text_ends_with(url, "/"))
        map_set(decoding->arena, &decoding->followed,
                arena_printf(decoding->arena, "%.*s", (int)strlen(url) - 1, url), NULL);
}

static void note_members(struct decoding *decoding)
{
    struct model *model = decoding->model;

    for (size_t number = list_count(model->record.members); number > 0; number--) {
        const struct submitted *member = list_at(model->record.members, number - 1);
        json_object *browser = json_member(documents_findings_of(model, (int64_t)number), "browser");

        map_set(decoding->arena, &decoding->numbers, member->sha256, GSIZE_TO_POINTER(number + 1));
        if (text_is(member->type, "URL"))
            note_followed(decoding, member->name);
        FOR_EACH_ROW (request, json_member(browser, "requests"))
            note_followed(decoding, json_text(request, "url"));
    }
    map_set(decoding->arena, &decoding->numbers, model->record.sample.sha256, GSIZE_TO_POINTER(1));
    FOR_EACH (const struct browser_request, request, model->desktop.requests)
        note_followed(decoding, request->url);
}

void documents_read_all(struct model *model)
{
    struct decoding decoding = {.model = model, .arena = model->arena};
    bool is_damaged = model->record.has_documents && !model->evidence->documents.left;

    if (model->evidence->documents.left)
        note_members(&decoding);
    for (struct cursor rest = model->evidence->documents; rest.left;) {
        struct cursor line = cursor_take_line(&rest);
        json_object *facts = json_parse_object(line.data, line.left);

        is_damaged |= !facts;
        read_document(&decoding, facts);
        json_object_put(facts);
    }
    if (is_damaged)
        list_add(model->arena, &model->unchecked, RUN_DOCUMENTS " is missing or damaged");
}
