#include "introspection/windows/scripts/scripts.h"

#define FIRST_ID 0x7a000000 /* ours do not collide with the inner object's */
#define NEW_ENUMERATOR L"_NewEnum"

static HRESULT WINAPI query(IDispatch *self, REFIID wanted, void **found)
{
    *found = IsEqualIID(wanted, &IID_IUnknown) || IsEqualIID(wanted, &IID_IDispatch) ? self : NULL;
    return *found ? S_OK : E_NOINTERFACE;
}

static ULONG WINAPI count_reference(IDispatch *self)
{
    return 1;
}

static HRESULT WINAPI count_types(IDispatch *self, UINT *count)
{
    *count = 0;
    return S_OK;
}

static HRESULT WINAPI get_type(IDispatch *self, UINT index, LCID locale, ITypeInfo **type)
{
    return E_NOTIMPL;
}

static DISPID find_member(const struct object *object, const wchar_t *name)
{
    for (const struct member *member = object->members; member->names; member++)
        if (fits(name, member->names))
            return FIRST_ID + (DISPID)(member - object->members);
    return DISPID_UNKNOWN;
}

static HRESULT WINAPI find_ids(IDispatch *self, REFIID unused, wchar_t **names, UINT count, LCID locale,
                               DISPID *ids)
{
    const struct object *object = (struct object *)self;

    *ids = find_member(object, *names);
    if (*ids != DISPID_UNKNOWN || (object->inner && SUCCEEDED(IDispatch_GetIDsOfNames(
                                                        object->inner, unused, names, count, locale, ids))))
        return S_OK;
    if (object->name)
        GAP(L"it used %s.%.60s, which the guest lacks", object->name, *names);
    return DISP_E_UNKNOWNNAME;
}

static HRESULT WINAPI invoke(IDispatch *self, DISPID id, REFIID unused, LCID locale, WORD how,
                             DISPPARAMS *given, VARIANT *result, EXCEPINFO *exception, UINT *wrong)
{
    struct object *object = (struct object *)self;
    DISPID own = id == DISPID_VALUE     ? find_member(object, L"")
                 : id == DISPID_NEWENUM ? find_member(object, NEW_ENUMERATOR)
                                        : id;
    VARIANT ignored;

    if (own < FIRST_ID)
        return object->inner
                   ? IDispatch_Invoke(object->inner, id, unused, locale, how, given, result, exception, wrong)
                   : DISP_E_MEMBERNOTFOUND;
    result = result ?: &ignored;
    VariantInit(result);
    return object->members[own - FIRST_ID].run(
        &(struct call){object, given->rgvarg, (int)given->cArgs,
                       how & (DISPATCH_PROPERTYPUT | DISPATCH_PROPERTYPUTREF), result});
}

IDispatch *object_make(const wchar_t *name, const struct member *members, IDispatch *inner, void *state)
{
    static IDispatchVtbl methods = {query,    count_reference, count_reference, count_types,
                                    get_type, find_ids,        invoke};
    struct object *object = malloc(sizeof *object);

    *object = (struct object){{&methods}, name, members, inner, state};
    return &object->dispatch;
}

HRESULT object_call(IDispatch *object, const wchar_t *name, VARIANT *arguments, int count, VARIANT *result)
{
    DISPID id = DISPID_VALUE;
    DISPPARAMS given = {arguments, NULL, (UINT)count, 0};
    HRESULT status = *name ? IDispatch_GetIDsOfNames(object, &IID_NULL, (wchar_t **)&name, 1, 0, &id) : S_OK;

    return FAILED(status) ? status
                          : IDispatch_Invoke(object, id, &IID_NULL, 0, DISPATCH_METHOD | DISPATCH_PROPERTYGET,
                                             &given, result, NULL, NULL);
}

VARIANT call_value(const struct call *call, int index)
{
    VARIANT value = {0};

    if (index >= 0 && index < call->count)
        VariantCopyInd(&value, (VARIANT *)&call->arguments[call->count - 1 - index]);
    return value;
}

const wchar_t *call_text(const struct call *call, int index)
{
    VARIANT value = call_value(call, index);

    return SUCCEEDED(VariantChangeType(&value, &value, VARIANT_ALPHABOOL, VT_BSTR)) && V_BSTR(&value)
               ? V_BSTR(&value)
               : SysAllocString(L"");
}

