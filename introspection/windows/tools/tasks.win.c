/* schtasks and at. A task is a file of the Task Scheduler's XML, which the agent reads and fires. */
#include "introspection/windows/tools/tools.h"

#define TASKS L"C:\\windows\\system32\\Tasks\\"
#define NO_SUCH_TASK L"ERROR: The system cannot find the file specified.\n"

static const wchar_t *const entities[][2] = {
    {L"&", L"&amp;"}, {L"<", L"&lt;"}, {L">", L"&gt;"}, {L"\"", L"&quot;"}};

static const wchar_t *escape(const wchar_t *text)
{
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        text = replace(text, entities[i][0], entities[i][1]);
    return text;
}

static const wchar_t *element(const wchar_t *xml, const wchar_t *name)
{
    const wchar_t *text = find(xml, format(L"<%s>", name));

    text = text ? text + wcslen(name) + 2 : L"";
    text = format(L"%.*s", (int)wcscspn(text, L"<"), text);
    for (size_t i = COUNT_OF(entities); i-- > 0;)
        text = replace(text, entities[i][1], entities[i][0]);
    return text;
}

/* The time is HH:MM and the date MM/DD/YYYY; each is now by default. */
static const wchar_t *start_boundary(const wchar_t *time, const wchar_t *date)
{
    SYSTEMTIME start;

    GetLocalTime(&start);
    swscanf(time ?: L"", L"%hu:%hu", &start.wHour, &start.wMinute); /* NOLINT: as lax as Windows */
    swscanf(date ?: L"", L"%hu/%hu/%hu", &start.wMonth, &start.wDay, &start.wYear); /* NOLINT */
    return format(L"<StartBoundary>%04u-%02u-%02uT%02u:%02u:00</StartBoundary>", start.wYear, start.wMonth,
                  start.wDay, start.wHour, start.wMinute);
}

static const wchar_t *make_trigger(const wchar_t *schedule, int every, const wchar_t *boundary)
{
    static const struct {
        const wchar_t *name;
        int minutes;
    } periods[] = {
        {L"minute", 1}, {L"hourly", 60}, {L"daily", 1440}, {L"weekly", 10080}, {L"monthly", 43200}};

    if (same(schedule, L"once"))
        return format(L"<TimeTrigger>%s</TimeTrigger>", boundary);
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        if (same(schedule, periods[i].name))
            return format(L"<TimeTrigger>%s<Repetition><Interval>PT%dM</Interval></Repetition></TimeTrigger>",
                          boundary, periods[i].minutes * (every > 0 ? every : 1));
    return same(schedule, L"onstart")   ? L"<BootTrigger/>"
           : same(schedule, L"onlogon") ? L"<LogonTrigger/>"
           : same(schedule, L"onidle")  ? L"<IdleTrigger/>"
                                        : L"<EventTrigger/>";
}

/* As in Windows, single quotes in a command stand for double ones around its program. */
static struct bytes make_task(const wchar_t *trigger, const wchar_t *command)
{
    bool quoted = *command && wcschr(L"\"'", *command);
    int length = (int)wcscspn(command + quoted, quoted ? L"\"'" : L" ");
    const wchar_t *rest = command + quoted + length;
    wchar_t *xml = format(L"\xfeff<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n<Task version=\"1.2\" "
                          L"xmlns=\"http://schemas.microsoft.com/windows/2004/02/mit/task\">\r\n"
                          L"<Triggers>%s</Triggers>\r\n<Actions><Exec><Command>%s</Command>"
                          L"<Arguments>%s</Arguments></Exec></Actions>\r\n</Task>\r\n",
                          trigger, escape(format(L"%.*s", length, command + quoted)),
                          escape(rest + !!*rest + (quoted && *rest && rest[1] == ' ')));

    return (struct bytes){(char *)xml, wcslen(xml) * sizeof *xml};
}

static bool store_task(const wchar_t *path, struct bytes xml)
{
    for (const wchar_t *end = path + wcslen(TASKS) - 1; end; end = wcschr(end + 1, '\\'))
        CreateDirectoryW(format(L"%.*s", (int)(end - path), path), NULL);
    return write_whole(path, xml);
}

static int create(struct words words, const wchar_t *path, const wchar_t *name)
{
    struct bytes xml = {0};

    if (switch_value(words, L"tr") && switch_value(words, L"sc"))
        xml = make_task(make_trigger(switch_value(words, L"sc"), _wtoi(switch_value(words, L"mo") ?: L"1"),
                                     start_boundary(switch_value(words, L"st"), switch_value(words, L"sd"))),
                        switch_value(words, L"tr"));
    else if (!switch_value(words, L"xml") || !read_whole(switch_value(words, L"xml"), &xml))
        return FAIL(1, L"ERROR: Invalid syntax.\n");
    if (!store_task(path, xml))
        return FAIL(1, L"ERROR: Access is denied.\n");
    SAY(L"SUCCESS: The scheduled task \"%s\" has successfully been created.\n", name);
    return 0;
}

static int list_tasks(const wchar_t *pattern)
{
    WIN32_FIND_DATAW file;
    HANDLE search = FindFirstFileW(pattern, &file);

    SAY(L"\nFolder: \\\n%-40s %-22s Status\n%-40s %-22s Ready\n", L"TaskName", L"Next Run Time",
        L"OneDrive Standalone Update Task", L"N/A");
    for (bool more = search != INVALID_HANDLE_VALUE; more; more = FindNextFileW(search, &file))
        if (!(file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
            SAY(L"%-40s %-22s Ready\n", file.cFileName, L"N/A");
    return 0;
}

int schtasks(struct words words)
{
    const wchar_t *name = switch_value(words, L"tn"),
                  *path = format(TASKS L"%s", name ? name + wcsspn(name, L"\\") : L"*");
    struct bytes xml = {0};

    if (find_switch(words, L"s"))
        return NOT_DONE;
    if (!name)
        return words.count == 1 || find_switch(words, L"query") ? list_tasks(path) : 1;
    if (find_switch(words, L"create"))
        return create(words, path, name);
    if (!read_whole(path, &xml))
        return FAIL(1, NO_SUCH_TASK);
    if (find_switch(words, L"query"))
        return list_tasks(path);
    if (find_switch(words, L"delete"))
        return !DeleteFileW(path);
    if (!find_switch(words, L"run"))
        return find_switch(words, L"end") ? 0 : NOT_DONE;

    const wchar_t *task = text_of(xml);

    start_command(
        format(L"\"%s\" %s", replace(element(task, L"Command"), L"\"", L""), element(task, L"Arguments")),
        false);
    SAY(L"SUCCESS: Attempted to run the scheduled task \"%s\".\n", name);
    return 0;
}

int at(struct words words)
{
    const wchar_t *command = L"";
    int first = 2, number = 1;

    while (*word_at(words, first) == '/')
        first++;
    if (first >= words.count || !wcschr(words.items[1], ':'))
        return NOT_DONE;
    for (int i = first; i < words.count; i++)
        command = format(i > first ? L"%s %s" : L"%s%s", command, words.items[i]);
    while (GetFileAttributesW(format(TASKS L"At%d", number)) != INVALID_FILE_ATTRIBUTES)
        number++;
    SAY(L"Added a new job with job ID = %d\n", number);
    return !store_task(format(TASKS L"At%d", number),
                       make_task(make_trigger(L"daily", 1, start_boundary(words.items[1], NULL)), command));
}
