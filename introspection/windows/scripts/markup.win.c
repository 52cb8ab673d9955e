/* Scripts inside markup, and mshta. Debian's Wine has no browser engine, so a page is not laid out. */
#include "introspection/windows/scripts/scripts.h"

#define DEEPEST_FOLDER 8

#define MOST_TIMERS 32

const wchar_t *markup_attribute(const wchar_t *tag, const wchar_t *name)
{
    const wchar_t *at = tag + wcscspn(tag, L" \t\r\n>");

    while (*(at += wcsspn(at, L" \t\r\n/")) && *at != '>') {
        size_t length = wcscspn(at, L" \t\r\n=>");
        bool wanted = length == wcslen(name) && _wcsnicmp(at, name, length) == 0;

        at += length;
        at += wcsspn(at, L" \t\r\n");
        if (*at != '=')
            continue;
        at += 1 + wcsspn(at + 1, L" \t\r\n");

        const wchar_t *end = *at == '"' ? L"\"" : *at == '\'' ? L"'" : L" \t\r\n>";
        bool quoted = !end[1];

        length = wcscspn(at += quoted, end);
        if (wanted)
            return replace(replace(format(L"%.*s", (int)length, at), L"&quot;", L"\""), L"&amp;", L"&");
        at += length + (quoted && at[length]);
    }
    return L"";
}

static const wchar_t *obtain(const wchar_t *place)
{
    struct transfer transfer = {
        .url = place,
        .agent = L"Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Win64; x64; Trident/7.0)"};

    if (fits(place, L"http://*|https://*|ftp://*") ? transfer_make(&transfer)
                                                   : read_whole(place, &transfer.received))
        return text_of(transfer.received);
    return NULL;
}

/* A page's handlers are in the language of its first script. */
static enum language page_language = LANGUAGES;

static wchar_t *unwrap(wchar_t *code)
{
    code += wcsspn(code, L" \t\r\n");
    if (!fits(code, L"<![CDATA[*|<!--*"))
        return code;

    wchar_t *end = code + wcslen(code);

    while (end > code && wcschr(L" \t\r\n", end[-1]))
        *--end = 0;
    if (fits(code, L"*]]>|*-->"))
        end[-3] = 0;
    return code + (code[2] == '[' ? wcslen(L"<![CDATA[") : wcscspn(code, L"\n"));
}

void markup_run(const wchar_t *text)
{
    for (const wchar_t *tag, *body; (tag = find(text, L"<script")) && (body = wcschr(tag, '>'));) {
        const wchar_t *source = markup_attribute(tag, L"src"),
                      *end = body[-1] == '/' ? body + 1 : find(body, L"</script") ?: body + wcslen(body);
        enum language language = fits(markup_attribute(tag, L"language"), L"vbs*") ||
                                         fits(markup_attribute(tag, L"type"), L"*vbs*")
                                     ? VBSCRIPT
                                     : JSCRIPT;
        const wchar_t *code =
            *source ? obtain(source) : unwrap(format(L"%.*s", (int)(end - body - 1), body + 1));

        text = end;
        if (!iswspace(tag[wcslen(L"<script")]) && tag + wcslen(L"<script") != body) {
            text = body;
            continue;
        }
        page_language = page_language == LANGUAGES ? language : page_language;
        if (code)
            engine_run(language, decode_script(code), NULL, true);
        else
            GAP(L"it lacks the script %.200s", source);
    }
}

static struct {
    const wchar_t *address;
    struct timer {
        VARIANT work;
        ULONGLONG due;
    } timers[MOST_TIMERS];
    int timer_count;
    bool is_closed;
} page;

static void run_handler(const wchar_t *code)
{
    if (*code)
        engine_run(fits(code, L"vbscript:*") || (!fits(code, L"javascript:*") && page_language == VBSCRIPT)
                       ? VBSCRIPT
                       : JSCRIPT,
                   fits(code, L"vbscript:*|javascript:*") ? wcschr(code, ':') + 1 : code, NULL, true);
}

static HRESULT set_timer(struct call *call)
{
    if (page.timer_count < MOST_TIMERS)
        page.timers[page.timer_count++] =
            (struct timer){call_value(call, 0), GetTickCount64() + (DWORD)call_number(call, 1, 0)};
    else
        GAP(L"its page set more timers than the guest runs");
    return give_number(call, page.timer_count);
}

/* The script that closes its window still runs to its end. */
static HRESULT close_window(struct call *call)
{
    page.is_closed = true;
    return S_OK;
}

static HRESULT write_markup(struct call *call)
{
    markup_run(call_text(call, 0));
    return S_OK;
}

static HRESULT run_script(struct call *call)
{
    return engine_run(fits(call_text(call, 1), L"vbs*") ? VBSCRIPT : JSCRIPT, call_text(call, 0), NULL, true);
}

static HRESULT address(struct call *call)
{
    if (call->assigns)
        GAP(L"its page went to %.200s, and the guest has no browser for it", call_text(call, 0));
    return give_text(call, page.address);
}

static HRESULT location(struct call *call)
{
    static const struct member members[] = {{L"href|pathname|toString|", address}, {0}};

    return call->assigns ? address(call) : give_object(call, object_make(L"location", members, NULL, NULL));
}

static HRESULT document(struct call *call)
{
    static const struct member members[] = {{L"write|writeln", write_markup},
                                            {L"location", location},
                                            {L"URL", address},
                                            {L"open|close|title", do_nothing},
                                            {0}};

    return give_object(call, object_make(L"document", members, NULL, NULL));
}

