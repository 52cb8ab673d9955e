#include "introspection/agent/wine/exchange.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "introspection/agent/hooks/shared.h"

#define SHOWN_BINARY_BYTES 1024

#define STATUS_EXISTED 0x40000000
#define KEY_IS_VOLATILE 1
#define SWP_SHOWWINDOW 0x40
#define SWP_HIDEWINDOW 0x80
#define WS_CHILD 0x40000000

enum value_type {
    REG_SZ = 1,
    REG_EXPAND_SZ = 2,
    REG_DWORD = 4,
    REG_LINK = 6,
    REG_MULTI_SZ = 7,
    REG_QWORD = 11
};

/* Returns a new string. A NUL inside a name, which hides it from Windows' own tools, reads as "\0". */
static char *take_text(struct cursor *data, size_t bytes, const char *for_nul)
{
    struct cursor units = cursor_first(*data, bytes);
    struct buffer wide = {0}, text = {0};

    cursor_take(data, units.left);
    text_add_utf16(&wide, units, false);
    while (wide.length && !wide.data[wide.length - 1])
        wide.length--;
    for (size_t i = 0; i < wide.length && text.length < VALUE_BYTES; i++)
        wide.data[i] ? buffer_add(&text, &wide.data[i], 1) : buffer_add_text(&text, for_nul);
    buffer_free(&wide);
    return buffer_release(&text);
}

static char *take_name(struct cursor *data, size_t bytes)
{
    return take_text(data, bytes, "\\0");
}

/* An object's attributes: the handle that its name starts from, flags, two lengths, its rights and its name.
 */
static char *take_attributes(struct cursor *data, uint32_t *root)
{
    uint32_t head[4] = {0};

    cursor_copy(data, head, sizeof head);
    cursor_take(data, cursor_first(*data, head[2] & ~1U).left);
    *root = head[0];

    char *name = take_name(data, head[3]);

    cursor_take(data, cursor_first(*data, ((head[2] & ~1U) + head[3]) % 4).left);
    return name;
}

static const char *key_of(const struct exchange *exchange, uint32_t handle)
{
    const char *name = exchanges_name(exchange->exchanges, exchange->event.pid, handle);

    return name ? name : "(unknown)";
}

/* Returns a new string, with the customary name for the root. */
static char *join_key(const struct exchange *exchange, uint32_t parent, const char *name)
{
    static const char *const roots[][2] = {
        {"\\Registry\\Machine", "HKLM"}, {"\\Registry\\User", "HKU"}, {"HKU\\S-1-5-21-0-0-0-1000", "HKCU"}};
    char *key =
        xasprintf("%s%s%s", parent ? key_of(exchange, parent) : "", parent && *name ? "\\" : "", name);

    for (size_t length = strlen(key); length > 1 && key[length - 1] == '\\';)
        key[--length] = '\0';
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        size_t length = strlen(roots[i][0]);

        if (strncasecmp(key, roots[i][0], length) == 0 && (!key[length] || key[length] == '\\')) {
            char *shorter = xasprintf("%s%s", roots[i][1], key + length);

            free(key);
            key = shorter;
        }
    }
    key[strnlen(key, KEY_BYTES)] = '\0';
    return key;
}

static void report_change(const struct exchange *exchange, const char *operation, const char *key,
                          const char *name, const char *value, uint32_t type)
{
    exchange_report(exchange, KIND_REGISTRY, (const char *[]){operation, key, name, value, NULL}, type, 0);
}

/* Programs make a key by trying, and then making the keys above it, so only a refusal is worth telling. */
static void take_opening(struct exchange *exchange)
{
    bool creates = exchange->kind == WINE_CREATE_KEY;
    uint32_t parent = exchange->request.fields[0], status = exchange->reply.status;
    char *name = creates ? take_attributes(&exchange->data, &parent) : take_name(&exchange->data, SIZE_MAX);
    char *key = join_key(exchange, parent, name);

    if (!exchange_has_failed(exchange))
        exchange_remember(exchange, exchange->reply.fields[0], key);
    if (creates && (!status || status == STATUS_DENIED))
        report_change(exchange, "create", key, "", "", exchange->request.fields[1] & KEY_IS_VOLATILE);
    free(key);
    free(name);
}

