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
    struct buffer text = {0}, summaries = {0};

    buffer_add(&text, yaml.data, yaml.left);
    summary_add_file(&summaries, "file", &text);
    sigma_load(&sigma, buffer_cursor(&summaries));
    arena_own(sigma.arena, summaries.data);
    buffer_free(&text);
    return sigma;
}

/* Each command line is a fact, one second after the last. Its first letter is its User. */
static size_t count_matches(const struct sigma *sigma, const char *const *commands, const char *explained)
{
    struct model model = {.arena = arena_make()};
    struct matching *matching =
        matching_begin(model.arena, sigma, (struct planting){"/tmp/a", "/tmp", false, false}, explained);
    struct fact actor = {model.arena, .texts = (struct field_text[FACT_TEXTS]){{0}}};
    struct strings lines = {0};

    fact_add(&actor, FIELD_IMAGE, "/usr/bin/dash");
    fact_add(&actor, FIELD_IMAGE, "/bin/sh");

    const struct fact *kept = fact_keep(&actor);

    for (int64_t i = 0; commands[i]; i++) {
        struct fact fact = {model.arena,
                            SOURCE_PROCESS,
                            (struct field_text[FACT_TEXTS]){{0}},
                            .actor = kept,
                            .process = &no_process,
                            .time = i * SECOND,
                            .subject = {NULL, -1, {commands[i]}}};

        fact_add(&fact, FIELD_COMMAND_LINE, commands[i]);
        fact_add(&fact, FIELD_USER, arena_printf(model.arena, "%.1s", commands[i]));
        matching_take(matching, &fact);
    }
    matching_finish(matching, &model);
    if (explained)
        matching_explain(matching, &lines);

    size_t count = 0;

    FOR_EACH (const struct finding, finding, model.signatures)
        count += (size_t)finding->count;
    strings_free(&lines);
    arena_free(model.arena);
    return count;
}

/* A rule that is explained is tried on every fact, so this also checks that the index hides no match. */
static bool match(const struct sigma *sigma, const char *const *commands)
{
    size_t count = count_matches(sigma, commands, NULL);

    assert_int_equal(count, count_matches(sigma, commands, "*"));
    return count > 0;
}

static void check(const char *yaml, const char *const *commands, bool wanted)
{
    struct sigma sigma = load(cursor_of(yaml));

    for (size_t i = 0; i < sigma.count; i++)
        if (sigma.rules[i].problem)
            fail_msg("%s\n%s", yaml, sigma.rules[i].problem);
    if (match(&sigma, commands) != wanted)
        fail_msg("%s\nshould %smatch \"%s\"", yaml, wanted ? "" : "not ", commands[0]);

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
        {HEAD "detection: {s: {CallTrace: a}, condition: s}", "no field CallTrace", false},
        {HEAD "detection: {s: {User|expand: a}, condition: s}", "\"expand\" is not supported", false},
        {HEAD "detection: {s: [a], condition: s | count() > 1}", "use a correlation", false},
        {"title: T\nlogsource: {service: auditd}\ndetection: {s: {type: TTY}, condition: s}", "type TTY",
         false},
        {HEAD "detection: {s: {User|re: '('}, condition: s}", "closing parenthesis", true},
        {HEAD "detection: {s: {User|re: '(not supported'}, condition: s}", "closing parenthesis", true},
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
        assert_int_equal(sigma_rule_is_broken(&sigma.rules[0]), cases[i].broken);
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
        struct value *value = value_compile(pattern, modifier, FIELD_UNRECORDED, &error);
        char *whole = xasprintf("%s%s%s", modifier & (MODIFIER_CONTAINS | MODIFIER_ENDSWITH) ? "*" : "",
                                pattern, modifier & (MODIFIER_CONTAINS | MODIFIER_STARTSWITH) ? "*" : "");

        assert_int_equal(value_fits(value, text, NULL, NULL), fnmatch(whole, text, FNM_CASEFOLD) == 0);
        free(whole);
        value_free(value);
    }
}

static const char *pick(struct dice *dice, const char *const *choices, size_t count)
{
    return choices[roll(dice, (uint32_t)count)];
}

#define PICK(...) pick(&dice, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
#define PIECE PICK("abc", "ABCd", "bcd", "a?cd", "ab*cde", "b", " -abc", "/bin/sh", "dash")

static void the_index_hides_no_match_of_any_rule(void **state)
{
    struct dice dice = dice_make();
    size_t matched = 0, guarded = 0, rounds = 3000;

    for (size_t round = 0; round < rounds; round++) {
        struct buffer yaml = {0};

        buffer_add_text(&yaml, HEAD "detection:\n");
        for (int i = 1; i <= 3; i++) {
            buffer_printf(&yaml, "  s%d: {%s%s: ", i, PICK("CommandLine", "CommandLine", "Image"),
                          PICK("", "|contains", "|contains", "|endswith", "|contains|all", "|neq",
                               "|windash|contains", "|cased|contains"));
            buffer_printf(&yaml, "['%s'", PIECE);
            buffer_printf(&yaml, ", '%s']}\n", PIECE);
        }
        buffer_printf(&yaml, "  condition: %s\n",
                      PICK("s1", "s1 or s2", "s1 and s2", "s1 and not s2", "not s1 or s2", "2 of them",
                           "(s1 or s2) and s3", "s1 and s2 or s3", "not (s1 and s2)"));

        struct sigma sigma = load(buffer_cursor(&yaml));

        assert_null(sigma.rules[0].problem);
        guarded += *sigma.rules[0].guards != '\0';
        matched += match(&sigma, (const char *[]){PICK("abc", "x /ABCDE", "bcd"),
                                                  PICK("abxcde", "b", "x -abc"), "aBcd", NULL});
        sigma_free(&sigma);
        buffer_free(&yaml);
    }
    assert_in_range(matched, rounds / 4, rounds - rounds / 20);
    assert_in_range(guarded, rounds / 4, rounds - rounds / 20);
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
            assert_true(sigma.rules[i].problem || sigma_rule_detection(&sigma.rules[i]) ||
                        sigma.rules[i].correlation);
        match(&sigma, (const char *[]){"a1", "x2", NULL});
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
                                       cmocka_unit_test(the_index_hides_no_match_of_any_rule),
                                       cmocka_unit_test(a_damaged_file_is_used_or_set_aside)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
