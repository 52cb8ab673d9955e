#include "detonator/intake/archives/names.h"

#include <glib.h>
#include <string.h>

#include "common/memory.h"
#include "common/pattern.h"

/* Most bytes are valid in all of them, so each is known by its commonest letters. The first that fits counts.
 */
static const struct code_page {
    const char *name, *usual;
} code_pages[] = {
    {"GBK", "^(?:[\\x01-\\x7f]|[\\xa1-\\xa3\\xb0-\\xf7][\\xa1-\\xfe])++$"},
    {"CP932", "^(?=.*(?:[\\x81-\\x9f].){2})(?:[\\x01-\\x7f]|[\\x81-\\x83\\x88-\\x9f][\\x40-\\xfc])++$"},
    {"GBK", "^(?=.*(?:[\\xb0-\\xf7][\\xa1-\\xfe]){2})"},
    {"CP437", "^"},
};

char *name_make_legible(const char *name)
{
    struct cursor bytes = {(const uint8_t *)name, strlen(name)};
    char *converted = NULL;

    for (size_t i = 0; !converted && !g_utf8_validate(name, -1, NULL) && i < COUNT_OF(code_pages); i++)
        if (pattern_is_in(code_pages[i].usual, bytes, NULL))
            converted = g_convert(name, -1, "UTF-8", code_pages[i].name, NULL, NULL, NULL);

    char *legible = xstrdup(converted ? converted : name);

    g_free(converted);
    return legible;
}
