/* A mining pool that takes any login and any share, in the dialects of Monero and of Bitcoin. */
#include <string.h>

#include "capture/internet/services/services.h"
#include "common/text.h"

#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"
#define MONERO_JOB                                                                                           \
    "{\"blob\":\"1010a0f0c1b606" ZEROS "00000000" ZEROS "01\",\"job_id\":\"1\",\"target\":\"b88d0600\","     \
    "\"algo\":\"rx/0\",\"height\":3200000,\"seed_hash\":\"" ZEROS "\"}"
#define BITCOIN_JOB                                                                                          \
    "{\"id\":null,\"method\":\"mining.set_difficulty\",\"params\":[1024]}\n"                                 \
    "{\"id\":null,\"method\":\"mining.notify\",\"params\":[\"1\",\"" ZEROS "\",\"01000000\",\"00000000\","   \
    "[],\"20000000\",\"1d00ffff\",\"66000000\",true]}\n"

static const struct {
    const char *method, *result, *afterwards;
} replies[] = {
    {"login", "{\"id\":\"1\",\"job\":" MONERO_JOB ",\"extensions\":[\"keepalive\"],\"status\":\"OK\"}", ""},
    {"getjob", MONERO_JOB, ""},
    {"submit", "{\"status\":\"OK\"}", ""},
    {"keepalived", "{\"status\":\"KEEPALIVED\"}", ""},
    {"mining.subscribe", "[[[\"mining.set_difficulty\",\"1\"],[\"mining.notify\",\"1\"]],\"08000002\",4]",
     ""},
    {"mining.authorize", "true", BITCOIN_JOB},
    {"*", "true", ""}};

static bool take_line(struct session *session, const char *line)
{
    json_object *request = json_parse_object(line, strlen(line));
    size_t i = 0;

    while (!text_fits(json_text(request, "method"), replies[i].method))
        i++;
    if (request)
        session_say(session, "{\"id\":%s,\"jsonrpc\":\"2.0\",\"error\":null,\"result\":%s}\n%s",
                    json_compact(json_member(request, "id")), replies[i].result, replies[i].afterwards);
    json_object_put(request);
    return true;
}

void serve_stratum(struct session *session)
{
    session_take_lines(session, take_line);
}
