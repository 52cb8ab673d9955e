#include "detonator/service/front/front.h"

#include <netdb.h>
#include <string.h>

#include "common/clock.h"
#include "common/io.h"
#include "common/text.h"
#include "detonator/service/front/parts.h"

#define SILENCE_SECONDS 30U
#define REPLY_TIME (1800 * SECOND)
#define AWAITED_BYTES ((int64_t)(8 * MIB))
#define STACK_BYTES (512 * KIB)

struct request {
    int channel;
    struct terms terms;
    struct parts parts;
    int64_t drained;
    struct MHD_Response *response;
    unsigned status;
    struct cursor unsent; /* in the message */
    struct message message;
};

static struct caller *caller_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* With Basic, which is all that some clients know, the token is the password. `owned` is for MHD_free. */
static void read_authorization(struct MHD_Connection *connection, const char **head, char **owned)
{
    const char *header = header_of(connection, "Authorization");
    char *user = MHD_basic_auth_get_username_password(connection, owned);

    head[HEAD_SCHEME] = !header ? NULL : user ? "Basic" : "other";
    head[HEAD_TOKEN] = *owned;
    if (header && (text_fits(header, "Bearer *") || text_fits(header, "Token *"))) {
        header += strcspn(header, " ");
        head[HEAD_SCHEME] = "Bearer";
        head[HEAD_TOKEN] = header + strspn(header, " ");
    }
    if (user)
        MHD_free(user);
}

static bool send_head(int channel, struct MHD_Connection *connection, const char *method, const char *path)
{
    char address[64] = "", *password = NULL;
    const char *head[HEAD_TEXTS] = {
        [HEAD_METHOD] = method,
        [HEAD_PATH] = path,
        [HEAD_ADDRESS] = address,
        [HEAD_LENGTH] = header_of(connection, "Content-Length"),
        [HEAD_HOST] = header_of(connection, "Host"),
        [HEAD_ORIGIN] = header_of(connection, "Origin"),
        [HEAD_FETCH_SITE] = header_of(connection, "Sec-Fetch-Site"),
        [HEAD_IDEMPOTENCY_KEY] = header_of(connection, "Idempotency-Key"),
        [HEAD_SESSION] = MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, SESSION_COOKIE),
        [HEAD_LOGIN] = MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, LOGIN_COOKIE)};
    struct buffer texts = {0};

    getnameinfo(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
                sizeof(struct sockaddr_in6), address, sizeof address, NULL, 0, NI_NUMERICHOST);
    read_authorization(connection, head, &password);
    for (size_t i = 0; i < HEAD_TEXTS; i++) {
        buffer_printf(&texts, "%s%s", head[i] ? "+" : "", head[i] ? head[i] : "");
        buffer_add(&texts, "", 1);
    }

    bool ok =
        texts.length <= MESSAGE_MAX_BYTES && message_send(channel, FRONT_HEAD, texts.data, texts.length);

    buffer_free(&texts);
    if (password)
        MHD_free(password);
    return ok;
}

static bool receive(struct request *request, uint32_t type)
{
    return message_receive(request->channel, &request->message, false, 0) && request->message.type == type;
}

static bool begin(struct front *front, struct request *request, struct MHD_Connection *connection,
                  const char *method, const char *path)
{
    int pair[2] = {-1, -1};
    bool ok = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) == 0 &&
              send_head(pair[0], connection, method, path) &&
              message_send_fd(front->control, FRONT_REQUEST, pair[1]);

    close_fd(&pair[1]);
    request->channel = pair[0];
    if (!ok || !receive(request, FRONT_TERMS) ||
        !message_unpack(&request->message, &request->terms, sizeof request->terms))
        return false;
    parts_begin(&request->parts, connection, request->channel, &request->terms);
    if (!request->terms.refused && !request->terms.is_public)
        gate_expect(&front->gate, caller_of(connection), true);
    return true;
}

