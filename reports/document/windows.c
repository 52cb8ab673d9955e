/* The report's `windows`. */
#include "reports/document/sections.h"

#define WHO_AND_WHEN AS("process", it->process->id), TIME("t", it->time)

/* clang-format off */
WRITER(service, struct autostart, IS(name), IS(title), IS(command), IS(start), IS(driver), IS(key), WHO_AND_WHEN)
WRITER(task, struct autostart, IS(name), IS(command), IS(schedule), WHO_AND_WHEN)
WRITER(mutex, struct desktop_object, IS(name), WHO_AND_WHEN, IS(created))
WRITER(window, struct desktop_object, AS("title", it->name), WHO_AND_WHEN)
WRITER(screenshot, struct desktop_object, IS(width), IS(height), IS(png), WHO_AND_WHEN)
/* clang-format on */

json_object *section_windows(const struct windows *it)
{
    return OBJECT(ROWS("services", it->services.rows, service), ROWS("tasks", it->tasks.rows, task),
                  ROWS("mutexes", it->mutexes.rows, mutex), ROWS("windows", it->windows.rows, window),
                  ROWS("screenshots", it->screenshots, screenshot), IS(obstacles), IS(messages));
}
