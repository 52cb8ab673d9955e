#include "capture/decode/redis.h"

#include <string.h>

#include "capture/decode/stream.h"
#include "common/limits.h"
#include "common/text.h"

static bool take_count(struct cursor *stream, size_t *count)
{
    char *line = line_take(stream);

    *count = line && *line ? strtoul(line + 1, NULL, 10) : 0;
    free(line);
    return line != NULL;
}

static void add_word(struct strings *words, struct cursor bytes)
{
    struct buffer text = {0};

    text_escape(&text, bytes.data, bytes.left);
    if (words->count < LIMIT_REPORT_ITEMS)
        strings_add(words, "%s", buffer_text(&text));
    buffer_free(&text);
}

static bool take_array(struct cursor *stream, struct strings *words)
{
    size_t count, length;
    bool ok = take_count(stream, &count);

    for (size_t i = 0; ok && i < count; i++) {
        const uint8_t *word;

        ok = take_count(stream, &length) && (word = cursor_take(stream, length)) && cursor_take(stream, 2);
        if (ok)
            add_word(words, (struct cursor){word, length});
    }
    return ok;
}

static bool take_plain(struct cursor *stream, struct strings *words)
{
    char *line = line_take(stream), *rest;
    bool is_whole = line != NULL;

    for (char *word = line ? strtok_r(line, " ", &rest) : NULL; word; word = strtok_r(NULL, " ", &rest))
        add_word(words, cursor_of_text(word));
    free(line);
    return is_whole;
}

bool redis_take(struct cursor *stream, struct strings *words)
{
    struct cursor rest = *stream;
    bool is_whole = cursor_starts_with(rest, "*") ? take_array(&rest, words) : take_plain(&rest, words);

    if (is_whole)
        *stream = rest;
    else
        strings_free(words);
    return is_whole;
}
