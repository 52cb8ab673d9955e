#include "detonator/service/log.h"

#include <string.h>
#include <unistd.h>

#include "common/stored/json.h"
#include "detonator/service/queue/database/date.h"

/* One write for each line keeps those of several processes apart. */
void log_event(const char *event, const struct log_field *fields)
{
    json_object *line = json_object_new_object();

    json_set_text(line, "time", date_text(date_now()).text);
    json_set_text(line, "event", event);
    for (; fields->name; fields++) {
        if (fields->value.is_number)
            json_set_int(line, fields->name, fields->value.number);
        else if (fields->value.text && *fields->value.text)
            json_set_bytes(line, fields->name, fields->value.text);
    }

    char *text = xasprintf("%s\n", json_compact(line));

    write_all(STDERR_FILENO, text, strlen(text));
    free(text);
    json_object_put(line);
}

void log_trouble(const char *event, const struct error *error, struct error *last)
{
    if (strcmp(error->message, last->message) != 0)
        LOG(event, {"reason", TEXT(error->message)});
    *last = *error;
}
