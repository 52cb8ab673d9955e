/* Sigma's values, conditions and correlations, on facts written by hand. */
#include "tests/unit/testing.h"

#include <fnmatch.h>

#include "common/clock.h"
#include "reports/sigma/matching.h"
#include "reports/sigma/value.h"

#define HEAD "title: T\nlogsource: {category: process_creation}\n"

static struct sigma load(struct cursor yaml)
{
    struct sigma sigma = {0};
    struct buffer text = {0};

    buffer_add(&text, yaml.data, yaml.left);
    sigma_add_text(&sigma, "file", &text);
    sigma_link(&sigma);
    buffer_free(&text);
    return sigma;
}

/* Each command line is a fact, one second after the last. Its first letter is its User. */
static json_object *match(const struct sigma *sigma, const char *const *commands)
{
    struct matching *matching = matching_begin(sigma, "/tmp/a", "*");
    json_object *truncated = json_object_new_array();
    struct strings lines = {0};

    for (int64_t i = 0; commands[i]; i++) {
        struct fact fact = {SOURCE_PROCESS, json_object_new_object(), NULL, json_object_new_object()};
        json_object *images = json_set(fact.fields, "Image", json_object_new_array());

        json_append_text(images, "/usr/bin/dash");
        json_append_text(images, "/bin/sh");
        json_set_text(fact.fields, "CommandLine", commands[i]);
        json_set_text(fact.fields, "User", (char[]){*commands[i], '\0'});
        json_set_text(fact.evidence, "text", commands[i]);
        json_set(fact.evidence, "t", json_seconds(i * SECOND));
        matching_take(matching, &fact);
        fact_release(&fact);
    }

    json_object *signatures = matching_finish(matching, &lines, truncated);

    matching_explain(matching, &lines);
    strings_free(&lines);
    json_object_put(truncated);
    matching_free(matching);
    return signatures;
}

static void check(const char *yaml, const char *const *commands, bool wanted)
{
    struct sigma sigma = load(cursor_of(yaml));
    json_object *signatures = match(&sigma, commands);

    for (size_t i = 0; i < sigma.count; i++)
        if (sigma.rules[i].problem)
            fail_msg("%s\n%s", yaml, sigma.rules[i].problem);
    if (json_count(signatures) != wanted)
        fail_msg("%s\nshould %smatch \"%s\"", yaml, wanted ? "" : "not ", commands[0]);
    json_object_put(signatures);
    sigma_free(&sigma);
}

