/* Follows the markers of the requests that a PHP script was sent. */
#include <string.h>

#include "reports/packages/packages.h"

/* The marker is a command. Inside quotes it was only passed on as a text. */
static const struct process *find_evaluator(const struct model *model, const char *marker)
{
    const char *command = arena_printf(model->arena, "/bin/echo %s;", marker);

    FOR_EACH (const struct script, script, model->scripts.all) {
        const uint8_t *found =
            text_is(script->language, "php") && !script->path && script->bytes.length
                ? memmem(script->bytes.data, script->bytes.length, command, strlen(command))
                : NULL;

        if (found && (found == script->bytes.data || !strchr("'\"", found[-1])))
            return script->process;
    }
    return NULL;
}

static const struct process *find_echo(const struct model *model, const char *marker)
{
    FOR_EACH (const struct process, process, model->tree.listed)
        if (text_is(process->program.exe, "/usr/bin/echo") &&
            text_is(list_text(process->program.argv, 1), marker))
            return process;
    return NULL;
}

void package_finish(struct model *model)
{
    FOR_EACH (struct web_request, request, model->package.requests) {
        const struct process *echo = find_echo(model, request->marker),
                             *found = echo ?: find_evaluator(model, request->marker);

        request->reached = echo ? "shell" : found ? "eval" : NULL;
        request->process = found ?: &no_process;
    }
}

void package_observe(struct observer *observer)
{
    const struct package *package = &observer->model->package;

    for (size_t i = 0; i < list_count(package->requests); i++) {
        const struct web_request *request = list_at(package->requests, i);

        if (!request->reached)
            continue;

        struct fact *fact = observer_begin(observer, SOURCE_WEB_REQUEST, request->process, request->time);

        fact_add(fact, FIELD_REACHED, request->reached);
        fact->subject = (struct subject){
            "/package/requests",
            (int64_t)i,
            {"a command sent in ", request->parameters,
             text_is(request->reached, "shell") ? " was run by a shell" : " was given to eval"}};
        observer_submit(observer);
    }
}
