/* A program for another processor, which the kernel hands to qemu-user. */
#include "common/text.h"
#include "reports/views/view.h"

#include <string.h>

#define EMULATOR_START "/usr/bin/qemu-"
#define EMULATOR_END "-static"
#define EMULATORS EMULATOR_START "*" EMULATOR_END

/* The kernel puts the emulator and the program's path before the program's own arguments. */
#define ADDED_ARGUMENTS 2

/* The emulator reads each of these once as it starts. Any later reading is the program's. */
#define STARTING_READS                                                                                       \
    "/proc/sys/vm/* /proc/*/maps /sys/kernel/mm/* /sys/devices/system/cpu/* /usr/*/gconv/* /etc/localtime"

static void take_exec(struct emulator_view *view, json_object *exec)
{
    json_object *argv = json_member(exec, "argv"),
                *image = json_set(view->images, view_key(exec, "image"), json_object_new_object());
    const char *name = json_text(exec, "exe") + strlen(EMULATOR_START),
               *given = json_as_text(json_at(argv, 1));
    bool is_known = view->opened && json_int(view->opened, "image") == json_int(exec, "replaced");

    json_set(exec, "emulator", json_object_new_string_len(name, (int)(strlen(name) - strlen(EMULATOR_END))));
    json_set_flag(exec, "script", !json_text_is(exec, "invoked", given));
    json_set_text(exec, "exe", is_known ? json_text(view->opened, "path") : given);
    json_set_flag(exec, "memfd", text_fits(json_text(exec, "exe"), "*memfd:*"));
    json_set_flag(exec, "deleted", false);
    json_object_array_del_idx(argv, 0, ADDED_ARGUMENTS);
    json_share(image, "exe", exec);
}

/* The emulator's translations are code in writable memory. The program's own code is only data to it. */
static bool is_emulators_own(json_object *image, json_object *event)
{
    const char *path = json_text(event, "path");

    if (json_text_is(event, "event", "code"))
        return true;
    if (!text_fits_any(json_text(event, "event"), "open find") || json_flag(event, "write"))
        return false;
    if (text_starts_with(path, "/etc/qemu-binfmt/") || text_fits(path, EMULATORS))
        return true;
    if (!json_member(image, "exe") || json_member(image, path) || !text_fits_any(path, STARTING_READS))
        return false;
    json_set_flag(image, path, true);
    return true;
}

bool emulator_view_take(struct emulator_view *view, json_object *event)
{
    const char *kind = json_text(event, "event");

    if (json_flag(event, "execute") && text_fits(json_text(event, "path"), EMULATORS))
        return false;
    if (json_flag(event, "execute")) {
        json_object_put(view->opened);
        view->opened = json_object_get(event);
    } else if (strcmp(kind, "exec") == 0 && json_flag(event, "script") &&
               text_fits(json_text(event, "exe"), EMULATORS) &&
               json_count(json_member(event, "argv")) > ADDED_ARGUMENTS) {
        take_exec(view, event);
    } else if (json_object_object_length(view->images) == 0) {
        return true;
    } else if (strcmp(kind, "fork") == 0 && json_member(view->images, view_key(event, "parent"))) {
        json_set(view->images, view_key(event, "image"), json_object_new_object());
    } else if (json_member(view->images, view_key(event, "image"))) {
        return !is_emulators_own(json_member(view->images, view_key(event, "image")), event);
    }
    return true;
}
