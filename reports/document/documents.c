/* The report's `mail`, `documents`, `browser` and `office`. */
#include "common/limits.h"
#include "reports/document/sections.h"

#define IMITATION AS("imitates", it->imitation.site), AS("likeness", it->imitation.likeness)

static struct column cut_text(const char *key, const char *text, size_t limit)
{
    return (struct column){key, text ? json_object_new_string_len(text, (int)text_prefix_length(text, limit))
                                     : NULL};
}

/* clang-format off */
WRITER(link_row, struct hyperlink, IS(url), IS(text), IS(how), IS(wrapped), IS(remote), IS(followed), IS(shown_site), IMITATION)
WRITER(active, struct active_part, IS(kind), IS(name), cut_text("text", it->text, LIMIT_REPORT_SCRIPT_BYTES),
       AS("cut", (bool)(strlen(it->text) > LIMIT_REPORT_SCRIPT_BYTES)))
WRITER(form, struct web_form, IS(action), IS(method), IS(fields), IS(has_password))
WRITER(hop, struct hop, IS(from), IS(address), IS(by), IS(date))
WRITER(mail, struct mail, IS(from), IS(from_name), IS(reply_to), IS(to), IS(subject), IS(date), IS(message_id),
       ROWS("received", it->received, hop), IS(spf), IS(dkim), IS(dmarc), IMITATION)
WRITER(document, struct document, IS(name), IS(sha256), IS(format), IS(title), NULL_UNLESS(it->pages, "pages", it->pages),
       IS(password), {"mail", it->mail ? mail(it->mail) : NULL}, ROWS("links", it->links, link_row),
       ROWS("active", it->active, active), ROWS("forms", it->forms, form), AS("qr_codes", it->codes), IS(unread),
       IS(text), IS(pictures))
WRITER(request, struct browser_request, IS(method), IS(url), IS(type), NULL_UNLESS(it->status, "status", it->status),
       IS(error), cut_text("body", it->body, LIMIT_REPORT_BODY_BYTES), IS(simulated), TIME("t", it->time))
WRITER(redirect, struct navigation, IS(url), IS(how),
       NULL_UNLESS(it->request && it->request->status, "status", it->request->status),
       AS("simulated", (bool)(it->request && it->request->simulated)))
WRITER(page, struct page, IS(url), IS(title), IS(text), ROWS("forms", it->forms, form), IS(screenshot))
WRITER(step, struct step, IS(what), IS(name), IS(url), IS(text), TIME("t", it->time))
WRITER(copy, struct step, IS(url), IS(text), TIME("t", it->time))
WRITER(call, struct step, IS(name), cut_text("arguments", it->text ?: "", LIMIT_REPORT_BODY_BYTES), TIME("t", it->time))
WRITER(obtained, struct obtained_file, IS(how), IS(name), IS(url), IS(sha256), IS(size), IS(simulated))
WRITER(sent, struct sent_bait, IS(receiver), IS(url), IS(page), IS(encoding), TIME("t", it->time))
/* clang-format on */

json_object *section_documents(const struct model *model)
{
    return column_rows(model->documents, document);
}

json_object *section_mail(const struct model *model)
{
    FOR_EACH (const struct document, it, model->documents)
        if (it->mail)
            return EXTEND(mail(it->mail), ROWS("links", it->links, link_row), AS("document", it->index));
    return NULL;
}

json_object *section_browser(const struct desktop *it)
{
    const struct page *last = list_at(it->pages, list_count(it->pages) - 1);

    if (!it->program || it->is_office)
        return NULL;
    return OBJECT(IS(version), IS(interacted), NULL_UNLESS(last, "final_url", last->url),
                  ROWS("redirects", it->redirects, redirect), ROWS("requests", it->requests, request),
                  ROWS("pages", it->pages, page), ROWS("steps", it->steps, step),
                  ROWS("clipboard", it->clipboard, copy), ROWS("downloads", it->obtained, obtained),
                  ROWS("bait_sent", it->bait_sent, sent));
}

json_object *section_office(const struct desktop *it)
{
    if (!it->is_office)
        return NULL;
    return OBJECT(IS(macros), IS(commands), IS(urls), IS(files), ROWS("calls", it->calls, call), IS(picture));
}
