/*
 * Keeps the jailed HTTP server running, and answers the requests that it passes on. Each has a thread, which
 * borrows a connection to the queue when it needs one.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/jail/spawn.h"
#include "detonator/service/api/api.h"
#include "detonator/service/http/access.h"
#include "detonator/service/http/body.h"
#include "detonator/service/log.h"

#define SPARE_QUEUES 4
#define HEAVY_AT_ONCE 3
#define STRANGERS_AT_ONCE 16
#define LOOK_MILLISECONDS 100

struct server {
    const struct service *service;
    sem_t heavy, strangers, places;
    pthread_mutex_t lock;
    struct queue *spare[SPARE_QUEUES];
    size_t spare_count;
};

struct request {
    struct server *server;
    int channel;
};

static bool with_queue(struct server *server, handler *handle, struct exchange *exchange, struct error *error)
{
    if (exchange->route->handle == api_alive)
        return handle(exchange, error);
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

static bool admit(struct server *server, struct exchange *exchange, int channel, struct error *error)
{
    bool ok = routes_find(exchange, exchange->head[HEAD_METHOD], exchange->head[HEAD_PATH], error) &&
              with_queue(server, access_check, exchange, error) && body_check_announced(exchange, error);
    struct terms terms;

    memset(&terms, 0, sizeof terms);
    terms.refused = !ok;
    terms.has_token = exchange->token != NULL;
    terms.most_drained = exchange->token ? server->service->max_upload : 0;
    terms.most_body = ok ? body_limit(exchange) : 0;
    terms.is_public = ok && exchange->route->access == ACCESS_PUBLIC;
    /* A route that names a task has its sample already. */
    terms.takes_file = ok && exchange->route->uploads && !exchange->numbers[0];
    if (!message_send(channel, FRONT_TERMS, &terms, sizeof terms) && ok)
        return error_system(error, "cannot reach the HTTP server");
    return ok;
}

static bool handle(struct server *server, struct exchange *exchange, struct error *error)
{
    const struct route *route = exchange->route;

    if (route->fields && !fields_check_known(exchange->fields, route->fields, error))
        return false;

    sem_t *turns = !route->heavy                    ? NULL
                   : route->access == ACCESS_PUBLIC ? &server->strangers
                                                    : &server->heavy;

    /* Strangers have turns of their own and may not wait for one, so they keep nobody else out. */
    if (turns && TEMP_FAILURE_RETRY(turns == &server->heavy ? sem_wait(turns) : sem_trywait(turns)) < 0)
        return exchange_fail(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, error,
                             "too many are signing in; try again");

    bool ok = with_queue(server, route->handle, exchange, error);

    if (turns)
        sem_post(turns);
    if (route->access >= ACCESS_WRITE)
        service_recall(server->service);
    return ok;
}

static void log_failure(const struct exchange *exchange, const struct error *error)
{
    bool denied = exchange->status == MHD_HTTP_FORBIDDEN ||
                  (exchange->status == MHD_HTTP_UNAUTHORIZED && exchange->head[HEAD_SCHEME]);
    char shortened[200];

    snprintf(shortened, sizeof shortened, "%s %s", exchange->head[HEAD_METHOD], exchange->head[HEAD_PATH]);
    if (denied || exchange->status == MHD_HTTP_INTERNAL_SERVER_ERROR ||
        (exchange->token && exchange->route->uploads))
        LOG(denied                                               ? "denied"
            : exchange->status == MHD_HTTP_INTERNAL_SERVER_ERROR ? "error"
                                                                 : "not_accepted",
            {"request", TEXT(shortened)}, {"by", TEXT(exchange_who(exchange))},
            {"from", TEXT(exchange->head[HEAD_ADDRESS])}, {"reason", TEXT(error->message)});
}

static void answer(struct server *server, struct exchange *exchange, int channel)
{
    struct error error = {0};
    bool ok = admit(server, exchange, channel, &error) && body_receive(exchange, channel, &error) &&
              handle(server, exchange, &error);

    /* This stops a body that is still being sent. */
    shutdown(channel, SHUT_RD);
    exchange_drop_files(exchange);
    if (!ok) {
        reply_error(exchange, &error);
        log_failure(exchange, &error);
    }
    reply_send(exchange, channel);
}

static void *attend(void *context)
{
    struct request *request = context;
    struct exchange exchange = {.service = request->server->service,
                                .fields = json_object_new_object(),
                                .files = json_object_new_array()};

    if (body_receive_head(&exchange, request->channel))
        answer(request->server, &exchange, request->channel);
    exchange_free(&exchange);
    close_fd(&request->channel);
    sem_post(&request->server->places);
    free(request);
    return NULL;
}

/* If there is no place, the channel is closed, and with it the caller's connection. */
static void take_request(struct server *server, struct message *message)
{
    if (sem_trywait(&server->places) < 0) {
        close_fd(&message->fd);
        return;
    }

    struct request *request = xcalloc(1, sizeof *request);
    pthread_t thread;

    *request = (struct request){server, message->fd};
    if (pthread_create(&thread, NULL, attend, request) == 0) {
        pthread_detach(thread);
        message->fd = -1;
        return;
    }
    sem_post(&server->places);
    close_fd(&message->fd);
    free(request);
}

static struct role *start_front(const struct service *service, struct error *error)
{
    int fds[] = {service->listener,
                 memory_file(service->certificate.data, service->certificate.length, error),
                 memory_file(service->key.data, service->key.length, error)};
    struct role *front =
        fds[1] >= 0 && fds[2] >= 0 ? role_spawn(ROLE_HTTP, NULL, fds, COUNT_OF(fds), error) : NULL;

    close_fd(&fds[1]);
    close_fd(&fds[2]);
    return front;
}

/* Returns true once the service is ending. */
static bool serve_through(struct server *server, struct role *front, struct error *error)
{
    while (server->service->shared->phase != PHASE_ENDING) {
        if (poll(&(struct pollfd){role_fd(front), POLLIN, 0}, 1, LOOK_MILLISECONDS) <= 0)
            continue;

        struct message *message = role_receive(front, role_answer_deadline(), error);

        if (!message)
            return false;
        if (message->type != FRONT_REQUEST)
            return role_misbehaved(front, error);
        take_request(server, message);
    }
    return true;
}

void http_server_main(const struct service *service, struct queue *queue, unsigned number)
{
    struct server server = {.service = service, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct rlimit descriptors;

    (void)queue, (void)number;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){descriptors.rlim_max, descriptors.rlim_max});
    sem_init(&server.heavy, 0, HEAVY_AT_ONCE);
    sem_init(&server.strangers, 0, STRANGERS_AT_ONCE);
    sem_init(&server.places, 0, LIMIT_CALLERS);
    while (service->shared->phase != PHASE_ENDING) {
        struct error error;
        struct role *front = start_front(service, &error);
        bool ended = front && serve_through(&server, front, &error);

        role_end(front);
        if (!ended) {
            LOG("process_died", {"duty", TEXT("http")}, {"reason", TEXT(error.message)});
            sleep(1);
        }
    }
    for (size_t i = 0; i < LIMIT_CALLERS; i++)
        TEMP_FAILURE_RETRY(sem_wait(&server.places));
    while (server.spare_count)
        queue_close(server.spare[--server.spare_count]);
}
