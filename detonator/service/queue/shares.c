/* Whose task runs next. Priority orders one submitter's tasks, and submitters share the workers' time. */
#include <string.h>

#include "common/text.h"
#include "detonator/service/queue/inside.h"

int64_t queue_allowance(const struct strings *settings, const char *submitter, int64_t fallback)
{
    for (size_t i = 0; settings && i < settings->count; i++) {
        const char *setting = settings->items[i], *mark = strrchr(setting, '=');
        size_t length = mark ? (size_t)(mark - setting) : 0;

        while (length && setting[length - 1] == ' ')
            length--;

        char *pattern = xasprintf("%.*s", (int)length, setting);
        bool fits = !mark || text_fits(submitter, pattern);

        free(pattern);
        if (fits)
            return strtoll(mark ? mark + 1 : setting, NULL, 10);
    }
    return fallback;
}

static int by_turn(const void *one, const void *other)
{
    json_object *first = *(json_object *const *)one, *second = *(json_object *const *)other;
    int64_t used[] = {json_int(first, "used"), json_int(second, "used")},
            top[] = {json_int(first, "top"), json_int(second, "top")};

    return used[0] != used[1] ? (used[0] > used[1]) - (used[0] < used[1])
                              : (top[0] < top[1]) - (top[0] > top[1]);
}

int64_t shares_choose_task(struct queue *queue, const char *offers)
{
    struct value now = NUMBER(database_now(queue->database));
    json_object *waiting = ROWS(queue->database, "waiting submitters", TEXT(NULL));

    if (json_count(waiting) > 1) {
        json_object *uses = ROWS(queue->database, "recent use", now);

        FOR_EACH_ROW (row, waiting) {
            const char *submitter = json_text(row, "submitter");

            json_set_int(row, "used",
                         json_int(json_find(uses, "submitter", submitter), "used") /
                             queue_allowance(queue->site.shares, submitter, 1));
        }
        json_object_array_sort(waiting, by_turn);
    }
    FOR_EACH_ROW (row, waiting) {
        int64_t id =
            json_int(ROW(queue->database, "next in line", now, TEXT(offers), member(row, "submitter")), "id");

        if (id)
            return id;
    }
    return 0;
}
