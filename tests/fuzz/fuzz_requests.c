/*
 * The HTTP server and the service's side of its channel. An input is a byte, and then a caller's bytes if
 * that is even. Otherwise it is what a server that was taken over might send: messages, each a type and
 * counted bytes.
 */
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "common/text.h"
#include "detonator/service/front/front.h"
#include "detonator/service/http/body.h"
#include "tests/fuzz/fuzzing.h"

#define MOST_MESSAGES 40 /* that a socket is sure to hold */

static struct front front = {.gate.lock = PTHREAD_MUTEX_INITIALIZER};
static struct MHD_Daemon *server;
static struct service service = {.max_upload = 2000};
static int control;

static void remove_home(void)
{
    remove_tree(service.home, &(struct error){0});
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    static char home[] = "/tmp/detonator-fuzz-XXXXXX";
    static const struct options defaults;
    int pair[2], listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

    service.options = &defaults;
    service.shared = xcalloc(1, sizeof *service.shared);
    service.home = mkdtemp(home);

    char *scratch = storage_scratch(home);

    require(service.home && make_folders(scratch, &(struct error){0}) &&
                socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) == 0 &&
                bind(listener, &(struct sockaddr){AF_UNIX}, sizeof(sa_family_t)) == 0 &&
                listen(listener, 1) == 0,
            "it has a folder and sockets");
    free(scratch);
    atexit(remove_home);
    control = pair[0];
    front.control = pair[1];
    require((server = front_start(&front, listener)), "the server starts");
    return 0;
}

static void answer(int channel)
{
    static const struct route route = {.access = ACCESS_WRITE, .uploads = 1};
    struct exchange exchange = {.service = &service,
                                .route = &route,
                                .fields = json_object_new_object(),
                                .files = json_object_new_array()};
    struct error error = {0};

    if (body_receive_head(&exchange, channel)) {
        struct terms terms = {body_limit(&exchange), .refused = !body_check_announced(&exchange, &error),
                              .takes_file = true};

        message_send(channel, FRONT_TERMS, &terms, sizeof terms);
        if (!terms.refused && body_receive(&exchange, channel, &error))
            reply_json(&exchange, json_object_get(exchange.fields));
        else
            reply_error(&exchange, &error);
        require_valid_json(exchange.fields);
        FOR_EACH_ROW (file, exchange.files)
            require(text_starts_with(json_text(file, "staged"), service.home) &&
                        json_int(file, "size") <= service.max_upload,
                    "a file is in the scratch folder, and within its limit");
        shutdown(channel, SHUT_RD);
        reply_send(&exchange, channel);
    }
    exchange_drop_files(&exchange);
    exchange_free(&exchange);
    close(channel);
}

static void call(struct cursor bytes, int pair[2])
{
    static struct message message;
    struct sockaddr_in6 caller = {AF_INET6};
    struct pollfd ends[] = {{control, POLLIN}, {pair[0], POLLIN}};

    require(write_all(pair[0], bytes.data, bytes.left) && shutdown(pair[0], SHUT_WR) == 0 &&
                MHD_add_connection(server, pair[1], (struct sockaddr *)&caller, sizeof caller) == MHD_YES,
            "the server takes the connection");
    while (poll(ends, COUNT_OF(ends), -1) > 0) {
        if (ends[0].revents && message_receive(control, &message, true, 0))
            answer(message.fd);
        else if (ends[1].revents && read(pair[0], message.data, sizeof message.data) <= 0)
            return;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor input = {data, size}, bytes;
    bool is_forged = take_number(&input, 1) % 2;
    uint32_t type;
    int pair[2];

    require(socketpair(AF_UNIX, is_forged ? SOCK_SEQPACKET : SOCK_STREAM, 0, pair) == 0, "it has sockets");
    for (int i = 0; is_forged && i < MOST_MESSAGES && cursor_take_number(&input, 1, &type) &&
                    cursor_take_counted(&input, 1, &bytes);
         i++)
        message_send(pair[0], type, bytes.data, bytes.left);
    if (is_forged && shutdown(pair[0], SHUT_WR) == 0)
        answer(pair[1]);
    else
        call(input, pair);
    close(pair[0]);
    return 0;
}
