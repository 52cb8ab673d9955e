#include "detonator/run/url.h"

#include <ctype.h>
#include <string.h>

#include "common/embed.h"
#include "common/memory.h"
#include "common/text.h"

#define GIVEN_BYTES 4096

extern const struct embedded fetch_url_py;

bool url_is_meant(const char *word)
{
    char *plain = xstrdup(word);

    text_refang(plain);

    bool is_url = access(word, F_OK) < 0 && (text_fits(plain, "*://*") || strstr(word, "[.]"));

    free(plain);
    return is_url;
}

/* A space may stand in a path, where it is spelt out, but not in a host. */
static bool has_host(const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    size_t length = strcspn(host, "/?#");

    return length && strcspn(host, " \t\r\n<>\"\\^`{|}") >= length && *host != ':';
}

char *url_tidy(const char *given, struct error *error)
{
    struct cursor bare = cursor_trim(cursor_of_text(given));
    char *plain = xasprintf("%.*s", (int)bare.left, bare.data);

    text_refang(plain);

    char *url = xasprintf("%s%s", strstr(plain, "://") ? "" : "http://", plain);

    free(plain);
    if (text_fits_any(url, "http://* https://* ftp://*") && has_host(url) && strlen(url) <= GIVEN_BYTES)
        return url;
    error_refuse(error, "url must be an http, https or ftp URL, with no space in its host, of up to %d bytes",
                 GIVEN_BYTES);
    free(url);
    return NULL;
}

/* Any other byte is spelt as a URL spells it, so what is left can stand in a Python string. */
static void add_url(struct buffer *script, const char *slot, void *context)
{
    (void)slot;
    for (const unsigned char *letter = context; *letter; letter++)
        buffer_printf(script, isgraph(*letter) && !strchr("\"\\", *letter) ? "%c" : "%%%02X", *letter);
}

void url_make_script(struct buffer *script, const char *url)
{
    text_fill(script, (const char *)fetch_url_py.data, add_url, (void *)url);
}
