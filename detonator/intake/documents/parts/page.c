#include "detonator/intake/documents/parts/page.h"

#include <glib.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/markup.h"
#include "detonator/intake/documents/parts/pictures.h"

#define BLOCKS "p div br li tr td th h1 h2 h3 h4 h5 h6 pre text a blockquote"
#define SHORTEST_BLOB 24

static const struct reference {
    const char *elements, *attributes, *how;
} references[] = {{"script", "src href", "script"},
                  {"iframe frame embed object", "src data", "frame"},
                  {"base area roundrect rect shape set", "href to", "link"},
                  {"button input", "formaction", "form"},
                  {"img image input video audio source link use", "src href poster", "resource"},
                  {"*", "background", "resource"},
                  {"", "href", "link"}};

struct page {
    struct document *document;
    char *link, *file_name; /* the target of the open link, and what that would be saved as */
    struct buffer shown, code, handlers;
    const char *collecting; /* "script", "style" or "title", while one is open */
    json_object *form;
    bool is_lively;
};

static void take_blob(struct page *page, const char *name, struct cursor bytes, bool is_sure)
{
    if (picture_is_known(bytes))
        picture_read(page->document, bytes, false);
    else if (is_sure || bytes_suffix(bytes))
        document_embed(page->document, name, bytes);
}

/* What a link or a frame holds is a file, whatever it is. */
static void take_data(struct page *page, const char *url, const char *how)
{
    const char *comma = url + strcspn(url, ",");
    struct buffer bytes = {0};

    if (comma - url > 6 && strncasecmp(comma - 6, "base64", 6) == 0) {
        bytes_add_base64(&bytes, cursor_of_text(comma));
    } else if (*comma) {
        char *plain = g_uri_unescape_string(comma + 1, NULL);

        buffer_add_text(&bytes, plain ?: comma + 1);
        free(plain);
    }
    if (text_is(how, "script"))
        document_add_active(page->document, "javascript", "a script", buffer_cursor(&bytes));
    else
        take_blob(page, page->file_name, buffer_cursor(&bytes), !text_is(how, "resource"));
    buffer_free(&bytes);
}

static void take_target(struct page *page, const char *how, const char *target, const char *shown)
{
    target += strspn(target, " \t\r\n");
    page->is_lively |= *target && text_fits_any(how, "script frame redirect");
    if (text_fits(target, "data:*"))
        take_data(page, target, how);
    else
        links_add(page->document, how, target, shown);
}

/* A script that puts a file together often has it in Base64, and names it once. */
static void take_script(struct page *page, const char *name, struct cursor code)
{
    struct pattern *blobs =
        pattern_make("[\"'`,]([A-Za-z0-9+/]{" G_STRINGIFY(SHORTEST_BLOB) ",}+={0,2})[\"'`]");
    struct cursor saved;

    pattern_is_in("download[\"']?\\s*[=,]\\s*[\"']([^\"'\\n]{1,200})[\"']", code, &saved);

    char *file_name = xasprintf("%.*s", (int)saved.left, saved.data);

    page->is_lively = true;
    document_add_active(page->document, "javascript", name, code);
    links_find(page->document, "code", code);
    for (struct cursor found; pattern_finds(blobs, code, &found);) {
        struct buffer bytes = {0};

        bytes_add_base64(&bytes, found);
        if (cursor_starts_with(buffer_cursor(&bytes), "http"))
            links_find(page->document, "code", buffer_cursor(&bytes));
        take_blob(page, page->document->files ? NULL : file_name, buffer_cursor(&bytes), false);
        code = cursor_from(code, (size_t)(found.data + found.left - code.data));
        buffer_free(&bytes);
    }
    free(file_name);
    pattern_free(blobs);
}

static void end_form(struct page *page)
{
    if (json_count(json_member(page->form, "fields")) && ++page->document->parts <= LIMIT_DOCUMENT_PARTS)
        document_tell(page->document, "forms", json_object_get(page->form));
    json_object_put(page->form);
    page->form = NULL;
}

static void begin_form(struct page *page, const char *action, const char *method)
{
    end_form(page);
    page->form = json_object_new_object();
    json_set(page->form, "action", json_bytes(action, text_prefix_length(action, LIMIT_URL_BYTES)));
    json_set_text(page->form, "method", text_fits(method, "post") ? "POST" : "GET");
    json_set_array(page->form, "fields");
    links_add(page->document, "form", action, NULL);
}

static void add_field(struct page *page, const struct strings *attributes)
{
    const char *type = markup_attribute(attributes, "type");
    char *field = xasprintf("%.20s:%.100s", *type ? type : "text", markup_attribute(attributes, "name"));

    if (!page->form)
        begin_form(page, "", "");
    text_lower(field);
    if (json_count(json_member(page->form, "fields")) < LIMIT_REPORT_ITEMS || text_fits(type, "password"))
        json_append(json_member(page->form, "fields"), json_bytes(field, strlen(field)));
    page->is_lively = true;
    free(field);
}

