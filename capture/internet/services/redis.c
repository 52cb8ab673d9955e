/* A Redis server that takes any password and any command, and stores nothing. */
#include "capture/decode/redis.h"

#include <string.h>

#include "capture/internet/services/services.h"
#include "common/text.h"

#define INFO                                                                                                 \
    "# Server\r\nredis_version:5.0.7\r\nredis_mode:standalone\r\nos:Linux 5.4.0-150-generic x86_64\r\n"      \
    "arch_bits:64\r\ntcp_port:6379\r\n\r\n# Replication\r\nrole:master\r\nconnected_slaves:0\r\n"

/* By the first two words. The first that fits is taken. */
static const struct {
    const char *pattern, *reply;
} replies[] = {{"PING *", "+PONG"}, {"HELLO *", "-ERR unknown command `HELLO`"},
               {"GET *", "$-1"},    {"KEYS *", "*0"},
               {"COMMAND *", "*0"}, {"MODULE LIST", "*0"},
               {"DBSIZE *", ":0"},  {"DEL *", ":0"},
               {"EXISTS *", ":0"},  {"BGSAVE *", "+Background saving started"},
               {"*", "+OK"}};

static void say_string(struct session *session, const char *text)
{
    session_say(session, "$%zu\r\n%s\r\n", strlen(text), text);
}

static void obey(struct session *session, const struct strings *words)
{
    char *start = xasprintf("%.16s %.16s", words->items[0], words->count > 1 ? words->items[1] : "");
    size_t i = 0;

    while (!text_fits(start, replies[i].pattern))
        i++;
    if (text_fits(start, "INFO *")) {
        say_string(session, INFO);
    } else if (text_fits(start, "CONFIG GET") && words->count > 2) {
        session_say(session, "*2\r\n");
        say_string(session, words->items[2]);
        say_string(session, text_fits(words->items[2], "dir")          ? "/var/lib/redis"
                            : text_fits(words->items[2], "dbfilename") ? "dump.rdb"
                                                                       : "");
    } else {
        session_say(session, "%s\r\n", replies[i].reply);
    }
    if (text_fits(start, "QUIT *"))
        session_close(session);
    free(start);
}

void serve_redis(struct session *session)
{
    struct cursor rest = buffer_cursor(&session->input);

    for (struct strings words = {0}; redis_take(&rest, &words); strings_free(&words))
        if (words.count)
            obey(session, &words);
    buffer_drop(&session->input, session->input.length - rest.left);
}
