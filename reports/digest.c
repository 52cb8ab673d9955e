#include "reports/digest.h"

#include <string.h>

#include "common/text.h"
#include "reports/model/files.h"

/* A line is its kind and the JSON of the named members. */
static void add_lines(struct strings *lines, const char *kind, json_object *list, const char *const *keys)
{
    for (size_t i = 0; i < json_count(list); i++) {
        if (json_flag(json_at(list, i), "scan"))
            continue;

        json_object *part = json_object_new_object();

        for (const char *const *key = keys; *key; key++)
            json_share(part, *key, json_at(list, i));
        if (json_get(json_at(list, i), "name"))
            json_put_text(part, "dst", json_text(json_at(list, i), "name"));
        strings_add(lines, "%s %s", kind, json_compact(part));
        json_object_put(part);
    }
}

static void add_changes(struct strings *lines, const char *path, json_object *operations)
{
    size_t pid_length = text_starts_with(path, "/proc/") ? strspn(path + strlen("/proc/"), "0123456789") : 0;

    for (size_t i = 0; i < json_count(operations); i++) {
        const char *operation = json_as_text(json_at(operations, i));

        if (files_is_change(operation))
            strings_add(lines, "%s %s%s", operation, pid_length ? "/proc/PID" : "",
                        pid_length ? path + strlen("/proc/") + pid_length : path);
    }
}

struct digest behaviour_digest(const struct behaviour *behaviour)
{
    json_object *network = behaviour->network;
    struct strings lines = {0};
    struct buffer text = {0};

    add_lines(&lines, "run", behaviour->processes, (const char *[]){"exe", "argv", NULL});
    add_lines(&lines, "contact", json_get(network, "connections"),
              (const char *[]){"proto", "dst", "dport", NULL});
    add_lines(&lines, "listen", json_get(network, "listening"), (const char *[]){"proto", NULL});
    add_lines(&lines, "act", behaviour->actions, (const char *[]){"action", NULL});
    add_lines(&lines, "ask", json_get(network, "dns"), (const char *[]){"query", NULL});
    for (size_t i = 0; i < json_count(behaviour->files); i++) {
        json_object *file = json_at(behaviour->files, i);

        if (!json_flag(file, "changed"))
            continue;
        add_changes(&lines, json_text(file, "path"), json_get(file, "ops"));
        add_changes(&lines, json_text(file, "path"), json_get(file, "failed"));
    }
    strings_sort(&lines);
    for (size_t i = 0; i < lines.count; i++)
        if (i == 0 || strcmp(lines.items[i], lines.items[i - 1]) != 0)
            buffer_add(&text, lines.items[i], strlen(lines.items[i]) + 1);

    struct digest digest = digest_with("SHA256", text.data, text.length);

    buffer_free(&text);
    strings_free(&lines);
    return digest;
}
