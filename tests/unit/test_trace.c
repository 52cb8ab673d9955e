/* The agent's reading of Wine's trace, of programs in memory, and of scheduled tasks. */
#include "tests/unit/testing.h"

#include <fcntl.h>
#include <uchar.h>

#include "common/io.h"
#include "common/limits.h"
#include "introspection/agent/persistence/task.h"
#include "introspection/agent/wine/carving.h"

#define ADDRESS 0x10000 /* of the one process's memory */
#define NOON 1798718400

struct bench {
    struct exchanges exchanges;
    struct trace trace;
    struct cursor memory;
    struct buffer told, content;
};

static void note(void *context, const struct wire_event *event, const char *parts)
{
    struct buffer *told = &((struct bench *)context)->told;

    for (size_t i = 0; i < WIRE_PARTS; i++) {
        for (size_t left = event->lengths[i]; left--; parts++)
            buffer_add(told, *parts ? parts : ";", 1);
        buffer_add_text(told, event->lengths[i] ? "|" : "");
    }
}

static size_t read_memory(void *context, uint32_t pid, uint64_t address, void *bytes, size_t length)
{
    struct cursor part =
        cursor_first(cursor_from(((struct bench *)context)->memory, address - ADDRESS), length);

    if (part.left)
        memcpy(bytes, part.data, part.left);
    return part.left;
}

static void keep(void *context, const void *bytes, size_t length)
{
    buffer_add(&((struct bench *)context)->content, bytes, length);
}

static struct bench *bench_make(const void *memory, size_t size)
{
    struct bench *bench = xcalloc(1, sizeof *bench);

    bench->exchanges = (struct exchanges){.report = note, .context = bench, .is_wine_10 = true};
    bench->trace = (struct trace){.calls = {&bench->exchanges, read_memory}, .send = keep};
    bench->memory = (struct cursor){memory, size};
    return bench;
}

static void bench_free(struct bench *bench)
{
    trace_free(&bench->trace);
    buffer_free(&bench->told);
    buffer_free(&bench->content);
    free(bench);
}

static void take(struct bench *bench, struct cursor line)
{
    trace_take(&bench->trace, &(struct wire_event){.pid = 1, .lengths = {(uint16_t)line.left}},
               (const char *)line.data);
}

static const char16_t text[] = u"Path\0\0\0\0\4\0";
static const struct {
    const char *lines[2], *told;
} cases[] = {
    {{"0020:0024:Call KERNEL32.LoadLibraryW(00010000 L\"a,\\\"b\") ret=1\n",
      "0020:0024:Ret  KERNEL32.LoadLibraryW() retval=0000beef ret=1\n"},
     "library|LoadLibraryW|0xbeef|name=Path;|"},
    {{"0020:0024:Call advapi32.RegQueryValueExW(80000002,00010000,0,0,00010000,00010010) ret=1\n",
      "0020:0024:Ret  advapi32.RegQueryValueExW() retval=00000002 ret=1\n"},
     "registry|RegQueryValueExW|0x2|key=HKLM;value=Path;data=;|"},
    {{"0020:0024:Call advapi32.RegQueryValueExW(80000002,00010000,0,0,00010000,00010010) ret=1\n",
      "0020:0024:Ret  advapi32.RegQueryValueExW() retval=00000000 ret=1\n"},
     "registry|RegQueryValueExW|0x0|key=HKLM;value=Path;data=50006100;|"},
    {{"0020:0024:Call KERNEL32.Sleep(ffffffff) ret=1\n", "0020:0028:Ret  KERNEL32.Sleep() retval=0 ret=1\n"},
     "system|Sleep|milliseconds=4294967295;|"},
    {{"0020:0024:Call KERNEL32.Sleepy(1) ret=1\n",
      "0020:0024:trace:loaddll:build_module Loaded L\"C:\\\\\\00e4.dll\" at 0000000180000000: native\n"},
     "library|C:\\\u00e4.dll|"},
    {{"@told script 10000 8 powershell\n", "0020:0024:fixme:a:b stub\n"},
     "powershell|Path|message|fixme:a:b stub|"},
};

static void lines_become_events(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bench *bench = bench_make(text, sizeof text);

        take(bench, cursor_of_text(cases[i].lines[0]));
        take(bench, cursor_of_text(cases[i].lines[1]));
        trace_forget(&bench->trace, 1);
        assert_string_equal(buffer_text(&bench->told), cases[i].told);
        bench_free(bench);
    }
}

static void any_line_is_read_within_its_bounds(void **state)
{
    struct bench *bench = bench_make(text, sizeof text);
    struct dice dice = dice_make();

    for (int round = 0; round < 20000; round++) {
        const char *line = cases[roll(&dice, COUNT_OF(cases))].lines[roll(&dice, 2)];
        struct cursor damaged = damage(&dice, line, strlen(line));

        take(bench, damaged);
        free((void *)damaged.data);
    }
    assert_contains(buffer_text(&bench->told), "LoadLibraryW|");
    bench_free(bench);
}

static void a_program_in_memory_is_cut_out_whole(void **state)
{
    struct buffer file = {0};
    struct error error;

    assert_true(read_file(AT_FDCWD, SAMPLES_FOLDER "/payload.exe", MIB, &file, &error));

    size_t length = file.length;

    buffer_add_text(&file, "what follows it");

    struct bench *bench = bench_make(file.data, file.length);

    carving_try(&bench->trace, &(struct wire_event){.pid = 1}, ADDRESS);
    assert_string_equal(buffer_text(&bench->told), "file|");
    assert_int_equal(bench->content.length, length);
    assert_memory_equal(bench->content.data, file.data, length);
    bench_free(bench);
    buffer_free(&file);
}

static void a_task_is_due_at_its_first_time_after_it_was_written(void **state)
{
    static const struct {
        const char *trigger;
        time_t first;
    } tasks[] = {{"<StartBoundary>2026-12-31T13:00:00<", NOON + 3600},
                 {"<StartBoundary>2026-12-31T11:00:00<", 0},
                 {"<StartBoundary>2026-12-31T11:00:00<Interval>PT1H30M<", NOON + 1800},
                 {"<CalendarTrigger><StartBoundary>2020-01-01T11:00:00<", NOON + 23 * 3600},
                 {"<RegistrationTrigger><Delay>PT30S<", NOON + 31},
                 {"<LogonTrigger/>", 0}};

    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        char *xml =
            xasprintf("%s<Command>C:\\a b.exe</Command><Arguments>c &amp; d</Arguments>", tasks[i].trigger);
        struct task task = task_parse(cursor_of_text(xml), NOON);

        assert_string_equal(task.command, "\"C:\\a b.exe\" c & d");
        assert_int_equal(task.first, tasks[i].first);
        assert_int_equal(task.at_login, strstr(xml, "Logon") != NULL);
        free(task.command);
        free(xml);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_become_events), cmocka_unit_test(any_line_is_read_within_its_bounds),
        cmocka_unit_test(a_program_in_memory_is_cut_out_whole),
        cmocka_unit_test(a_task_is_due_at_its_first_time_after_it_was_written)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
