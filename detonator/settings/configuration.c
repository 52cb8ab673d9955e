#include "detonator/settings/configuration.h"

#include <ini.h>
#include <string.h>
#include <unistd.h>

#include "common/io.h"
#include "common/limits.h"
#include "common/text.h"

#define FILE_NAME "detonator.conf"
#define MAX_FILE_BYTES (64 * KIB)

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

/* NULL if neither the variable nor HOME is set. */
static char *user_folder(const char *name, const char *below_home)
{
    if (variable(name))
        return xasprintf("%s/detonator", variable(name));
    return variable("HOME") ? xasprintf("%s/%s/detonator", variable("HOME"), below_home) : NULL;
}

char *configuration_find_home(struct error *error)
{
    char *home = variable("DETONATOR_HOME") ? xstrdup(variable("DETONATOR_HOME"))
                                            : user_folder("XDG_STATE_HOME", ".local/state");

    if (!home)
        error_refuse(error, "there is nowhere to keep state; set DETONATOR_HOME");
    if (!home || *home == '/')
        return home;

    char *here = get_current_dir_name(), *absolute = here ? xasprintf("%s/%s", here, home) : NULL;

    if (!absolute)
        error_system(error, "cannot find the working folder");
    free(here);
    free(home);
    return absolute;
}

char *configuration_find_file(const char *home)
{
    char *own = user_folder("XDG_CONFIG_HOME", ".config"), *found = NULL;
    const char *const folders[] = {home, own, "/etc/detonator"};

    for (size_t i = 0; !found && i < COUNT_OF(folders); i++) {
        found = folders[i] ? xasprintf("%s/" FILE_NAME, folders[i]) : NULL;
        if (found && access(found, F_OK) < 0) {
            free(found);
            found = NULL;
        }
    }
    free(own);
    return found;
}

struct reading {
    const char *path;
    struct cursor rest;
    int line;
    struct options options;
    struct error *error;
    bool failed;
};

static void set_option(struct reading *reading, enum option_id id, const char *value)
{
    const struct option_description *option = option_describe(id);
    bool is_path = option->value && text_fits_any(option->value, "PATH FILE DIR");
    char *whole = is_path ? path_beside(reading->path, value) : xstrdup(value);
    char *origin = xasprintf("%s, line %d: %s", reading->path, reading->line, option->name);

    options_add(&reading->options, id, whole, origin);
    free(origin);
    free(whole);
}

static bool take_value(struct reading *reading, const char *name, const char *value)
{
    enum option_id id = option_find(name, strlen(name));

    if (strcasecmp(name, "format") == 0)
        return strtol(value, NULL, 10) == CONFIGURATION_FORMAT ||
               error_refuse(reading->error, "it has format %s, and this version reads format %d", value,
                            CONFIGURATION_FORMAT);
    if (id == OPTION_COUNT || !option_describe(id)->is_setting)
        return error_refuse(reading->error, "there is no setting \"%s\"", name);
    if (!*value)
        return error_refuse(reading->error, "%s has no value", name);
    set_option(reading, id, value);
    return true;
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

bool configuration_read(const char *path, struct options *options, struct error *error)
{
    struct reading reading = {.path = path, .error = error};
    struct buffer text = {0};
    bool ok = read_text_file(path, MAX_FILE_BYTES, &text, error);
    int bad_line = ok ? parse(&text, &reading) : 0;

    if (bad_line && !reading.failed)
        error_set(error, "expected NAME = VALUE");
    if (bad_line)
        ok = error_prefix(error, "%s, line %d", path, bad_line);
    if (!ok)
        error->refused = true;
    options_inherit(options, &reading.options);
    options_free(&reading.options);
    buffer_free(&text);
    return ok;
}
