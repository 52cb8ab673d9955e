/* ADODB.Stream. Wine's cannot load or save a file. */
#include "introspection/windows/scripts/scripts.h"

#define TYPE_TEXT 2
#define OVERWRITE 2
#define CANNOT_OPEN ((HRESULT)0x800a0bba)
#define CANNOT_WRITE ((HRESULT)0x800a0bbc)
#define CP_UTF16 1200
#define CP_LATIN_1 28591

struct stream {
    struct bytes bytes;
    size_t position;
    int type;
    const wchar_t *charset;
};

#define STREAM ((struct stream *)call->self->state)

static unsigned code_page(const struct stream *stream)
{
    const wchar_t *name = stream->charset, *digits = name + wcscspn(name, L"0123456789");

    return fits(name, L"unicode|utf-16*") ? CP_UTF16
           : same(name, L"utf-8")         ? CP_UTF8
           : fits(name, L"iso-8859-*")    ? CP_LATIN_1 - 1 + (unsigned)_wtoi(digits + wcslen(L"8859-"))
           : *digits                      ? (unsigned)_wtoi(digits)
                                          : CP_ACP;
}

static const char *order_mark(unsigned page)
{
    return page == CP_UTF16 ? "\xff\xfe" : page == CP_UTF8 ? "\xef\xbb\xbf" : "";
}

static void put(struct stream *stream, const char *data, size_t length)
{
    size_t covered = min(length, stream->bytes.length - stream->position);

    memmove(stream->bytes.data + stream->position, data, covered);
    bytes_add(&stream->bytes, data + covered, length - covered);
    stream->position += length;
}

/* A negative count means all that is left. */
static struct bytes take(struct stream *stream, long long count)
{
    struct bytes taken = {stream->bytes.data + stream->position,
                          min((size_t)count, stream->bytes.length - stream->position)};

    stream->position += taken.length;
    return taken;
}

static HRESULT write_bytes(struct call *call)
{
    VARIANT value = call_value(call, 0);

    if (V_VT(&value) != (VT_ARRAY | VT_UI1))
        return DISP_E_TYPEMISMATCH;
    put(STREAM, V_ARRAY(&value)->pvData, V_ARRAY(&value)->rgsabound[0].cElements);
    return S_OK;
}

static HRESULT read_bytes(struct call *call)
{
    struct bytes taken = take(STREAM, call_number(call, 0, -1));

    V_VT(call->result) = VT_ARRAY | VT_UI1;
    V_ARRAY(call->result) = SafeArrayCreateVector(VT_UI1, 0, (ULONG)taken.length);
    memcpy(V_ARRAY(call->result)->pvData, taken.data, taken.length);
    return S_OK;
}

static HRESULT write_text(struct call *call)
{
    const wchar_t *text = call_text(call, 0);
    unsigned page = code_page(STREAM);
    int length = (int)SysStringLen((BSTR)text);
    char *bytes = malloc((size_t)length * 3 + 1);

    if (!STREAM->position)
        put(STREAM, order_mark(page), strlen(order_mark(page)));
    if (page == CP_UTF16)
        put(STREAM, (const char *)text, (size_t)length * sizeof *text);
    else
        put(STREAM, bytes, (size_t)WideCharToMultiByte(page, 0, text, length, bytes, length * 3, NULL, NULL));
    if (call_number(call, 1, 0))
        put(STREAM, page == CP_UTF16 ? "\r\0\n" : "\r\n", page == CP_UTF16 ? 4 : 2);
    free(bytes);
    return S_OK;
}

static HRESULT read_text(struct call *call)
{
    unsigned page = code_page(STREAM);
    size_t mark = strlen(order_mark(page));

    if (!STREAM->position && strncmp(STREAM->bytes.data, order_mark(page), mark) == 0)
        STREAM->position = mark;

    struct bytes taken = take(STREAM, call_number(call, 0, -1) * (page == CP_UTF16 ? 2LL : 1));

    V_VT(call->result) = VT_BSTR;
    V_BSTR(call->result) =
        page == CP_UTF16
            ? SysAllocStringLen((wchar_t *)taken.data, (UINT)taken.length / 2)
            : SysAllocStringLen(from_code_page(page, taken.data, taken.length),
                                (UINT)MultiByteToWideChar(page, 0, taken.data, (int)taken.length, NULL, 0));
    return S_OK;
}

static HRESULT save(struct call *call)
{
    const wchar_t *path = call_text(call, 0);

    STREAM->position = 0;
    return (call_number(call, 1, 1) == OVERWRITE || GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES) &&
                   write_whole(path, STREAM->bytes)
               ? S_OK
               : CANNOT_WRITE;
}

static HRESULT empty(struct call *call)
{
    STREAM->position = STREAM->bytes.length = 0;
    return S_OK;
}

static HRESULT load(struct call *call)
{
    empty(call);
    return read_whole(call_text(call, 0), &STREAM->bytes) ? S_OK : CANNOT_OPEN;
}

static HRESULT copy_to(struct call *call)
{
    VARIANT value = call_value(call, 0);
    const struct object *other = V_VT(&value) == VT_DISPATCH ? (struct object *)V_DISPATCH(&value) : NULL;

    if (!other || other->dispatch.lpVtbl != call->self->dispatch.lpVtbl ||
        other->members != call->self->members || other == call->self)
        return DISP_E_TYPEMISMATCH;

    struct bytes taken = take(STREAM, call_number(call, 1, -1));

    put(other->state, taken.data, taken.length);
    return S_OK;
}

static HRESULT position(struct call *call)
{
    if (call->assigns)
        STREAM->position = min((size_t)call_number(call, 0, 0), STREAM->bytes.length);
    return give_number(call, (int)STREAM->position);
}

static HRESULT type(struct call *call)
{
    return give_number(call, STREAM->type = call_number(call, 0, STREAM->type));
}

static HRESULT charset(struct call *call)
{
    return give_text(call, STREAM->charset = call->assigns ? call_text(call, 0) : STREAM->charset);
}

static HRESULT size(struct call *call)
{
    return give_number(call, (int)STREAM->bytes.length);
}

static HRESULT is_at_end(struct call *call)
{
    return give_flag(call, STREAM->position == STREAM->bytes.length);
}

static HRESULT cut(struct call *call)
{
    STREAM->bytes.length = STREAM->position;
    return S_OK;
}

IDispatch *stream_make(void)
{
    static const struct member members[] = {{L"Open|Flush|Mode|LineSeparator", do_nothing},
                                            {L"Close", empty},
                                            {L"Write", write_bytes},
                                            {L"Read", read_bytes},
                                            {L"WriteText", write_text},
                                            {L"ReadText", read_text},
                                            {L"SaveToFile", save},
                                            {L"LoadFromFile", load},
                                            {L"CopyTo", copy_to},
                                            {L"Position", position},
                                            {L"Type", type},
                                            {L"Charset", charset},
                                            {L"Size", size},
                                            {L"EOS", is_at_end},
                                            {L"SetEOS", cut},
                                            {0}};
    struct stream *stream = malloc(sizeof *stream);

    *stream = (struct stream){.type = TYPE_TEXT, .charset = L"unicode"};
    bytes_add(&stream->bytes, "", 0);
    return object_make(L"ADODB.Stream", members, NULL, stream);
}
