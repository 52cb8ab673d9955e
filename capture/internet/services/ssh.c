/*
 * An SSH server that takes any password and any key, and runs nothing. What it is told goes into the journal.
 * libssh wants a socket, so each session has a pair of them.
 */
#define LIBSSH_LEGACY_0_4 /* leaves out old names, of which buffer_free is ours too */
#include <libssh/callbacks.h>
#include <libssh/server.h>
#include <string.h>
#include <sys/socket.h>

#include "capture/internet/services/services.h"

#define SSH_PORT 22
#define MOST_CHANNELS 16

struct visit {
    struct session *session;
    ssh_session protocol;
    ssh_event event;
    int near; /* our end of the pair */
    struct ssh_server_callbacks_struct on_session;
    struct ssh_channel_callbacks_struct on_channel;
    ssh_channel channels[MOST_CHANNELS];
    bool is_running[MOST_CHANNELS], has_keys, passes_all;
    json_object *attempts, *commands;
    struct buffer sent; /* to the commands */
};

static json_object *note_attempt(struct visit *visit, const char *user)
{
    json_object *attempt =
        json_count(visit->attempts) < LIMIT_REPORT_ITEMS ? json_append_object(visit->attempts) : NULL;

    if (attempt)
        json_set(attempt, "user", json_bytes(user, strnlen(user, LIMIT_LABEL_BYTES)));
    return attempt;
}

static int take_password(ssh_session protocol, const char *user, const char *password, void *visit)
{
    json_object *attempt = note_attempt(visit, user);

    (void)protocol;
    if (attempt)
        json_set(attempt, "password", json_bytes(password, strnlen(password, LIMIT_LABEL_BYTES)));
    return SSH_AUTH_SUCCESS;
}

/* A client first asks whether a key would do, and then signs with it. */
static int take_key(ssh_session protocol, const char *user, ssh_key key, char signature, void *visit)
{
    json_object *attempt = signature == SSH_PUBLICKEY_STATE_NONE ? NULL : note_attempt(visit, user);
    unsigned char *hash = NULL;
    size_t length;

    (void)protocol;
    if (attempt && ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &length) == 0) {
        char *fingerprint = ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, length);

        json_set_bytes(attempt, "key", fingerprint);
        ssh_string_free_char(fingerprint);
    }
    ssh_clean_pubkey_hash(&hash);
    return SSH_AUTH_SUCCESS;
}

static void note_command(struct visit *visit, const char *before, const char *command)
{
    char *text = xasprintf("%s%.*s", before, (int)LIMIT_REPORT_COMMAND_BYTES, command);

    if (json_count(visit->commands) < LIMIT_REPORT_ITEMS)
        json_append(visit->commands, json_bytes(text, strlen(text)));
    free(text);
}

static int run(struct visit *visit, ssh_channel channel)
{
    for (size_t i = 0; i < MOST_CHANNELS; i++)
        visit->is_running[i] |= visit->channels[i] == channel;
    return SSH_OK;
}

static int take_command(ssh_session protocol, ssh_channel channel, const char *command, void *visit)
{
    (void)protocol;
    note_command(visit, "", command);
    return run(visit, channel);
}

static int take_shell(ssh_session protocol, ssh_channel channel, void *visit)
{
    (void)protocol;
    note_command(visit, "(a shell)", "");
    return run(visit, channel);
}

static int refuse_subsystem(ssh_session protocol, ssh_channel channel, const char *name, void *visit)
{
    (void)protocol, (void)channel;
    note_command(visit, "(refused) ", name);
    return 1;
}

static int take_terminal(ssh_session protocol, ssh_channel channel, const char *kind, int columns, int rows,
                         int width, int height, void *visit)
{
    (void)protocol, (void)channel, (void)kind, (void)columns, (void)rows, (void)width, (void)height,
        (void)visit;
    return SSH_OK;
}

static int take_data(ssh_session protocol, ssh_channel channel, void *bytes, uint32_t length, int is_error,
                     void *context)
{
    struct visit *visit = context;
    struct journal *journal = &visit->session->internet->journal;
    struct cursor kept =
        cursor_first((struct cursor){bytes, length}, LIMIT_CLEAR_TEXT_BYTES - journal->clear_bytes);

    (void)protocol, (void)channel, (void)is_error;
    buffer_add(&visit->sent, kept.data, kept.left);
    journal->clear_bytes += kept.left;
    journal->omitted += kept.left < length;
    return (int)length;
}

static ssh_channel open_channel(ssh_session protocol, void *context)
{
    struct visit *visit = context;

    for (ssh_channel *place = visit->channels; place < visit->channels + MOST_CHANNELS; place++) {
        if (!*place && (*place = ssh_channel_new(protocol))) {
            ssh_set_channel_callbacks(*place, &visit->on_channel);
            return *place;
        }
    }
    return NULL;
}

static bool add_host_key(ssh_bind server, enum ssh_keytypes_e type, int bits)
{
    ssh_key key;

    return ssh_pki_generate(type, bits, &key) == SSH_OK &&
           ssh_bind_options_set(server, SSH_BIND_OPTIONS_IMPORT_KEY, key) == SSH_OK;
}

