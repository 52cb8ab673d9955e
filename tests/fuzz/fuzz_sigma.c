/* Sigma. An input is a file of rules, a NUL, and a text that is tried in the fields of a few facts. */
#include "common/clock.h"
#include "reports/document/document.h"
#include "reports/sigma/matching.h"
#include "tests/fuzz/fuzzing.h"

static void offer(struct arena *arena, struct matching *matching, enum source source, const char *text,
                  int64_t time)
{
    static const enum field fields[] = {FIELD_IMAGE,           FIELD_COMMAND_LINE,   FIELD_USER,
                                        FIELD_TARGET_FILENAME, FIELD_DESTINATION_IP, FIELD_DESTINATION_PORT,
                                        FIELD_ARGUMENTS};
    struct fact fact = {arena,
                        source,
                        (struct field_text[FACT_TEXTS]){{0}},
                        .process = &no_process,
                        .time = time,
                        .subject = {NULL, -1, {"fact"}}};

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fact_add_bytes(&fact, fields[i], text);
    matching_take(matching, &fact);
}

/* Rules that are explained are tried on every fact, whatever the index says. Returns the number of matches.
 */
static int64_t try_rules(const struct sigma *sigma, const char *text, const char *explained)
{
    struct model model = {.arena = arena_make()};
    struct matching *matching =
        matching_begin(model.arena, sigma, (struct planting){"/tmp/a", "/tmp", false, false}, explained);
    json_object *rules = json_object_new_object();
    struct strings lines = {0};
    int64_t count = 0;

    for (enum source source = 0; source < SOURCES; source++)
        for (int64_t step = 0; step < 3 && matching_wants(matching, source); step++)
            offer(model.arena, matching, source, step == 1 ? "192.0.2.1" : text, step * SECOND);
    matching_finish(matching, &model);
    if (explained)
        matching_explain(matching, &lines);
    FOR_EACH (const struct finding, finding, model.signatures)
        count += finding->count;
    for (size_t i = 0; i < sigma->count; i++)
        json_set(rules, arena_printf(model.arena, "%zu", i),
                 document_sigma_rule(sigma_rule_describe(model.arena, &sigma->rules[i])));
    require_valid_json(rules);
    strings_free(&lines);
    json_object_put(rules);
    arena_free(model.arena);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size}, rules = take_text(&input);
    struct sigma sigma = {0};
    struct buffer file = {0}, summaries = {0};
    char *text = xasprintf("%.*s", (int)input.left, input.data);

    buffer_add(&file, rules.data, rules.left);
    summary_add_file(&summaries, "file", &file);
    sigma_load(&sigma, buffer_cursor(&summaries));
    require(try_rules(&sigma, text, NULL) == try_rules(&sigma, text, "*"), "the index hides no match");
    sigma_free(&sigma);
    buffer_free(&summaries);
    buffer_free(&file);
    free(text);
    return 0;
}
