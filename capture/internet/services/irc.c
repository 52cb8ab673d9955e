/* An IRC server that lets anyone join any channel, and stays silent. The session's `word` is the nick. */
#include <string.h>

#include "capture/decode/stream.h"
#include "capture/internet/services/services.h"

enum {
    HAS_USER = 1,
    WELCOMED = 2
};

static void welcome(struct session *session)
{
    static const char *const lines[] = {"001Welcome to the network",           "002Your host is up",
                                        "003This server was created long ago", "004ircd iow bklmnopstv",
                                        "005CHANTYPES=# NICKLEN=30",           "375- Message of the day -",
                                        "376End of the message of the day"};

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        session_say(session, ":%s %.3s %s :%s\r\n", session_host(session), lines[i], session->word,
                    lines[i] + 3);
    session->step |= WELCOMED;
}

static void join(struct session *session, const char *channels)
{
    const char *host = session_host(session), *nick = session->word;
    char *list = xasprintf("%.*s", (int)strcspn(channels, " "), channels + (*channels == ':')), *rest = list;

    for (const char *channel; (channel = strsep(&rest, ","));)
        session_say(session,
                    ":%s!user@" INTERNET_OWN_ADDRESS " JOIN :%s\r\n:%s 353 %s = %s :%s\r\n"
                    ":%s 366 %s %s :End of the names\r\n",
                    nick, channel, host, nick, channel, nick, host, nick, channel);
    free(list);
}

static bool take_line(struct session *session, const char *line)
{
    const char *nick = line_after(line, "NICK");

    if (nick) {
        free(session->word);
        session->word = xasprintf("%.64s", nick + (*nick == ':'));
    } else if (line_after(line, "USER")) {
        session->step |= HAS_USER;
    } else if (line_after(line, "CAP LS")) {
        session_say(session, ":%s CAP * LS :\r\n", session_host(session));
    } else if (line_after(line, "PING")) {
        session_say(session, "PONG %s\r\n", line_after(line, "PING"));
    } else if (line_after(line, "JOIN") && (session->step & WELCOMED)) {
        join(session, line_after(line, "JOIN"));
    } else if (line_after(line, "QUIT")) {
        session_say(session, "ERROR :Closing link\r\n");
        session_close(session);
    }
    if (session->word && session->step == HAS_USER)
        welcome(session);
    return true;
}

void serve_irc(struct session *session)
{
    session_take_lines(session, take_line);
}
