#include "reports/output/page.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "common/embed.h"
#include "common/text.h"

extern const struct embedded page_html, page_css, page_js;

/* The content security policy allows only the script and the style with these hashes. */
static void add_hash(struct buffer *page, const struct embedded *file)
{
    unsigned char hash[SHA256_DIGEST_LENGTH], text[2 * SHA256_DIGEST_LENGTH];

    EVP_EncodeBlock(text, SHA256(file->data, file->size, hash), sizeof hash);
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

static void fill_slot(struct buffer *page, const char *slot, json_object *report)
{
    const struct embedded *file = text_starts_with(slot, "style") ? &page_css : &page_js;

    if (text_starts_with(slot, "report"))
        add_report(page, report);
    else if (text_starts_with(slot + strcspn(slot, " }"), " hash"))
        add_hash(page, file);
    else
        buffer_add(page, file->data, file->size);
}

/* The template's slots are {{report}}, {{style}}, {{script}}, {{style hash}} and {{script hash}}. */
void page_write(struct buffer *page, json_object *report)
{
    const char *template = (const char *)page_html.data;

    for (const char *slot; (slot = strstr(template, "{{")); template = strstr(slot, "}}") + 2) {
        buffer_add(page, template, (size_t)(slot - template));
        fill_slot(page, slot + 2, report);
    }
    buffer_add_text(page, template);
}
