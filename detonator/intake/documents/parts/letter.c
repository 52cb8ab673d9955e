#include "detonator/intake/documents/parts/letter.h"

#include <gmime/gmime.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/page.h"

#define HEADER_BYTES 1000
#define DRAWN_TEXT_BYTES (8 * KIB)

static json_object *bounded(const char *text)
{
    return text && *text ? json_bytes(text, text_prefix_length(text, HEADER_BYTES)) : NULL;
}

static json_object *found_in(const char *expression, const char *text)
{
    struct cursor found;

    return pattern_is_in(expression, cursor_first(cursor_of_text(text), 8 * KIB), &found)
               ? json_bytes(found.data, MIN(found.left, HEADER_BYTES))
               : NULL;
}

static void list_mailboxes(json_object *rows, InternetAddressList *list)
{
    for (int i = 0; i < internet_address_list_length(list) && json_count(rows) < LIMIT_REPORT_ITEMS; i++) {
        InternetAddress *address = internet_address_list_get_address(list, i);

        if (INTERNET_ADDRESS_IS_GROUP(address)) {
            list_mailboxes(rows, internet_address_group_get_members(INTERNET_ADDRESS_GROUP(address)));
        } else {
            json_object *row = json_append_object(rows);

            json_set(row, "name", bounded(internet_address_get_name(address)));
            json_set(row, "address",
                     bounded(internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(address))));
        }
    }
}

static void add_first_mailbox(json_object *mail, const char *key, const char *name_key,
                              InternetAddressList *list)
{
    json_object *rows = json_object_new_array();

    list_mailboxes(rows, list);
    json_set(mail, key, json_object_get(json_member(json_at(rows, 0), "address")));
    if (name_key)
        json_set(mail, name_key, json_object_get(json_member(json_at(rows, 0), "name")));
    json_object_put(rows);
}

static void add_hop(json_object *hops, const char *header)
{
    json_object *hop = json_append_object(hops);

    json_set(hop, "from", found_in("(?i)^\\s*from\\s+([^\\s(;]+)", header));
    json_set(hop, "address",
             found_in("(?i)^\\s*from\\s(?:(?!\\sby\\s).)*?[(\\[](?:IPv6:)?((?:\\d+\\.){3}\\d+|[\\da-f]*:["
                      "\\da-f:]+)[\\])]",
                      header));
    json_set(hop, "by", found_in("(?i)(?:^|\\s)by\\s+([^\\s(;]+)", header));
    json_set(hop, "date", found_in(";\\s*([^;]+)$", header));
}

/* The headers are read from the last to the first. So the path starts at the sender, and the results that
 * stand are those of the last server, where a sender cannot put any. */
static void add_trace(json_object *mail, GMimeHeaderList *headers)
{
    json_object *hops = json_set_array(mail, "received");

    FOR_EACH_WORD (method, "spf", "dkim", "dmarc")
        json_set(mail, method, NULL);
    for (int i = g_mime_header_list_get_count(headers); i-- > 0;) {
        GMimeHeader *header = g_mime_header_list_get_header_at(headers, i);
        const char *name = g_mime_header_get_name(header);
        char *value = g_ascii_strdown(g_mime_header_get_value(header) ?: "", -1);

        if (text_fits(name, "Received") && i < LIMIT_REPORT_ITEMS)
            add_hop(hops, g_mime_header_get_value(header) ?: "");
        if (text_fits(name, "Received-SPF"))
            json_set(mail, "spf", found_in("^\\s*([a-z]{1,12})\\b", value));
        FOR_EACH_WORD (method, "spf", "dkim", "dmarc") {
            char *expression = xasprintf("(?:^|;)\\s*%s\\s*=\\s*([a-z]{1,12})\\b", method);
            json_object *result =
                text_fits(name, "Authentication-Results") ? found_in(expression, value) : NULL;

            if (result)
                json_set(mail, method, result);
            free(expression);
        }
        free(value);
    }
}

