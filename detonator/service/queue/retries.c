/* Running an inconclusive task again with the option that its report suggests. */
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/service/queue/inside.h"

/* The suggestion comes out of a jail, so it must not be able to choose the real internet, say. */
static bool is_allowed(const char *option, const char *value)
{
    long seconds = value[strspn(value, "0123456789")] ? 0 : strtol(value, NULL, 10);

    if (text_is(option, "net"))
        return text_is(value, "simulated");
    return seconds > 0 && seconds <= (text_is(option, "timeout")      ? LIMIT_RETRY_SECONDS
                                      : text_is(option, "guest-time") ? LIMIT_RUN_SECONDS
                                                                      : 0);
}

static json_object *describe(int64_t other, json_object *suggestion, int64_t number)
{
    json_object *detail = json_object_new_object();

    json_set_int(detail, "task", other);
    json_set_text(detail, "option", json_text(suggestion, "option"));
    json_set_text(detail, "value", json_text(suggestion, "value"));
    json_set_int(detail, "number", number);
    return detail;
}

/* A batch compares runs under chosen options, so its tasks are left as they are. */
void task_retry(struct queue *queue, int64_t id, json_object *suggestion, unsigned most)
{
    const char *option = json_text(suggestion, "option"), *value = json_text(suggestion, "value");

    if (!is_allowed(option, value))
        return;

    json_object *order = ROW(queue->database, "task", NUMBER(id));
    json_object *history = ROWS(queue->database, "history", NUMBER(id));
    int64_t number = json_int(history_find(history, NOTE_RETRY), "number") + 1;

    if (!order || json_member(order, "batch") || number > most)
        return;
    json_set_text(text_is(option, "net") ? order : json_member(order, "options"), option, value);
    json_set_int(order, "parent", id);

    int64_t retry = task_add(queue, order, json_text(order, "submitter"), NULL, 0);

    task_note(queue, retry, NOTE_RETRY, NULL, describe(id, suggestion, number));
    task_note(queue, id, NOTE_RETRIED, NULL, describe(retry, suggestion, number));
}
