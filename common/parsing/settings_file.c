#include "common/parsing/settings_file.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define MAX_FILE_BYTES (64 * KIB)

struct reading {
    int format, line;
    struct cursor rest;
    setting_taker *take;
    void *context;
    struct error *error;
    bool failed;
};

static bool take_value(struct reading *reading, const char *name, const char *value)
{
    if (strcasecmp(name, "format") == 0)
        return strtol(value, NULL, 10) == reading->format ||
               error_refuse(reading->error, "it has format %s, and this version reads format %d", value,
                            reading->format);
    return *value ? reading->take(reading->context, reading->line, name, value, reading->error)
                  : error_refuse(reading->error, "%s has no value", name);
}

static int take_line(void *context, const char *section, const char *name, const char *raw_value)
{
    struct reading *reading = context;
    char *value = text_unquote(raw_value);

    reading->failed = *section ? !error_refuse(reading->error, "there is no section [%s]", section)
                               : !take_value(reading, name, value);
    free(value);
    return !reading->failed;
}

/* inih tells its handler no line number, so we hand it the lines and count them. */
static char *next_line(char *line, int room, void *context)
{
    struct reading *reading = context;
    const uint8_t *end = memchr(reading->rest.data, '\n', reading->rest.left);
    size_t length = end ? (size_t)(end + 1 - reading->rest.data) : reading->rest.left;

    if (!length || length >= (size_t)room)
        return NULL;
    cursor_copy(&reading->rest, line, length);
    line[length] = '\0';
    reading->line++;
    return line;
}

static int parse(struct buffer *text, struct reading *reading)
{
    text_tidy_typed(text);
    ini_allow_multiline = false;
    ini_stop_on_first_error = true;
    ini_inline_comment_prefixes = "#;";
    ini_max_line = MAX_FILE_BYTES + 3;
    reading->rest = buffer_cursor(text);
    return ini_parse_stream(next_line, reading, take_line, reading);
}

bool settings_file_read(const char *path, int format, setting_taker *take, void *context, struct error *error)
{
    struct reading reading = {.format = format, .take = take, .context = context, .error = error};
    struct buffer text = {0};
    bool ok = read_text_file(path, MAX_FILE_BYTES, &text, error);
    int bad_line = ok ? parse(&text, &reading) : 0;

    if (bad_line && !reading.failed)
        error_set(error, "expected NAME = VALUE");
    if (bad_line)
        ok = error_prefix(error, "%s, line %d", path, bad_line);
    if (!ok)
        error->code = ERROR_REFUSED;
    buffer_free(&text);
    return ok;
}