static void take_attribute(struct page *page, const char *element, const char *name, const char *value)
{
    for (const struct reference *it = references; it < references + COUNT_OF(references); it++)
        if ((*it->elements ? text_fits_any(element, it->elements) : !*element) &&
            text_fits_any(name, it->attributes))
            take_target(page, it->how, value, NULL);
    if (text_fits(name, "on*"))
        buffer_printf(&page->handlers, "%s: %s\n", name, value);
    else if (text_fits(name, "srcdoc"))
        document_embed(page->document, "frame.html", cursor_of_text(value));
    else if (text_fits(name, "style") && strstr(value, "//"))
        links_find(page->document, "resource", cursor_of_text(value));
}

static void end_link(struct page *page)
{
    if (page->link)
        take_target(page, "link", page->link, buffer_text(&page->shown));
    g_clear_pointer(&page->link, free);
    g_clear_pointer(&page->file_name, free);
    buffer_clear(&page->shown);
}

static void take_refresh(struct page *page, const char *content)
{
    struct cursor found;

    pattern_is_in("(?i)^[\\d\\s.]*[;,\\s]\\s*(?:url\\s*=\\s*)?[\"']?([^\"']*)", cursor_of_text(content),
                  &found);

    char *target = xasprintf("%.*s", (int)found.left, found.data);

    take_target(page, "redirect", target, NULL);
    free(target);
}

static void start(void *context, const char *name, const struct strings *attributes)
{
    struct page *page = context;

    for (size_t i = 0; i + 1 < attributes->count; i += 2)
        take_attribute(page, name, attributes->items[i], attributes->items[i + 1]);
    FOR_EACH_WORD (holder, "script", "style", "title")
        if (text_is(name, holder))
            page->collecting =
                text_fits(markup_attribute(attributes, "type"), "application/*json") ? "style" : holder;
    if (text_is(name, "a")) {
        end_link(page);
        page->link = xstrdup(markup_attribute(attributes, "href"));
        page->file_name = xstrdup(markup_attribute(attributes, "download"));
    } else if (text_is(name, "form")) {
        begin_form(page, markup_attribute(attributes, "action"), markup_attribute(attributes, "method"));
    } else if (text_is(name, "input")) {
        add_field(page, attributes);
    } else if (text_is(name, "meta") && text_fits(markup_attribute(attributes, "http-equiv"), "*refresh*")) {
        take_refresh(page, markup_attribute(attributes, "content"));
    }
}

static void take_text(void *context, struct cursor text)
{
    struct page *page = context;

    if (page->collecting)
        buffer_add(&page->code, text.data, text.left);
    else if (page->link)
        buffer_add(&page->shown, text.data, text.left);
    else
        document_add_text(page->document, text);
}

static void end_collecting(struct page *page)
{
    if (text_is(page->collecting, "script") && cursor_trim(buffer_cursor(&page->code)).left)
        take_script(page, "a script", buffer_cursor(&page->code));
    else if (text_is(page->collecting, "title"))
        document_tell_text(page->document, "title", g_strstrip((char *)(page->code.data ?: (uint8_t[1]){0})));
    else
        links_find(page->document, "resource", buffer_cursor(&page->code));
    buffer_clear(&page->code);
    page->collecting = NULL;
}

/* A link's text is left out of the page's if it is a URL, since nothing leads there. */
static void end(void *context, const char *name)
{
    struct page *page = context;

    if (page->collecting && text_fits_any(name, "script style title"))
        end_collecting(page);
    if (text_is(name, "a") && page->link &&
        (!*page->link || !pattern_is_in("(?i)://|www\\.", buffer_cursor(&page->shown), NULL)))
        document_add_text(page->document, buffer_cursor(&page->shown));
    if (text_is(name, "a"))
        end_link(page);
    if (text_is(name, "form"))
        end_form(page);
    if (text_fits_any(name, BLOCKS))
        document_add_text(page->document, cursor_of_text(text_is(name, "a") ? " " : "\n"));
}

static bool finish(struct page *page, size_t parts_before)
{
    end_collecting(page);
    end_link(page);
    end_form(page);
    if (page->handlers.length)
        take_script(page, "event handlers", buffer_cursor(&page->handlers));
    buffer_free(&page->handlers);
    buffer_free(&page->shown);
    buffer_free(&page->code);
    return page->is_lively || page->document->parts > parts_before;
}

bool page_read_html(struct document *document, struct cursor html)
{
    struct page page = {.document = document};
    size_t before = document->parts;

    markup_walk_html(html, &(struct markup_visitor){start, take_text, end, &page});
    return finish(&page, before);
}

/* A browser knows entities, which can hide anything. */
bool page_read_svg(struct document *document, struct cursor svg)
{
    struct page page = {.document = document};
    size_t before = document->parts;

    page.is_lively |= !markup_walk_xml(svg, &(struct markup_visitor){start, take_text, end, &page});
    return finish(&page, before);
}
