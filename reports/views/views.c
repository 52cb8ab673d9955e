#include "reports/views/views.h"

#include "common/text.h"
#include "common/windows_text.h"
#include "introspection/receiver/events.h"
#include "reports/views/view.h"

#include <stdlib.h>
#include <string.h>

struct views {
    struct audience audience;
    struct emulator_view emulator;
    struct wine_view wine;
};

struct views *views_make(struct audience audience)
{
    struct views *views = xcalloc(1, sizeof *views);

    *views = (struct views){.audience = audience,
                            .emulator = {.images = json_object_new_object()},
                            .wine = {.images = json_object_new_object(),
                                     .service_owners = json_object_new_object(),
                                     .spellings = json_object_new_object(),
                                     .changed = json_object_new_array()}};
    return views;
}

void views_free(struct views *views)
{
    json_object_put(views->emulator.images);
    json_object_put(views->emulator.opened);
    json_object_put(views->wine.previous);
    json_object_put(views->wine.images);
    json_object_put(views->wine.service_owners);
    json_object_put(views->wine.spellings);
    json_object_put(views->wine.changed);
    free(views);
}

void views_take(struct views *views, json_object *event)
{
    if (emulator_view_take(&views->emulator, event))
        wine_view_take(&views->wine, event, views->audience);
}

static void take(void *views, json_object *event)
{
    views_take(views, event);
}

size_t views_read_events(const struct evidence *evidence, void (*visit)(void *context, json_object *event),
                         void *context)
{
    struct views *views = views_make((struct audience){visit, context});
    size_t damaged = (evidence->is_mapped ? events_read_mapped : events_read)(evidence->events, take, views);

    views_free(views);
    return damaged;
}

char *views_name_path(const char *path)
{
    char *bytes = text_unescaped(path), *name = windows_path_of(bytes);
    struct buffer text = {0};

    if (name)
        text_escape(&text, name, strlen(name));
    else
        buffer_add_text(&text, path);
    free(name);
    free(bytes);
    return buffer_release(&text);
}
