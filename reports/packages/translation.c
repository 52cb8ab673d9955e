/*
 * Tells the routine of the package driver and the package managers from the sample's acts. A process has a
 * duty only because the driver started it for that, so no name or path of the sample's choosing gives it one.
 */
#include <string.h>

#include "common/limits.h"
#include "common/packages.h"
#include "reports/packages/packages.h"

#define BUILD_HOOKS "/usr/lib/python3/dist-packages/pip/_vendor/pyproject_hooks/_in_process/_in_process.py"
#define BUILD_FILES "/tmp/pip-* /tmp/tmp*/output.json"
#define SECRETS "/root/* /home/* /etc/*shadow*"
#define MANAGERS_SETTINGS "*/.npmrc */.gitconfig"
#define CHANGES                                                                                              \
    (KIND_BIT(KIND_OPEN) | KIND_BIT(KIND_WRITE) | KIND_BIT(KIND_TRUNCATE) | KIND_BIT(KIND_DELETE) |          \
     KIND_BIT(KIND_MAKE) | KIND_BIT(KIND_RENAME) | KIND_BIT(KIND_LINK) | KIND_BIT(KIND_SYMLINK) |            \
     KIND_BIT(KIND_CHMOD) | KIND_BIT(KIND_CHOWN) | KIND_BIT(KIND_XATTR) | KIND_BIT(KIND_TIMES) |             \
     KIND_BIT(KIND_DROPPED))
#define INNER_WORKINGS                                                                                       \
    (KIND_BIT(KIND_EXEC) | KIND_BIT(KIND_FIND) | KIND_BIT(KIND_NAME) | KIND_BIT(KIND_INQUIRY) |              \
     KIND_BIT(KIND_SCRIPT) | KIND_BIT(KIND_SOCKET) | KIND_BIT(KIND_UNIX_CONNECT))

static enum duty duty_of(const struct package_translator *translator, int64_t instance)
{
    return (enum duty)GPOINTER_TO_SIZE(by_number_get(translator->duties, instance));
}

static bool is_look(const struct event *event)
{
    return event->kind == KIND_OPEN && !(event->flags & (FLAG_WRITE | FLAG_CREATE));
}

static bool is_managers_place(const struct package_translator *translator, const char *path)
{
    return folders_hold(translator->folders, path) || text_fits_any(path, "/dev/null /dev/tty");
}

/* Code of the sample's can run inside a package manager, as a plug-in, so what is out of its way still
 * counts. */
static bool is_managers_routine(const struct package_translator *translator, const struct event *event)
{
    if (is_look(event))
        return event->result < 0 || event->flags & FLAG_FOLDER || !text_fits_any(event->path, SECRETS) ||
               text_fits_any(event->path, MANAGERS_SETTINGS) || is_managers_place(translator, event->path);
    if (KIND_BIT(event->kind) & CHANGES)
        return is_managers_place(translator, event->path) &&
               (!*event->to || is_managers_place(translator, event->to));
    return KIND_BIT(event->kind) & INNER_WORKINGS;
}

static bool is_routine(const struct package_translator *translator, const struct event *event)
{
    switch (event->duty) {
    case DUTY_DRIVER:
        return event->kind != KIND_COMPLAINT;
    case DUTY_MANAGER:
    case DUTY_TOOL:
        return is_managers_routine(translator, event);
    case DUTY_BUILDER:
        return KIND_BIT(event->kind) & CHANGES && !is_look(event) &&
               text_fits_any(event->path, BUILD_FILES) &&
               (!*event->to || text_fits_any(event->to, BUILD_FILES));
    default:
        return false;
    }
}

/* A script cannot name the driver in its #! line and be taken for it. */
static enum duty duty_of_program(struct package_translator *translator, struct event *exec)
{
    enum duty before = duty_of(translator, exec->replaced);

    if (exec->replaced == translator->launcher && !(exec->flags & FLAG_SCRIPT) &&
        text_is(exec->invoked, PACKAGE_PYTHON) &&
        text_is(list_text(exec->argv, PACKAGE_DRIVER_WORD), PACKAGE_DRIVER)) {
        exec->hosted_file = list_text(exec->argv, PACKAGE_SAMPLE_WORD);
        return DUTY_DRIVER;
    }
    if (before == DUTY_DRIVER) {
        exec->phase = translator->phase;
        return translator->duty;
    }
    if (before == DUTY_MANAGER && text_is(list_text(exec->argv, 1), BUILD_HOOKS))
        return DUTY_BUILDER;
    if (before == DUTY_MANAGER && text_is(exec->exe, "/usr/bin/uname"))
        return DUTY_TOOL;
    return before == DUTY_TOOL || before == DUTY_TRIAL ? before : DUTY_SAMPLE;
}

static void take_notice(struct package_translator *translator, struct arena *arena,
                        const struct event *notice)
{
    if (text_is(notice->op, "folder"))
        list_include(arena, &translator->folders, notice->name, LIMIT_REPORT_ITEMS);
    if (!text_is(notice->op, "step"))
        return;
    translator->phase = text_is(notice->name, "install")  ? "install"
                        : text_is(notice->name, "import") ? "import"
                                                          : "run";
    translator->duty = text_is(notice->value, "manager") ? DUTY_MANAGER
                       : text_is(notice->value, "tool")  ? DUTY_TOOL
                       : text_is(notice->value, "trial") ? DUTY_TRIAL
                                                         : DUTY_SAMPLE;
}

bool package_translate(struct package_translator *translator, struct arena *arena, struct event *event)
{
    bool is_exec = event->kind == KIND_EXEC && !event->result;

    if (event->kind == KIND_FORK && event->flags & FLAG_SAMPLE && !translator->launcher)
        translator->launcher = event->instance;
    event->duty = is_exec ? duty_of_program(translator, event)
                          : duty_of(translator, event->kind == KIND_FORK ? event->parent : event->instance);
    if (event->duty && (is_exec || event->kind == KIND_FORK))
        by_number_set(arena, &translator->duties, event->instance, GSIZE_TO_POINTER(event->duty));
    if (event->kind == KIND_NOTICE && event->duty == DUTY_DRIVER)
        take_notice(translator, arena, event);
    event->is_routine = package_is_runtimes_own(translator, arena, event) || is_routine(translator, event);
    return event->kind != KIND_NOTICE || event->duty == DUTY_DRIVER;
}
