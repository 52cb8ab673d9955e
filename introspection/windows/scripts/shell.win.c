/* WScript.Shell: Wine's, with the members that it lacks. */
#include "introspection/windows/scripts/scripts.h"

#define NO_SUCH_KEY ((HRESULT)0x80070002)

static const CLSID shell_class = {0x72c24dd5,
                                  0xd70a,
                                  0x438b,
                                  {0x8a, 0x42, 0x98, 0x42, 0x4b, 0x88, 0xaf, 0xb8}},
                   stream_class = {0x566, 0, 0x10, {0x80, 0, 0, 0xaa, 0, 0x6d, 0x2e, 0xa4}};

struct text_stream {
    HANDLE handle;
    char ahead;
    bool has_ahead;
};

static bool peek(struct text_stream *stream)
{
    DWORD count;

    return stream->has_ahead =
               stream->has_ahead || (ReadFile(stream->handle, &stream->ahead, 1, &count, NULL) && count);
}

static HRESULT read_until(struct call *call, int most, int last)
{
    struct text_stream *stream = call->self->state;
    struct bytes text = {0};

    for (; most-- && peek(stream); bytes_add(&text, &stream->ahead, 1)) {
        stream->has_ahead = false;
        if (stream->ahead == last) {
            text.length -= text.length && text.data[text.length - 1] == '\r';
            break;
        }
    }
    return give_text(call, from_code_page(CP_OEMCP, text.data, text.length));
}

static HRESULT read_all(struct call *call)
{
    return read_until(call, call_number(call, 0, -1), INT_MIN);
}

static HRESULT read_line(struct call *call)
{
    return read_until(call, -1, '\n');
}

static HRESULT is_at_end(struct call *call)
{
    return give_flag(call, !peek(call->self->state));
}

static HRESULT write_formatted(struct call *call, const wchar_t *pattern)
{
    const char *bytes = to_utf8(format(pattern, call_text(call, 0)));
    DWORD written;

    WriteFile(((struct text_stream *)call->self->state)->handle, bytes, (DWORD)strlen(bytes), &written, NULL);
    return S_OK;
}

static HRESULT write_text(struct call *call)
{
    return write_formatted(call, L"%s");
}

static HRESULT write_line(struct call *call)
{
    return write_formatted(call, L"%s\r\n");
}

static HRESULT close_stream(struct call *call)
{
    struct text_stream *stream = call->self->state;

    CloseHandle(stream->handle);
    stream->handle = NULL;
    return S_OK;
}

IDispatch *text_stream_make(HANDLE handle)
{
    static const struct member members[] = {{L"Read|ReadAll", read_all},
                                            {L"ReadLine|SkipLine", read_line},
                                            {L"AtEndOfStream", is_at_end},
                                            {L"Write", write_text},
                                            {L"WriteLine", write_line},
                                            {L"Close", close_stream},
                                            {0}};
    struct text_stream *stream = calloc(1, sizeof *stream);

    stream->handle = handle;
    return object_make(L"TextStream", members, NULL, stream);
}

struct execution {
    PROCESS_INFORMATION started;
    IDispatch *streams[3];
};

#define EXECUTION ((struct execution *)call->self->state)
#define PIPE_BYTES (1 << 20)

static HRESULT has_ended(struct call *call)
{
    return give_number(call, WaitForSingleObject(EXECUTION->started.hProcess, 50) == WAIT_OBJECT_0);
}

static HRESULT exit_code(struct call *call)
{
    DWORD status = 0;

    GetExitCodeProcess(EXECUTION->started.hProcess, &status);
    return give_number(call, status == STILL_ACTIVE ? 0 : (int)status);
}

static HRESULT process_id(struct call *call)
{
    return give_number(call, (int)EXECUTION->started.dwProcessId);
}

static HRESULT terminate(struct call *call)
{
    TerminateProcess(EXECUTION->started.hProcess, 1);
    return S_OK;
}

static HRESULT its_input(struct call *call)
{
    return give_object(call, EXECUTION->streams[0]);
}

static HRESULT its_output(struct call *call)
{
    return give_object(call, EXECUTION->streams[1]);
}

static HRESULT its_errors(struct call *call)
{
    return give_object(call, EXECUTION->streams[2]);
}