static char *take_value(struct exchange *exchange, uint32_t type)
{
    struct cursor *data = &exchange->data;
    struct buffer text = {0};
    uint64_t number = 0;

    if (type == REG_SZ || type == REG_EXPAND_SZ || type == REG_LINK || type == REG_MULTI_SZ)
        return take_text(data, SIZE_MAX, type == REG_MULTI_SZ ? "\n" : "\\0");
    if ((type == REG_DWORD && data->left == 4) || (type == REG_QWORD && data->left == 8)) {
        cursor_copy(data, &number, data->left);
        return xasprintf("%lu", number);
    }
    for (size_t i = 0; i < data->left && i < SHOWN_BINARY_BYTES; i++)
        buffer_printf(&text, "%02x", data->data[i]);
    exchange->event.flags |= data->left > SHOWN_BINARY_BYTES ? FLAG_CUT : 0;
    return buffer_release(&text);
}

static void take_setting(struct exchange *exchange)
{
    const uint32_t *fields = exchange->request.fields;
    char *name = take_name(&exchange->data, fields[2]), *value = take_value(exchange, fields[1]);

    name[strnlen(name, KEY_BYTES)] = '\0';
    report_change(exchange, "set", key_of(exchange, fields[0]), name, value, fields[1]);
    free(value);
    free(name);
}

static void take_removal(struct exchange *exchange)
{
    char *name = take_name(&exchange->data, KEY_BYTES);

    report_change(exchange, exchange->kind == WINE_DELETE_KEY ? "delete_key" : "delete",
                  key_of(exchange, exchange->request.fields[0]), name, "", 0);
    free(name);
}

static void take_renaming(struct exchange *exchange)
{
    const char *key = key_of(exchange, exchange->request.fields[0]), *last = strrchr(key, '\\');
    char *name = take_name(&exchange->data, KEY_BYTES);
    char *renamed = xasprintf("%.*s%s", last ? (int)(last + 1 - key) : 0, key, name);

    report_change(exchange, "rename", key, "", renamed, 0);
    if (!exchange_has_failed(exchange))
        exchange_remember(exchange, exchange->request.fields[0], renamed);
    free(renamed);
    free(name);
}

static void take_duplicate(struct exchange *exchange)
{
    const uint32_t *fields = exchange->request.fields;
    uint32_t pid = exchange->event.pid;

    if (!exchange_has_failed(exchange) && fields[2] == THIS_PROCESS)
        exchanges_remember(exchange->exchanges, pid, exchange->reply.fields[0],
                           fields[0] == THIS_PROCESS ? exchanges_name(exchange->exchanges, pid, fields[1])
                                                     : NULL);
}

static void take_mutex(struct exchange *exchange)
{
    bool opens = exchange->kind == WINE_OPEN_MUTEX;
    uint32_t root;
    char *name = opens ? take_name(&exchange->data, KEY_BYTES) : take_attributes(&exchange->data, &root);

    if (*name)
        exchange_report(exchange, KIND_MUTEX, (const char *[]){name, NULL}, opens,
                        exchange->reply.status == STATUS_EXISTED);
    free(name);
}

/* A pipe with no name gets one from Wine. */
static void take_pipe(struct exchange *exchange)
{
    uint32_t root;
    char *name = take_attributes(&exchange->data, &root);
    const char *last = strcasestr(name, "pipe\\");

    if (*name && !exchange_has_failed(exchange) && !strstr(name, "Win32.Pipes."))
        exchange_report(exchange, KIND_WINDOWS,
                        (const char *[]){"pipe", last ? last + strlen("pipe") : name, NULL}, 0, 0);
    free(name);
}

