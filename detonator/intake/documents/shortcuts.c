/* The small text formats that point elsewhere: .url, .desktop and iCalendar. */
#include <string.h>

#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/formats.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/page.h"

/* Its escapes are undone, and the codes that stand for the files that it is given go. */
static void take_command(struct document *document, const char *value)
{
    struct buffer script = {0};

    document_add_active(document, "command", "Exec", cursor_of_text(value));
    buffer_add_text(&script, "#!/bin/sh\n");
    for (const char *at = value; *at; at++) {
        const char *escape = *at == '\\' && at[1] ? strchr("sntr\\", at[1]) : NULL;

        if (escape)
            buffer_add(&script, &" \n\t\r\\"[strcspn("sntr\\", (char[]){*++at, 0})], 1);
        else if (*at == '%' && at[1] && strchr("%fFuUick", at[1]))
            buffer_add_text(&script, *++at == '%' ? "%" : "");
        else
            buffer_add(&script, at, 1);
    }
    buffer_add_text(&script, "\n");
    document_embed(document, "command.sh", buffer_cursor(&script));
    links_find(document, "code", cursor_of_text(value));
    buffer_free(&script);
}

/* Windows fetches an icon as soon as it shows the file. A URL that is no web page starts some program. */
void document_read_shortcut(struct document *document, struct cursor text)
{
    bool leads_somewhere = false;

    while (text.left) {
        struct cursor line = cursor_take_line(&text);
        char *key = xasprintf("%.*s", (int)line.left, line.data), *equals = strchr(key, '=');
        const char *value = equals ? (*equals = '\0', g_strstrip(equals + 1)) : "";

        g_strstrip(key);
        leads_somewhere |= *value && text_fits_any(key, "Exec URL");
        if (text_fits(key, "Exec"))
            take_command(document, value);
        else if (text_fits(key, "URL") && text_fits_any(value, "http:* https:*"))
            links_add(document, "link", value, NULL);
        else if (text_fits(key, "URL"))
            document_add_active(document, "launch", "URL", cursor_of_text(value));
        if (text_fits_any(key, "IconFile WorkingDirectory") ||
            (text_fits_any(key, "URL URL[*") && !text_fits_any(value, "http:* https:*")))
            links_add(document, "external", value, NULL);
        else if (text_fits(key, "Name"))
            document_tell_text(document, "title", value);
        free(key);
    }
    if (!leads_somewhere)
        document_note_unread(document, "it names no command or URL");
}

static void take_attachment(struct document *document, struct cursor parameters, const char *value)
{
    struct buffer bytes = {0};
    struct cursor found;

    pattern_is_in("(?i)FILENAME=\"?([^\";:]+)", parameters, &found);

    char *name = xasprintf("%.*s", (int)found.left, found.data);

    if (pattern_is_in("(?i)BASE64", parameters, NULL))
        bytes_add_base64(&bytes, cursor_of_text(value));
    else
        links_add(document, "link", value, NULL);
    document_embed(document, name, buffer_cursor(&bytes));
    buffer_free(&bytes);
    free(name);
}

/* RFC 5545, 3.1: a name and its parameters, which may have colons in quotes, then a colon and the value. */
static void take_property(struct document *document, const char *line)
{
    struct cursor head;
    struct buffer value = {0};

    if (!pattern_is_in("^((?:[^\":]++|\"[^\"]*+\")*+):", cursor_of_text(line), &head))
        return;
    for (const char *at = line + head.left + 1; *at; at++) {
        bool is_escaped = *at == '\\' && at[1] && at++;

        buffer_add(&value, is_escaped && (*at == 'n' || *at == 'N') ? "\n" : at, 1);
    }
    if (text_fits(line, "ATTACH*")) {
        take_attachment(document, head, buffer_text(&value));
    } else if (text_fits(line, "X-ALT-DESC*")) {
        page_read_html(document, buffer_cursor(&value));
    } else if (text_fits_any(line, "SUMMARY* DESCRIPTION* LOCATION* COMMENT*")) {
        document_add_text(document, buffer_cursor(&value));
        document_add_text(document, cursor_of_text("\n"));
    } else if (!text_fits_any(line, "PRODID* TZURL*")) {
        links_find(document, "link", buffer_cursor(&value));
    }
    buffer_free(&value);
}

void document_read_calendar(struct document *document, struct cursor text)
{
    struct buffer property = {0};

    while (text.left) {
        struct cursor line = cursor_from(cursor_take_line(&text), property.length > 0);

        buffer_add(&property, line.data, line.left);
        if (!cursor_starts_with(text, " ") && !cursor_starts_with(text, "\t")) {
            take_property(document, buffer_text(&property));
            buffer_clear(&property);
        }
    }
    buffer_free(&property);
}
