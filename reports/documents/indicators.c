/* The indicators in documents, and those that a browser or a macro asked for. */
#include "reports/documents/documents.h"
#include "reports/documents/sites.h"

/* A lure borrows its pictures and its footer from the brand that it imitates. Pictures wait for a second
 * pass, so that they change no other indicator. */
static void add_url(struct listing *listing, const char *url, const char *role, bool is_borrowed)
{
    struct arena *arena = listing->model->arena;
    const char *host = site_host_of_url(arena, url);

    if (is_borrowed != listing->is_only_read)
        return;
    listing->is_doubtful = is_borrowed || (site_is_brand(arena, host) &&
                                           well_known_find(listing->well_known, host) != HOST_SHARED);
    if (text_fits_any(url, "http://* https://* ftp://*") && !listing_is_noise(listing, host))
        listing_add(listing, "url", url, role,
                    listing_may_block(listing, host,
                                      strlen(strchrnul(strstr(url, "://") + 3, '/')) > 1 ? HOST_SHARED
                                                                                         : HOST_UNKNOWN));
    else if (!text_fits_any(url, "file:///* blob:* data:*"))
        listing_add(listing, "url", url, role, false);
    listing_add_host(listing, host, role);
    listing->is_doubtful = false;
}

static void take_link(struct listing *listing, const void *row)
{
    const struct hyperlink *link = row;

    if (link->remote)
        add_url(listing, link->url, "linked", text_is(link->how, "resource"));
}

/* A sender's address is easily forged, so only one that imitates another is fit to block. */
static void take_document(struct listing *listing, const void *row)
{
    const struct mail *mail = ((const struct document *)row)->mail;

    if (mail && mail->from && strchr(mail->from, '@'))
        listing_add(listing, "email", mail->from, "sender", mail->imitation.site);
    if (mail && mail->reply_to && strchr(mail->reply_to, '@') && !text_is(mail->reply_to, mail->from))
        listing_add(listing, "email", mail->reply_to, "reply-to", true);
}

static void take_request(struct listing *listing, const void *row)
{
    const struct browser_request *request = row;

    listing->time = request->time;
    add_url(listing, request->url, request->body ? "upload" : "requested",
            text_fits_any(request->type, "image stylesheet font other"));
}

static void take_page(struct listing *listing, const void *row)
{
    FOR_EACH (const struct web_form, form, ((const struct page *)row)->forms)
        if (form->action && text_fits(form->action, "http*"))
            add_url(listing, form->action, "form", !form->has_password);
}

static void take_goal(struct listing *listing, const void *url)
{
    add_url(listing, url, "requested", false);
}

static void read_lists(struct listing *listing)
{
    const struct model *model = listing->model;

    listing_read(listing, "/browser/requests", model->desktop.requests, take_request);
    listing_read(listing, "/browser/pages", model->desktop.pages, take_page);
    listing_read(listing, "/office/urls", model->desktop.urls, take_goal);
    listing_read(listing, "/documents", model->documents, take_document);
    FOR_EACH (const struct document, document, model->documents)
        listing_read(listing, arena_printf(model->arena, "/documents/%ld/links", document->index),
                     document->links, take_link);
}

void documents_list_indicators(struct listing *listing)
{
    read_lists(listing);
    listing->is_only_read = true;
    read_lists(listing);
    listing->is_only_read = false;
}