static void each_modifier_tells_a_match_from_a_miss(void **state)
{
    static const char *const cases[][3] = {
        {"CommandLine: a?c*", "AbC d", "ac"},
        {"CommandLine: 'a\\*\\\\b\\c'", "a*\\b\\c", "ax\\b\\c"},
        {"CommandLine: a?c",
         "a\xc3\xa9"
         "c",
         "abbc"},
        {"commandline|contains: [x, y]", "aYa", "z"},
        {"CommandLine|contains|all: [x, y]", "yx", "x"},
        {"CommandLine|startswith|cased: Ab", "Abc", "abc"},
        {"CommandLine|endswith: b", "ab", "ba"},
        {"CommandLine|re: '^a\\d+$'", "a12", "A12"},
        {"CommandLine|re|i|s: '^a.b'", "A\nb", "ab"},
        {"CommandLine|re|m: '^b$'", "a\nb", "ab"},
        {"CommandLine|cidr: 192.0.2.64/26", "192.0.2.127", "192.0.2.128"},
        {"CommandLine|cidr: 2001:db8::/33", "2001:db8:7fff::", "2001:db8:8000::"},
        {"CommandLine|gte: 10", "10", "9"},
        {"CommandLine|lt: 10", "9", "10"},
        {"CommandLine|neq: a", "b", "a"},
        {"CommandLine|base64: hi", "aGk=", "agk="},
        {"CommandLine|base64offset|contains: /bin/bash", "eHgvYmluL2Jhc2ggLWk=", "eHgvYmluL2Rhc2ggLWk="},
        {"CommandLine|base64offset|contains: /bin/bash", "eC9iaW4vYmFzaA==", "eA=="},
        {"CommandLine|wide|base64: hi", "aABpAA==", "aGk="},
        {"CommandLine|windash|contains: ' -a'", "x /a", "x +a"},
        {"CommandLine|fieldref: Image", "/bin/sh", "/bin/s"},
        {"CommandLine: a, Image|endswith: /sh, ParentImage: null, Program|exists: false", "a", "b"},
        {"'|all': [q, z]", "z q", "z"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *yaml = xasprintf(HEAD "detection: {s: {%s}, condition: s}", cases[i][0]);

        check(yaml, (const char *[]){cases[i][1], NULL}, true);
        check(yaml, (const char *[]){cases[i][2], NULL}, false);
        free(yaml);
    }
}

static void conditions_follow_the_specification(void **state)
{
    static const char *const cases[][3] = {
        {"s1 or s2 and s3", "1", "2"},      {"(s1 or s2) and s3", "13", "1"},
        {"not s1 and s2", "2", "3"},        {"1 of s*", "3", "4"},
        {"all of s*", "123", "12"},         {"2 of them", "12", "14"},
        {"s1 AND NOT 1 OF _f*", "1", "14"}, {"[s1, s2]", "2", "3"},
        {"not (s1 or not s2)", "2", "12"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *yaml = xasprintf(
            HEAD "detection: {s1: ['1'], s2: {CommandLine: '*2*'}, s3: [{User: x}, {CommandLine: '*3*'}], "
                 "_f: ['4'], condition: %s}",
            cases[i][0]);

        check(yaml, (const char *[]){cases[i][1], NULL}, true);
        check(yaml, (const char *[]){cases[i][2], NULL}, false);
        free(yaml);
    }
}

#define PARTS                                                                                                \
    HEAD "name: one\ndetection: {s: ['1'], condition: s}\n---\n" HEAD                                        \
         "name: two\ndetection: {s: ['2'], condition: s}\n---\n"

static void correlations_count_within_a_group_and_a_span(void **state)
{
    static const struct {
        const char *correlation, *match[6], *miss[6];
    } cases[] = {
        {"type: event_count, condition: {gte: 3}", {"a1", "a2", "a1"}, {"a1", "a1", "b1", "a1"}},
        {"type: event_count, condition: {lt: 2}", {"a1"}, {"a1", "a1"}},
        {"type: value_count, condition: {field: CommandLine, gt: 1}", {"a1", "a11"}, {"a1", "a1"}},
        {"type: value_sum, condition: {field: CommandLine, eq: 24}", {"11", "13"}, {"11", "11"}},
        {"type: temporal", {"a2", "b", "a1"}, {"a2", "b1", "b", "a1"}},
        {"type: temporal_ordered", {"a1", "a1", "b", "a2"}, {"a2", "a1", "b2"}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *yaml =
            xasprintf(PARTS "title: C\ncorrelation: {%s, rules: [one, two], group-by: [User], timespan: 2s}",
                      cases[i].correlation);

        check(yaml, cases[i].match, true);
        check(yaml, cases[i].miss, false);
        free(yaml);
    }
}

static void a_rule_that_cannot_be_used_says_why(void **state)
{
    static const struct {
        const char *yaml, *reason;
        bool broken;
    } cases[] = {
        {"title: T\nlogsource: {product: macos}", "for macos", false},
        {"title: T\nlogsource: {service: sshd}", "logs of sshd", false},
        {HEAD "detection: {s: {Hashes: a}, condition: s}", "no field Hashes", false},
        {HEAD "detection: {s: {User|expand: a}, condition: s}", "\"expand\" is not supported", false},
        {HEAD "detection: {s: [a], condition: s | count() > 1}", "use a correlation", false},
        {"title: T\nlogsource: {service: auditd}\ndetection: {s: {type: TTY}, condition: s}", "type TTY",
         false},
        {HEAD "detection: {s: {User|re: '('}, condition: s}", "closing parenthesis", true},
        {HEAD "detection: {s: [a], condition: s and t}", "names t", true},
        {HEAD "detection: {s: [a], condition: (s}", "ends too soon", true},
        {HEAD "title: again", "line 3: this key", true},
        {HEAD "a: &a [*a]", "nested too deeply", true},
        {"title: C\nname: c\ncorrelation: {type: temporal, rules: [c], timespan: 1s}", "needs the rule c",
         true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sigma sigma = load(cursor_of(cases[i].yaml));

        assert_contains(sigma.rules[0].problem, cases[i].reason);
        assert_int_equal(sigma.rules[0].broken, cases[i].broken);
        sigma_free(&sigma);
    }
}

static void wildcards_agree_with_fnmatch(void **state)
{
    struct dice dice = dice_make();
    struct error error;

    for (int round = 0; round < 30000; round++) {
        char pattern[8] = "", text[10] = "";

        for (uint32_t i = roll(&dice, sizeof pattern); i-- > 0;)
            pattern[i] = "abB*?"[roll(&dice, 5)];
        for (uint32_t i = roll(&dice, sizeof text); i-- > 0;)
            text[i] = "aAb"[roll(&dice, 3)];

        unsigned modifier =
            (unsigned[]){0, MODIFIER_CONTAINS, MODIFIER_STARTSWITH, MODIFIER_ENDSWITH}[roll(&dice, 4)];
        struct value *value = value_compile(pattern, modifier, &error);
        char *whole = xasprintf("%s%s%s", modifier & (MODIFIER_CONTAINS | MODIFIER_ENDSWITH) ? "*" : "",
                                pattern, modifier & (MODIFIER_CONTAINS | MODIFIER_STARTSWITH) ? "*" : "");

        assert_int_equal(value_fits(value, text, NULL), fnmatch(whole, text, FNM_CASEFOLD) == 0);
        free(whole);
        value_free(value);
    }
}

static void a_damaged_file_is_used_or_set_aside(void **state)
{
    static const char yaml[] = PARTS HEAD
        "tags: [attack.t1059, attack.execution]\n"
        "detection: {a: {Image|re|i: 'b(a)+', User|cidr: ['::/1']}, b: [x, y], condition: not (1 of a*) or "
        "b}\n---\n"
        "title: C\ncorrelation: {type: value_count, rules: [one, two], group-by: [u], timespan: 1m,\n"
        "  aliases: {u: {one: User, two: Image}}, condition: {field: User, gte: 1}}\n";
    struct dice dice = dice_make();

    for (int round = 0; round < 4000; round++) {
        struct cursor damaged = damage(&dice, yaml, sizeof yaml - 1);
        struct sigma sigma = load(damaged);

        assert_true(sigma.count > 0);
        for (size_t i = 0; i < sigma.count; i++)
            assert_true(sigma.rules[i].problem || sigma.rules[i].detection || sigma.rules[i].correlation);
        json_object_put(match(&sigma, (const char *[]){"a1", "x2", NULL}));
        sigma_free(&sigma);
        free((void *)damaged.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_modifier_tells_a_match_from_a_miss),
                                       cmocka_unit_test(conditions_follow_the_specification),
                                       cmocka_unit_test(correlations_count_within_a_group_and_a_span),
                                       cmocka_unit_test(a_rule_that_cannot_be_used_says_why),
                                       cmocka_unit_test(wildcards_agree_with_fnmatch),
                                       cmocka_unit_test(a_damaged_file_is_used_or_set_aside)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
