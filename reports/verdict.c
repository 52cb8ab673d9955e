#include "reports/verdict.h"

#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"

#define SUSPICIOUS_SCORE 4
#define MALICIOUS_SCORE 7

static const struct level {
    const char *name;
    int score;
} levels[] = {{"medium", 5}, {"informational", 0}, {"low", 2}, {"high", 8}, {"critical", 10}};

static const struct level *find_level(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (strcasecmp(text, levels[i].name) == 0)
            return &levels[i];
    return &levels[0];
}

const char *verdict_level(const char *text)
{
    return find_level(text)->name;
}

static int highest_score(json_object *matches)
{
    int highest = 0;

    for (size_t i = 0; i < json_count(matches); i++) {
        int score = find_level(json_text(json_at(matches, i), "level"))->score;

        highest = score > highest ? score : highest;
    }
    return highest;
}

/* Adds each reason why the run cannot be called clean. */
static void list_doubts(json_object *run, struct strings *doubts)
{
    if (json_text_is(run, "outcome", OUTCOME_NOT_EXECUTED))
        strings_add(doubts, "The sample did not run, so only the file itself was examined.");
    else if (json_text_is(run, "outcome", OUTCOME_TIMEOUT) && !json_text_is(run, "limit", "guest-time"))
        strings_add(doubts, "The sample was stopped early. A longer --timeout may show more.");
    else if (!json_text_is(run, "outcome", OUTCOME_TIMEOUT) &&
             !json_text_is(run, "outcome", OUTCOME_COMPLETED))
        strings_add(doubts, "The run was cut short, and its last events may be missing.");
    if (json_int(run, "events_lost"))
        strings_add(doubts, "Events were lost: %ld.", json_int(run, "events_lost"));
}

json_object *verdict_decide(json_object *report, const struct strings *problems)
{
    json_object *verdict = json_object_new_object(), *run = json_get(report, "run");
    json_object *unexamined = json_get(json_get(report, "sample"), "unexamined");
    int score = highest_score(json_get(report, "yara"));
    struct strings caveats = {0};

    list_doubts(run, &caveats);
    for (size_t i = 0; i < json_count(unexamined); i++)
        strings_add(&caveats, "Not all of the archive was examined: %s.",
                    json_as_text(json_at(unexamined, i)));
    for (size_t i = 0; i < problems->count; i++) {
        struct buffer text = {0};

        text_escape(&text, problems->items[i], strlen(problems->items[i]));
        strings_add(&caveats, "Not every rule was tried: %s.", buffer_text(&text));
        buffer_free(&text);
    }
    json_put_text(verdict, "label",
                  score >= MALICIOUS_SCORE    ? "malicious"
                  : score >= SUSPICIOUS_SCORE ? "suspicious"
                  : caveats.count             ? "inconclusive"
                                              : "clean");
    json_put_int(verdict, "score", score);

    strings_add(&caveats, "No rule judges behaviour: the verdict rests on YARA's scans of files and memory.");
    if (json_count(json_get(json_get(report, "network"), "connections")) &&
        json_text_is(run, "net", "air-gapped"))
        strings_add(&caveats, "The network was air-gapped, so the sample got no answers from outside.");
    if (json_count(json_get(json_get(report, "network"), "connections")) &&
        json_text_is(run, "net", "simulated"))
        strings_add(&caveats, "The internet was simulated, so every answer that the sample got was ours.");
    if (json_text_is(run, "engine", "emulated"))
        strings_add(&caveats, "The guest ran in QEMU's software emulation, a weaker boundary than KVM.");

    json_object *list = json_put(verdict, "caveats", json_object_new_array());

    for (size_t i = 0; i < caveats.count; i++)
        json_append_text(list, caveats.items[i]);
    strings_free(&caveats);
    return verdict;
}
