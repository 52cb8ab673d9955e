#include "reports/outcome.h"

#include <errno.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"

#define LOADER_FAILURE "error while loading shared libraries: "
#define CANNOT_RUN_STATUS 127

/* The kernel gives one error for a missing program and a missing interpreter, but opens each in turn. */
static const char *missing_interpreter(json_object *files)
{
    for (size_t i = 0; i < json_count(files); i++) {
        json_object *file = json_at(files, i);

        if (json_has_text(json_get(file, "failed"), "execute") && !json_count(json_get(file, "ops")))
            return json_text(file, "path");
    }
    return NULL;
}

static char *explain_start(json_object *record, const struct behaviour *behaviour)
{
    int64_t cause = json_int(record, "start_error");

    if (cause == ENOENT && missing_interpreter(behaviour->files))
        return xasprintf("its interpreter %s is not in the guest", missing_interpreter(behaviour->files));
    if (cause == ENOEXEC)
        return xasprintf("the guest cannot run a file of this kind: %s",
                         json_text(json_get(record, "sample"), "type"));
    return NULL;
}

/* To the kernel, a program whose loader gives up did start. So did the env of "#!/usr/bin/env". */
static char *explain_early_exit(const struct behaviour *behaviour)
{
    json_object *only = json_at(behaviour->processes, 0);
    struct buffer complaint = {0};
    char *reason = NULL;

    if (json_count(behaviour->processes) != 1 || json_int(only, "exit") != CANNOT_RUN_STATUS)
        return NULL;
    text_escape(&complaint, behaviour->output[1].data, behaviour->output[1].length);

    const char *library = strstr(buffer_text(&complaint), LOADER_FAILURE);

    if (library) {
        library += strlen(LOADER_FAILURE);
        reason =
            xasprintf("a library that it needs cannot be loaded: %.*s", (int)strcspn(library, "\n"), library);
    } else if (json_text_is(only, "exe", "/usr/bin/env") && !json_text_is(only, "invoked", "/usr/bin/env")) {
        reason = xasprintf("its interpreter %s is not in the guest",
                           json_as_text(json_at(json_get(only, "argv"), 1)));
    }
    buffer_free(&complaint);
    return reason;
}

void outcome_explain(json_object *run, json_object *record, const struct behaviour *behaviour)
{
    char *reason = json_text_is(record, "outcome", OUTCOME_NOT_EXECUTED) ? explain_start(record, behaviour)
                   : json_text_is(record, "outcome", OUTCOME_COMPLETED)  ? explain_early_exit(behaviour)
                                                                         : NULL;

    json_put_text(run, "outcome", reason ? OUTCOME_NOT_EXECUTED : json_text(record, "outcome"));
    json_put_text(run, "reason", reason ? reason : json_text(record, "reason"));
    free(reason);
}