static void forget_launch(struct pending_launch *launch)
{
    for (size_t i = 0; i < COUNT_OF(launch->texts); i++)
        free(launch->texts[i]);
    *launch = (struct pending_launch){0};
}

/* After the attributes come two lists of handles, and the start-up block with the lengths of its texts. */
static void take_new_process(struct exchange *exchange)
{
    enum {
        HANDLES_BYTES = 8,
        JOBS_BYTES,
        FOLDER_BYTES = 15,
        LIBRARIES_BYTES,
        PROGRAM_BYTES,
        COMMAND_BYTES,
        STARTUP_FIELDS = 23
    };
    /* Wine 10 has one more field before those. */
    size_t more = exchange->exchanges->is_wine_10;
    struct exchanges *exchanges = exchange->exchanges;
    struct cursor *data = &exchange->data;
    uint32_t root, block[STARTUP_FIELDS + 1] = {0}, *startup = block + more;

    if (exchange_has_failed(exchange))
        return;

    struct pending_launch *launch = &exchanges->pending[exchanges->launches++ % EXCHANGES_PENDING];

    forget_launch(launch);
    free(take_attributes(data, &root));
    cursor_take(data, (size_t)exchange->request.fields[HANDLES_BYTES] + exchange->request.fields[JOBS_BYTES]);
    cursor_copy(data, block, (STARTUP_FIELDS + more) * sizeof *block);
    launch->windows_pid = exchange->reply.fields[1];
    launch->parent = exchange->event.instance;
    launch->texts[2] = take_name(data, startup[FOLDER_BYTES]);
    cursor_take(data, startup[LIBRARIES_BYTES]);
    launch->texts[0] = take_name(data, startup[PROGRAM_BYTES]);
    launch->texts[1] = take_name(data, startup[COMMAND_BYTES]);
}

/* A process that Linux started was never asked for, and has no parent. */
static void take_first_thread(struct exchange *exchange)
{
    struct pending_launch *launch = exchange->exchanges->pending, none = {0};
    uint32_t pid = exchange->reply.fields[0];

    while (launch < exchange->exchanges->pending + EXCHANGES_PENDING && launch->windows_pid != pid)
        launch++;
    if (launch == exchange->exchanges->pending + EXCHANGES_PENDING)
        launch = &none;
    exchanges_forget(exchange->exchanges, exchange->event.pid);
    reach_meet(exchange, launch->texts[0]);
    exchange_report(exchange, KIND_LAUNCH,
                    (const char *[]){launch->texts[0], launch->texts[1], launch->texts[2], NULL},
                    launch->parent, pid);
    forget_launch(launch);
}

static void take_title(struct exchange *exchange)
{
    char *title = take_name(&exchange->data, KEY_BYTES);

    exchanges_remember(exchange->exchanges, WINDOWS_PID, exchange->request.fields[0], title);
    free(title);
}

/* The fields are flags, in Wine 10 a resolution, the window, the one before it, and its four sides. */
static void take_position(struct exchange *exchange)
{
    const uint32_t flags = exchange->request.fields[0],
                   *fields = exchange->request.fields + exchange->exchanges->is_wine_10;
    const char *title = exchanges_name(exchange->exchanges, WINDOWS_PID, fields[1]);

    if (!exchange_has_failed(exchange) && !(exchange->reply.fields[0] & WS_CHILD) && fields[3] != fields[5] &&
        fields[4] != fields[6] && (flags & (SWP_SHOWWINDOW | SWP_HIDEWINDOW)))
        exchange_report(exchange, flags & SWP_SHOWWINDOW ? KIND_WINDOW : REQUEST_LAST_LOOK,
                        (const char *[]){title, NULL}, 0, 0);
}

static void take_ending(struct exchange *exchange)
{
    exchange_report(exchange, REQUEST_LAST_LOOK, (const char *[]){NULL}, 0, 0);
}