static HRESULT execute(struct call *call)
{
    static const struct member members[] = {{L"Status", has_ended},     {L"ExitCode", exit_code},
                                            {L"ProcessID", process_id}, {L"Terminate", terminate},
                                            {L"StdIn", its_input},      {L"StdOut", its_output},
                                            {L"StdErr", its_errors},    {0}};
    static wchar_t command[32768];
    struct execution *execution = calloc(1, sizeof *execution);
    STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE *theirs[] = {&startup.hStdInput, &startup.hStdOutput, &startup.hStdError}, ours;

    give_object(call, object_make(L"Exec", members, NULL, execution));
    for (int i = 0; i < 3; i++) {
        CreatePipe(i ? &ours : theirs[i], i ? theirs[i] : &ours, NULL, PIPE_BYTES);
        SetHandleInformation(*theirs[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        execution->streams[i] = text_stream_make(ours);
    }
    ExpandEnvironmentStringsW(call_text(call, 0), command, COUNT_OF(command) - 1);

    bool ok = CreateProcessW(NULL, command, NULL, NULL, true, 0, NULL, NULL, &startup, &execution->started);

    for (int i = 0; i < 3; i++)
        CloseHandle(*theirs[i]);
    return ok ? S_OK : NO_SUCH_KEY;
}

/* A name that ends with a backslash is a key's. */
static HRESULT delete_from_registry(struct call *call)
{
    const wchar_t *place = call_text(call, 0), *first = wcschr(place, '\\'), *last = wcsrchr(place, '\\');
    HKEY root = fits(place, L"HKCU*|HKEY_CURRENT_USER*")    ? HKEY_CURRENT_USER
                : fits(place, L"HKLM*|HKEY_LOCAL_MACHINE*") ? HKEY_LOCAL_MACHINE
                : fits(place, L"HKCR*|HKEY_CLASSES_ROOT*")  ? HKEY_CLASSES_ROOT
                                                            : HKEY_USERS;

    if (first == last)
        return NO_SUCH_KEY;

    const wchar_t *key = format(L"%.*s", (int)(last - first - 1), first + 1);

    return (last[1] ? RegDeleteKeyValueW(root, key, last + 1) : RegDeleteKeyW(root, key)) ? NO_SUCH_KEY
                                                                                          : S_OK;
}

/* The user's variables are kept in the registry too. */
static HRESULT variable(struct call *call)
{
    static wchar_t value[32768];
    const wchar_t *name = call_text(call, 0), *given = call_text(call, 1);

    if (call->assigns)
        SetEnvironmentVariableW(name, given);
    if (call->assigns && same(call->self->state, L"User"))
        RegSetKeyValueW(HKEY_CURRENT_USER, L"Environment", name, REG_SZ, given,
                        (DWORD)(wcslen(given) + 1) * 2);
    return give_text(call, GetEnvironmentVariableW(name, value, COUNT_OF(value)) ? value : L"");
}

static HRESULT remove_variable(struct call *call)
{
    SetEnvironmentVariableW(call_text(call, 0), NULL);
    return S_OK;
}

static HRESULT environment(struct call *call)
{
    static const struct member members[] = {{L"Item|", variable}, {L"Remove", remove_variable}, {0}};

    return give_object(call, object_make(L"Environment", members, NULL, (void *)call_text(call, 0)));
}

/* Wine's leaves a NUL at the end of the result, which cuts off whatever a script adds to it. */
static HRESULT expand(struct call *call)
{
    static wchar_t text[32768];

    ExpandEnvironmentStringsW(call_text(call, 0), text, COUNT_OF(text) - 1);
    return give_text(call, text);
}

IDispatch *shell_make(void)
{
    static const struct member members[] = {{L"Exec", execute},
                                            {L"ExpandEnvironmentStrings", expand},
                                            {L"RegDelete", delete_from_registry},
                                            {L"Environment", environment},
                                            {L"LogEvent|AppActivate", do_nothing},
                                            {0}};
    IClassFactory *wines;
    IDispatch *inner = NULL;

    if (SUCCEEDED(LATE("wshom.ocx", DllGetClassObject)(&shell_class, &IID_IClassFactory, (void **)&wines)))
        IClassFactory_CreateInstance(wines, NULL, &IID_IDispatch, (void **)&inner);
    return object_make(L"WScript.Shell", members, inner, NULL);
}

struct factory {
    IClassFactory face;
    const CLSID *class;
    IDispatch *(*make)(void);
};

static HRESULT WINAPI query(IClassFactory *self, REFIID wanted, void **found)
{
    *found = IsEqualIID(wanted, &IID_IUnknown) || IsEqualIID(wanted, &IID_IClassFactory) ? self : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

static ULONG WINAPI count_reference(IClassFactory *self)
{
    return 1;
}

static HRESULT WINAPI create(IClassFactory *self, IUnknown *outer, REFIID wanted, void **made)
{
    IDispatch *object = ((struct factory *)self)->make();

    return IDispatch_QueryInterface(object, wanted, made);
}

static HRESULT WINAPI lock(IClassFactory *self, BOOL locks)
{
    return S_OK;
}

void classes_register(void)
{
    static IClassFactoryVtbl methods = {query, count_reference, count_reference, create, lock};
    static struct factory factories[] = {{{&methods}, &shell_class, shell_make},
                                         {{&methods}, &stream_class, stream_make}};

    for (size_t i = 0; i < COUNT_OF(factories); i++)
        CoRegisterClassObject(factories[i].class, (IUnknown *)&factories[i].face, CLSCTX_INPROC_SERVER,
                              REGCLS_MULTI_SEPARATE, &(DWORD){0});
}
