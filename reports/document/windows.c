/* The report's `windows`. */
#include "reports/document/sections.h"

#define WHO_AND_WHEN AS("process", it->process->id), TIME("t", it->time)

/* clang-format off */
WRITER(service, struct autostart, IS(name), IS(title), IS(command), IS(start), IS(driver), IS(key), WHO_AND_WHEN)
WRITER(task, struct autostart, IS(name), IS(command), IS(schedule), WHO_AND_WHEN)
WRITER(mutex, struct desktop_object, IS(name), WHO_AND_WHEN, IS(created))
WRITER(window, struct desktop_object, AS("title", it->name), WHO_AND_WHEN)
WRITER(screenshot, struct desktop_object, IS(width), IS(height), IS(png), WHO_AND_WHEN)
WRITER(named, struct desktop_object, IS(name), WHO_AND_WHEN)
WRITER(injection, struct injection, IS(technique), WHO_AND_WHEN, IS(target), IS(target_name), IS(steps), IS(bytes))
/* clang-format on */

static json_object *call(const void *row)
{
    const struct api_call *it = row;
    json_object *arguments = json_object_new_object();

    FOR_EACH (const char, argument, it->arguments) {
        char **parts = g_strsplit(argument, "=", 2);

        if (*parts && parts[1])
            json_set_text(arguments, parts[0], parts[1]);
        g_strfreev(parts);
    }
    return OBJECT(IS(category), IS(name), {"arguments", arguments}, IS(result), WHO_AND_WHEN, IS(thread),
                  IS(count));
}

json_object *section_windows(const struct windows *it)
{
    return OBJECT(ROWS("services", it->services.rows, service), ROWS("tasks", it->tasks.rows, task),
                  ROWS("mutexes", it->mutexes.rows, mutex), ROWS("windows", it->windows.rows, window),
                  ROWS("screenshots", it->screenshots, screenshot), IS(obstacles), IS(messages), IS(wine),
                  ROWS("pressed", it->pressed.rows, named), ROWS("pipes", it->pipes.rows, named),
                  ROWS("libraries", it->libraries.rows, named),
                  ROWS("injections", it->injections.rows, injection), ROWS("calls", it->calls.rows, call));
}