enum wine_request exchanges_meaning(const struct exchanges *exchanges, uint32_t code)
{
    /* In Wine 8.0 and in Wine 10.0. */
    static const int codes[WINE_REQUESTS][2] = {
        [WINE_NEW_PROCESS] = {0, 0},        [WINE_INIT_FIRST_THREAD] = {5, 5},
        [WINE_TERMINATE_PROCESS] = {7, 7},  [WINE_DUP_HANDLE] = {23, 23},
        [WINE_CREATE_MUTEX] = {35, 36},     [WINE_OPEN_MUTEX] = {37, 38},
        [WINE_CREATE_KEY] = {80, 86},       [WINE_OPEN_KEY] = {81, 87},
        [WINE_DELETE_KEY] = {82, 88},       [WINE_SET_KEY_VALUE] = {85, 91},
        [WINE_DELETE_KEY_VALUE] = {88, 94}, [WINE_RENAME_KEY] = {93, 99},
        [WINE_SET_WINDOW_POS] = {145, 153}, [WINE_SET_WINDOW_TEXT] = {148, 156},
        [WINE_NEW_THREAD] = {-1, 2},        [WINE_QUEUE_APC] = {-1, 19},
        [WINE_OPEN_PROCESS] = {-1, 27},     [WINE_OPEN_THREAD] = {-1, 28},
        [WINE_READ_MEMORY] = {-1, 84},      [WINE_WRITE_MEMORY] = {-1, 85},
        [WINE_SET_CONTEXT] = {-1, 106},     [WINE_CREATE_PIPE] = {-1, 139}};
    enum wine_request kind = WINE_REQUESTS - 1;

    while (kind != WINE_OTHER && (int64_t)code != codes[kind][exchanges->is_wine_10])
        kind--;
    return kind;
}

void exchanges_take(struct exchanges *exchanges, const struct wire_event *event, const char *parts)
{
    static void (*const takers[WINE_REQUESTS])(struct exchange *) = {
        [WINE_NEW_PROCESS] = take_new_process,  [WINE_INIT_FIRST_THREAD] = take_first_thread,
        [WINE_TERMINATE_PROCESS] = take_ending, [WINE_DUP_HANDLE] = take_duplicate,
        [WINE_CREATE_MUTEX] = take_mutex,       [WINE_OPEN_MUTEX] = take_mutex,
        [WINE_CREATE_KEY] = take_opening,       [WINE_OPEN_KEY] = take_opening,
        [WINE_DELETE_KEY] = take_removal,       [WINE_SET_KEY_VALUE] = take_setting,
        [WINE_DELETE_KEY_VALUE] = take_removal, [WINE_RENAME_KEY] = take_renaming,
        [WINE_SET_WINDOW_POS] = take_position,  [WINE_SET_WINDOW_TEXT] = take_title,
        [WINE_CREATE_PIPE] = take_pipe};
    struct exchange exchange = {
        .exchanges = exchanges,
        .event = *event,
        .data = {(const uint8_t *)parts, (size_t)event->lengths[0] + event->lengths[1] + event->lengths[2]}};

    if (!cursor_copy(&exchange.data, &exchange.request, WINE_BLOCK_BYTES) ||
        !cursor_copy(&exchange.data, &exchange.reply, WINE_BLOCK_BYTES))
        return;
    exchange.kind = exchanges_meaning(exchanges, exchange.request.code);
    if (exchanges->is_wine_10)
        reach_take(&exchange);
    if (takers[exchange.kind])
        takers[exchange.kind](&exchange);
}

void exchanges_free(struct exchanges *exchanges)
{
    while (exchanges->process_count)
        exchanges_forget(exchanges, exchanges->processes[0].pid);
    free(exchanges->processes);
    while (exchanges->member_count)
        free(exchanges->members[--exchanges->member_count].program);
    free(exchanges->members);
    for (size_t i = 0; i < EXCHANGES_PENDING; i++)
        forget_launch(&exchanges->pending[i]);
}
