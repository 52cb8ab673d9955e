#include "detonator/intake/documents/parts/links.h"

#include <glib.h>
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"

#define MOST_WRAPPINGS 5
#define HARMLESS_TARGETS "#* mailto:* tel:* sms:* callto:* cid:* mid:* about:* urn:* doi:* news:* data:*"
#define PROGRAM_TARGETS                                                                                      \
    "*.exe *.com *.scr *.bat *.cmd *.vbs *.js *.hta *.lnk *.ps1 *.jar *.sh *.msi *.dll *.xll"
#define URL_IN_TEXT                                                                                          \
    "(?i)((?:\\b(?:https?|ftp)://|(?<![\\w@./"                                                               \
    "-])www\\.(?=[\\w-]+\\.\\w))[^\\x00-\\x20\\x7f<>\"'`\\\\{}|^]{3,8000})"
/* These name a kind of markup or metadata, and nobody else can put a page there. */
#define NAMESPACES                                                                                           \
    "http://www.w3.org/* http://schemas.microsoft.com/* http://schemas.openxmlformats.org/* "                \
    "http://ns.adobe.com/* http://purl.org/dc/*"
#define BASE64_URL "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

static char *parameter(const char *url, const char *name)
{
    char *expression = xasprintf("[?&]%s=([^&#]*)", name);
    struct cursor value;

    pattern_is_in(expression, cursor_of_text(url), &value);
    free(expression);
    return xasprintf("%.*s", (int)value.left, value.data);
}

/* Takes over the text. */
static char *decode_percents(char *text)
{
    char *decoded = g_uri_unescape_string(text, NULL);

    free(text);
    return decoded;
}

/* A star stands for the next of the letters that follow the URL in Base64, and two with a digit for a run. */
static char *unwrap_proofpoint_3(const char *url)
{
    const char *start = strstr(url, "/v3/__") + strlen("/v3/__"), *end = g_strrstr(start, "__;");

    if (!end)
        return NULL;

    char *encoded = xasprintf("%.*s==", (int)strspn(end + 3, BASE64_URL), end + 3);
    struct buffer letters = {0}, plain = {0};

    bytes_add_base64(&letters, cursor_of_text(g_strdelimit(g_strdelimit(encoded, "-", '+'), "_", '/')));

    struct cursor left = buffer_cursor(&letters);

    for (const char *at = start; at < end; at++) {
        const char *digit = at + 2 < end && text_starts_with(at, "**") ? strchr(BASE64_URL, at[2]) : NULL;
        size_t count = digit ? (size_t)(digit - BASE64_URL) + 2 : 1;

        if (*at != '*')
            buffer_add(&plain, at, 1);
        while (*at == '*' && left.left && (count || (*left.data & 0xc0) == 0x80)) {
            count -= (*left.data & 0xc0) != 0x80;
            buffer_add(&plain, cursor_take(&left, 1), 1);
        }
        at += digit ? 2 : 0;
    }
    buffer_free(&letters);
    free(encoded);
    return buffer_release(&plain);
}

char *links_unwrap(const char *url)
{
    struct cursor text = cursor_of_text(url), version;

    if (pattern_is_in("(?i)^https?://[\\w.-]+\\.safelinks\\.protection\\.(?:outlook\\.com|office365\\.us)/",
                      text, NULL))
        return decode_percents(parameter(url, "url"));
    if (!pattern_is_in("^(?i:https?://urldefense(?:\\.proofpoint)?\\.(?:com|us))/v([12](?=/)|3(?=/__))", text,
                       &version))
        return NULL;
    if (*version.data == '3')
        return unwrap_proofpoint_3(url);

    char *inner = parameter(url, "u");

    return decode_percents(*version.data == '1' ? inner
                                                : g_strdelimit(g_strdelimit(inner, "-", '%'), "_", '/'));
}

/* Browsers ignore tabs and line ends, and take any number of slashes of either kind after "http:". */
static char *tidy(const char *target)
{
    struct buffer bare = {0};
    struct cursor given = cursor_first(cursor_trim(cursor_of_text(target)), LIMIT_URL_BYTES);

    for (size_t i = 0; i < given.left; i++)
        if (given.data[i] >= ' ')
            buffer_add(&bare, given.data + i, 1);

    const char *text = buffer_text(&bare), *rest = text + strcspn(text, ":");
    char *url =
        text_fits_any(text, "http:* https:*")
            ? xasprintf("%s://%s", rest - text == 4 ? "http" : "https", rest + 1 + strspn(rest + 1, "/\\"))
            : xasprintf("%s%s",
                        text_fits(text, "www.*") ? "http://"
                        : text_fits(text, "//*") ? "https:"
                                                 : "",
                        text);

    buffer_free(&bare);
    return url;
}

