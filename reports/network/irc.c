/* IRC: who the sample claimed to be, where it went, and what was said. */
#include <string.h>

#include "common/stored/digest.h"
#include "reports/network/talk.h"

static void put_word(json_object *row, const char *key, const char *rest)
{
    if (rest && !json_member(row, key))
        json_set(row, key, json_bytes(rest + (*rest == ':'), strcspn(rest + (*rest == ':'), " ")));
}

static void take_sent(json_object *row, const char *line)
{
    put_word(row, "nick", line_after(line, "NICK"));
    put_word(row, "user", line_after(line, "USER"));
    put_word(row, "password", line_after(line, "PASS"));
    if (line_after(line, "JOIN"))
        talk_add_item(json_member(row, "channels"), line_after(line, "JOIN"));
    if (line_after(line, "PRIVMSG") || line_after(line, "NOTICE"))
        talk_add_item(json_member(row, "sent"), line);
}

/* Orders come as messages, or as a channel's topic, which is reply 332. */
static void take_received(json_object *row, const char *line)
{
    const char *command = *line == ':' && strchr(line, ' ') ? strchr(line, ' ') + 1 : line;

    if (line_after(command, "PRIVMSG") || line_after(command, "TOPIC") || line_after(command, "332"))
        talk_add_item(json_member(row, "received"), line);
}

void decode_irc(const struct talk *talk)
{
    struct cursor sent = stream_whole(talk->sides[SENT]), received = stream_whole(talk->sides[RECEIVED]);
    char *key = xasprintf("%s %s %s", talk->flow->address, digest_with("SHA256", sent.data, sent.left).hex,
                          digest_with("SHA256", received.data, received.left).hex);
    json_object *row = talk_add_row(talk, LIST_IRC, key, talk->flow->time, NULL);

    free(key);
    if (!row)
        return;
    json_set_text(row, "host", talk_host(talk));
    for (const char *const *name = (const char *[]){"nick", "user", "password", NULL}; *name; name++)
        json_set(row, *name, NULL);
    for (const char *const *name = (const char *[]){"channels", "sent", "received", NULL}; *name; name++)
        json_set(row, *name, json_object_new_array());
    for (char *line; (line = line_take(&sent)); free(line))
        take_sent(row, line);
    for (char *line; (line = line_take(&received)); free(line))
        take_received(row, line);
}
