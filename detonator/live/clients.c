#include "detonator/live/clients.h"

#include <errno.h>
#include <openssl/evp.h>
#include <string.h>
#include <sys/param.h>

#include "common/text.h"
#include "detonator/run/job.h"

#define ACT_BYTES 2048
#define READ_BYTES 45000 /* of the terminal's output in one reply, as Base64 */

void clients_reply(struct client *client, json_object *reply)
{
    const char *text = reply ? json_object_to_json_string_ext(reply, JSON_C_TO_STRING_NOSLASHESCAPE) : "{}";

    message_send(client->fd, CONTROL_REPLY, text, strlen(text));
    client->state = CLIENT_SPEAKS;
    json_object_put(reply);
}

void clients_refuse(struct client *client, const struct error *error)
{
    json_object *reply = json_object_new_object();

    json_set_bytes(reply, "error", error->message);
    json_set_flag(reply, "refused", error->code == ERROR_REFUSED);
    clients_reply(client, reply);
}

void clients_send(struct live *live, struct wire_session head, struct cursor bytes)
{
    frame_add(&live->guest.outbox, WIRE_SESSION, &head, sizeof head, bytes.data,
              MIN(bytes.left, WIRE_SESSION_BYTES));
}

void clients_drop(struct live *live, struct client *client)
{
    if (client->session)
        clients_send(live, (struct wire_session){client->session, SESSION_CLOSE, 0}, cursor_of_text(""));
    close_fd(&client->fd);
    *client = (struct client){.fd = -1};
}

void clients_note_act(struct live *live, const char *act, const char *text, bool as_sample)
{
    json_object *acts = json_member(json_member(live->record, "live"), "acts");

    if (json_count(acts) >= LIMIT_LIVE_ACTS ||
        (text_is(act, "screen") && json_text_is(json_at(acts, json_count(acts) - 1), "act", act)))
        return;

    json_object *row = json_append_object(acts);

    json_set_int(row, "time", (int64_t)live->guest.status.time);
    json_set_text(row, "act", act);
    json_set(row, "text", json_bytes(text, text_prefix_length(text, ACT_BYTES)));
    json_set_flag(row, "as_sample", as_sample);
}

static void add_texts(struct strings *list, json_object *texts)
{
    FOR_EACH_ROW (row, texts) {
        char *text = text_unescaped(json_as_text(row));

        strings_add(list, "%s", text);
        free(text);
    }
}

/* A session has the sample's user and variables, unless it asks for others. */
static void write_opening(const struct live *live, json_object *request, const struct strings *arguments,
                          struct buffer *texts)
{
    json_object *options = json_member(live->record, "options"), *image = live->guest.plan.image->manifest;
    const char *user = json_text(json_member(request, "user") ? request : options, "user");
    const char *locale = live->guest.plan.profile.inside.locale;
    struct strings chosen = {0}, variables = {0};

    if (json_int(request, "kind") == SESSION_SHELL)
        strings_add(&chosen, "TERM=xterm-256color");
    if (*locale)
        strings_add(&chosen, "LANG=%s", locale);
    add_texts(&chosen, json_member(options, "env"));
    add_texts(&chosen, json_member(request, "env"));
    job_list_variables(&variables, image, user, WIRE_JOB_FOLDER, &chosen);
    buffer_add(texts, user, strlen(user) + 1);
    for (size_t i = 0; i < variables.count; i++)
        buffer_add(texts, variables.items[i], *variables.items[i] ? strlen(variables.items[i]) + 1 : 0);
    buffer_add(texts, "", 1);
    for (size_t i = 0; i < arguments->count; i++)
        buffer_add(texts, arguments->items[i], strlen(arguments->items[i]) + 1);
    strings_free(&variables);
    strings_free(&chosen);
}

static void note_session(struct live *live, json_object *request, const struct strings *arguments)
{
    static const char *const acts[SESSION_KINDS] = {"exec", "shell", "put", "get", "screen"};
    int64_t kind = json_int(request, "kind");
    struct buffer text = {0};

    for (size_t i = 0; i < (kind == SESSION_TOUCH ? 0 : kind == SESSION_PUT ? 1 : arguments->count); i++)
        buffer_printf(&text, "%s%s", i ? " " : "", arguments->items[i]);
    if (!json_flag(request, "is_look"))
        clients_note_act(live, acts[kind], buffer_text(&text), json_flag(request, "as_sample"));
    buffer_free(&text);
}