static void tell_headers(struct document *document, GMimeMessage *message)
{
    json_object *mail = json_object_new_object(), *recipients = json_object_new_array();

    add_first_mailbox(mail, "from", "from_name", g_mime_message_get_from(message));
    add_first_mailbox(mail, "reply_to", NULL, g_mime_message_get_reply_to(message));
    list_mailboxes(recipients, g_mime_message_get_to(message));
    list_mailboxes(recipients, g_mime_message_get_cc(message));
    json_set_array(mail, "to");
    FOR_EACH_ROW (row, recipients)
        json_append_text(json_member(mail, "to"), json_text(row, "address"));
    json_set(mail, "subject", bounded(g_mime_message_get_subject(message)));
    json_set(mail, "date", bounded(g_mime_object_get_header(GMIME_OBJECT(message), "Date")));
    json_set(mail, "message_id", bounded(g_mime_message_get_message_id(message)));
    add_trace(mail, g_mime_object_get_header_list(GMIME_OBJECT(message)));
    document_tell(document, "mail", mail);
    json_object_put(recipients);
}

void letter_add_picture(struct letter *letter, const char *content_id, struct cursor content)
{
    if (!content_id || !picture_is_known(content) || letter->picture_count == LIMIT_REPORT_ITEMS)
        return;
    letter->pictures = array_grow(letter->pictures, letter->picture_count, sizeof *letter->pictures);
    letter->pictures[letter->picture_count].url = xasprintf("cid:%s", content_id);
    buffer_add(&letter->pictures[letter->picture_count++].content, content.data, content.left);
}

static void take_part(GMimeObject *parent, GMimeObject *object, void *context)
{
    struct letter *letter = context;
    GMimeContentType *type = g_mime_object_get_content_type(object);
    bool is_html = g_mime_content_type_is_type(type, "text", "html");

    (void)parent;
    if (!GMIME_IS_PART(object) || !g_mime_part_get_content(GMIME_PART(object)))
        return;
    if (GMIME_IS_TEXT_PART(object) && (is_html || g_mime_content_type_is_type(type, "text", "plain")) &&
        !g_mime_part_get_filename(GMIME_PART(object)) && !g_mime_part_is_attachment(GMIME_PART(object))) {
        char *text = g_mime_text_part_get_text(GMIME_TEXT_PART(object));

        buffer_printf(is_html ? &letter->html : &letter->text, "%s\n", text ?: "");
        g_free(text);
    } else if (g_mime_object_get_content_id(object)) {
        GMimeStream *stream = g_mime_stream_mem_new();
        GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));

        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(GMIME_PART(object)), stream);
        letter_add_picture(letter, g_mime_object_get_content_id(object),
                           (struct cursor){bytes->data, bytes->len});
        g_object_unref(stream);
    }
}

void letter_read_message(struct document *document, struct cursor message, struct letter *letter)
{
    GMimeStream *stream = g_mime_stream_mem_new_with_buffer((const char *)message.data, message.left);
    GMimeParser *parser = g_mime_parser_new_with_stream(stream);
    GMimeMessage *parsed = g_mime_parser_construct_message(parser, NULL);

    if (parsed) {
        tell_headers(document, parsed);
        if (letter)
            g_mime_message_foreach(parsed, take_part, letter);
        g_object_unref(parsed);
    }
    g_object_unref(parser);
    g_object_unref(stream);
}

static void draw_plain(struct document *document, const struct buffer *text)
{
    char *valid = g_utf8_make_valid(buffer_text(text), (gssize)MIN(text->length, DRAWN_TEXT_BYTES));
    char *html = g_markup_printf_escaped("<pre style=\"font-family:sans-serif\">%s</pre>", valid);

    picture_draw_html(document, cursor_of_text(html), NULL, 0);
    free(html);
    free(valid);
}

void letter_finish(struct document *document, struct letter *letter)
{
    size_t before = document->text.length;

    if (letter->html.length)
        page_read_html(document, buffer_cursor(&letter->html));
    links_find(document, "text", cursor_from(buffer_cursor(&document->text), before));
    document_add_text(document, buffer_cursor(&letter->text));
    links_find(document, "text", buffer_cursor(&letter->text));
    if (letter->html.length)
        picture_draw_html(document, buffer_cursor(&letter->html), letter->pictures, letter->picture_count);
    else if (cursor_trim(buffer_cursor(&letter->text)).left)
        draw_plain(document, &letter->text);
    for (size_t i = 0; i < letter->picture_count; i++) {
        free(letter->pictures[i].url);
        buffer_free(&letter->pictures[i].content);
    }
    free(letter->pictures);
    buffer_free(&letter->text);
    buffer_free(&letter->html);
}
