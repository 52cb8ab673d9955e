/* The site of Wine's two script engines. */
#include "introspection/windows/scripts/scripts.h"

#include <activscp.h>

/* Wine's VBScript looks in the item that code belongs to before its own functions, so that can replace them.
 */
#define BUILTINS L"Builtins__"

static const IID parser_face = {0xc7ef7658, 0xe1ee, 0x480e, {0x97, 0xea, 0xd5, 0x2c, 0xb4, 0xd7, 0x6d, 0x17}};
static const wchar_t *const names[LANGUAGES] = {L"JScript", L"VBScript"};

static struct {
    IActiveScript *engines[LANGUAGES];
    const wchar_t *host_name;
    IDispatch *host;
    bool is_global, has_failed;
} site;

static HRESULT WINAPI query(IActiveScriptSite *self, REFIID wanted, void **found);

static ULONG WINAPI count_reference(IActiveScriptSite *self)
{
    return 1;
}

static HRESULT WINAPI get_locale(IActiveScriptSite *self, LCID *locale)
{
    *locale = GetUserDefaultLCID();
    return S_OK;
}

static HRESULT WINAPI get_item(IActiveScriptSite *self, const wchar_t *name, DWORD wanted, IUnknown **item,
                               ITypeInfo **type)
{
    if (wanted & SCRIPTINFO_ITYPEINFO)
        return E_NOTIMPL;
    *item = (IUnknown *)(same(name, BUILTINS) ? builtins_make() : site.host);
    return S_OK;
}

static HRESULT WINAPI get_version(IActiveScriptSite *self, BSTR *version)
{
    return E_NOTIMPL;
}

static HRESULT WINAPI on_end(IActiveScriptSite *self, const VARIANT *result, const EXCEPINFO *exception)
{
    return S_OK;
}

static HRESULT WINAPI on_change(IActiveScriptSite *self, SCRIPTSTATE state)
{
    return S_OK;
}

/* It cannot be told whether the script would have failed on Windows too. */
static HRESULT WINAPI on_error(IActiveScriptSite *self, IActiveScriptError *error)
{
    EXCEPINFO exception = {0};
    ULONG line = 0;

    IActiveScriptError_GetExceptionInfo(error, &exception);
    IActiveScriptError_GetSourcePosition(error, &(DWORD){0}, &line, &(LONG){0});
    GAP(L"its script failed at line %lu, which it may not do on Windows: %.200s", line + 1,
        exception.bstrDescription ?: format(L"error 0x%lx", exception.scode));
    site.has_failed = true;
    return S_OK;
}

static HRESULT WINAPI on_step(IActiveScriptSite *self)
{
    return S_OK;
}

static HRESULT WINAPI query_window(IActiveScriptSiteWindow *self, REFIID wanted, void **found)
{
    return query(NULL, wanted, found);
}

static ULONG WINAPI count_window(IActiveScriptSiteWindow *self)
{
    return 1;
}

static HRESULT WINAPI get_window(IActiveScriptSiteWindow *self, HWND *window)
{
    *window = NULL;
    return S_OK;
}

static HRESULT WINAPI allow_dialogues(IActiveScriptSiteWindow *self, BOOL allowed)
{
    return S_OK;
}

static HRESULT WINAPI query_provider(IServiceProvider *self, REFIID wanted, void **found)
{
    return query(NULL, wanted, found);
}

static ULONG WINAPI count_provider(IServiceProvider *self)
{
    return 1;
}

static HRESULT WINAPI find_service(IServiceProvider *self, REFGUID service, REFIID wanted, void **found)
{
    *found = NULL;
    return E_NOINTERFACE;
}

static IActiveScriptSite face = {&(IActiveScriptSiteVtbl){query, count_reference, count_reference, get_locale,
                                                          get_item, get_version, on_end, on_change, on_error,
                                                          on_step, on_step}};

/* MsgBox asks for the window, and XMLHTTP cannot be made without a provider. */
static HRESULT WINAPI query(IActiveScriptSite *self, REFIID wanted, void **found)
{
    static IActiveScriptSiteWindowVtbl methods = {query_window, count_window, count_window, get_window,
                                                  allow_dialogues};
    static IActiveScriptSiteWindow window = {&methods};
    static IServiceProviderVtbl services = {query_provider, count_provider, count_provider, find_service};
    static IServiceProvider provider = {&services};

    *found = IsEqualIID(wanted, &IID_IUnknown) || IsEqualIID(wanted, &IID_IActiveScriptSite) ? (void *)&face
             : IsEqualIID(wanted, &IID_IActiveScriptSiteWindow)                              ? &window
             : IsEqualIID(wanted, &IID_IServiceProvider) ? (void *)&provider
                                                         : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

void engines_prepare(const wchar_t *name, IDispatch *host, bool is_global)
{
    site.host_name = name;
    site.host = host;
    site.is_global = is_global;
    CoInitialize(NULL);
    classes_register();
}

static IActiveScriptParse *parser_of(enum language language)
{
    IActiveScript **engine = &site.engines[language];
    IActiveScriptParse *parser;
    bool is_new = !*engine;
    CLSID class;

    if (is_new &&
        (FAILED(CLSIDFromProgID(names[language], &class)) ||
         FAILED(CoCreateInstance(&class, NULL, CLSCTX_INPROC_SERVER, &IID_IActiveScript, (void **)engine))))
        ExitProcess(FAIL(1, L"Can't find script engine \"%s\".\n", names[language]));
    IActiveScript_QueryInterface(*engine, &parser_face, (void **)&parser);
    if (!is_new)
        return parser;
    parser->lpVtbl->InitNew(parser);
    IActiveScript_SetScriptSite(*engine, &face);
    IActiveScript_AddNamedItem(*engine, site.host_name,
                               SCRIPTITEM_ISVISIBLE | (site.is_global ? SCRIPTITEM_GLOBALMEMBERS : 0));
    if (!site.is_global)
        IActiveScript_AddNamedItem(*engine, L"WSH", SCRIPTITEM_ISVISIBLE);
    IActiveScript_AddNamedItem(*engine, BUILTINS, SCRIPTITEM_ISVISIBLE);
    IActiveScript_SetScriptState(*engine, SCRIPTSTATE_CONNECTED);
    if (language == JSCRIPT)
        engine_run(JSCRIPT, L"GetObject = function (name) { return " BUILTINS L".GetObject(name); };", NULL,
                   false);
    return parser;
}

HRESULT engine_run(enum language language, const wchar_t *text, VARIANT *value, bool recorded)
{
    IActiveScriptParse *parser = parser_of(language);

    if (recorded)
        tell(TOLD_SCRIPT, text, wcslen(text) * sizeof *text, language == JSCRIPT ? L"jscript" : L"vbscript");
    return parser->lpVtbl->ParseScriptText(parser, text, language == VBSCRIPT ? BUILTINS : NULL, NULL, NULL,
                                           0, 0, value ? SCRIPTTEXT_ISEXPRESSION : SCRIPTTEXT_ISVISIBLE,
                                           value, &(EXCEPINFO){0});
}

void engines_call(const wchar_t *function)
{
    for (enum language language = 0; language < LANGUAGES; language++) {
        IDispatch *globals;

        if (site.engines[language] &&
            SUCCEEDED(IActiveScript_GetScriptDispatch(site.engines[language],
                                                      language == VBSCRIPT ? BUILTINS : NULL, &globals)))
            object_call(globals, function, NULL, 0, NULL);
    }
}

bool engines_have_failed(void)
{
    return site.has_failed;
}
