#include "detonator/settings/configuration.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/io.h"
#include "common/parsing/settings_file.h"
#include "common/text.h"

#define FILE_NAME "detonator.conf"
#define SERVICE_HOME "/var/lib/detonator"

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
    struct stat folder;
    bool is_services = geteuid() != 0 && stat(SERVICE_HOME, &folder) == 0 && folder.st_uid == geteuid();
    char *home = variable("DETONATOR_HOME") ? xstrdup(variable("DETONATOR_HOME"))
                 : is_services              ? xstrdup(SERVICE_HOME)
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
    struct options options;
};

static bool take_setting(void *context, int line, const char *name, const char *value, struct error *error)
{
    struct reading *reading = context;
    enum option_id id = option_find(name, strlen(name));

    if (id == OPTION_COUNT || !option_describe(id)->is_setting)
        return error_refuse(error, "there is no setting \"%s\"", name);

    const struct option_description *option = option_describe(id);
    bool is_path = option->value && text_fits_any(option->value, "PATH FILE DIR");
    char *whole = is_path ? path_beside(reading->path, value) : xstrdup(value);
    char *origin = xasprintf("%s, line %d: %s", reading->path, line, option->name);

    options_add(&reading->options, id, whole, origin);
    free(origin);
    free(whole);
    return true;
}

bool configuration_read(const char *path, struct options *options, struct error *error)
{
    struct reading reading = {.path = path};
    bool ok = settings_file_read(path, CONFIGURATION_FORMAT, take_setting, &reading, error);

    options_inherit(options, &reading.options);
    options_free(&reading.options);
    return ok;
}
