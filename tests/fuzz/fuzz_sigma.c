/* Sigma. An input is a file of rules, a NUL, and a text that is tried in the fields of a few facts. */
#include "common/clock.h"
#include "reports/sigma/matching.h"
#include "tests/fuzz/fuzzing.h"

static void offer(struct matching *matching, enum source source, const char *text, int64_t time)
{
    struct fact fact = {source, json_object_new_object(), NULL, json_object_new_object()};

    for (const char *const *field = (const char *[]){"Image", "CommandLine", "User", "TargetFilename",
                                                     "DestinationIp", "DestinationPort", "a0", NULL};
         *field; field++)
        json_set_text(fact.fields, *field, text);
    json_set_text(fact.evidence, "text", "fact");
    json_set(fact.evidence, "t", json_seconds(time));
    matching_take(matching, &fact);
    fact_release(&fact);
}

static void try_rules(const struct sigma *sigma, const char *text)
{
    struct matching *matching = matching_begin(sigma, "/tmp/a", "*");
    json_object *result = json_object_new_object();
    struct strings lines = {0};

    for (enum source source = 0; source < SOURCES; source++)
        for (int64_t turn = 0; turn < 3 && matching_wants(matching, source); turn++)
            offer(matching, source, turn == 1 ? "192.0.2.1" : text, turn * SECOND);
    json_set(result, "signatures",
             matching_finish(matching, &lines, json_set(result, "truncated", json_object_new_array())));
    matching_explain(matching, &lines);
    for (size_t i = 0; i < sigma->count; i++)
        json_append(json_member(result, "signatures"), sigma_rule_describe(&sigma->rules[i]));
    require_valid_json(result);
    strings_free(&lines);
    json_object_put(result);
    matching_free(matching);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size}, rules = take_text(&input);
    struct sigma sigma = {0};
    struct buffer file = {0};
    char *text = xasprintf("%.*s", (int)input.left, input.data);

    buffer_add(&file, rules.data, rules.left);
    sigma_add_text(&sigma, "file", &file);
    sigma_link(&sigma);
    try_rules(&sigma, text);
    sigma_free(&sigma);
    buffer_free(&file);
    free(text);
    return 0;
}