int call_number(const struct call *call, int index, int otherwise)
{
    VARIANT value = call_value(call, index);

    return V_VT(&value) != VT_EMPTY && SUCCEEDED(VariantChangeType(&value, &value, 0, VT_I4)) ? V_I4(&value)
                                                                                              : otherwise;
}

HRESULT give_text(struct call *call, const wchar_t *text)
{
    V_VT(call->result) = VT_BSTR;
    V_BSTR(call->result) = SysAllocString(text);
    return S_OK;
}

HRESULT give_number(struct call *call, int number)
{
    V_VT(call->result) = VT_I4;
    V_I4(call->result) = number;
    return S_OK;
}

HRESULT give_flag(struct call *call, bool flag)
{
    V_VT(call->result) = VT_BOOL;
    V_BOOL(call->result) = flag ? VARIANT_TRUE : VARIANT_FALSE;
    return S_OK;
}

HRESULT give_object(struct call *call, IDispatch *object)
{
    V_VT(call->result) = VT_DISPATCH;
    V_DISPATCH(call->result) = object;
    return S_OK;
}

HRESULT give_self(struct call *call)
{
    return give_object(call, &call->self->dispatch);
}

HRESULT do_nothing(struct call *call)
{
    return S_OK;
}

static HRESULT count_words(struct call *call)
{
    return give_number(call, ((struct words *)call->self->state)->count);
}

static HRESULT get_word(struct call *call)
{
    const struct words *words = call->self->state;
    int index = call_number(call, 0, -1);

    return !call->count                         ? give_self(call)
           : index < 0 || index >= words->count ? DISP_E_BADINDEX
                                                : give_text(call, words->items[index]);
}

/* A dictionary goes through its keys, so one of Wine's stands in for the list. */
static HRESULT enumerate_words(struct call *call)
{
    const struct words *words = call->self->state;
    IDispatch *dictionary;
    CLSID class;

    CLSIDFromProgID(L"Scripting.Dictionary", &class);
    if (FAILED(CoCreateInstance(&class, NULL, CLSCTX_INPROC_SERVER, &IID_IDispatch, (void **)&dictionary)))
        return E_FAIL;
    for (int i = 0; i < words->count; i++) {
        VARIANT pair[2] = {0};

        give_text(&(struct call){.result = &pair[1]}, words->items[i]);
        object_call(dictionary, L"Add", pair, 2, NULL);
    }
    return object_call(dictionary, NEW_ENUMERATOR, NULL, 0, call->result);
}

/* Switches are written /name or /name:value. */
static const wchar_t *find_named(struct call *call)
{
    const struct words *words = call->self->state;
    const wchar_t *name = call_text(call, 0);

    for (int i = 0; i < words->count; i++)
        if (fits(words->items[i], format(L"/%s|/%s:*", name, name)))
            return words->items[i] + wcslen(name) + 1;
    return NULL;
}

static HRESULT has_named(struct call *call)
{
    return give_flag(call, find_named(call));
}

static HRESULT get_named(struct call *call)
{
    const wchar_t *value = find_named(call);

    return value && *value ? give_text(call, value + 1) : S_OK;
}

static struct words *select_words(const struct words *words, bool named)
{
    struct words *chosen = calloc(1, sizeof *chosen);

    chosen->items = calloc((size_t)words->count + 1, sizeof *chosen->items);
    for (int i = 0; i < words->count; i++)
        if ((*words->items[i] == '/') == named)
            chosen->items[chosen->count++] = words->items[i];
    return chosen;
}

static HRESULT named_words(struct call *call)
{
    static const struct member members[] = {
        {L"Item|", get_named}, {L"Exists", has_named}, {L"Count|Length", count_words}, {0}};

    return call->count ? get_named(call)
                       : give_object(call, object_make(L"Named", members, NULL,
                                                       select_words(call->self->state, true)));
}

static HRESULT unnamed_words(struct call *call)
{
    struct words *chosen = select_words(call->self->state, false);

    call->self = (struct object *)object_of_words(*chosen);
    free(chosen);
    return get_word(call);
}

IDispatch *object_of_words(struct words words)
{
    static const struct member members[] = {
        {L"Item|", get_word},        {L"Count|Length", count_words},    {L"Named", named_words},
        {L"Unnamed", unnamed_words}, {NEW_ENUMERATOR, enumerate_words}, {0}};

    return object_make(L"Arguments", members, NULL, memcpy(malloc(sizeof words), &words, sizeof words));
}
