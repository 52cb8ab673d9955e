/* VBScript's functions that Wine lacks, and JScript's GetObject. Execute and Eval see only global variables.
 */
#include "introspection/windows/scripts/scripts.h"

#define SECONDS_A_DAY 86400

static HRESULT execute(struct call *call)
{
    return engine_run(VBSCRIPT, call_text(call, 0), NULL, true);
}

static HRESULT evaluate(struct call *call)
{
    return engine_run(VBSCRIPT, call_text(call, 0), call->result, true);
}

static HRESULT give_bytes(struct call *call, const void *bytes, size_t length)
{
    V_VT(call->result) = VT_BSTR;
    V_BSTR(call->result) = SysAllocStringByteLen(bytes, (UINT)length);
    return S_OK;
}

static HRESULT wide_character(struct call *call)
{
    return give_bytes(call, &(int){call_number(call, 0, 0)}, sizeof(wchar_t));
}

static HRESULT byte_character(struct call *call)
{
    return give_bytes(call, &(int){call_number(call, 0, 0)}, 1);
}

static HRESULT wide_code(struct call *call)
{
    return give_number(call, (short)*call_text(call, 0));
}

/* An array of bytes, such as a response's body, counts as a string of them. */
static struct bytes bytes_given(const struct call *call)
{
    const VARIANT *given = call->count ? &call->arguments[call->count - 1] : &(VARIANT){0};

    given = V_VT(given) == (VT_BYREF | VT_VARIANT) ? V_VARIANTREF(given) : given;
    if (V_VT(given) == (VT_ARRAY | VT_UI1))
        return (struct bytes){V_ARRAY(given)->pvData, V_ARRAY(given)->rgsabound[0].cElements};

    BSTR text = V_VT(given) == VT_BSTR && V_BSTR(given) ? V_BSTR(given) : (BSTR)call_text(call, 0);

    return (struct bytes){(char *)text, SysStringByteLen(text)};
}

static HRESULT byte_code(struct call *call)
{
    return bytes_given(call).length ? give_number(call, (BYTE)*bytes_given(call).data) : E_INVALIDARG;
}

static HRESULT byte_length(struct call *call)
{
    return give_number(call, (int)bytes_given(call).length);
}

static HRESULT middle_bytes(struct call *call)
{
    struct bytes all = bytes_given(call);
    size_t first = min((size_t)call_number(call, 1, 1) - 1, all.length);

    return give_bytes(call, all.data + first, min((size_t)call_number(call, 2, -1), all.length - first));
}

static HRESULT join(struct call *call)
{
    VARIANT list = call_value(call, 0);
    const wchar_t *between = call->count > 1 ? call_text(call, 1) : L" ";
    struct bytes text = {0};

    if (V_VT(&list) != (VT_ARRAY | VT_VARIANT))
        return DISP_E_TYPEMISMATCH;
    for (ULONG i = 0; V_ARRAY(&list) && i < V_ARRAY(&list)->rgsabound[0].cElements; i++) {
        const wchar_t *item =
            call_text(&(struct call){.arguments = (VARIANT *)V_ARRAY(&list)->pvData + i, .count = 1}, 0);

        bytes_add(&text, between, i ? wcslen(between) * sizeof *between : 0);
        bytes_add(&text, item, SysStringByteLen((BSTR)item));
    }
    return give_bytes(call, text.data, text.length);
}

/* JScript has the same two functions. */
static HRESULT borrow(struct call *call, const wchar_t *name)
{
    VARIANT function, argument = call_value(call, 0);

    return SUCCEEDED(engine_run(JSCRIPT, name, &function, false))
               ? object_call(V_DISPATCH(&function), L"", &argument, 1, call->result)
               : E_FAIL;
}

static HRESULT escape(struct call *call)
{
    return borrow(call, L"escape");
}

static HRESULT unescape(struct call *call)
{
    return borrow(call, L"unescape");
}

static HRESULT date_difference(struct call *call)
{
    VARIANT from = call_value(call, 1), to = call_value(call, 2);
    const wchar_t *unit = call_text(call, 0);

    if (!fits(unit, L"s|n|h|d") || VariantChangeType(&from, &from, 0, VT_DATE) ||
        VariantChangeType(&to, &to, 0, VT_DATE))
        return GAP(L"it used DateDiff in a way that the guest lacks"), E_INVALIDARG;

    long long seconds = (long long)((V_DATE(&to) - V_DATE(&from)) * SECONDS_A_DAY +
                                    (V_DATE(&to) < V_DATE(&from) ? -0.5 : 0.5));

    return give_number(call, (int)(seconds / (same(unit, L"s")   ? 1
                                              : same(unit, L"n") ? 60
                                              : same(unit, L"h") ? 3600
                                                                 : SECONDS_A_DAY)));
}

static HRESULT locale(struct call *call)
{
    return give_number(call, (int)GetUserDefaultLCID());
}

IDispatch *builtins_make(void)
{
    static const struct member members[] = {{L"Execute|ExecuteGlobal", execute},
                                            {L"Eval", evaluate},
                                            {L"GetObject", get_object},
                                            {L"ChrW", wide_character},
                                            {L"ChrB", byte_character},
                                            {L"AscW", wide_code},
                                            {L"AscB", byte_code},
                                            {L"LenB", byte_length},
                                            {L"MidB", middle_bytes},
                                            {L"Join", join},
                                            {L"Escape", escape},
                                            {L"Unescape", unescape},
                                            {L"DateDiff", date_difference},
                                            {L"GetLocale|SetLocale", locale},
                                            {0}};

    return object_make(NULL, members, NULL, NULL);
}
