#include "common/parsing/code_pages.h"

#include <iconv.h>
#include <string.h>

#include "common/memory.h"
#include "common/parsing/pattern.h"

/* Most bytes are valid in all of them, so each is known by its commonest letters. The first that fits counts.
 */
static const struct code_page {
    const char *name, *usual;
} code_pages[] = {
    {"UTF-8", "^"},
    {"GBK", "^(?:[\\x01-\\x7f]|[\\xa1-\\xa3\\xb0-\\xf7][\\xa1-\\xfe])++$"},
    {"CP932", "^(?=.*(?:[\\x81-\\x9f].){2})(?:[\\x01-\\x7f]|[\\x81-\\x83\\x88-\\x9f][\\x40-\\xfc])++$"},
    {"GBK", "^(?=.*(?:[\\xb0-\\xf7][\\xa1-\\xfe]){2})"},
    {"CP437", "^"},
};

/* Returns NULL unless all of it is valid. */
static char *convert(const char *name, const char *code_page)
{
    iconv_t converter = iconv_open("UTF-8", code_page);
    size_t left = strlen(name), room = 3 * left;

    if ((intptr_t)converter == -1)
        return NULL;

    char *converted = xcalloc(room + 1, 1), *end = converted;
    bool ok = iconv(converter, (char **)&name, &left, &end, &room) != (size_t)-1;

    iconv_close(converter);
    if (!ok)
        free(converted);
    return ok ? converted : NULL;
}

char *code_pages_convert(const char *name, bool is_archived)
{
    struct cursor bytes = {(const uint8_t *)name, strlen(name)};
    char *converted = NULL;

    for (size_t i = 0; !converted && i < COUNT_OF(code_pages) - !is_archived; i++)
        if (pattern_is_in(code_pages[i].usual, bytes, NULL))
            converted = convert(name, code_pages[i].name);
    return converted ? converted : xstrdup(name);
}
