/* A mail server that takes any password and any mail, and delivers none. */

#include "capture/decode/stream.h"
#include "capture/internet/services/services.h"
#include "common/text.h"

enum {
    AWAITING_COMMAND,
    AWAITING_USER,
    AWAITING_PASSWORD,
    IN_MESSAGE
};

/* The first pattern that fits the line is taken. The 334s are "Username:" and "Password:" in base64. */
static const struct {
    int step, next_step;
    const char *pattern, *reply;
} script[] = {
    {IN_MESSAGE, AWAITING_COMMAND, ".", "250 2.0.0 Queued"},
    {IN_MESSAGE, IN_MESSAGE, "*", NULL},
    {AWAITING_USER, AWAITING_PASSWORD, "*", "334 UGFzc3dvcmQ6"},
    {AWAITING_PASSWORD, AWAITING_COMMAND, "*", "235 2.7.0 Accepted"},
    {AWAITING_COMMAND, AWAITING_USER, "AUTH LOGIN", "334 VXNlcm5hbWU6"},
    {AWAITING_COMMAND, AWAITING_PASSWORD, "AUTH LOGIN *", "334 UGFzc3dvcmQ6"},
    {AWAITING_COMMAND, AWAITING_COMMAND, "AUTH * *", "235 2.7.0 Accepted"},
    {AWAITING_COMMAND, AWAITING_PASSWORD, "AUTH *", "334 "},
    {AWAITING_COMMAND, IN_MESSAGE, "DATA*", "354 End with a line of one dot"},
    {AWAITING_COMMAND, AWAITING_COMMAND, "*", "250 2.0.0 OK"},
};

static void follow_script(struct session *session, const char *line)
{
    size_t i = 0;

    while (script[i].step != session->step || !text_fits(line, script[i].pattern))
        i++;
    if (script[i].reply)
        session_say(session, "%s\r\n", script[i].reply);
    session->step = script[i].next_step;
}

static bool take_line(struct session *session, const char *line)
{
    bool command = session->step == AWAITING_COMMAND;

    if (command && line_after(line, "EHLO")) {
        session_say(session, "250-%s\r\n%s250-AUTH PLAIN LOGIN\r\n250 8BITMIME\r\n", session_host(session),
                    session->tls ? "" : "250-STARTTLS\r\n");
    } else if (command && line_after(line, "STARTTLS") && !session->tls) {
        session_say(session, "220 2.0.0 Ready for TLS\r\n");
        session_start_over(session);
        session->greetings = GREETED_FOR_GOOD;
        return false;
    } else if (command && line_after(line, "QUIT")) {
        session_say(session, "221 2.0.0 Bye\r\n");
        session_close(session);
    } else {
        follow_script(session, line);
    }
    return true;
}

void serve_smtp(struct session *session)
{
    session_take_lines(session, take_line);
}
