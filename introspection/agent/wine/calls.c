#include "introspection/agent/wine/calls.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/embed.h"
#include "common/limits.h"
#include "common/text.h"

#define SMALLEST_POINTER 0x10000 /* in place of a text, a smaller value is a number */
#define FIRST_ROOT_KEY 0x80000000
#define WINDOWS_AF_INET6 23

extern const struct embedded apis_txt;

/* Moves to the next row, and gives its function's name. */
static bool next_row(struct cursor *rest, struct cursor *row, struct cursor *name)
{
    do
        *row = cursor_take_line(rest);
    while (cursor_starts_with(*row, "#"));
    if (!row->left)
        return false;
    *name = cursor_from(*row, strcspn((const char *)row->data, " ") + 1);
    name->left = strcspn((const char *)name->data, " *\n");
    return true;
}

void calls_list(struct buffer *names)
{
    for (struct cursor rest = {apis_txt.data, apis_txt.size}, row, name; next_row(&rest, &row, &name);)
        if (name.data[name.left] == '*')
            buffer_printf(names, "%1$.*2$sA;%1$.*2$sW;", name.data, (int)name.left);
        else
            buffer_printf(names, "%.*s;", (int)name.left, name.data);
}

static const char *find_row(const char *function)
{
    size_t length = strlen(function);

    for (size_t forms = 0; forms < length && forms <= !!strchr("AW", function[length - 1]); forms++) {
        for (const char *at = (const char *)apis_txt.data, *end = at + apis_txt.size;
             (at = memmem(at, (size_t)(end - at), function, length - forms)); at++) {
            if (at[-1] != ' ' || !strchr(forms ? "*" : " \n", at[length - forms]))
                continue;

            const char *row = at - 1;

            while (islower((unsigned char)row[-1]))
                row--;
            if (row[-1] == '\n')
                return row;
        }
    }
    return NULL;
}

bool calls_has(const char *function)
{
    return find_row(function);
}

struct reading {
    const struct calls *calls;
    const struct pending_call *call;
    struct buffer *text;
};

static struct cursor read_bytes(const struct reading *reading, uint64_t address, uint8_t *room, size_t length)
{
    const struct calls *calls = reading->calls;

    return (struct cursor){
        room, calls->read(calls->exchanges->context, reading->call->event.pid, address, room, length)};
}

static void add_string(const struct reading *reading, uint64_t address, bool is_wide)
{
    uint8_t room[2 * LIMIT_CALL_TEXT_BYTES];
    struct cursor bytes = read_bytes(reading, address, room, is_wide ? sizeof room : sizeof room / 2);
    size_t length = 0, width = is_wide ? 2 : 1;

    while (cursor_little(bytes, length, width))
        length += width;
    is_wide ? text_add_utf16(reading->text, cursor_first(bytes, length), false)
            : buffer_add(reading->text, room, length);
}

static bool is_printable(struct cursor bytes, size_t width)
{
    for (size_t i = 0; i < bytes.left; i += width) {
        uint64_t unit = cursor_little(bytes, i, width);

        if (unit > '~' || (unit < ' ' && !isspace((int)unit) && (unit || i + width < bytes.left || !i)))
            return false;
    }
    return bytes.left % width == 0;
}

/* Text is shown as it is, and anything else in hexadecimal. */
static void add_data(const struct reading *reading, uint64_t address, uint32_t length)
{
    uint8_t room[LIMIT_CALL_TEXT_BYTES];
    struct cursor bytes = read_bytes(reading, address, room, length < sizeof room ? length : sizeof room);
    size_t width = is_printable(bytes, 1) ? 1 : bytes.left > 4 && is_printable(bytes, 2) ? 2 : 0;

    for (size_t i = 0; width && i < bytes.left && room[i]; i += width)
        buffer_add(reading->text, &room[i], 1);
    for (size_t i = 0; !width && i < bytes.left && i < LIMIT_CALL_DATA_BYTES; i++)
        buffer_printf(reading->text, "%02x", room[i]);
}

static void add_address(const struct reading *reading, uint64_t address)
{
    uint8_t room[24] = {0};
    char text[INET6_ADDRSTRLEN] = "";

    read_bytes(reading, address, room, sizeof room);
    *room == WINDOWS_AF_INET6 ? inet_ntop(AF_INET6, room + 8, text, sizeof text)
                              : inet_ntop(AF_INET, room + 4, text, sizeof text);
    buffer_printf(reading->text, *room == WINDOWS_AF_INET6 ? "[%s]:%u" : "%s:%u", text,
                  room[2] << 8 | room[3]);
}

