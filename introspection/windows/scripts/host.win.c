/* cscript and wscript, and the object WScript. */
#include "introspection/windows/scripts/scripts.h"

struct script {
    const wchar_t *path;
    struct words arguments;
};

#define SCRIPT ((struct script *)call->self->state)

static HRESULT echo(struct call *call)
{
    for (int i = 0; i < call->count; i++)
        SAY(i ? L" %s" : L"%s", call_text(call, i));
    SAY(L"\n");
    return S_OK;
}

static HRESULT pause(struct call *call)
{
    Sleep((DWORD)call_number(call, 0, 0));
    return S_OK;
}

static HRESULT quit(struct call *call)
{
    ExitProcess((UINT)call_number(call, 0, 0));
}

static HRESULT create_object(struct call *call)
{
    IDispatch *object = NULL;
    CLSID class;
    HRESULT status = CLSIDFromProgID(call_text(call, 0), &class)
                         ?: CoCreateInstance(&class, NULL, CLSCTX_SERVER, &IID_IDispatch, (void **)&object);

    return FAILED(status) ? status : give_object(call, object);
}

static HRESULT script_path(struct call *call)
{
    return give_text(call, SCRIPT->path);
}

static HRESULT script_name(struct call *call)
{
    return give_text(call, name_of(SCRIPT->path));
}

static HRESULT host_path(struct call *call)
{
    return give_text(call, own_path());
}

static HRESULT host_folder(struct call *call)
{
    const wchar_t *path = own_path();

    return give_text(call, format(L"%.*s", (int)(name_of(path) - path - 1), path));
}

static HRESULT host_name(struct call *call)
{
    return give_text(call, L"Windows Script Host");
}

static HRESULT version(struct call *call)
{
    return give_text(call, L"5.812");
}

static HRESULT is_interactive(struct call *call)
{
    return give_flag(call, true);
}

static HRESULT arguments(struct call *call)
{
    return object_call(object_of_words(SCRIPT->arguments), L"", (VARIANT *)call->arguments, call->count,
                       call->result);
}

static HRESULT input(struct call *call)
{
    static IDispatch *stream;

    return give_object(call, stream = stream ?: text_stream_make(GetStdHandle(STD_INPUT_HANDLE)));
}

static HRESULT output(struct call *call)
{
    return give_object(call, text_stream_make(GetStdHandle(STD_OUTPUT_HANDLE)));
}

static HRESULT errors(struct call *call)
{
    return give_object(call, text_stream_make(GetStdHandle(STD_ERROR_HANDLE)));
}

static void prepare(struct script *script)
{
    static const struct member members[] = {{L"Echo", echo},
                                            {L"Sleep", pause},
                                            {L"Quit", quit},
                                            {L"CreateObject", create_object},
                                            {L"GetObject", get_object},
                                            {L"ScriptFullName", script_path},
                                            {L"ScriptName", script_name},
                                            {L"FullName", host_path},
                                            {L"Path", host_folder},
                                            {L"Name|", host_name},
                                            {L"Version", version},
                                            {L"Interactive", is_interactive},
                                            {L"Arguments", arguments},
                                            {L"StdIn", input},
                                            {L"StdOut", output},
                                            {L"StdErr", errors},
                                            {L"Application", give_self},
                                            {L"Timeout|DisconnectObject", do_nothing},
                                            {0}};

    engines_prepare(L"WScript", object_make(L"WScript", members, NULL, script), false);
}

/* The host's own switches have two slashes, or one if they come before the script. */
int script_host(struct words words)
{
    static struct script script;
    const wchar_t *engine = NULL;
    struct bytes file = {0};

    script.arguments.items = words.items;
    for (int i = 1; i < words.count; i++) {
        wchar_t *word = words.items[i];

        if (fits(word, L"//*") || (!script.path && fits(word, L"/*|-*")))
            engine = fits(word + wcsspn(word, L"/-"), L"e:*") ? wcschr(word, ':') + 1 : engine;
        else if (script.path)
            script.arguments.items[script.arguments.count++] = word;
        else
            script.path = full_path(word);
    }
    if (!script.path || !read_whole(script.path, &file))
        return FAIL(1, L"Input Error: Can not find script file \"%s\".\n", script.path ?: L"");

    const wchar_t *text = decode_script(text_of(file));

    prepare(&script);
    if (!engine && fits(script.path, L"*.wsf"))
        markup_run(text);
    else
        engine_run(fits(engine ?: script.path, L"vbs*|*.vbs|*.vbe") ? VBSCRIPT : JSCRIPT, text, NULL, true);
    return engines_have_failed();
}

extern const char wmic_js[];

int wmic(struct words words)
{
    static struct script script;

    script = (struct script){own_path(), {words.items + 1, words.count - 1}};
    prepare(&script);
    engine_run(JSCRIPT, from_code_page(CP_UTF8, wmic_js, strlen(wmic_js)), NULL, false);
    return engines_have_failed();
}