static ssize_t give(void *context, uint64_t position, char *bytes, size_t room)
{
    struct request *request = context;

    (void)position;
    if (!request->unsent.left) {
        request->message.type = 0;
        if (!receive(request, FRONT_BYTES))
            return request->message.type == FRONT_END ? MHD_CONTENT_READER_END_OF_STREAM
                                                      : MHD_CONTENT_READER_END_WITH_ERROR;
        request->unsent = (struct cursor){(const uint8_t *)request->message.data, request->message.length};
    }

    size_t length = cursor_first(request->unsent, room).left;

    cursor_copy(&request->unsent, bytes, length);
    return (ssize_t)length;
}

static bool await_reply(struct request *request)
{
    const struct message *message = &request->message;
    struct reply_head head;

    if (request->response)
        return true;
    if (!receive(request, FRONT_REPLY) || message->length < sizeof head)
        return false;
    memcpy(&head, message->data, sizeof head);
    request->status = (unsigned)head.status;
    request->response = MHD_create_response_from_callback(
        head.size < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)head.size, MESSAGE_MAX_BYTES, give, request, NULL);
    for (const char *name = message->data + sizeof head, *value;
         request->response && name < message->data + message->length; name = value + strlen(value) + 1) {
        value = name + strlen(name) + 1;
        MHD_add_response_header(request->response, name, value);
    }
    return request->response;
}

static enum MHD_Result answer(struct request *request, struct MHD_Connection *connection)
{
    return await_reply(request) ? MHD_queue_response(connection, request->status, request->response) : MHD_NO;
}

/* Most clients read no answer until they have sent all, so a small body is read even when it is refused. */
static bool can_refuse_at_once(struct request *request, struct MHD_Connection *connection)
{
    const char *length = header_of(connection, "Content-Length");

    return !await_reply(request) || header_of(connection, "Expect") ||
           request->status == MHD_HTTP_CONTENT_TOO_LARGE ||
           (length && strtoll(length, NULL, 10) > AWAITED_BYTES);
}

/* libmicrohttpd calls this with the headers, with each piece of the body, and once more at its end. */
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *bytes, size_t *length,
                             void **state)
{
    struct front *front = context;
    struct request *request = *state;

    (void)version;
    if (!request) {
        *state = request = xcalloc(1, sizeof *request);
        if (!begin(front, request, connection, method, path))
            return MHD_NO;
        return request->parts.stopped && can_refuse_at_once(request, connection) ? answer(request, connection)
                                                                                 : MHD_YES;
    }
    if (*length) {
        parts_add(&request->parts, bytes, *length);
        request->drained += request->parts.stopped ? (int64_t)*length : 0;
        if (request->terms.has_token)
            gate_credit(&front->gate, caller_of(connection), *length);
        *length = 0;
        return request->drained > AWAITED_BYTES + request->terms.most_drained ? MHD_NO : MHD_YES;
    }
    if (!request->parts.stopped && !request->terms.is_public)
        gate_excuse(&front->gate, caller_of(connection), REPLY_TIME);
    parts_finish(&request->parts);
    return answer(request, connection);
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode cause)
{
    struct front *front = context;
    struct request *request = *state;

    (void)cause;
    gate_expect(&front->gate, caller_of(connection), false);
    if (!request)
        return;
    parts_free(&request->parts);
    if (request->response)
        MHD_destroy_response(request->response);
    close_fd(&request->channel);
    free(request);
    *state = NULL;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **caller,
                            enum MHD_ConnectionNotificationCode event)
{
    struct front *front = context;

    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *caller = gate_enter(
            &front->gate, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        gate_leave(&front->gate, *caller);
}

struct MHD_Daemon *front_start(struct front *front, int listener)
{
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, front->certificate.data},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, front->key.data},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
                                   {MHD_OPTION_END, 0, NULL}};

    return MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
            (front->key.length ? MHD_USE_TLS : 0),
        0, NULL, NULL, serve, front, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)LIMIT_CALLERS, MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)(2 * LIMIT_HEADER_BYTES), MHD_OPTION_THREAD_STACK_SIZE,
        (size_t)STACK_BYTES, MHD_OPTION_NOTIFY_COMPLETED, end_request, front, MHD_OPTION_NOTIFY_CONNECTION,
        note_connection, front, MHD_OPTION_ARRAY, front->key.length ? tls : tls + COUNT_OF(tls) - 1,
        MHD_OPTION_END);
}