static void prepare_window(const wchar_t *place)
{
    static const struct member members[] = {
        {L"self|top|parent", give_self},
        {L"document", document},
        {L"location", location},
        {L"close", close_window},
        {L"setTimeout|setInterval|onload", set_timer},
        {L"execScript", run_script},
        {L"resizeTo|resizeBy|moveTo|moveBy|blur|focus|alert|onerror|clearTimeout|clearInterval", do_nothing},
        {0}};

    page.address = place;
    engines_prepare(L"window", object_make(NULL, members, NULL, NULL), true);
}

/* Each timer fires once, in the order in which they were set. */
static void show_page(const wchar_t *text)
{
    markup_run(text);
    engines_call(L"window_onload");
    run_handler(markup_attribute(find(text, L"<body") ?: L"", L"onload"));
    for (const struct timer *timer = page.timers; !page.is_closed && timer < page.timers + page.timer_count;
         timer++) {
        Sleep((DWORD)(timer->due - min(timer->due, GetTickCount64())));
        if (V_VT(&timer->work) == VT_DISPATCH)
            object_call(V_DISPATCH(&timer->work), L"", NULL, 0, NULL);
        else if (V_VT(&timer->work) == VT_BSTR)
            run_handler(V_BSTR(&timer->work));
    }
    if (!page.is_closed && fits(text, L"*onclick*|*onerror=*|*onmouse*|*<iframe*|*<embed*"))
        GAP(L"its page has controls or frames, and the guest has no browser to show them");
}

int mshta(struct words words)
{
    const wchar_t *line = GetCommandLineW(), *place = word_at(words, 1);

    prepare_window(place);
    if (fits(place, L"vbscript:*|javascript:*")) {
        wchar_t *code = find(line, format(L"%.*s", (int)wcscspn(place, L":") + 1, place));

        run_handler(format(L"%.*s", (int)wcslen(code) - (code[-1] == '"' && fits(code, L"*\"")), code));
        show_page(L"");
    } else {
        const wchar_t *text = fits(place, L"about:*") ? find(line, L"about:") : obtain(place);

        if (!text)
            return 1;
        show_page(text);
    }
    return engines_have_failed();
}

/* A help page's shortcut is ",program,arguments", and a script clicks it. */
static void show_help_page(const wchar_t *text)
{
    bool has_shortcut = false;

    for (const wchar_t *tag = text; (tag = find(tag + 1, L"<param"));) {
        const wchar_t *value = markup_attribute(tag, L"value"), *program = wcschr(value, ',');

        has_shortcut |= same(value, L"ShortCut");
        if (has_shortcut && program && same(markup_attribute(tag, L"name"), L"Item1")) {
            size_t length = wcscspn(++program, L",");

            start_command(format(L"%.*s %s", (int)length, program, program + length + !!program[length]),
                          true);
        }
    }
    if (!has_shortcut && find(text, L"<script"))
        show_page(text);
}

/* Returns how many pages it read. */
static int show_help_pages(IStorage *storage, int depth)
{
    IEnumSTATSTG *list;
    int pages = 0;

    if (depth > DEEPEST_FOLDER || FAILED(IStorage_EnumElements(storage, 0, NULL, 0, &list)))
        return 0;
    for (STATSTG entry; IEnumSTATSTG_Next(list, 1, &entry, &(ULONG){0}) == S_OK;) {
        struct bytes file = {0};
        IStorage *folder;
        IStream *stream;
        ULONG count = 0;

        if (entry.type == STGTY_STORAGE && *entry.pwcsName &&
            SUCCEEDED(IStorage_OpenStorage(storage, entry.pwcsName, NULL, STGM_READ, NULL, 0, &folder)))
            pages += show_help_pages(folder, depth + 1);
        if (!fits(entry.pwcsName, L"*.htm|*.html") ||
            FAILED(IStorage_OpenStream(storage, entry.pwcsName, NULL, STGM_READ, 0, &stream)))
            continue;
        for (char block[4096]; SUCCEEDED(IStream_Read(stream, block, sizeof block, &count)) && count;)
            bytes_add(&file, block, count);
        show_help_page(text_of(file));
        pages += file.length > 0;
    }
    return pages;
}

int help_viewer(struct words words)
{
    static const CLSID class = {0x5d02926a, 0x212e, 0x11d0, {0x9d, 0xf9, 0, 0xa0, 0xc9, 0x22, 0xe6, 0xec}};
    static const IID face = {0x88cc31de, 0x27ab, 0x11d0, {0x9d, 0xf9, 0, 0xa0, 0xc9, 0x22, 0xe6, 0xec}};
    struct opener {
        struct {
            void *earlier_methods[7];
            HRESULT(WINAPI *open)
            (struct opener *, const wchar_t *, IStorage *, DWORD, SNB, DWORD, IStorage **);
        } * methods;
    } * opener;
    IStorage *storage;

    prepare_window(word_at(words, 1));
    if (FAILED(CoCreateInstance(&class, NULL, CLSCTX_INPROC_SERVER, &face, (void **)&opener)) ||
        FAILED(opener->methods->open(opener, word_at(words, 1), NULL, STGM_READ | STGM_SHARE_DENY_WRITE, NULL,
                                     0, &storage)))
        return GAP(L"the guest's hh.exe could not open %.200s", word_at(words, 1)), 1;
    if (!show_help_pages(storage, 0))
        GAP(L"the guest's hh.exe found no page in it");
    return engines_have_failed();
}
