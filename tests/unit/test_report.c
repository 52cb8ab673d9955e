/* The analysis, on evidence written by hand. In the literals, ' stands for ". */
#include "tests/unit/testing.h"

#include "common/limits.h"
#include "reports/analysis/role.h"
#include "reports/output/page.h"
#include "reports/output/summary.h"
#include "reports/report.h"

#define RECORD                                                                                               \
    "{'format':1,'outcome':'completed','wait_status':0,'guest_started':1000000000,'sample':{'sha256':"       \
    "'2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881'}}"

#define START                                                                                                \
    "{'event':'user','id':0,'name':'root'}\n"                                                                \
    "{'event':'fork','image':10,'parent':0,'sample':true}\n"                                                 \
    "{'event':'exec','image':11,'replaced':10,'exe':'/sh','argv':['sh'],'time':1500000000}\n"

static const char story[] = START
    "{'event':'fork','image':12,'parent':11}\n"
    "{'event':'open','image':12,'path':'/out','write':true,'create':true}\n"
    "{'event':'exec','image':13,'replaced':12,'exe':'/id','argv':['id']}\n"
    "{'event':'write','image':13,'path':'/out'}\n"
    "{'event':'open','image':13,'path':'/etc//./absent','read':true,'result':-2}\n"
    "{'event':'exit','image':13,'status':9}\n"
    "{'event':'fork','image':20,'parent':3}\n"
    "{'event':'write','image':20,'path':'/var/log/background'}\n"
    "{'event':'fork','image':14,'parent':11}\n"
    "{'event':'connect','image':14,'address':'::ffff:192.0.2.1','port':80,'protocol':6}\n"
    "{'event':'connected','image':14,'address':'::ffff:192.0.2.1','port':80,'protocol':6,'result':-111}\n"
    "{'event':'output','fd':1,'data':'one\\rtwo\\n'}\n"
    "{'event':'exec','image':15,'replaced':11,'exe':'/last','argv':['last']}\n";

static char *with_quotes(const void *text, size_t length)
{
    char *copy = memcpy(xcalloc(length + 1, 1), text, length);

    for (size_t i = 0; i < length; i++)
        copy[i] = (char)(copy[i] == '\'' ? '"' : copy[i]);
    return copy;
}

static json_object *analyse(const struct rule_set *rule_set, const char *record, struct cursor events)
{
    static const uint32_t no_packets[] = {0xa1b2c3d4, 0x40002, 0, 0, 2048, 1};
    char *record_text = with_quotes(record, strlen(record)),
         *events_text = with_quotes(events.data, events.left);
    struct evidence evidence = {.record = json_parse_object(record_text, strlen(record_text)),
                                .sample = cursor_of("x"),
                                .entry = cursor_of("x"),
                                .events = {(uint8_t *)events_text, events.left},
                                .capture = {(const uint8_t *)no_packets, sizeof no_packets}};
    struct error error;
    json_object *report = report_make(&evidence, rule_set, NULL, &error);

    json_object_put(evidence.record);
    free(events_text);
    free(record_text);
    return report;
}

/* Compares the named members of each row with `wanted`, a JSON array of arrays. */
static void assert_rows(json_object *rows, const char *const *keys, const char *wanted)
{
    json_object *table = json_object_new_array();
    char *text = with_quotes(wanted, strlen(wanted));

    for (size_t i = 0; i < json_count(rows); i++) {
        json_object *row = json_append(table, json_object_new_array());

        for (const char *const *key = keys; *key; key++)
            json_append(row, json_object_get(json_member(json_at(rows, i), *key)));
    }
    assert_string_equal(json_compact(table), text);
    free(text);
    json_object_put(table);
}