/* Few runs need the keys, so they are made for the first client. */
static ssh_bind server_of(struct internet *internet)
{
    if (internet->ssh)
        return internet->ssh;
    if (!(internet->ssh = ssh_bind_new()) || !add_host_key(internet->ssh, SSH_KEYTYPE_ED25519, 0) ||
        !add_host_key(internet->ssh, SSH_KEYTYPE_ECDSA_P256, 0) ||
        !add_host_key(internet->ssh, SSH_KEYTYPE_RSA, 2048))
        memory_exhausted();
    ssh_bind_options_set(internet->ssh, SSH_BIND_OPTIONS_BANNER, SSH_SOFTWARE);
    ssh_bind_options_set(internet->ssh, SSH_BIND_OPTIONS_PROCESS_CONFIG, &(bool){false});
    return internet->ssh;
}

static void end_visit(struct session *session)
{
    struct visit *visit = session->state;
    json_object *line = session_describe(session, "ssh");

    json_set(line, "attempts", visit->attempts);
    json_set(line, "commands", visit->commands);
    journal_keep(&session->internet->journal, line, "sent", buffer_cursor(&visit->sent));
    journal_add(&session->internet->journal, line);
    ssh_event_remove_session(visit->event, visit->protocol);
    ssh_event_free(visit->event);
    ssh_free(visit->protocol);
    close_fd(&visit->near);
    buffer_free(&visit->sent);
    free(visit);
}

static bool begin_visit(struct session *session)
{
    struct visit *visit = session->state = xcalloc(1, sizeof *visit);
    int pair[2] = {-1, -1};

    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair);
    *visit = (struct visit){.session = session,
                            .protocol = ssh_new(),
                            .event = ssh_event_new(),
                            .near = pair[0],
                            .on_session = {.size = sizeof visit->on_session,
                                           .userdata = visit,
                                           .auth_password_function = take_password,
                                           .auth_pubkey_function = take_key,
                                           .channel_open_request_session_function = open_channel},
                            .on_channel = {.size = sizeof visit->on_channel,
                                           .userdata = visit,
                                           .channel_data_function = take_data,
                                           .channel_pty_request_function = take_terminal,
                                           .channel_shell_request_function = take_shell,
                                           .channel_exec_request_function = take_command,
                                           .channel_subsystem_request_function = refuse_subsystem},
                            .passes_all = session->port != SSH_PORT || !session->greetings,
                            .attempts = json_object_new_array(),
                            .commands = json_object_new_array()};
    session->free_state = end_visit;
    if (pair[1] < 0 || ssh_bind_accept_fd(server_of(session->internet), visit->protocol, pair[1]) != SSH_OK)
        return false;
    ssh_set_blocking(visit->protocol, false);
    ssh_set_server_callbacks(visit->protocol, &visit->on_session);
    ssh_set_auth_methods(visit->protocol, SSH_AUTH_METHOD_PASSWORD | SSH_AUTH_METHOD_PUBLICKEY);
    return ssh_handle_key_exchange(visit->protocol) != SSH_ERROR &&
           ssh_event_add_session(visit->event, visit->protocol) == SSH_OK;
}

/* Lets libssh work until it has no more to say. A client that waited was sent the first line already. */
static void pump(struct visit *visit)
{
    uint8_t block[16 * KIB];

    for (int quiet = 0; quiet < 4; quiet++) {
        int result =
            visit->has_keys ? ssh_event_dopoll(visit->event, 0) : ssh_handle_key_exchange(visit->protocol);

        visit->has_keys |= result == SSH_OK;
        for (ssize_t count; (count = read(visit->near, block, sizeof block)) > 0; quiet = 0) {
            struct cursor bytes = {block, (size_t)count};

            if (!visit->passes_all)
                cursor_take_line(&bytes);
            visit->passes_all = true;
            session_send(visit->session, bytes);
        }
        if (result == SSH_ERROR) {
            session_close(visit->session);
            return;
        }
    }
}

void serve_ssh(struct session *session)
{
    if (!session->state && !begin_visit(session)) {
        session_close(session);
        return;
    }

    struct visit *visit = session->state;

    for (struct cursor rest = buffer_cursor(&session->input); rest.left && !session->closing; pump(visit)) {
        struct cursor part = cursor_first(rest, 4 * KIB);

        if (send(visit->near, cursor_take(&rest, part.left), part.left, MSG_NOSIGNAL) != (ssize_t)part.left)
            session_close(session);
    }
    buffer_clear(&session->input);
}

/* A command may be sent its input at any time, so it ends, with success, only once the client waits. */
void ssh_attend(struct session *session)
{
    struct visit *visit = session->state;

    for (size_t i = 0; visit && i < MOST_CHANNELS; i++) {
        if (!visit->is_running[i])
            continue;
        ssh_channel_request_send_exit_status(visit->channels[i], 0);
        ssh_remove_channel_callbacks(visit->channels[i], &visit->on_channel);
        ssh_channel_free(visit->channels[i]);
        visit->channels[i] = NULL;
        visit->is_running[i] = false;
        pump(visit);
    }
}

void ssh_release_keys(struct internet *internet)
{
    ssh_bind_free(internet->ssh);
}
