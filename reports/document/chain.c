#include "reports/document/chain.h"

#include "common/limits.h"
#include "reports/document/columns.h"

#define NO_STEP (-1)

struct chaining {
    struct arena *arena;
    json_object *report, *chain, *members;
    const struct model *model;
    GHashTable *documents;       /* by SHA-256 */
    GHashTable *by_url, *by_ref; /* a step's index, plus one */
};

struct chain_step {
    int64_t parent;
    const char *kind, *how, *name, *ref;
};

static void note(struct chaining *chaining, GHashTable **map, const char *key, int64_t step)
{
    if (!map_has(*map, key))
        map_set(chaining->arena, map, key, GSIZE_TO_POINTER(step + 1));
}

/* Returns its index, or its parent's if there is no room. */
static int64_t add_step(struct chaining *chaining, struct chain_step step)
{
    const struct chain_step *it = &step;
    int64_t index = (int64_t)json_count(chaining->chain);

    if (index == LIMIT_REPORT_INDICATORS)
        return step.parent;
    json_append(chaining->chain,
                OBJECT(NULL_UNLESS(it->parent >= 0, "parent", it->parent), IS(kind), IS(how), IS(name),
                       IS(ref), {"folder", NULL}, {"picture", NULL}, {"verdict", NULL}, {"level", NULL}));
    if (text_is(step.kind, "url"))
        note(chaining, &chaining->by_url, step.name, index);
    if (step.ref)
        note(chaining, &chaining->by_ref, step.ref, index);
    return index;
}

static void set(const struct chaining *chaining, int64_t step, const char *key, const char *text)
{
    json_set_text(json_at(chaining->chain, (size_t)step), key, text);
}

/* Where a run's sections are: in the report itself, or among a member's findings. */
struct run_place {
    json_object *sections;
    const char *pointer, *folder;
};

static int64_t add_run_step(struct chaining *chaining, struct run_place run, struct chain_step step)
{
    step.ref = arena_printf(chaining->arena, "%s%s", run.pointer, step.ref);

    int64_t index = add_step(chaining, step);

    set(chaining, index, "folder", run.folder);
    return index;
}

static int64_t add_page(struct chaining *chaining, struct run_place run, int64_t step, const char *url)
{
    json_object *pages = json_member(json_member(run.sections, "browser"), "pages");
    int64_t last = step;

    for (size_t i = 0; i < json_count(pages); i++) {
        json_object *page = json_at(pages, i);
        const char *ref = arena_printf(chaining->arena, "/browser/pages/%zu", i),
                   *shown = json_text(page, "url");

        if (!text_is(arena_printf(chaining->arena, "%.*s", (int)strcspn(shown, "#"), shown), url))
            continue;
        note(chaining, &chaining->by_ref, arena_printf(chaining->arena, "%s%s", run.pointer, ref), step);
        if (json_member(page, "screenshot"))
            set(chaining, step, "picture",
                arena_printf(chaining->arena, "%s%s/screenshot", run.pointer, ref));
        FOR_EACH_ROW (form, json_member(page, "forms"))
            if (json_flag(form, "has_password") && last == step)
                last = add_run_step(chaining, run,
                                    (struct chain_step){step, "form", "shown", "a password form", ref});
    }
    return last;
}

/* Returns the step that what the page gave follows. */
static int64_t add_visit(struct chaining *chaining, struct run_place run, int64_t step)
{
    json_object *browser = json_member(run.sections, "browser"),
                *redirects = json_member(browser, "redirects");
    json_object *sent = json_member(browser, "bait_sent");
    int64_t asked = step;

    for (size_t i = 0; i < json_count(redirects); i++) {
        const char *url = json_text(json_at(redirects, i), "url");

        if (i && !json_find(sent, "url", url))
            step =
                add_run_step(chaining, run,
                             (struct chain_step){step, "url", json_text(json_at(redirects, i), "how"), url,
                                                 arena_printf(chaining->arena, "/browser/redirects/%zu", i)});
        if (!json_find(sent, "url", url) || !i) {
            int64_t form = add_page(chaining, run, step, url);

            asked = form != step ? form : asked;
        }
    }
    for (size_t i = 0; i < json_count(sent); i++)
        add_run_step(chaining, run,
                     (struct chain_step){asked, "url", "sent", json_text(json_at(sent, i), "url"),
                                         arena_printf(chaining->arena, "/browser/bait_sent/%zu", i)});
    FOR_EACH_ROW (request, json_member(browser, "requests"))
        note(chaining, &chaining->by_url, json_text(request, "url"), step);
    return step;
}

static int64_t add_run(struct chaining *chaining, struct run_place run, int64_t step)
{
    json_object *office = json_member(run.sections, "office");

    set(chaining, step, "folder", run.folder);
    set(chaining, step, "verdict", json_text(json_member(run.sections, "verdict"), "label"));
    if (json_member(office, "picture"))
        set(chaining, step, "picture", arena_printf(chaining->arena, "%s/office/picture", run.pointer));
    for (size_t i = 0; i < json_count(json_member(office, "urls")); i++)
        add_run_step(chaining, run,
                     (struct chain_step){step, "url", "requested",
                                         json_as_text(json_at(json_member(office, "urls"), i)),
                                         arena_printf(chaining->arena, "/office/urls/%zu", i)});

    int64_t last = add_visit(chaining, run, step);

    FOR_EACH_ROW (indicator, json_member(run.sections, "iocs"))
        if (json_text_is(indicator, "type", "url") && !json_text_is(indicator, "role", "linked"))
            note(chaining, &chaining->by_url, json_text(indicator, "value"), last);
    return last;
}

static struct run_place place_of(const struct chaining *chaining, size_t index)
{
    json_object *member = json_at(chaining->members, index);