static void acts_belong_to_the_right_process(void **state)
{
    json_object *report = analyse(*state, RECORD, cursor_of(story));

    assert_rows(json_member(report, "processes"),
                (const char *[]){"parent", "cause", "exe", "user", "signal", "t", NULL},
                "[[null,'sample','/sh','root',null,0.500000],[1,'spawn','/id','root','SIGKILL',0.000000],"
                "[1,'fork','/sh','root',null,0.000000],[1,'exec','/last','root',null,0.000000]]");
    assert_rows(json_member(report, "files"), (const char *[]){"path", "ops", "failed", "processes", NULL},
                "[['/etc/absent',[],['read'],[2]],['/out',['create','write'],[],[1,2]]]");
    assert_rows(json_member(json_member(report, "network"), "connections"),
                (const char *[]){"dst", "process", "result", NULL}, "[['192.0.2.1',3,'refused']]");
    json_object_put(report);
}

static void the_summary_draws_the_tree_depth_first(void **state)
{
    json_object *report =
        analyse(*state, RECORD,
                cursor_of(START "{'event':'fork','image':12,'parent':11}\n"
                                "{'event':'fork','image':13,'parent':11}\n"
                                "{'event':'exec','image':14,'replaced':13,'argv':['b c']}\n"
                                "{'event':'fork','image':15,'parent':12}\n"
                                "{'event':'exec','image':16,'replaced':15,'argv':['a']}\n"));
    struct buffer text = {0};

    summary_write(&text, report);
    assert_contains(buffer_text(&text), "Processes\n  sh\n    (a fork of it)\n      a\n    'b c'\n");
    buffer_free(&text);
    json_object_put(report);
}

