#include "reports/output/page.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "common/embed.h"
#include "common/text.h"

extern const struct embedded page_html, page_css, parts_js, modes_js, batch_js, run_js, inside_js, frame_js,
    members_js, chain_js, documents_js, findings_js, processes_js, files_js, network_js, drawings_js,
    events_js, calls_js, windows_js, package_js, report_js;

struct page {
    json_object *data;
    struct buffer script;
};

/* The modules become one, so each must follow its imports, and their top-level names must differ. */
static void join_modules(struct buffer *script, const struct embedded *const *modules)
{
    for (; *modules; modules++)
        for (const char *line = (const char *)(*modules)->data, *end; (end = strchr(line, '\n'));
             line = end + 1)
            if (!text_starts_with(line, "import "))
                buffer_add(script, line, (size_t)(end + 1 - line));
}

/* The content security policy allows only the script and the style with these hashes. */
static void add_hash(struct buffer *page, struct cursor file)
{
    unsigned char hash[SHA256_DIGEST_LENGTH], text[2 * SHA256_DIGEST_LENGTH];

    EVP_EncodeBlock(text, SHA256(file.data, file.left, hash), sizeof hash);
    buffer_printf(page, "'sha256-%s'", text);
}

/*
 * Only "<" can end or derail a script element. A mail filter that reads the source would fetch what has
 * "://". In JSON, both stand only inside strings.
 */
static void add_data(struct buffer *page, json_object *data)
{
    for (const char *text = json_compact(data); *text; text++) {
        if (*text == '<' || text_starts_with(text, "://"))
            buffer_printf(page, "\\u%04x", *text);
        else
            buffer_add(page, text, 1);
    }
}

static void fill_slot(struct buffer *text, const char *slot, void *context)
{
    const struct page *page = context;
    struct cursor file = text_starts_with(slot, "style") ? (struct cursor){page_css.data, page_css.size}
                                                         : buffer_cursor(&page->script);

    if (text_starts_with(slot, "data"))
        add_data(text, page->data);
    else if (text_starts_with(slot + strcspn(slot, " }"), " hash"))
        add_hash(text, file);
    else
        buffer_add(text, file.data, file.left);
}

/* The template's slots are {{data}}, {{style}}, {{script}}, {{style hash}} and {{script hash}}. */
static void write_page(struct buffer *text, json_object *data, const struct embedded *const *modules)
{
    struct page page = {.data = data};

    join_modules(&page.script, modules);
    text_fill(text, (const char *)page_html.data, fill_slot, &page);
    buffer_free(&page.script);
}

/* The normal form would double the size of a flooded run's page, which never shows it. */
void page_write(struct buffer *text, json_object *report)
{
    json_object *shown = json_object_new_object();

    json_object_object_foreach (report, key, value)
        if (strcmp(key, "behaviour") != 0)
            json_set(shown, key, json_object_get(value));
    write_page(text, shown,
               (const struct embedded *[]){&parts_js, &run_js, &inside_js, &frame_js, &members_js, &chain_js,
                                           &documents_js, &findings_js, &processes_js, &files_js, &network_js,
                                           &drawings_js, &events_js, &calls_js, &windows_js, &package_js,
                                           &report_js, NULL});
    json_object_put(shown);
}

void page_write_batch(struct buffer *text, json_object *batch)
{
    write_page(text, batch, (const struct embedded *[]){&parts_js, &modes_js, &frame_js, &batch_js, NULL});
}