uint32_t clients_open_session(struct live *live, json_object *request, struct error *error)
{
    const char *shell = json_text(live->guest.plan.image->manifest, "shell");
    int64_t kind = json_int(request, "kind");
    struct strings arguments = {0};
    struct buffer texts = {0};
    uint32_t id = 0;

    add_texts(&arguments, json_member(request, "arguments"));
    if (!arguments.count)
        strings_add(&arguments, "%s", *shell ? shell : "/bin/bash");
    write_opening(live, request, &arguments, &texts);
    if (live->is_paused) {
        error_refuse(error, "the guest is paused; resume it first");
    } else if (kind < 0 || kind >= SESSION_KINDS || texts.length > WIRE_SESSION_BYTES) {
        error_refuse(error, "the command and its variables are too long");
    } else {
        id = ++live->last_session;
        note_session(live, request, &arguments);
        clients_send(
            live,
            (struct wire_session){id, SESSION_OPEN,
                                  (int32_t)kind | (json_flag(request, "as_sample") ? SESSION_AS_SAMPLE : 0)},
            buffer_cursor(&texts));
    }
    buffer_free(&texts);
    strings_free(&arguments);
    return id;
}

void clients_type(struct live *live, struct cursor bytes)
{
    struct terminal *terminal = &live->terminal;

    if (terminal->input.length < LIMIT_SCROLLBACK_BYTES)
        buffer_add(&terminal->input, bytes.data, bytes.left);
    if (terminal->awaits_taken || !terminal->input.length)
        return;
    terminal->awaits_taken = true;
    clients_send(live, (struct wire_session){terminal->session, SESSION_INPUT, 0},
                 buffer_cursor(&terminal->input));
    buffer_drop(&terminal->input, MIN(terminal->input.length, WIRE_SESSION_BYTES));
}

static void hear_terminal(struct live *live, struct wire_session head, struct cursor bytes)
{
    struct terminal *terminal = &live->terminal;

    if (head.step == SESSION_TAKEN) {
        terminal->awaits_taken = false;
        clients_type(live, cursor_of_text(""));
    } else if (head.step == SESSION_ENDED) {
        terminal->session = 0;
        terminal->awaits_taken = false;
        buffer_clear(&terminal->input);
        buffer_add_text(&terminal->output, "\r\n[The shell has ended. Press a key for another.]\r\n");
    } else if (live->guest.outbox.length < MIB) {
        buffer_add(&terminal->output, bytes.data, bytes.left);
        clients_send(live, (struct wire_session){head.id, SESSION_MORE, 0}, cursor_of_text(""));
    }
    if (terminal->output.length > 2 * LIMIT_SCROLLBACK_BYTES) {
        terminal->dropped += LIMIT_SCROLLBACK_BYTES;
        buffer_drop(&terminal->output, LIMIT_SCROLLBACK_BYTES);
    }
    live->must_wake = true;
}

json_object *clients_read_terminal(const struct live *live, uint64_t from)
{
    const struct terminal *terminal = &live->terminal;
    uint64_t start = from < terminal->dropped || from > terminal->dropped + terminal->output.length
                         ? 0
                         : from - terminal->dropped;
    struct cursor bytes = cursor_first(cursor_from(buffer_cursor(&terminal->output), start), READ_BYTES);
    unsigned char text[READ_BYTES / 3 * 4 + 1];
    json_object *reply = json_object_new_object();

    EVP_EncodeBlock(text, bytes.data, (int)bytes.left);
    json_set_text(reply, "output", (char *)text);
    json_set_int(reply, "next", (int64_t)(terminal->dropped + start + bytes.left));
    return reply;
}

/* An agent that sends more than it was asked for fills the socket, and that ends the session. */
void clients_hear_session(void *context, struct cursor frame)
{
    struct live *live = context;
    struct cursor bytes = frame;
    struct wire_session head;

    if (!cursor_copy(&bytes, &head, sizeof head) || !head.id)
        return;
    if (head.id == live->terminal.session)
        hear_terminal(live, head, bytes);
    for (struct client *client = live->clients; client < live->clients + COUNT_OF(live->clients); client++) {
        if (client->session != head.id)
            continue;
        client->session = head.step == SESSION_ENDED ? 0 : client->session;
        if (!message_send(client->fd, CONTROL_SESSION, frame.data, frame.left))
            clients_drop(live, client);
    }
}

void clients_end_sessions(struct live *live)
{
    struct wire_session end = {live->terminal.session, SESSION_ENDED, -ESHUTDOWN};

    for (size_t i = 0; i <= COUNT_OF(live->clients); i++) {
        clients_hear_session(live, (struct cursor){(const uint8_t *)&end, sizeof end});
        end.id = i < COUNT_OF(live->clients) ? live->clients[i].session : 0;
    }
}

bool clients_have_sessions(const struct live *live)
{
    for (size_t i = 0; i < COUNT_OF(live->clients); i++)
        if (live->clients[i].session)
            return true;
    return live->terminal.session;
}
