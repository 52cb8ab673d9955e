/* A device that takes any login, and whose shell runs nothing. It has asked for the login already. */
#include <arpa/telnet.h>
#include <string.h>

#include "capture/decode/stream.h"
#include "capture/internet/services/services.h"

enum {
    AWAITING_USER,
    AWAITING_PASSWORD,
    IN_SHELL
};

static bool take_line(struct session *session, const char *line)
{
    const char *applet = strstr(line, "busybox ");

    if (session->step == AWAITING_USER) {
        session_say(session, "Password: ");
    } else if (session->step == IN_SHELL && (line_after(line, "exit") || line_after(line, "logout"))) {
        session_close(session);
    } else if (session->step == IN_SHELL && applet) {
        /* Worms for small devices know a real shell by this complaint. */
        session_say(session, "%.64s: applet not found\r\n# ", applet + strlen("busybox "));
    } else {
        session_say(session, "\r\n# ");
    }
    session->step += session->step != IN_SHELL;
    return true;
}

/* Options go unanswered, which declines them. RFC 854 lets a line end in CR and NUL. */
static void keep_text(struct buffer *input)
{
    size_t kept = 0;

    for (size_t i = 0; i < input->length; i++) {
        if (input->data[i] == IAC)
            i += i + 1 < input->length && input->data[i + 1] >= SB ? 2 : 1;
        else if (input->data[i])
            input->data[kept++] = input->data[i];
        else if (kept && input->data[kept - 1] == '\r')
            input->data[kept++] = '\n';
    }
    input->length = kept;
}

void serve_telnet(struct session *session)
{
    keep_text(&session->input);
    session_take_lines(session, take_line);
}
