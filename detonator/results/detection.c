#include "detonator/results/detection.h"

#include <fcntl.h>

#include "common/clock.h"
#include "common/jail/spawn.h"
#include "common/limits.h"
#include "common/stored/json.h"
#include "common/text.h"
#include "detonator/results/rule_plan.h"
#include "reports/suricata/role.h"

/* Suricata takes a byte order mark for part of the first rule. */
static int join_rules(const struct buffer *plan, struct error *error)
{
    struct buffer all = {0}, text = {0};
    bool ok = true;

    for (const char *entry = NULL; ok && (entry = rule_plan_next(plan, entry)); buffer_clear(&text)) {
        ok = *entry != PLAN_SURICATA ||
             read_file(AT_FDCWD, entry + 1, 4 * LIMIT_RULE_FILE_BYTES, &text, error);
        text_convert_utf16(&text);
        text_end_lines_with_lf(&text);
        if (text.length)
            buffer_printf(&all, "%s\n",
                          buffer_text(&text) + (text_starts_with(buffer_text(&text), TEXT_BYTE_ORDER_MARK)
                                                    ? sizeof TEXT_BYTE_ORDER_MARK - 1
                                                    : 0));
    }

    int fd = ok ? memory_file(all.data, all.length, error) : -1;

    buffer_free(&text);
    buffer_free(&all);
    return fd;
}

void detection_run(const struct buffer *plan, const struct buffer *capture, struct buffer *lines)
{
    struct error error;
    char *program = rule_plan_find_suricata(&error);
    int fds[DETECTOR_FILES] = {-1, -1};
    struct role *role =
        program && (fds[DETECTOR_RULES] = join_rules(plan, &error)) >= 0 &&
                (fds[DETECTOR_CAPTURE] = memory_file(capture->data, capture->length, &error)) >= 0
            ? role_spawn(ROLE_DETECTOR, (char *[]){program, NULL}, fds, DETECTOR_FILES, &error)
            : NULL;

    if (!role ||
        !role_collect(role, DETECTOR_LINES, LIMIT_ALERTS_BYTES, LIMIT_DETECTOR_SECONDS, lines, &error)) {
        json_object *failure = json_object_new_object();

        json_set_bytes(failure, "error", error.message);
        buffer_clear(lines);
        buffer_printf(lines, "%s\n", json_compact(failure));
        json_object_put(failure);
    }
    role_end(role);
    close_fd(&fds[DETECTOR_RULES]);
    close_fd(&fds[DETECTOR_CAPTURE]);
    free(program);
}
