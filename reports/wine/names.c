/* Paths and places in the registry, as Windows names them. */
#include "common/windows_text.h"
#include "reports/wine/inside.h"

const char *wine_path(struct arena *arena, const char *path)
{
    char *bytes = text_unescaped(path), *name = windows_path_of(bytes);

    path = arena_bytes(arena, name) ?: path;
    free(name);
    free(bytes);
    return path;
}

const char *registry_identify(const struct act *act)
{
    const struct event *event = act->event;

    return arena_printf(act->arena, "%s\n%s\n%s\n%s\n%d", event->op, event->key, event->name, event->value,
                        event->result < 0);
}

const char *registry_place(struct arena *arena, const char *key, const char *name)
{
    return name && *name ? arena_printf(arena, "%s\\%s", key, name) : key;
}
