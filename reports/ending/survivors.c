/* What was still running when the guest's time was up, and whether it had more to do. */
#include <string.h>

#include "common/clock.h"
#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "reports/ending/inside.h"
#include "reports/model/programs.h"

#define FOR_EVER (SECOND * 86400 * 3650)
#define POLLING (10 * SECOND)
#define SMALL_SCRIPT_BYTES (16 * KIB)
#define AFTER_WAKING 60
#define LONGER "Re-run with a longer --guest-time."

/*
 * From outside, a loop that counts to a thousand looks like one that never ends. So only a script's text
 * shows that it merely repeats itself: its first loop is endless, and nothing from there on decides anything.
 */
static bool only_repeats(const struct ending *ending)
{
    struct cursor script = ending->evidence->entry, loop;

    if (script.left > SMALL_SCRIPT_BYTES || !programs_is_interpreter(ending_process(ending, 1)) ||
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
static bool is_only_polling(const struct ending *ending, json_object *sleeper)
{
    json_object *listening = json_member(ending->behaviour->network, "listening");

    if (text_fits_any(json_text(ending_process(ending, json_int(sleeper, "process")), "exe"),
                      "/usr/bin/tail /usr/bin/watch"))
        return json_int(sleeper, "earlier") >= LIMIT_SLEEPS_FOLLOWED;

    for (size_t i = 0; i < json_count(listening); i++)
        if (json_int(json_at(listening, i), "process") == json_int(sleeper, "process"))
            return json_int(sleeper, "length") < POLLING &&
                   json_int(sleeper, "earlier") >= LIMIT_SLEEPS_FOLLOWED;
    return false;
}

static void tell_sleeper(const struct ending *ending, json_object *sleeper)
{
    json_object *process = ending_process(ending, json_int(sleeper, "process"));
    double left = (double)json_int(sleeper, "left") / SECOND,
           waking = json_number(ending->run, "guest_seconds") + left;
    char *subject = ending_subject(process),
         *advice = xasprintf("Re-run with --guest-time %.0f.", waking + AFTER_WAKING);

    if (json_int(sleeper, "earlier") >= LIMIT_SLEEPS_FOLLOWED)
        ending_add(ending, "loop", process,
                   xstrdup("It was still in a loop when the guest's time was up, and may do more after it."),
                   LONGER);
    else
        ending_add(
            ending, "asleep", process,
            xasprintf("%s was still asleep when the guest's time was up, with %.0f s to go.", subject, left),
            waking + AFTER_WAKING < LIMIT_RUN_SECONDS ? advice : "Re-run with the sleep taken out.");
    free(advice);
    free(subject);
}

/* Wine's server keeps most time-outs of a Windows program, so there it cannot be told that one has none. */
static bool has_windows_survivor(json_object *processes)
{
    for (size_t i = 0; i < json_count(processes); i++) {
        json_object *process = json_at(processes, i);

        if (path_is_windows(json_text(process, "exe")) && !json_member(process, "exit") &&
            !json_member(process, "signal"))
            return true;
    }
    return false;
}

/* One that waits with no timer will do nothing more by itself. */
void ending_find_survivors(const struct ending *ending)
{
    json_object *sleepers = ending->behaviour->hindrances.sleepers;
    size_t before = json_count(ending->causes);

    if (!json_text_is(ending->run, "limit", "guest-time"))
        return;

    bool repeats = only_repeats(ending), has_looped = false;

    for (size_t i = 0; i < json_count(sleepers); i++) {
        json_object *sleeper = json_at(sleepers, i);
        bool is_lap = repeats && json_int(sleeper, "earlier") > 1;

        has_looped |= is_lap;
        if (!is_lap && json_int(sleeper, "left") < FOR_EVER && !is_only_polling(ending, sleeper))
            tell_sleeper(ending, sleeper);
    }
    if (json_count(ending->causes) == before && !has_looped &&
        ((!json_flag(ending->evidence->record, "ended_idle") && !repeats) ||
         has_windows_survivor(ending->behaviour->processes)))
        ending_add(ending, "running", NULL, xstrdup("It was still running when the guest's time was up."),
                   LONGER);
}
