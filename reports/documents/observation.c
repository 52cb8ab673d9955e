/* The facts about documents and the desktop that Sigma rules are tried on. docs/rules.md lists their fields.
 */
#include "common/parsing/pattern.h"
#include "reports/documents/documents.h"
#include "reports/documents/sites.h"

#define STARTS_BY_ITSELF                                                                                     \
    "(?i)\\b(?:Sub|Function)\\s+(?:Auto_?(?:Open|Close|Exec|New)|Document_?(?:Open|Close|New)|Workbook_\\w+" \
    "|\\w+_(?:Layout|Painted))\\b"

static struct fact *begin_about(struct observer *observer, enum source source,
                                const struct document *document, const char *list, size_t index)
{
    struct fact *fact = observer_begin(observer, source, &no_process, 0);

    fact_add(fact, FIELD_FORMAT, document->format);
    fact_add(fact, FIELD_DOCUMENT, document->name);
    fact->subject = (struct subject){
        *list ? arena_printf(fact->arena, "/documents/%ld/%s", document->index, list) : "/documents",
        *list ? (int64_t)index : document->index,
        {0}};
    return fact;
}

static void submit_saying(struct observer *observer, const char *const words[static 5])
{
    memcpy(observer->fact.subject.words, words, sizeof observer->fact.subject.words);
    observer_submit(observer);
}

#define SUBMIT(observer, ...) submit_saying(observer, (const char *[5]){__VA_ARGS__})

static void add_imitation(struct fact *fact, struct imitation imitation)
{
    fact_add(fact, FIELD_IMITATES, imitation.site);
    fact_add(fact, FIELD_LIKENESS, imitation.likeness);
}

static const char *describe_imitation(struct arena *arena, struct imitation imitation)
{
    return imitation.site ? arena_printf(arena, ", which imitates %s", imitation.site) : "";
}

static void observe_mail(struct observer *observer, const struct document *document)
{
    const struct mail *mail = document->mail;
    struct fact *fact = begin_about(observer, SOURCE_MAIL, document, "", 0);
    const char *host = site_host_of_address(fact->arena, mail->from);

    fact_add(fact, FIELD_SENDER, mail->from);
    fact_add(fact, FIELD_SENDER_NAME, mail->from_name);
    fact_add(fact, FIELD_REPLY_TO, mail->reply_to);
    fact_add(fact, FIELD_SUBJECT, mail->subject);
    fact_add(fact, FIELD_SPF, mail->spf);
    fact_add(fact, FIELD_DKIM, mail->dkim);
    fact_add(fact, FIELD_DMARC, mail->dmarc);
    fact_add(fact, FIELD_TEXT, document->text);
    fact_add(fact, FIELD_BRAND, *host ? site_brand_claimed(fact->arena, mail->from_name, host) : NULL);
    fact_add_flag(fact, FIELD_OTHER_SITE,
                  mail->reply_to &&
                      !site_is_same(fact->arena, host, site_host_of_address(fact->arena, mail->reply_to)));
    add_imitation(fact, mail->imitation);
    SUBMIT(observer, "a mail from ", mail->from ?: "nobody", describe_imitation(fact->arena, mail->imitation),
           mail->reply_to ? ", with replies to " : "", mail->reply_to);
}

static void observe_link(struct observer *observer, const struct document *document, size_t index)
{
    const struct hyperlink *link = list_at(document->links, index);
    struct fact *fact = begin_about(observer, SOURCE_LINK, document, "links", index);

    fact_add(fact, FIELD_URL, link->url);
    fact_add(fact, FIELD_SITE, link->host);
    fact_add(fact, FIELD_HOW, link->how);
    fact_add(fact, FIELD_TEXT, link->text);
    fact_add(fact, FIELD_SHOWN_SITE, link->shown_site);
    fact_add(fact, FIELD_BRAND,
             link->shown_site && site_is_brand(fact->arena, link->shown_site) ? link->shown_site : NULL);
    add_imitation(fact, link->imitation);
    SUBMIT(observer, link->shown_site ? link->text : "", link->shown_site ? " leads to " : "", link->url,
           describe_imitation(fact->arena, link->imitation));
}

static void observe_active(struct observer *observer, const struct document *document)
{
    bool is_automatic = false;

    FOR_EACH (const struct active_part, part, document->active)
        is_automatic |= pattern_is_in(STARTS_BY_ITSELF, cursor_of_text(part->text), NULL);
    for (size_t i = 0; i < list_count(document->active); i++) {
        const struct active_part *part = list_at(document->active, i);
        struct fact *fact = begin_about(observer, SOURCE_ACTIVE, document, "active", i);

        fact_add(fact, FIELD_KIND, part->kind);
        fact_add(fact, FIELD_NAME, part->name);
        fact_add(fact, FIELD_TEXT, part->text);
        fact_add_flag(fact, FIELD_AUTOMATIC, is_automatic);
        SUBMIT(observer, document->name, ", ", part->name, *part->text ? ": " : "", part->text);
    }
    for (size_t i = 0; i < list_count(document->forms); i++) {
        const struct web_form *form = list_at(document->forms, i);
        struct fact *fact = begin_about(observer, SOURCE_ACTIVE, document, "forms", i);

        fact_add(fact, FIELD_KIND, form->has_password ? "password-form" : "form");
        fact_add(fact, FIELD_TEXT, form->action);
        SUBMIT(observer, document->name, " has a form", form->action ? " that posts to " : "", form->action);
    }
}

