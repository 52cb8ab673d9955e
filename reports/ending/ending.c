#include "reports/ending/inside.h"

#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "reports/model/programs.h"

#define CAUSES_OF_A_KIND 3
#define NAME_BYTES 100

/* These pass on whatever they are given, and ask for nothing. */
#define RELAYS "nc nc.* ncat netcat socat ssh openssl telnet"

void ending_add(const struct ending *ending, const char *cause, json_object *process, char *text,
                const char *advice)
{
    size_t alike = 0;

    for (size_t i = 0; i < json_count(ending->causes); i++)
        alike += json_text_is(json_at(ending->causes, i), "cause", cause);
    if (alike < CAUSES_OF_A_KIND && !json_find(ending->causes, "text", text)) {
        json_object *row = json_append(ending->causes, json_object_new_object());

        json_set_text(row, "cause", cause);
        json_set(row, "process", processes_reference(json_int(process, "id")));
        json_set_text(row, "text", text);
        json_set_text(row, "advice", advice);
    }
    free(text);
}

json_object *ending_process(const struct ending *ending, int64_t id)
{
    return json_at(ending->behaviour->processes, (size_t)id - 1);
}

char *ending_subject(json_object *process)
{
    char *file = programs_file(process);
    const char *name = path_name(file);
    char *subject = json_int(process, "id") <= 1
                        ? xstrdup("It")
                        : xasprintf("Its process %.*s", (int)text_prefix_length(name, NAME_BYTES), name);

    free(file);
    return subject;
}

static void add_about(const struct ending *ending, const char *cause, json_object *process, const char *what,
                      const char *advice)
{
    char *subject = ending_subject(process);

    ending_add(ending, cause, process, xasprintf("%s %s.", subject, what), advice);
    free(subject);
}

static void find_shortages(const struct ending *ending)
{
    json_object *shortages = ending->behaviour->hindrances.shortages;

    for (size_t i = 0; i < json_count(shortages); i++) {
        const char *what = json_as_text(json_at(shortages, i));

        ending_add(ending, what, NULL, xasprintf("The guest ran out of %s.", what),
                   "Re-run with an --image whose recipe sets a larger `memory`, which also holds its files.");
    }
}

static void find_unanswered(const struct ending *ending)
{
    json_object_object_foreach (ending->behaviour->hindrances.questions, id, unused) {
        json_object *process = ending_process(ending, strtol(id, NULL, 10));

        (void)unused;
        if (!text_fits_any(path_name(json_text(process, "exe")), RELAYS))
            add_about(ending, "question", process, "read its standard input, and got no answer",
                      "Re-run with --stdin and a file of answers.");
    }
}

/* A long list of files hides nothing, but a long script does. */
static void find_cut_scripts(const struct ending *ending)
{
    json_object_object_foreach (ending->behaviour->hindrances.cut, id, unused) {
        json_object *process = ending_process(ending, strtol(id, NULL, 10));

        (void)unused;
        if (programs_is_interpreter(process) && !json_flag(process, "script"))
            add_about(ending, "long-command", process,
                      "had a command line that was too long for the rules to read",
                      "Save that command as a script, and submit it.");
    }
}

json_object *ending_list_causes(const struct evidence *evidence, const struct behaviour *behaviour,
                                json_object *run)
{
    struct ending ending = {evidence, behaviour, run, json_object_new_array()};

    find_shortages(&ending);
    if (json_text_is(run, "outcome", OUTCOME_NOT_EXECUTED))
        return ending.causes;
    find_unanswered(&ending);
    ending_find_errors(&ending);
    ending_find_survivors(&ending);
    find_cut_scripts(&ending);
    return ending.causes;
}
