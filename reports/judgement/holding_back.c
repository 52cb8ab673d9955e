/* Signs that a sample looked the machine over, and then did not do what it came for. */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/run_folder.h"
#include "reports/judgement/inside.h"
#include "reports/tables/tables.h"

#define SEARCHED_BYTES (4 * MIB)
#define SIZE_RULES "machine_size_*" /* find what reads the processors, the memory or the uptime */
#define SHORT_OUTPUT 200
#define CONDITION                                                                                            \
    "(?m)^[^#\\n]*(?:\\s-(?:lt|le|gt|ge|eq|ne)\\s|\\b(?:if|unless|while|case)\\b|\\(\\(.*[<>]|\\bexit\\b.*[" \
    "<>]|\\b(?:test|grep)\\b.*(?:&&|\\|\\|))"

static size_t count_acts_after(const struct model *model, int64_t time)
{
    size_t acts = 0;

    FOR_EACH (const struct file, file, model->files)
        acts += file->changed && file->time > time && !text_starts_with(file->path, "/dev/");
    FOR_EACH (const struct connection, row, model->network.connections)
        acts += row->at.time > time ? 2 : 0;
    return acts;
}

static bool has_condition(const struct model *model)
{
    FOR_EACH (const struct script, script, model->scripts.listed.rows)
        if (pattern_is_in(CONDITION, buffer_cursor(&script->bytes), NULL))
            return true;
    return false;
}

/*
 * An inventory reads the same things as a check does. But a script that is one decides nothing by them, and a
 * program that is one prints figures. A check may leave a line in a log as it goes.
 */
static bool held_back(const struct model *model, const struct citation *check, bool is_of_size)
{
    const char *output = buffer_text(&model->output[0]);
    size_t acts = count_acts_after(model, MAX(check->time, 0));

    if (is_of_size && model_first_process(model)->program.is_interpreter)
        return acts <= 1 && has_condition(model);
    return !acts && (!*output ||
                     table_finds(&sandbox_words_txt, cursor_first(model->evidence->entry, SEARCHED_BYTES)) ||
                     (is_of_size && strlen(output) < SHORT_OUTPUT &&
                      (!strpbrk(output, "0123456789") || model->record.wait_status > 0)));
}

static const struct citation *find_check(const struct model *model)
{
    FOR_EACH (const struct finding, finding, model->signatures) {
        const struct citation *last = list_at(finding->citations, list_count(finding->citations) - 1);
        bool is_of_size = text_fits(finding->name, SIZE_RULES), is_check = is_of_size;

        FOR_EACH (const char, technique, finding->attack)
            is_check |= table_lists(&sandbox_techniques_txt, technique) && finding->weight >= FULL_WEIGHT;
        if (is_check && last && held_back(model, last, is_of_size))
            return last;
    }
    return NULL;
}

void doubts_find_holding_back(struct model *model)
{
    const struct citation *check = find_check(model);

    if (check)
        ADD_CAVEAT(
            model,
            "It seems to have checked for a sandbox (%s) and then %s, so it may have held back. Re-run with "
            "another --image or --engine, or with the check taken out.",
            check->text, text_is(model->outcome, OUTCOME_COMPLETED) ? "left" : "only waited");
}