static void observe_members(struct observer *observer, const struct document *document)
{
    const GPtrArray *members = observer->model->record.members;

    for (size_t i = 0; i < list_count(members); i++) {
        const struct submitted *member = list_at(members, i);

        if (member->parent != document->number ||
            !text_fits_any(member->how, "embedded attachment assembled"))
            continue;

        struct fact *fact = begin_about(observer, SOURCE_ACTIVE, document, "", 0);

        fact_add(fact, FIELD_KIND, "file");
        fact_add(fact, FIELD_NAME, path_name(member->name));
        fact_add(fact, FIELD_TEXT, member->type);
        fact->subject = (struct subject){"/sample/members", (int64_t)i, {0}};
        SUBMIT(observer, document->name, " holds ", path_name(member->name));
    }
}

/* A page that is a file has no site. */
static struct fact *begin_in_browser(struct observer *observer, const char *action, const char *page,
                                     const char *url, struct subject subject)
{
    const struct model *model = observer->model;
    struct fact *fact = observer_begin(observer, SOURCE_BROWSER, model_first_process(model), 0);
    const char *host = site_host_of_url(fact->arena, page),
               *other = site_host_of_url(fact->arena, url ?: page);

    fact_add(fact, FIELD_ACTION, action);
    fact_add(fact, FIELD_URL, url ?: page);
    fact_add(fact, FIELD_SITE, other);
    fact_add(fact, FIELD_PAGE_URL, page);
    fact_add(fact, FIELD_HOW, model->record.entry.how);
    fact_add_flag(fact, FIELD_OTHER_SITE, !site_is_same(fact->arena, host, other));
    add_imitation(fact, site_find_imitation(fact->arena, host, NULL));
    FOR_EACH (const struct page, seen, model->desktop.pages) {
        fact_add(fact, FIELD_PAGE_TEXT, text_is(seen->url, page) ? seen->text : NULL);
        fact_add(fact, FIELD_BRAND,
                 text_is(seen->url, page) ? site_brand_claimed(fact->arena, seen->title, host) : NULL);
    }
    fact->subject = subject;
    return fact;
}

static void observe_pages(struct observer *observer, const struct desktop *desktop)
{
    for (int64_t i = 0; i < (int64_t)list_count(desktop->pages); i++) {
        const struct page *page = list_at(desktop->pages, (size_t)i);

        begin_in_browser(observer, "page", page->url, NULL,
                         (struct subject){"/browser/pages", i, {"showed ", page->url}});
        observer_submit(observer);
        FOR_EACH (const struct web_form, form, page->forms) {
            begin_in_browser(observer, form->has_password ? "password-form" : "form", page->url, form->action,
                             (struct subject){"/browser/pages",
                                              i,
                                              {page->url, " has a form",
                                               form->action ? " that posts to " : "", form->action}});
            observer_submit(observer);
        }
    }
}

static void observe_visit(struct observer *observer, const struct desktop *desktop)
{
    const struct page *last = list_at(desktop->pages, list_count(desktop->pages) - 1);

    observe_pages(observer, desktop);
    for (int64_t i = 0; i < (int64_t)list_count(desktop->bait_sent); i++) {
        const struct sent_bait *sent = list_at(desktop->bait_sent, (size_t)i);

        begin_in_browser(observer, "bait-sent", sent->page, sent->url,
                         (struct subject){"/browser/bait_sent",
                                          i,
                                          {"sent the password to ", sent->receiver, ", at ", sent->url}})
            ->time = sent->time;
        observer_submit(observer);
    }
    for (int64_t i = 0; i < (int64_t)list_count(desktop->clipboard); i++) {
        const struct step *copy = list_at(desktop->clipboard, (size_t)i);

        fact_add(begin_in_browser(observer, "clipboard", copy->url ?: "", NULL,
                                  (struct subject){"/browser/clipboard", i, {"copied ", copy->text}}),
                 FIELD_TEXT, copy->text);
        observer_submit(observer);
    }
    for (int64_t i = 0; i < (int64_t)list_count(desktop->obtained); i++) {
        const struct obtained_file *file = list_at(desktop->obtained, (size_t)i);
        bool is_command = text_is(file->how, "pasted");

        fact_add(begin_in_browser(
                     observer, file->how, is_command || !last ? file->url ?: "" : last->url, file->url,
                     (struct subject){
                         "/browser/downloads", i, {is_command ? "asked to paste " : "gave ", file->name}}),
                 FIELD_NAME, file->name);
        observer_submit(observer);
    }
}

static void observe_goals(struct observer *observer, const char *action, const char *list,
                          const GPtrArray *goals)
{
    const struct desktop *desktop = &observer->model->desktop;

    for (size_t i = 0; i < list_count(goals); i++) {
        struct fact *fact = observer_begin(observer, SOURCE_MACRO, model_first_process(observer->model), 0);

        fact_add(fact, FIELD_ACTION, action);
        fact_add(fact, FIELD_TEXT, list_text(goals, i));
        fact_add_flag(fact, FIELD_FETCHES, desktop->urls);
        fact->subject = (struct subject){list, (int64_t)i, {list_text(goals, i)}};
        observer_submit(observer);
    }
}

void documents_observe(struct observer *observer)
{
    const struct desktop *desktop = &observer->model->desktop;

    FOR_EACH (const struct document, document, observer->model->documents) {
        if (document->mail)
            observe_mail(observer, document);
        for (size_t i = 0; i < list_count(document->links); i++)
            observe_link(observer, document, i);
        observe_active(observer, document);
        observe_members(observer, document);
    }
    if (!desktop->is_office)
        observe_visit(observer, desktop);
    observe_goals(observer, "command", "/office/commands", desktop->commands);
    observe_goals(observer, "url", "/office/urls", desktop->urls);
    observe_goals(observer, "file", "/office/files", desktop->files);
}
