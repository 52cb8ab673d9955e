#include "reports/output/page.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "common/embed.h"
#include "common/text.h"

extern const struct embedded page_html, page_css, parts_js, network_js, report_js;

struct page {
    json_object *report;
    struct buffer script;
};

/* The modules become one, each after those that it imports. Their top-level names must differ. */
static void join_modules(struct buffer *script)
{
    const struct embedded *const modules[] = {&parts_js, &network_js, &report_js};

    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        for (const char *line = (const char *)modules[i]->data, *end; (end = strchr(line, '\n'));
             line = end + 1)
            if (!text_starts_with(line, "import "))
                buffer_add(script, line, (size_t)(end + 1 - line));
    }
}

/* The content security policy allows only the script and the style with these hashes. */
static void add_hash(struct buffer *page, struct cursor file)
{
    unsigned char hash[SHA256_DIGEST_LENGTH], text[2 * SHA256_DIGEST_LENGTH];

    EVP_EncodeBlock(text, SHA256(file.data, file.left, hash), sizeof hash);
    buffer_printf(page, "'sha256-%s'", text);
}

/* Only "<" can end or derail a script element, and in JSON it stands only inside strings. */
static void add_report(struct buffer *page, json_object *report)
{
    for (const char *text = json_compact(report); *text;) {
        size_t length = strcspn(text, "<");

        buffer_add(page, text, length);
        text += length;
        if (*text) {
            buffer_add_text(page, "\\u003c");
            text++;
        }
    }
}

static void fill_slot(struct buffer *text, const char *slot, void *context)
{
    const struct page *page = context;
    struct cursor file = text_starts_with(slot, "style") ? (struct cursor){page_css.data, page_css.size}
                                                         : buffer_cursor(&page->script);

    if (text_starts_with(slot, "report"))
        add_report(text, page->report);
    else if (text_starts_with(slot + strcspn(slot, " }"), " hash"))
        add_hash(text, file);
    else
        buffer_add(text, file.data, file.left);
}

/* The template's slots are {{report}}, {{style}}, {{script}}, {{style hash}} and {{script hash}}. */
void page_write(struct buffer *text, json_object *report)
{
    struct page page = {.report = report};

    join_modules(&page.script);
    text_fill(text, (const char *)page_html.data, fill_slot, &page);
    buffer_free(&page.script);
}
