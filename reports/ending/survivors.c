/* What was still running when the guest's time was up, and whether it had more to do. */
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"

#include "reports/ending/inside.h"
#include "reports/wine/wine.h"

#define FOR_EVER (SECOND * 86400 * 3650)
#define POLLING (10 * SECOND)
#define SMALL_SCRIPT_BYTES (16 * KIB)
#define AFTER_WAKING 60
#define LONGER_TIMES 6
#define LONGER "Re-run with a longer --guest-time."

/*
 * From outside, a loop that counts to a thousand looks like one that never ends. So only a script's text
 * shows that it merely repeats itself: its first loop is endless, and nothing from there on decides anything.
 */
static bool only_repeats(const struct model *model)
{
    struct cursor script = model->evidence->entry, loop;

    if (script.left > SMALL_SCRIPT_BYTES || !model_first_process(model)->program.is_interpreter ||
        !pattern_is_in("(?ms)^[^#\\n]*?\\b((?:while|until|for)\\b.*)", script, &loop))
        return false;
    return pattern_is_in("^while(?: true\\b| :| True:| 1:| ?\\(1\\)| \\[ 1 ]| sleep \\d)", loop, NULL) &&
           !pattern_is_in(
               "\\b(?:if|case|unless|break|last|exit|return|while|until|for|test|trap|except)\\b|&&|\\|\\||"
               "\\b(?:and|or|sh|bash|source)\\b|\\.\\s*/",
               cursor_from(loop, strlen("while")), NULL) &&
           !pattern_is_in("\\b(?:eval|exec|def|sub|function|lambda|alias)\\b|\\w ?\\(\\) ?\\{", script, NULL);
}

/* A server that looks up now and then has nothing to do until it is called. Nor has one of these tools. */
static bool is_only_polling(const struct model *model, const struct hindrance *sleeper)
{
    bool is_listening = false;

    FOR_EACH (const struct endpoint, listener, model->network.listening.rows)
        is_listening |= listener->process == sleeper->process;
    return sleeper->earlier >= LIMIT_SLEEPS_FOLLOWED &&
           ((is_listening && sleeper->length < POLLING) ||
            text_fits_any(sleeper->process->program.exe, "/usr/bin/tail /usr/bin/watch"));
}

static void suggest_guest_time(struct model *model, double seconds)
{
    if (seconds < LIMIT_RUN_SECONDS)
        model_suggest_retry(model, "guest-time", arena_printf(model->arena, "%.0f", seconds));
}

static void tell_sleeper(struct model *model, const struct hindrance *sleeper)
{
    double left = (double)sleeper->left / SECOND,
           needed = (double)model->duration / SECOND + left + AFTER_WAKING;
    const char *advice = needed < LIMIT_RUN_SECONDS
                             ? arena_printf(model->arena, "Re-run with --guest-time %.0f.", needed)
                             : "Re-run with the sleep taken out.";

    suggest_guest_time(model, sleeper->earlier >= LIMIT_SLEEPS_FOLLOWED ? needed * LONGER_TIMES : needed);
    if (sleeper->earlier >= LIMIT_SLEEPS_FOLLOWED)
        ending_add(model, "loop", sleeper->process, LONGER,
                   "It was still in a loop when the guest's time was up, and may do more after it.");
    else
        ending_add(model, "asleep", sleeper->process, advice,
                   "%s was still asleep when the guest's time was up, with %.0f s to go.",
                   ending_subject(model, sleeper->process), left);
}

/* One that waits with no timer will do nothing more by itself. */
void ending_find_survivors(struct model *model)
{
    size_t before = list_count(model->cut_short);

    if (!text_is(model->record.limit, "guest-time"))
        return;

    bool repeats = only_repeats(model), has_looped = false;

    FOR_EACH (const struct hindrance, sleeper, model->hindrances.sleepers) {
        bool is_lap = repeats && sleeper->earlier > 1;

        has_looped |= is_lap;
        if (!is_lap && sleeper->left < FOR_EVER && !is_only_polling(model, sleeper))
            tell_sleeper(model, sleeper);
    }
    if (list_count(model->cut_short) == before && !has_looped &&
        ((!model->record.ended_idle && !repeats) || wine_has_survivor(model))) {
        suggest_guest_time(model, (double)model->duration / SECOND * LONGER_TIMES + AFTER_WAKING);
        ending_add(model, "running", &no_process, LONGER,
                   "It was still running when the guest's time was up.");
    }
}
