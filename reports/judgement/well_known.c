#include "reports/judgement/well_known.h"

#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

/* People paste URLs, wildcards and defanged names. */
static char *host_of(char *word)
{
    text_refang(word);
    word = strstr(word, "://") ? strstr(word, "://") + strlen("://") : word;
    word += strspn(word, "*.");
    if (strchr(word, '/') && !isdigit((unsigned char)strchr(word, '/')[1]))
        word[strcspn(word, "/")] = '\0';
    if (text_ends_with(word, "."))
        word[strlen(word) - 1] = '\0';
    text_lower(word);
    return word;
}

static bool take_words(const struct strings *words, json_object *list, struct error *error)
{
    const char *mark = words->count > 1 ? words->items[1] : "";

    if (text_fits(words->items[0], "format"))
        return strtol(mark, NULL, 10) == WELL_KNOWN_FORMAT ||
               error_set(error, "it has format %.20s, and this version reads format %d", mark,
                         WELL_KNOWN_FORMAT);

    const char *host = host_of(words->items[0]);

    if (!*host || host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789.:_-")] || words->count > 2 ||
        (*mark && !text_fits_any(mark, "shared actionable")))
        return error_set(error,
                         "expected one name or address, and then perhaps \"shared\" or \"actionable\"");
    json_put_int(list, host,
                 !*mark                      ? HOST_WELL_KNOWN
                 : text_fits(mark, "shared") ? HOST_SHARED
                                             : HOST_UNKNOWN);
    return true;
}

bool well_known_read(const char *path, json_object *list, struct error *error)
{
    struct buffer text = {0};
    bool ok = read_text_file(path, LIMIT_RULE_FILE_BYTES, &text, error);
    size_t number = 0;

    text_tidy_typed(&text);
    for (char *rest = (char *)text.data; ok && rest;) {
        char *line = strsep(&rest, "\n");
        struct strings words = {0};

        number++;
        strings_split(&words, strsep(&line, "#"), " \t\r=,\"'");
        ok = !words.count || take_words(&words, list, error) ||
             error_prefix(error, "%s, line %zu", path, number);
        strings_free(&words);
    }
    if (!ok)
        error->refused = true;
    buffer_free(&text);
    return ok;
}

enum standing_of_host well_known_find(json_object *list, const char *host)
{
    while (!json_get(list, host) && strchr(host, '.'))
        host = strchr(host, '.') + 1;
    return (enum standing_of_host)json_int(list, host);
}
