#include "capture/decode/recognise.h"

#include <arpa/telnet.h>
#include <string.h>

#include "capture/decode/dns.h"
#include "capture/decode/redis.h"
#include "capture/decode/stream.h"
#include "common/limits.h"
#include "common/text.h"

#define LONGEST_FIRST_LINE (16 * KIB)
#define NTP_PORT 123
#define NTP_BYTES 48
#define NTP_MODE 7
#define NTP_CLIENT 3

/* Each pattern is tried on the first line, in this order. */
static const struct {
    const char *pattern;
    enum application application;
} openings[] = {
    {"* * HTTP/1.*", APPLICATION_HTTP},
    {"SSH-*", APPLICATION_SSH},
    {"EHLO*", APPLICATION_SMTP},
    {"HELO*", APPLICATION_SMTP},
    {"MAIL FROM:*", APPLICATION_SMTP},
    {"NICK *", APPLICATION_IRC},
    {"PASS *", APPLICATION_IRC},
    {"CAP *", APPLICATION_IRC},
    {"USER * * * *", APPLICATION_IRC},
    {"USER *", APPLICATION_FTP},
    {"AUTH TLS", APPLICATION_FTP},
    {"AUTH SSL", APPLICATION_FTP},
    {"FEAT", APPLICATION_FTP},
    {"SYST", APPLICATION_FTP},
    {"OPTS *", APPLICATION_FTP},
    {"PRI * HTTP/2.0", APPLICATION_HTTP2},
    {"{*\"method\"*\"mining.*", APPLICATION_STRATUM},
    {"{*\"method\"*\"eth_submitLogin\"*", APPLICATION_STRATUM},
    {"{*\"method\"*\"login\"*\"pass\"*", APPLICATION_STRATUM},
};

/* The length of any ordinary query starts with a byte that no text does. */
static enum application recognise_binary(struct cursor bytes)
{
    struct cursor message;

    if (bytes.data[0] == IAC)
        return APPLICATION_TELNET;
    if (bytes.data[0] == 0x16)
        return bytes.left < 2       ? APPLICATION_UNDECIDED
               : bytes.data[1] == 3 ? APPLICATION_TLS
                                    : APPLICATION_UNKNOWN;
    if (bytes.data[0] > 4)
        return APPLICATION_UNKNOWN;
    if (!dns_take(&bytes, &message))
        return APPLICATION_UNDECIDED;

    ldns_pkt *query = dns_parse(message, false);
    enum application found = query ? APPLICATION_DNS : APPLICATION_UNKNOWN;

    ldns_pkt_free(query);
    return found;
}

enum application application_recognise(struct cursor first_bytes, unsigned port)
{
    enum application found = APPLICATION_UNKNOWN;

    if (!first_bytes.left)
        return APPLICATION_UNDECIDED;
    if (first_bytes.data[0] < ' ' || first_bytes.data[0] > '~')
        return recognise_binary(first_bytes);

    struct cursor start = cursor_first(first_bytes, LONGEST_FIRST_LINE);
    char *line = line_take(&start);

    if (!line)
        return first_bytes.left < LONGEST_FIRST_LINE ? APPLICATION_UNDECIDED : APPLICATION_UNKNOWN;
    if (port == REDIS_PORT || (*line == '*' && line[1] && !line[1 + strspn(line + 1, "0123456789")]))
        found = text_fits(line, "* * HTTP/1.*") ? APPLICATION_HTTP : APPLICATION_REDIS;
    for (size_t i = 0; found == APPLICATION_UNKNOWN && i < sizeof openings / sizeof *openings; i++)
        if (text_fits(line, openings[i].pattern))
            found = openings[i].application;
    free(line);
    return found;
}

bool application_is_ntp(struct cursor datagram, unsigned port)
{
    return port == NTP_PORT && datagram.left >= NTP_BYTES && (*datagram.data & NTP_MODE) == NTP_CLIENT;
}

const char *application_name(enum application application)
{
    static const char *const names[APPLICATIONS] = {
        [APPLICATION_TLS] = "tls",         [APPLICATION_HTTP] = "http",
        [APPLICATION_DNS] = "dns",         [APPLICATION_SMTP] = "smtp",
        [APPLICATION_FTP] = "ftp",         [APPLICATION_FTP_DATA] = "ftp-data",
        [APPLICATION_IRC] = "irc",         [APPLICATION_TELNET] = "telnet",
        [APPLICATION_SSH] = "ssh",         [APPLICATION_HTTP2] = "http",
        [APPLICATION_WEBSOCKET] = "http",  [APPLICATION_REDIS] = "redis",
        [APPLICATION_STRATUM] = "stratum", [APPLICATION_QUIC] = "quic",
        [APPLICATION_NTP] = "ntp"};

    return names[application];
}