static bool is_remote(const char *url)
{
    return pattern_is_in("(?i)^(?:file:[/\\\\]*)?\\\\\\\\\\w|^file://(?:/{2,})?(?!localhost/"
                         "|\\w:)\\w|^(?!file:)[a-z][\\w+.-]+:.",
                         cursor_of_text(url), NULL) &&
           !text_fits_any(url, HARMLESS_TARGETS);
}

static void tell_link(struct document *document, const char *how, const char *url, const char *wrapped,
                      const char *shown)
{
    struct cursor text = cursor_first(cursor_trim(cursor_of_text(shown)), LIMIT_LABEL_BYTES);

    if (++document->links > LIMIT_DOCUMENT_LINKS) {
        document_note_unread(document, "it has more than %d links", LIMIT_DOCUMENT_LINKS);
        return;
    }

    json_object *row = json_object_new_object();

    json_set_bytes(row, "url", url);
    json_set_text(row, "how", how);
    json_set(row, "text", text.left ? json_bytes(text.data, text.left) : NULL);
    json_set_bytes(row, "wrapped", wrapped);
    json_set_flag(row, "remote", is_remote(url));
    document_tell(document, "links", row);
    json_set_flag(document->told, url, true);
}

static void add_link(struct document *document, const char *how, const char *target, const char *shown,
                     bool unless_known)
{
    char *given = tidy(target), *url = xstrdup(given), *inner = NULL;

    for (int i = 0; i < MOST_WRAPPINGS && (inner = links_unwrap(url)) && *inner; i++) {
        free(url);
        url = tidy(inner);
        g_clear_pointer(&inner, free);
    }
    if (text_fits_any(url, "javascript:* vbscript:*"))
        document_add_active(document, "javascript", "a link", cursor_of_text(target));
    else if (!is_remote(url) && text_fits_any(url, PROGRAM_TARGETS) &&
             !text_fits_any(url, HARMLESS_TARGETS) && !text_fits_any(how, "script resource"))
        document_add_active(document, "launch", "a link", cursor_of_text(url));
    else if ((is_remote(url) || (*url && text_fits_any(how, "template external"))) &&
             !(unless_known && json_flag(document->told, url)))
        tell_link(document, how, url, text_is(url, given) ? NULL : given, shown);
    free(inner);
    free(url);
    free(given);
}

void links_add(struct document *document, const char *how, const char *target, const char *shown)
{
    add_link(document, how, target, shown, !shown && text_is(how, "link"));
}

/* The marks at its end are the sentence's, but for a bracket that it opened itself. */
static char *without_punctuation(struct cursor found)
{
    char *url = xasprintf("%.*s", (int)found.left, found.data);

    for (size_t length = found.left;
         length && strchr(strchr(url, '(') ? ".,;:!?]*" : ".,;:!?]*)", url[length - 1]);)
        url[--length] = '\0';
    return url;
}

void links_find(struct document *document, const char *how, struct cursor text)
{
    struct pattern *pattern = pattern_make(URL_IN_TEXT);

    for (struct cursor found;
         document->links <= LIMIT_DOCUMENT_LINKS && pattern_finds(pattern, text, &found);) {
        char *url = without_punctuation(found);

        if (!text_fits_any(url, NAMESPACES))
            add_link(document, how, url, NULL, true);
        text = cursor_from(text, (size_t)(found.data + found.left - text.data));
        free(url);
    }
    pattern_free(pattern);
}

void links_find_wide(struct document *document, const char *how, struct cursor bytes)
{
    struct pattern *pattern =
        pattern_make("(?i)((?:h\\0t\\0t\\0p\\0(?:s\\0)?|f\\0t\\0p\\0):\\0(?:[!-~]\\0){3,}+)");
    struct buffer text = {0};

    for (struct cursor found; pattern_finds(pattern, bytes, &found);) {
        text_add_utf16(&text, found, false);
        buffer_add_text(&text, "\n");
        bytes = cursor_from(bytes, (size_t)(found.data + found.left - bytes.data));
    }
    links_find(document, how, buffer_cursor(&text));
    buffer_free(&text);
    pattern_free(pattern);
}
