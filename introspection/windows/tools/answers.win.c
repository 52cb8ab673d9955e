/* Tools that only describe the computer, or whose effect the guest cannot have. */
#include "introspection/windows/tools/tools.h"

#define ANSWERS L"C:\\windows\\system32\\config\\answers.txt"
#define LONGEST_ANSWER 16384

/* Wine's net only controls services, as sc does. */
static int control_service(struct words words)
{
    int status = start_command(
        format(L"C:\\windows\\system32\\sc.exe %s \"%s\"", words.items[1], words.items[2]), true);

    return status ? FAIL(2, L"The service name is invalid.\n") : 0;
}

int answer(struct words words)
{
    static wchar_t expanded[LONGEST_ANSWER];
    const wchar_t *line = format(L"%.*s", (int)wcscspn(words.items[0], L"."), words.items[0]);
    struct bytes file = {0};

    line = same(line, L"net1") ? L"net" : line;
    for (int i = 1; i < words.count; i++)
        line = format(L"%s %s%s", line, *words.items[i] == '-' ? L"/" : L"",
                      words.items[i] + (*words.items[i] == '-'));
    if (fits(line, L"net start *|net stop *"))
        return control_service(words);
    read_whole(ANSWERS, &file);
    for (wchar_t *next = wcsstr(text_of(file), L"\n> "), *head; (head = next);) {
        wchar_t *body = wcschr(head += 3, '\n');

        if (!body)
            break;
        next = wcsstr(body, L"\n> ");
        if (!fits(line, format(L"%.*s", (int)(body - head), head)))
            continue;
        ExpandEnvironmentStringsW(format(L"%.*s", next ? (int)(next - body) : LONGEST_ANSWER, body + 1),
                                  expanded, LONGEST_ANSWER - 1);
        SAY(L"%s", expanded + (*expanded == '!'));
        return *expanded == '!';
    }
    return NOT_DONE;
}
