#include "reports/output/traffic.h"

#include "capture/internet/addresses.h"
#include "common/guest.h"
#include "common/text.h"
#include "reports/support/lines.h"

static void add_count(struct buffer *line, json_object *row)
{
    if (json_int(row, "count") > 1)
        buffer_printf(line, "  (%ld times)", json_int(row, "count"));
}

static void add_if_known(struct buffer *line, const char *before, json_object *row, const char *key)
{
    if (*json_text(row, key))
        buffer_printf(line, "%s%s", before, json_text(row, key));
}

static void describe_connection(struct buffer *line, json_object *row)
{
    if (json_text_is(row, "service", "dns") && json_text_is(row, "dst", GUEST_GATEWAY))
        return;
    buffer_printf(line, "%s %s", json_text(row, "proto"),
                  json_text(row, json_member(row, "name") ? "name" : "dst"));
    if (json_int(row, "dport"))
        buffer_printf(line, " port %ld", json_int(row, "dport"));
    buffer_printf(line, "  %s", json_text(row, "result"));
    add_if_known(line, ", ", row, "service");
    add_count(line, row);
    if (!json_member(row, "service"))
        add_if_known(line, "  sent ", row, "sent");
}

static void describe_scan(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s, %ld ", json_text(row, "proto"), json_int(row, "targets"));
    if (json_member(row, "dst"))
        buffer_printf(line, "ports of %s", json_text(row, "dst"));
    else
        buffer_printf(line, json_int(row, "dport") ? "addresses on port %ld" : "addresses",
                      json_int(row, "dport"));
    buffer_printf(line, ", %ld answered", json_int(row, "answered"));
}

/* The C library asks for IPv6 addresses beside each question for IPv4 ones. */
static void describe_query(struct buffer *line, json_object *row)
{
    if (json_text_is(row, "type", "AAAA") &&
        (!json_count(json_member(row, "answers")) ||
         text_starts_with(json_as_text(json_at(json_member(row, "answers"), 0)), INTERNET_NETWORK6)))
        return;
    buffer_printf(line, "%s %s  ", json_text(row, "query"), json_text(row, "type"));
    if (json_count(json_member(row, "answers")))
        lines_add_words(line, json_member(row, "answers"), ", ");
    else
        buffer_add_text(line,
                        json_text_is(row, "result", "answered") ? "no records" : json_text(row, "result"));
}

static void describe_request(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s %s  ", json_text(row, "method"), json_text(row, "url"));
    buffer_printf(line, json_member(row, "status") ? "%ld" : "no answer", json_int(row, "status"));
    add_count(line, row);
    add_if_known(line, "  sent ", row, "body");
}

static void describe_session(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s  %s  %s", json_text(row, json_member(row, "sni") ? "sni" : "dst"),
                  json_text(row, "ja4"), json_text(row, "handshake"));
}

static void describe_mail(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s to ", json_text(row, "host"));
    lines_add_words(line, json_member(row, "to"), ", ");
    add_if_known(line, ": ", row, "subject");
}

static void describe_login(struct buffer *line, json_object *row)
{
    buffer_add_text(line, json_text(row, "host"));
    add_if_known(line, " as ", row, json_member(row, "nick") ? "nick" : "user");
    buffer_add_text(line, "  ");
    lines_add_words(line, json_member(row, json_member(row, "channels") ? "channels" : "commands"), " ");
}

static void describe_service_login(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s ", json_text(row, "service"));
    describe_login(line, row);
}

static void describe_websocket(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s  %zu sent, %zu received", json_text(row, "url"),
                  json_count(json_member(row, "sent")), json_count(json_member(row, "received")));
    add_if_known(line, "  first sent ", json_at(json_member(row, "sent"), 0), "text");
}

static void describe_listener(struct buffer *line, json_object *row)
{
    buffer_printf(line, "%s %s port %ld", json_text(row, "proto"), json_text(row, "address"),
                  json_int(row, "port"));
}

void traffic_write(struct buffer *text, json_object *network)
{
    static const struct {
        const char *title, *key;
        describer *describe;
    } sections[] = {{"Scans", "scans", describe_scan},
                    {"Connections", "connections", describe_connection},
                    {"DNS queries", "dns", describe_query},
                    {"HTTP", "http", describe_request},
                    {"TLS", "tls", describe_session},
                    {"Mail", "mail", describe_mail},
                    {"IRC", "irc", describe_login},
                    {"FTP", "ftp", describe_login},
                    {"WebSockets", "websockets", describe_websocket},
                    {"Logins", "logins", describe_service_login},
                    {"Listening", "listening", describe_listener}};

    for (size_t i = 0; i < COUNT_OF(sections); i++)
        lines_add_section(text, sections[i].title, json_member(network, sections[i].key),
                          sections[i].describe);
}
