/* The HTTP server. Each client has a thread, which borrows a connection to the queue when it needs one. */
#include <errno.h>
#include <netdb.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/clock.h"
#include "detonator/service/http/access.h"
#include "detonator/service/http/body.h"
#include "detonator/service/http/gate.h"
#include "detonator/service/log.h"

#define SPARE_QUEUES 4
#define HEAVY_AT_ONCE 3
#define SILENCE_SECONDS 30U
#define REPLY_TIME (1800 * SECOND)
#define DRAINED_BYTES ((int64_t)(8 * MIB))
#define POLICY                                                                                               \
    "default-src 'self'; base-uri 'none'; form-action 'none'; object-src 'none'; frame-ancestors 'none'"

struct server {
    const struct service *service;
    struct gate gate;
    sem_t heavy;
    pthread_mutex_t lock;
    struct queue *spare[SPARE_QUEUES];
    size_t spare_count;
};

struct request {
    struct exchange exchange;
    struct body body;
    struct error error;
    bool failed;
    int64_t drained;
};

static bool with_queue(struct server *server, handler *handle, struct exchange *exchange, struct error *error)
{
    pthread_mutex_lock(&server->lock);
    exchange->queue = server->spare_count ? server->spare[--server->spare_count] : NULL;
    pthread_mutex_unlock(&server->lock);
    if (!exchange->queue && !(exchange->queue = queue_open(&server->service->site, error))) {
        exchange->status = MHD_HTTP_SERVICE_UNAVAILABLE;
        return false;
    }

    bool ok = handle(exchange, error);

    if (!ok && error->code != ERROR_REFUSED && queue_is_out_of_reach(exchange->queue))
        exchange->status = MHD_HTTP_SERVICE_UNAVAILABLE;
    pthread_mutex_lock(&server->lock);
    if (server->spare_count < SPARE_QUEUES) {
        server->spare[server->spare_count++] = exchange->queue;
        exchange->queue = NULL;
    }
    pthread_mutex_unlock(&server->lock);
    queue_close(exchange->queue);
    exchange->queue = NULL;
    return ok;
}

static struct caller *caller_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static struct request *begin(struct server *server, struct MHD_Connection *connection, const char *method,
                             const char *path)
{
    struct request *request = xcalloc(1, sizeof *request);
    struct exchange *exchange = &request->exchange;

    *exchange = (struct exchange){.service = server->service,
                                  .connection = connection,
                                  .fields = json_object_new_object(),
                                  .files = json_object_new_array()};
    getnameinfo(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
                sizeof(struct sockaddr_in6), exchange->address, sizeof exchange->address, NULL, 0,
                NI_NUMERICHOST);
    request->failed = !routes_find(exchange, method, path, &request->error) ||
                      !with_queue(server, access_check, exchange, &request->error) ||
                      !body_begin(&request->body, exchange, &request->error);
    if (!request->failed && exchange->route->access != ACCESS_PUBLIC)
        gate_expect(&server->gate, caller_of(connection), true);
    return request;
}

static bool handle(struct server *server, struct request *request)
{
    struct exchange *exchange = &request->exchange;
    const struct route *route = exchange->route;

    if (route->access != ACCESS_PUBLIC)
        gate_excuse(&server->gate, caller_of(exchange->connection), REPLY_TIME);
    if (!body_finish(&request->body, &request->error) ||
        (route->fields && !fields_check_known(exchange->fields, route->fields, &request->error)))
        return false;
    if (route->heavy)
        TEMP_FAILURE_RETRY(sem_wait(&server->heavy));

    bool ok = with_queue(server, route->handle, exchange, &request->error);

    if (route->heavy)
        sem_post(&server->heavy);
    if (route->access == ACCESS_WRITE)
        service_recall(server->service);
    return ok;
}

static void log_failure(const struct exchange *exchange, const char *method, const char *path,
                        const struct error *error)
{
    bool denied = exchange->status == MHD_HTTP_FORBIDDEN ||
                  (exchange->status == MHD_HTTP_UNAUTHORIZED && exchange_header(exchange, "Authorization"));
    char shortened[200];

    snprintf(shortened, sizeof shortened, "%s %s", method, path);
    if (denied || exchange->status == MHD_HTTP_INTERNAL_SERVER_ERROR ||
        (exchange->token && exchange->route->uploads))
        LOG(denied                                               ? "denied"
            : exchange->status == MHD_HTTP_INTERNAL_SERVER_ERROR ? "error"
                                                                 : "not_accepted",
            {"request", TEXT(shortened)}, {"by", TEXT(exchange_who(exchange))},
            {"from", TEXT(exchange->address)}, {"reason", TEXT(error->message)});
}

