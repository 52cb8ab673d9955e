#include "images/recipe.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/parsing/settings_file.h"
#include "common/text.h"
#include "images/names.h"
#include "vmm/machine.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define MOST_BUILD_MIB 65536

static bool is_made_of(const char *word, const char *first, const char *others, size_t longest)
{
    return strchr(first, *word) && !word[strspn(word, others)] && strlen(word) <= longest;
}

static bool is_package(const char *word)
{
    return is_made_of(word, LETTERS DIGITS, LETTERS DIGITS "+-.:", 100);
}

static bool is_host(const char *word)
{
    return is_made_of(word, LETTERS DIGITS, LETTERS DIGITS "-.", 63);
}

static bool is_user(const char *word)
{
    return is_made_of(word, LETTERS "_", LETTERS DIGITS "_-.", 32);
}

static bool is_mib(const char *word, long most)
{
    return is_made_of(word, DIGITS, DIGITS, 6) && strtol(word, NULL, 10) >= MACHINE_MIN_MIB &&
           strtol(word, NULL, 10) <= most;
}

static bool is_memory(const char *word)
{
    return is_mib(word, MACHINE_LOW_MIB);
}

static bool is_build_memory(const char *word)
{
    return is_mib(word, MOST_BUILD_MIB);
}

static bool is_platform(const char *word)
{
    return text_fits_any(word, "foreign windows desktop developer");
}

_Static_assert(MACHINE_MIN_MIB == 128 && MACHINE_LOW_MIB == 3072, "the table names the limits");

static const struct setting {
    const char *name, *spellings;
    bool is_list;
    bool (*is_right)(const char *word);
    const char *wanted;
} settings[] = {
    {"base", "base", false, image_is_label, "the name of an image"},
    {"suite", "suite", false, is_host, "a Debian suite"},
    {"packages", "packages package", true, is_package, "names of Debian packages"},
    {"users", "users user", true, is_user, "names of users"},
    {"hostname", "hostname host-name host_name", false, is_host, "a host name"},
    {"memory", "memory", false, is_memory, "a number of MiB from 128 to 3072"},
    {"build_memory", "build-memory build_memory", false, is_build_memory, "a number of MiB from 128 up"},
    {"runs", "runs", true, is_platform, "foreign, windows, desktop or developer"},
};

static bool take_setting(void *context, int line, const char *name, const char *value, struct error *error)
{
    const struct setting *setting = settings;
    struct strings words = {0};

    (void)line;
    while (setting < settings + COUNT_OF(settings) && !text_fits_any(name, setting->spellings))
        setting++;
    if (setting == settings + COUNT_OF(settings))
        return error_refuse(error, "there is no setting \"%s\"", name);
    if (!json_member(context, setting->name))
        json_set_array(context, setting->name);
    strings_split(&words, value, " \t,");

    bool ok = words.count == 1 || setting->is_list;

    for (size_t i = 0; ok && i < words.count; i++) {
        text_lower(words.items[i]);
        ok = setting->is_right(words.items[i]);
        json_append_text(json_member(context, setting->name), words.items[i]);
    }
    strings_free(&words);
    return ok || error_refuse(error, "%s is \"%.200s\", but must be %s", name, value, setting->wanted);
}

static bool read_settings(const char *folder, struct recipe *recipe, struct error *error)
{
    char *path = xasprintf("%s/recipe.conf", folder);
    bool ok = settings_file_read(path, RECIPE_FORMAT, take_setting, recipe->settings, error);

    if (ok && json_member(recipe->settings, "base") && json_member(recipe->settings, "suite"))
        ok = error_refuse(error, "%s has a base and a suite; an image has its base's suite", path);
    if (!json_member(recipe->settings, "base") && !json_member(recipe->settings, "suite"))
        json_append_text(json_set_array(recipe->settings, "base"), IMAGE_DEFAULT);
    free(path);
    return ok;
}

static bool take_digest(const char *folder, struct recipe *recipe, struct error *error)
{
    static const char *const parts[] = {"files", "decoys", "setup.sh"};
    struct buffer all = {0};
    bool ok = true;

    buffer_add_text(&all, json_compact(recipe->settings));
    for (size_t i = 0; ok && i < COUNT_OF(parts); i++) {
        char *path = xasprintf("%s/%s", folder, parts[i]);
        struct digest digest = {""};

        ok = access(path, F_OK) < 0 || digest_of_path(path, &digest, error);
        buffer_printf(&all, " %s", digest.hex);
        free(path);
    }
    recipe->digest = digest_of_text(buffer_text(&all));
    buffer_free(&all);
    return ok;
}

static bool read_ready(const char *folder, struct recipe *recipe, struct error *error)
{
    char *path = xasprintf("%s/ready.sh", folder);
    struct buffer text = {0};
    bool ok = access(path, F_OK) < 0 || read_text_file(path, LIMIT_ARGUMENT_BYTES, &text, error);

    text_tidy_typed(&text);
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\r')
            buffer_add(&recipe->ready, &text.data[i], 1);
    buffer_free(&text);
    free(path);
    return ok;
}

bool recipe_read(const char *folder, struct recipe *recipe, struct error *error)
{
    recipe->settings = json_object_new_object();
    return read_settings(folder, recipe, error) && take_digest(folder, recipe, error) &&
           read_ready(folder, recipe, error);
}

void recipe_free(struct recipe *recipe)
{
    json_object_put(recipe->settings);
    buffer_free(&recipe->ready);
}

const char *recipe_word(const struct recipe *recipe, const char *name)
{
    json_object *words = json_member(recipe->settings, name);

    return json_as_text(json_at(words, json_count(words) - 1));
}
