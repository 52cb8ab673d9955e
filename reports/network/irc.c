/* IRC: who the sample claimed to be, where it went, and what was said. */
#include <string.h>

#include "common/stored/digest.h"
#include "reports/network/talk.h"

/* The first that was given stands. */
static void take_word(const struct talk *talk, const char **word, const char *rest)
{
    if (rest && !*word)
        *word = arena_escape(talk->arena, rest + (*rest == ':'), strcspn(rest + (*rest == ':'), " "));
}

static void take_sent(const struct talk *talk, struct conversation *row, const char *line)
{
    take_word(talk, &row->nick, line_after(line, "NICK"));
    take_word(talk, &row->user, line_after(line, "USER"));
    take_word(talk, &row->password, line_after(line, "PASS"));
    if (line_after(line, "JOIN"))
        talk_add_item(talk, &row->channels, line_after(line, "JOIN"));
    if (line_after(line, "PRIVMSG") || line_after(line, "NOTICE"))
        talk_add_item(talk, &row->sent, line);
}

/* Orders come as messages, or as a channel's topic, which is reply 332. */
static void take_received(const struct talk *talk, struct conversation *row, const char *line)
{
    const char *command = *line == ':' && strchr(line, ' ') ? strchr(line, ' ') + 1 : line;

    if (line_after(command, "PRIVMSG") || line_after(command, "TOPIC") || line_after(command, "332"))
        talk_add_item(talk, &row->received, line);
}

void decode_irc(const struct talk *talk)
{
    struct cursor sent = stream_whole(talk->sides[SENT]), received = stream_whole(talk->sides[RECEIVED]);
    char *key = xasprintf("%s %s %s", talk->flow->address, digest_with("SHA256", sent.data, sent.left).hex,
                          digest_with("SHA256", received.data, received.left).hex);
    struct conversation *row =
        talk_count(talk, &talk->model->network.irc, sizeof *row, key, talk->flow->time);

    if (!row || row->at.count > 1)
        return;
    row->host = talk_host(talk);
    for (char *line; (line = line_take(&sent)); free(line))
        take_sent(talk, row, line);
    for (char *line; (line = line_take(&received)); free(line))
        take_received(talk, row, line);
}
