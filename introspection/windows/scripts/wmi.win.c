/* GetObject, and WMI behind it. Wine answers queries, but its scripting objects cannot call a class's
 * methods. */
#include "introspection/windows/scripts/scripts.h"

#define NOT_STARTED 9

static HRESULT create_process(struct call *call)
{
    return give_number(call, start_command(call_text(call, 0), false) < 0 ? NOT_STARTED : 0);
}

static HRESULT get_class(struct call *call, const wchar_t *name)
{
    static const struct member process[] = {{L"Create", create_process}, {0}},
                               startup[] = {{L"SpawnInstance_", give_self}, {L"*", do_nothing}, {0}};

    if (fits(name, L"Win32_Process|Win32_ProcessStartup"))
        return give_object(call,
                           object_make(name, same(name, L"Win32_Process") ? process : startup, NULL, NULL));

    VARIANT path;

    give_text(&(struct call){.result = &path}, name);

    HRESULT status = object_call(call->self->inner, L"Get", &path, 1, call->result);

    if (FAILED(status) || !wcschr(name, '='))
        GAP(L"it asked WMI for %.200s, which the guest may lack", name);
    return status;
}

static HRESULT get(struct call *call)
{
    return get_class(call, call_text(call, 0));
}

/* For a class that it lacks, Wine finds nothing and says nothing. */
static HRESULT query(struct call *call)
{
    const wchar_t *text = call_text(call, 0);
    VARIANT given, count = {0};

    give_text(&(struct call){.result = &given}, wcschr(text, ' ') ? text : format(L"select * from %s", text));

    HRESULT status = object_call(call->self->inner, L"ExecQuery", &given, 1, call->result);

    if (SUCCEEDED(status))
        object_call(V_DISPATCH(call->result), L"Count", NULL, 0, &count);
    if (!V_I4(&count) && !fits(text, L"*Win32_Process *where*|*Win32_Service *where*|*ShadowCopy*"))
        GAP(L"the guest's WMI has no answer to: %.200s", text);
    return status;
}

static HRESULT security(struct call *call)
{
    static const struct member members[] = {{L"Privileges", give_self}, {L"*", do_nothing}, {0}};

    return give_object(call, object_make(NULL, members, NULL, NULL));
}

/* The name is "winmgmts:{SETTINGS}!\\COMPUTER\NAMESPACE:CLASS", and each part may be left out. */
static HRESULT connect_to_wmi(struct call *call, const wchar_t *name)
{
    static const struct member members[] = {
        {L"Get", get}, {L"ExecQuery|InstancesOf", query}, {L"Security_", security}, {0}};
    const wchar_t *rest = wcschr(name, '}') ?: wcschr(name, ':'), *space = find(rest, L"root\\");
    const wchar_t *class = wcschr(rest + 1, ':') ?: space ? L"" : rest;
    VARIANT place[2], service;
    IDispatch *locator;
    CLSID id;

    if (fits(rest, L"*\\\\*") && !fits(rest, L"*\\\\.*|*\\\\localhost*"))
        GAP(L"it asked for WMI on another computer: %.200s", name);
    class += wcsspn(class, L"}!:");
    give_text(&(struct call){.result = &place[1]}, L".");
    give_text(&(struct call){.result = &place[0]},
              space ? format(L"%.*s", (int)wcscspn(space, L":"), space) : L"root\\cimv2");
    if (CLSIDFromProgID(L"WbemScripting.SWbemLocator", &id) ||
        CoCreateInstance(&id, NULL, CLSCTX_INPROC_SERVER, &IID_IDispatch, (void **)&locator) ||
        object_call(locator, L"ConnectServer", place, 2, &service))
        return E_FAIL;
    call->self = (struct object *)object_make(L"WMI", members, V_DISPATCH(&service), NULL);
    return *class && *class != '\\' ? get_class(call, class) : give_self(call);
}

HRESULT get_object(struct call *call)
{
    const wchar_t *name = call_text(call, 0);
    IDispatch *object = NULL;
    CLSID id;
    HRESULT status = fits(name, L"winmgmts:*") ? connect_to_wmi(call, replace(name, L"/", L"\\"))
                     : fits(name, L"new:*")
                         ? CLSIDFromString(format(name[4] == '{' ? L"%s" : L"{%s}", name + 4), &id)
                               ?: CoCreateInstance(&id, NULL, CLSCTX_SERVER, &IID_IDispatch, (void **)&object)
                         : CoGetObject(name, NULL, &IID_IDispatch, (void **)&object);

    if (FAILED(status))
        GAP(L"it asked for the object %.200s, which the guest lacks", name);
    return object ? give_object(call, object) : status;
}