static void add_guid(const struct reading *reading, uint64_t address)
{
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t room[sizeof order] = {0};

    read_bytes(reading, address, room, sizeof room);
    for (size_t i = 0; i < sizeof order; i++)
        buffer_printf(reading->text, "%s%02X", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", room[order[i]]);
}

static const char *name_handle(const struct reading *reading, char type, uint32_t handle)
{
    static const char *const roots[] = {"HKCR", "HKCU", "HKLM", "HKU"};
    const struct exchanges *exchanges = reading->calls->exchanges;
    uint32_t pid = reading->call->event.pid;

    if (type == 'p')
        return handle >= UINT32_MAX - 1 ? "self" : exchanges_program(exchanges, pid, handle);
    return handle - FIRST_ROOT_KEY < COUNT_OF(roots) ? roots[handle - FIRST_ROOT_KEY]
                                                     : exchanges_name(exchanges, pid, handle);
}

/* A caller of 64 bits leaves the upper half of a smaller argument as it was. */
static void add_value(const struct reading *reading, const char *name, const char *type, uint64_t value)
{
    const struct pending_call *call = reading->call;
    uint64_t count = strchr("bB", *type) ? call->arguments[(unsigned)(type[1] - '0') % CALL_ARGUMENTS] : 0;
    const char *known = strchr("kp", *type) ? name_handle(reading, *type, (uint32_t)value) : NULL;
    bool is_pointer = value >= SMALLEST_POINTER;
    uint8_t room[4];

    if (known && *known)
        buffer_add_text(reading->text, known);
    else if (strchr("saw", *type) && is_pointer)
        add_string(reading, value, *type == 'w' || (*type == 's' && text_ends_with(call->name, "W")));
    else if (strchr("bB", *type) && is_pointer)
        add_data(reading, value,
                 (uint32_t)(*type == 'b' ? count : cursor_little(read_bytes(reading, count, room, 4), 0, 4)));
    else if (*type == 'n')
        add_address(reading, value);
    else if (*type == 'g')
        add_guid(reading, value);
    else if (*type == 'd' || (value && strchr("saw", *type)))
        buffer_printf(reading->text, "%u", (uint32_t)value);
    else if (!strchr("sawbB", *type))
        buffer_printf(reading->text, "0x%lx",
                      text_fits_any(name, "address start parameter function module") ? value
                                                                                     : (uint32_t)value);
}

static void report(struct calls *calls, size_t index, const char *result, const struct wire_event *now)
{
    struct pending_call call = calls->pending[index];
    struct buffer parts = {0};
    struct strings words = {0};
    char *row = xasprintf("%.*s", (int)strcspn(call.row, "\n"), call.row);

    memmove(&calls->pending[index], &calls->pending[index + 1], (--calls->count - index) * sizeof call);
    strings_split(&words, row, " ");
    buffer_printf(&parts, "%s%s%s", words.items[0], call.name, result);
    for (size_t i = 2; i < words.count; i++) {
        char *type = words.items[i], *name = strsep(&type, ":");

        if (*name == '-')
            continue;
        buffer_printf(&parts, "%s=", name);
        if (!type || *type != 'B' || !text_is(words.items[0], "registry") || text_is(result, "0x0"))
            add_value(&(struct reading){calls, &call, &parts}, name, type ?: "x", call.arguments[i - 2]);
        buffer_add(&parts, "", 1);
    }
    call.event.kind = KIND_CALL;
    call.event.flags = now ? now->flags & FLAG_CUT : 0;
    call.event.numbers[0] = call.thread;
    call.event.lengths[0] = (uint16_t)strlen(words.items[0]);
    call.event.lengths[1] = (uint16_t)strlen(call.name);
    call.event.lengths[2] = (uint16_t)strlen(result);
    call.event.lengths[3] =
        (uint16_t)(parts.length - call.event.lengths[0] - call.event.lengths[1] - strlen(result));
    calls->exchanges->report(calls->exchanges->context, &call.event, buffer_text(&parts));
    strings_free(&words);
    buffer_free(&parts);
    free(row);
}

/* Wine follows a pointer to a text with that text in quotes, where a backslash guards the next character. */
static void parse_arguments(const char *text, uint64_t *arguments)
{
    for (size_t i = 0; i < CALL_ARGUMENTS && (*text == '(' || *text == ','); i++) {
        arguments[i] = strtoull(++text, NULL, 16);
        for (bool is_quoted = false; *text && (is_quoted || (*text != ',' && *text != ')')); text++) {
            is_quoted ^= *text == '"';
            text += *text == '\\' && text[1];
        }
    }
}

/* The lines are "Call LIBRARY.NAME(ARGUMENTS) ret=CALLER" and "Ret  LIBRARY.NAME() retval=RESULT ret=CALLER".
 */
void calls_take(struct calls *calls, const struct wire_event *event, uint32_t thread, const char *text)
{
    const char *opening = strchr(text, '('),
               *dot = opening ? memrchr(text, '.', (size_t)(opening - text)) : NULL;
    struct pending_call call = {*event, thread, NULL, "", {0}};
    char result[24];

    if (!dot)
        return;
    snprintf(call.name, sizeof call.name, "%.*s", (int)(opening - dot - 1), dot + 1);
    if (*text == 'C' && (call.row = find_row(call.name))) {
        if (calls->count == CALLS_PENDING)
            report(calls, 0, "", NULL);
        parse_arguments(opening, call.arguments);
        calls->pending[calls->count++] = call;
    }
    for (size_t i = calls->count; *text == 'R' && text_starts_with(opening, "() retval=") && i-- > 0;) {
        const struct pending_call *other = &calls->pending[i];

        if (other->event.pid == event->pid && other->thread == thread &&
            strcmp(other->name, call.name) == 0) {
            snprintf(result, sizeof result, "0x%llx", strtoull(opening + strlen("() retval="), NULL, 16));
            report(calls, i, result, event);
            break;
        }
    }
}

void calls_flush(struct calls *calls, uint32_t pid)
{
    for (size_t i = 0; i < calls->count;)
        if (!pid || calls->pending[i].event.pid == pid)
            report(calls, i, "", NULL);
        else
            i++;
}
