#include "reports/judgement/verdict.h"

#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "reports/judgement/levels.h"
#include "reports/judgement/stages.h"
#include "reports/judgement/story.h"

#define MAX_SCORE 10
#define NAMED_FILES 3

/* Each finding, with the tactic that it counts under. Those of one level keep Sigma's before YARA's. */
static json_object *list_findings(json_object *report)
{
    json_object *findings = json_object_new_array();

    for (const char *const *list = (const char *[]){"signatures", "yara", NULL}; *list; list++) {
        for (size_t i = 0; i < json_count(json_member(report, *list)); i++) {
            json_object *match = json_at(json_member(report, *list), i),
                        *finding = json_append(findings, json_object_new_object());
            const char *tactic = json_member(match, "rule")
                                     ? "contents"
                                     : json_as_text(json_at(json_member(match, "tactics"), 0));
            char *ref = xasprintf("/%s/%zu", *list, i);

            json_set_text(finding, "title", json_text(match, json_member(match, "rule") ? "rule" : "title"));
            json_set_text(finding, "level", level_of_match(match));
            json_set_text(finding, "tactic", *tactic ? tactic : "other");
            json_set_text(finding, "ref", ref);
            free(ref);
        }
    }
    levels_sort(findings);
    return findings;
}

/* The worst finding gives its level's score, and each further tactic with a serious one adds a point. */
static int add_up(json_object *report, json_object *contributions)
{
    json_object *findings = list_findings(report), *tactics = json_object_new_array();
    int score = 0;

    for (size_t i = 0; i < json_count(findings) && score < MAX_SCORE; i++) {
        json_object *finding = json_at(findings, i);
        int worth = level_score(json_text(finding, "level"));
        int points =
            i == 0 ? worth
                   : worth >= LEVEL_SUSPICIOUS_SCORE && !json_has_text(tactics, json_text(finding, "tactic"));

        if (points)
            json_set_int(json_append(contributions, json_object_get(finding)), "points", points);
        json_include_text(tactics, json_text(finding, "tactic"));
        score += points;
    }
    json_object_put(tactics);
    json_object_put(findings);
    return score;
}

static void add_sentence(struct strings *caveats, const char *opening, const char *bytes)
{
    struct buffer text = {0};

    text_escape(&text, bytes, strlen(bytes));
    strings_add(caveats, "%s: %s.", opening, buffer_text(&text));
    buffer_free(&text);
}

/* Our script becomes what it fetched, if that is a program. */
static void list_url_doubts(json_object *report, struct strings *doubts)
{
    const char *net = json_text(json_member(report, "run"), "net");

    if (text_fits_any(net, "air-gapped simulated"))
        strings_add(doubts, "The real URL was not fetched, since the network was %s. Re-run with --net full.",
                    net);
    else if (json_count(json_member(report, "processes")) < 2)
        strings_add(doubts,
                    "The URL gave no program to run. What it gave was scanned, and no browser opened it.");
}

/* Adds each way in which the evidence fails to show that every part was examined, and ran to its natural end.
 */
static void list_doubts(json_object *report, const struct shortfalls *shortfalls, struct strings *doubts)
{
    json_object *run = json_member(report, "run"),
                *unexamined = json_member(json_member(report, "sample"), "unexamined");
    json_object *obstacles = json_member(json_member(report, "windows"), "obstacles"),
                *causes = json_member(run, "cut_short");

    if (json_text_is(run, "outcome", OUTCOME_NOT_EXECUTED))
        strings_add(doubts, "The sample did not run, so only the file itself was examined.");
    else if (json_text_is(run, "outcome", OUTCOME_TIMEOUT) && !json_text_is(run, "limit", "guest-time"))
        strings_add(doubts, "The sample was stopped early. A longer --timeout may show more.");
    else if (!json_text_is(run, "outcome", OUTCOME_TIMEOUT) &&
             !json_text_is(run, "outcome", OUTCOME_COMPLETED))
        strings_add(doubts, "The run was cut short, and its last events may be missing.");
    for (size_t i = 0; i < json_count(causes); i++)
        strings_add(doubts, "%s %s", json_text(json_at(causes, i), "text"),
                    json_text(json_at(causes, i), "advice"));
    for (size_t i = 0; !json_text_is(run, "outcome", OUTCOME_NOT_EXECUTED) && i < json_count(obstacles); i++)
        strings_add(doubts, "It may do more on Windows, since %s.", json_as_text(json_at(obstacles, i)));
    if (json_int(run, "events_lost"))
        strings_add(doubts, "Events were lost: %ld.", json_int(run, "events_lost"));
    for (size_t i = 0; i < json_count(unexamined); i++)
        strings_add(doubts, "Not all of the archive was examined: %s.", json_as_text(json_at(unexamined, i)));
    for (size_t i = 0; i < shortfalls->unchecked.count; i++)
        add_sentence(doubts, "Not every rule was tried", shortfalls->unchecked.items[i]);
}

static void list_remarks(json_object *report, const struct strings *skipped, struct strings *remarks)
{
    json_object *run = json_member(report, "run");
    bool called_out = json_count(json_member(json_member(report, "network"), "connections"));

    for (size_t i = 0; i < skipped->count && i < NAMED_FILES; i++)
        add_sentence(remarks, "Not every rule was loaded", skipped->items[i]);
    if (skipped->count > NAMED_FILES)
        strings_add(remarks, "`detonator rules list` names %zu more that were skipped.",
                    skipped->count - NAMED_FILES);
    if (called_out && json_text_is(run, "net", "air-gapped"))
        strings_add(remarks, "The network was air-gapped, so the sample got no answers from outside.");
    if (called_out && json_text_is(run, "net", "simulated"))
        strings_add(remarks, "The internet was simulated, so every answer that the sample got was ours.");
    if (json_text_is(run, "platform", "windows") && json_count(json_member(report, "processes")))
        strings_add(
            remarks,
            "It ran under Wine, which is not Windows. A program can tell, and may behave differently.");
    if (json_text_is(run, "engine", "emulated"))
        strings_add(remarks, "The guest ran in QEMU's software emulation, a weaker boundary than KVM.");
}

json_object *verdict_decide(json_object *report, struct cursor entry, const struct shortfalls *shortfalls)
{
    json_object *verdict = json_object_new_object(), *contributions = json_object_new_array();
    int score = add_up(report, contributions);
    struct strings caveats = {0};

    if (json_member(json_member(report, "sample"), "url"))
        list_url_doubts(report, &caveats);
    stages_list_doubts(report, entry, &caveats);
    list_doubts(report, shortfalls, &caveats);
    json_set_text(verdict, "label",
                  score >= LEVEL_MALICIOUS_SCORE    ? "malicious"
                  : score >= LEVEL_SUSPICIOUS_SCORE ? "suspicious"
                  : caveats.count                   ? "inconclusive"
                                                    : "clean");
    json_set_int(verdict, "score", score);
    json_set(verdict, "summary", story_tell(report));
    json_set(verdict, "contributions", contributions);
    for (size_t i = 0; i < shortfalls->mistakes.count && i < NAMED_FILES; i++)
        add_sentence(&caveats, "The settings have a mistake", shortfalls->mistakes.items[i]);
    list_remarks(report, &shortfalls->skipped, &caveats);

    json_object *list = json_set(verdict, "caveats", json_object_new_array());

    for (size_t i = 0; i < caveats.count; i++)
        json_append_text(list, caveats.items[i]);
    strings_free(&caveats);
    return verdict;
}