static enum MHD_Result answer(struct request *request, const char *method, const char *path)
{
    struct exchange *exchange = &request->exchange;

    if (request->failed) {
        reply_error(exchange, &request->error);
        log_failure(exchange, method, path, &request->error);
    }
    if (!MHD_get_response_header(exchange->response, "Content-Security-Policy"))
        reply_header(exchange, "Content-Security-Policy", POLICY);
    reply_header(exchange, "X-Content-Type-Options", "nosniff");
    reply_header(exchange, "Referrer-Policy", "same-origin");
    reply_header(exchange, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    return MHD_queue_response(exchange->connection, exchange->status ? exchange->status : MHD_HTTP_OK,
                              exchange->response);
}

/* Most clients read no answer until they have sent all, so a small body is read even when it is refused. */
static bool can_refuse_at_once(const struct exchange *exchange)
{
    const char *length = exchange_header(exchange, "Content-Length");

    return exchange_header(exchange, "Expect") || exchange->status == MHD_HTTP_CONTENT_TOO_LARGE ||
           (length && strtoll(length, NULL, 10) > DRAINED_BYTES);
}

/* libmicrohttpd calls this with the headers, with each piece of the body, and once more at its end. */
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *bytes, size_t *length,
                             void **state)
{
    struct server *server = context;
    struct request *request = *state;

    (void)version;
    if (!request) {
        *state = request = begin(server, connection, method, path);
        return request->failed && can_refuse_at_once(&request->exchange) ? answer(request, method, path)
                                                                         : MHD_YES;
    }
    if (*length) {
        request->failed = request->failed || !body_add(&request->body, bytes, *length, &request->error);
        request->drained += request->failed ? (int64_t)*length : 0;
        if (request->exchange.token)
            gate_credit(&server->gate, caller_of(connection), *length);
        *length = 0;
        return request->drained > DRAINED_BYTES + (request->exchange.token ? server->service->max_upload : 0)
                   ? MHD_NO
                   : MHD_YES;
    }
    request->failed = request->failed || !handle(server, request);
    return answer(request, method, path);
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode cause)
{
    struct server *server = context;
    struct request *request = *state;

    (void)cause;
    gate_expect(&server->gate, caller_of(connection), false);
    if (!request)
        return;
    body_free(&request->body);
    if (request->exchange.response)
        MHD_destroy_response(request->exchange.response);
    json_object_put(request->exchange.token);
    json_object_put(request->exchange.files);
    json_object_put(request->exchange.fields);
    free(request->exchange.word);
    free(request);
    *state = NULL;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **caller,
                            enum MHD_ConnectionNotificationCode event)
{
    struct server *server = context;

    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *caller =
            gate_enter(&server->gate,
                       MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        gate_leave(&server->gate, *caller);
}

static struct MHD_Daemon *start(struct server *server)
{
    const struct service *service = server->service;
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, service->certificate.data},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, service->key.data},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
                                   {MHD_OPTION_END, 0, NULL}};

    return MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC |
                                (service->key.length ? MHD_USE_TLS : 0),
                            0, NULL, NULL, serve, server, MHD_OPTION_LISTEN_SOCKET, service->listener,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)GATE_PLACES, MHD_OPTION_CONNECTION_TIMEOUT,
                            SILENCE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                            (size_t)(2 * LIMIT_HEADER_BYTES), MHD_OPTION_NOTIFY_COMPLETED, end_request,
                            server, MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_ARRAY,
                            service->key.length ? tls : tls + COUNT_OF(tls) - 1, MHD_OPTION_END);
}

void http_server_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct server server = {
        .service = service, .gate.lock = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct rlimit descriptors;
    uint32_t heard = 0;

    (void)queue, (void)number;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){descriptors.rlim_max, descriptors.rlim_max});
    sem_init(&server.heavy, 0, HEAVY_AT_ONCE);

    struct MHD_Daemon *daemon = start(&server);

    if (!daemon) {
        LOG("error", {"reason", TEXT("the HTTP server cannot start")});
        return;
    }
    for (; service->shared->phase != PHASE_ENDING; service_wait(service, &heard, SECOND))
        gate_cut_late(&server.gate);
    MHD_stop_daemon(daemon);
    while (server.spare_count)
        queue_close(server.spare[--server.spare_count]);
}
