/* What the sample did on the network. Members are named, and may be NULL, as in docs/reports.md. */
#pragma once

#include "reports/model/processes.h"
#include "reports/support/table.h"

/* Of several tries, the highest stands. */
enum connection_result {
    RESULT_ATTEMPTED,
    RESULT_NO_ANSWER,
    RESULT_UNREACHABLE,
    RESULT_REFUSED,
    RESULT_BLOCKED,
    RESULT_ANSWERED,
    RESULT_CONNECTED /* answered, for TCP */
};

const char *connection_result_name(enum connection_result result);

/* Where, who and when. Each struct that follows starts with one. */
struct endpoint {
    const char *proto, *dst;
    int64_t dport;
    const struct process *process;
    int64_t time, last_time, count;
    bool encrypted, simulated;
};

struct connection {
    struct endpoint at;
    const char *name, *service, *sent, *received;
    enum connection_result result;
    int64_t bytes_sent, bytes_received, sport;
    bool scan;
};

/* Of one address's ports, or else of addresses on one port; `dst` is then NULL. */
struct scan {
    struct endpoint at;
    int64_t targets, answered;
};

/* As in "60 ports of 192.0.2.7". */
const char *scan_describe(struct arena *arena, const struct scan *scan);

struct beacon {
    struct endpoint at;
    const char *name;
    int64_t period;
};

struct dns_query {
    struct endpoint at;
    const char *query, *type, *result;
    GPtrArray *answers;
};

struct http_response {
    GPtrArray *headers;
    int64_t size;
    const char *sha256;
};

struct http_request {
    struct endpoint at;
    const char *method, *url, *host, *body;
    GPtrArray *headers;
    int64_t body_size, status; /* the second is 0 if there was no response */
    const struct http_response *response;
    const char *version;
    bool is_fronted; /* it is for another site than the one that TLS connected to */
};

struct tls_stream {
    const char *sent, *received;
};

struct tls_session {
    struct endpoint at;
    const char *sni, *ja3, *ja4, *handshake, *alert;
    GPtrArray *streams;
    const char *transport;
};

struct web_message {
    const char *type, *text;
    int64_t size;
};

struct web_socket {
    struct endpoint at;
    const char *url;
    GPtrArray *messages[2]; /* sent, and received */
};

struct login {
    struct endpoint at;
    const char *service, *host, *user, *password, *key;
    GPtrArray *commands;
};

/* What one rule of Suricata's found in the traffic with one place. */
struct alert {
    struct endpoint at;
    int64_t sid, rev, severity;
    const char *signature, *category;
    const char *rating; /* the rule's own signature_severity, or "" */
    GPtrArray *attack;
};

/* How a replay went. */
struct replayed {
    int64_t answered, missed, sealed;
};

struct attachment {
    const char *name, *sha256;
};

/* A mail, or a session of IRC or FTP. Each has some of the members. */
struct conversation {
    struct endpoint at;
    const char *host, *user, *password, *from, *subject, *body, *nick;
    GPtrArray *to, *attachments, *channels, *sent, *received, *commands;
};

struct traffic {
    GPtrArray *connections, *beacons;
    struct table scans, listening; /* the second has bare endpoints */
    struct table dns, http, tls, mail, irc, ftp, websockets, logins, alerts;
    GPtrArray *refused_rules;      /* what Suricata said of those that it could not load */
    const struct replayed *replay; /* or NULL */
};
