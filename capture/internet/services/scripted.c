/* A connection in any protocol, whose answers come from the responses file or from an earlier run. */
#include "capture/internet/script/matching.h"
#include "capture/internet/services/services.h"
#include "capture/internet/tls.h"

/* A rule may give the name that was resolved, or the address. */
static struct resource place_of(const struct session *session)
{
    struct resource place = {
        .scheme = "tcp", .host = session_host(session), .port = session->port, .path = ""};

    if (!script_covers(session->internet->rules, &place))
        place.host = session->address.text;
    return place;
}

void scripted_claim(struct session *session)
{
    struct resource place = place_of(session);

    session->is_scripted = script_covers(session->internet->rules, &place);
    if (!session->is_scripted)
        session->playback.dialogue =
            replay_dialogue(&session->internet->replay, "tcp", session->address.text, session->port);
}

bool scripted_owns(const struct session *session)
{
    enum application application = session->application;

    return application != APPLICATION_FTP_DATA &&
           (session->is_scripted ||
            (session->playback.dialogue && application != APPLICATION_HTTP &&
             application != APPLICATION_HTTP2 && application != APPLICATION_WEBSOCKET &&
             application != APPLICATION_DNS && application != APPLICATION_SSH));
}

bool scripted_answer(struct internet *internet, struct resource resource, const struct cursor *message,
                     void (*send)(void *context, struct cursor bytes, bool is_text), void *context)
{
    const char *actions = message ? ACTIONS_WITH_BODY " close" : "greet";
    json_object *used = json_object_new_array();
    bool closes = false;
    size_t next = 0;

    resource.body = message ? *message : cursor_of_text("");
    for (json_object *rule; (rule = script_find(internet->rules, &resource, actions, &next));) {
        struct buffer bytes = {0};

        if (json_count(used) && !script_share_sequence(rule, json_at(used, 0)))
            continue;
        script_add_body(json_append(used, json_object_get(rule)), internet->bodies, &bytes);
        closes |= json_text_is(rule, "action", "close");
        if (bytes.length)
            send(context, buffer_cursor(&bytes), json_text_is(rule, "action", "text") || !message);
        buffer_free(&bytes);
    }
    script_advance(internet->rules, &resource, used);
    json_object_put(used);
    return closes;
}

static void send_recorded(void *session, struct cursor bytes)
{
    session_send(session, bytes);
}

static void send_chosen(void *session, struct cursor bytes, bool is_text)
{
    (void)is_text;
    session_send(session, bytes);
}

/* Nothing marks the end of a message in TCP, so it is all that the client has sent when it begins to wait. */
void scripted_attend(struct session *session)
{
    struct cursor message = buffer_cursor(&session->input);
    bool closes = false;

    if (tls_is_shaking_hands(session))
        return;
    for (int has_spoken = session->greetings > 0; has_spoken <= (message.left > 0); has_spoken++) {
        if (session->is_scripted) {
            closes = scripted_answer(session->internet, place_of(session), has_spoken ? &message : NULL,
                                     send_chosen, session);
        } else {
            playback_turn(&session->playback, has_spoken, send_recorded, session);
            closes = playback_has_closed(&session->playback);
        }
    }
    session->greetings = GREETED_FOR_GOOD;
    buffer_clear(&session->input);
    if (closes)
        session_close(session);
}