    if (json_text_is(member, "folder", "."))
        return (struct run_place){chaining->report, "", "."};
    return (struct run_place){json_member(member, "findings"),
                              arena_printf(chaining->arena, "/sample/members/%zu/findings", index),
                              json_text(member, "folder")};
}

static const struct document *document_of(const struct chaining *chaining, const char *sha256)
{
    return map_get(chaining->documents, sha256);
}

static const char *kind_of(const struct chaining *chaining, const struct submitted *file, bool holds_more)
{
    const struct document *document = document_of(chaining, file->sha256);

    if (document)
        return text_is(document->format, "mail")             ? "mail"
               : text_fits_any(document->format, "html svg") ? "page"
                                                             : "document";
    return text_is(file->type, "URL")                     ? "url"
           : text_fits_any(file->how, "pasted commanded") ? "command"
           : holds_more                                   ? "archive"
                                                          : "file";
}

/* A link that was followed has a step already. What a page or a mail merely loads is part of it. */
static void add_links(struct chaining *chaining, const struct document *document, int64_t step)
{
    for (size_t i = 0; i < list_count(document->links); i++) {
        const struct hyperlink *link = list_at(document->links, i);
        const char *ref = arena_printf(chaining->arena, "/documents/%ld/links/%zu", document->index, i);

        if (link->remote && !map_has(chaining->by_url, link->url) && !text_is(link->how, "resource"))
            add_step(chaining, (struct chain_step){
                                   step, "url", text_fits_any(link->how, "link text") ? "linked" : link->how,
                                   link->url, ref});
        note(chaining, &chaining->by_url, link->url, step);
        note(chaining, &chaining->by_ref, ref, (int64_t)map_count(chaining->by_url, link->url) - 1);
    }
}

static void add_file(struct chaining *chaining, const struct submitted *file, int64_t number, int64_t parent)
{
    const GPtrArray *members = chaining->model->record.members;
    const struct document *document = document_of(chaining, file->sha256);
    const char *member_ref = number ? arena_printf(chaining->arena, "/sample/members/%ld", number - 1) : NULL;
    bool holds_more =
        number ? json_text_is(json_at(chaining->members, (size_t)number - 1), "treatment", "opened")
               : members != NULL;
    int64_t step = add_step(
        chaining,
        (struct chain_step){
            parent, kind_of(chaining, file, holds_more), number ? file->how : "submitted", file->own_name,
            document ? arena_printf(chaining->arena, "/documents/%ld", document->index) : member_ref});
    int64_t last = step, run = number;

    if (member_ref)
        note(chaining, &chaining->by_ref, member_ref, step);
    if (document && document->pictures)
        set(chaining, step, "picture",
            arena_printf(chaining->arena, "/documents/%ld/pictures/0", document->index));
    if (!number && members &&
        text_is(((const struct submitted *)list_at(members, members->len - 1))->how, "itself"))
        run = members->len;
    if (run && json_member(json_at(chaining->members, (size_t)run - 1), "verdict"))
        last = add_run(chaining, place_of(chaining, (size_t)run - 1), step);
    else if (!run && chaining->model->desktop.program && !chaining->model->record.is_member)
        last = add_run(chaining, (struct run_place){chaining->report, "", "."}, step);
    for (int64_t i = number; i < (int64_t)list_count(members); i++) {
        const struct submitted *member = list_at(members, (size_t)i);

        if (member->parent == number && !text_is(member->how, "itself") &&
            !json_text_is(json_at(chaining->members, (size_t)i), "treatment", "inert"))
            add_file(chaining, member, i + 1,
                     text_fits_any(member->how, "downloaded assembled pasted") ? last : step);
    }
    if (document && document->number == number)
        add_links(chaining, document, step);
}

/* A finding belongs to the step whose evidence holds what it cites. */
static void mark_findings(struct chaining *chaining, json_object *sections, const char *pointer)
{
    FOR_EACH_ROW (finding, json_member(sections, "signatures")) {
        FOR_EACH_ROW (citation, json_member(finding, "evidence")) {
            char *ref = xasprintf("%s%s", pointer, json_text(citation, "ref"));

            while (!map_has(chaining->by_ref, ref) && strrchr(ref, '/'))
                *strrchr(ref, '/') = '\0';

            json_object *step = json_at(chaining->chain, map_count(chaining->by_ref, ref) - 1);

            if (step && json_int(finding, "points") &&
                (!json_member(step, "level") ||
                 level_read(json_text(finding, "level")) > level_read(json_text(step, "level"))))
                json_share(step, "level", finding);
            free(ref);
        }
    }
}

void chain_add(json_object *report, const struct model *model)
{
    struct chaining chaining = {model->arena, report, json_set_array(report, "chain"),
                                json_member(json_member(report, "sample"), "members"), .model = model};

    if ((!model->documents && !model->desktop.program && !model->record.has_documents) ||
        !model->evidence->siblings)
        return;
    FOR_EACH (const struct document, document, model->documents)
        map_set(model->arena, &chaining.documents, document->sha256, document);
    add_file(&chaining, &model->record.sample, 0, NO_STEP);
    mark_findings(&chaining, report, "");
    for (size_t i = 0; i < json_count(chaining.members); i++)
        if (json_member(json_at(chaining.members, i), "findings"))
            mark_findings(&chaining, place_of(&chaining, i).sections, place_of(&chaining, i).pointer);
    FOR_EACH_ROW (indicator, json_member(report, "iocs"))
        if (json_text_is(indicator, "type", "url"))
            json_set_int(indicator, "step",
                         MAX((int64_t)map_count(chaining.by_url, json_text(indicator, "value")) - 1, 0));
}