static void clean_needs_a_whole_run(void **state)
{
    static const char *const cases[][2] = {{"'completed'", "clean"},
                                           {"'timeout','limit':'guest-time','ended_idle':true", "clean"},
                                           {"'timeout','limit':'guest-time'", "inconclusive"},
                                           {"'timeout','limit':'timeout'", "inconclusive"},
                                           {"'completed','events_lost':1", "inconclusive"},
                                           {"'completed','events_dropped':1", "inconclusive"},
                                           {"'not_executed'", "inconclusive"},
                                           {"'guest_down'", "inconclusive"},
                                           {"'monitor_lost'", "inconclusive"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *record = xasprintf("%.*s,'outcome':%s}", (int)strlen(RECORD) - 1, RECORD, cases[i][0]);
        json_object *report = analyse(*state, record, cursor_of(START));

        assert_string_equal(json_text(json_member(report, "verdict"), "label"), cases[i][1]);
        json_object_put(report);
        free(record);
    }
}

static void reads_cannot_push_out_a_change(void **state)
{
    struct buffer events = {0};

    buffer_add_text(&events, START);
    for (int i = 0; i < LIMIT_REPORT_FILES + 3; i++)
        buffer_printf(&events, "{'event':'open','image':11,'path':'/%d/x','read':true}\n", i);
    buffer_printf(&events, "{'event':'delete','image':11,'path':'/%d/x'}\n", LIMIT_REPORT_FILES);

    json_object *report = analyse(*state, RECORD, cursor_of(buffer_text(&events)));

    assert_true(json_flag(json_at(json_member(report, "files"), LIMIT_REPORT_FILES), "changed"));
    assert_true(json_has_text(json_member(json_member(report, "run"), "truncated"), "files not listed: 2"));
    json_object_put(report);
    buffer_free(&events);
}

static void services_act_for_the_sample_but_their_own_work_stays_out(void **state)
{
    static const char events[] =
        START "{'event':'schedule','line':'17 * * * * root run-parts /etc/cron.hourly'}\n"
              "{'event':'write','image':11,'path':'/etc/cron.hourly/x'}\n"
              "{'event':'fork','image':20,'parent':3,'name':'cron'}\n"
              "{'event':'exec','image':21,'replaced':20,'argv':['sh','-c','run-parts /etc/cron.hourly']}\n"
              "{'event':'fork','image':22,'parent':21,'name':'sh'}\n"
              "{'event':'exec','image':23,'replaced':22,'invoked':'/etc/cron.hourly/stock'}\n"
              "{'event':'fork','image':24,'parent':21,'name':'sh'}\n"
              "{'event':'exec','image':25,'replaced':24,'invoked':'/etc/cron.hourly/x'}\n"
              "{'event':'fork','image':30,'parent':3,'name':'cron'}\n"
              "{'event':'exec','image':31,'replaced':30,'invoked':'/sh','argv':['sh','-c','id; run-parts "
              "/etc/cron.hourly']}\n"
              "{'event':'fork','image':40,'parent':2,'name':'kworker/u4:0'}\n"
              "{'event':'exec','image':41,'replaced':40,'exe':'/usr/bin/kmod'}\n"
              "{'event':'exec','image':51,'replaced':50,'invoked':'/orphan'}\n";
    json_object *report = analyse(*state, RECORD, cursor_of(events));

    assert_rows(
        json_member(report, "processes"), (const char *[]){"parent", "cause", "invoked", NULL},
        "[[null,'sample',''],[1,'other','/etc/cron.hourly/x'],[1,'cron','/sh'],[1,'other','/orphan']]");
    json_object_put(report);
}

static void a_scan_cannot_push_out_another_connection(void **state)
{
    struct buffer events = {0};

    buffer_add_text(&events, START);
    for (int i = 1; i <= 2 * LIMIT_REPORT_CONNECTIONS; i++)
        buffer_printf(&events,
                      "{'event':'connect','image':11,'address':'2001:db8::%x','port':23,'protocol':6}\n", i);
    buffer_add_text(&events,
                    "{'event':'connect','image':11,'address':'192.0.2.1','port':443,'protocol':6}\n");

    json_object *report = analyse(*state, RECORD, cursor_of(buffer_text(&events)));
    json_object *connections = json_member(json_member(report, "network"), "connections");

    assert_string_equal(json_text(json_at(connections, json_count(connections) - 1), "dst"), "192.0.2.1");
    assert_rows(json_member(json_member(report, "network"), "scans"),
                (const char *[]){"dst", "dport", "targets", NULL}, "[[null,23,10000]]");
    json_object_put(report);
    buffer_free(&events);
}

static void damaged_events_still_give_a_sound_report(void **state)
{
    struct dice dice = dice_make();

    for (int round = 0; round < 1500; round++) {
        struct cursor events = damage(&dice, story, sizeof story - 1);
        json_object *report = analyse(*state, RECORD, events), *processes = json_member(report, "processes");
        const char *text = json_compact(report);
        json_object *again = json_parse_object(text, strlen(text));
        struct buffer output = {0};

        assert_non_null(again);
        for (size_t i = 0; i < json_count(processes); i++)
            assert_in_range(json_int(json_at(processes, i), "parent"), 0, i);
        summary_write(&output, report);
        page_write(&output, report);
        buffer_free(&output);
        json_object_put(again);
        json_object_put(report);
        free((void *)events.data);
    }
}

static int load_rules(void **state)
{
    static struct rule_set rule_set;
    struct strings files = {0};
    struct buffer plan = {0};
    struct error error;
    bool ok = list_files(RULES_FOLDER "/sigma", &files, &error);

    for (size_t i = 0; i < files.count; i++) {
        buffer_printf(&plan, "%c%s", PLAN_SIGMA, files.items[i]);
        buffer_add(&plan, "", 1);
    }
    *state = &rule_set;
    ok = ok && rule_set_read(&rule_set, buffer_cursor(&plan), &error) && rule_set_compile(&rule_set, &error);
    buffer_free(&plan);
    strings_free(&files);
    return ok ? 0 : -1;
}

static int free_rules(void **state)
{
    rule_set_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(acts_belong_to_the_right_process),
        cmocka_unit_test(the_summary_draws_the_tree_depth_first),
        cmocka_unit_test(clean_needs_a_whole_run),
        cmocka_unit_test(services_act_for_the_sample_but_their_own_work_stays_out),
        cmocka_unit_test(a_scan_cannot_push_out_another_connection),
        cmocka_unit_test(reads_cannot_push_out_a_change),
        cmocka_unit_test(damaged_events_still_give_a_sound_report)};

    return cmocka_run_group_tests(tests, load_rules, free_rules);
}
