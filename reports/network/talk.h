/* What was said on one flow, and what the decoders of its protocols share. */
#pragma once

#include "capture/decode/recognise.h"
#include "capture/decode/web/web.h"
#include "reports/network/contacts.h"

/* Starts zeroed but for the model. */
struct decoding {
    struct model *model;
    GHashTable *names;            /* by address: the names that resolved to it, and when */
    GHashTable *sessions;         /* by "ADDRESS PORT SOURCE-PORT": the journal's TLS sessions */
    GHashTable *logins;           /* likewise: the journal's line about an SSH session */
    GHashTable *ftp_files;        /* by "ADDRESS PORT": what a data connection to there carries */
    struct utterance *utterances; /* for finding beacons */
    size_t utterance_count;
    size_t body_bytes, streams_missing, requests_omitted, messages_omitted;
    GPtrArray *sought; /* these five are for leaks: the bait that was read */
    struct table series;
    GHashTable *asked;
    size_t unwrapping_budget;
    bool is_search_cut;
    struct buffer clear_capture; /* these two are for Suricata: what lay inside TLS, and its flows */
    GPtrArray *clear_flows;
};

struct talk {
    struct decoding *decoding;
    struct model *model;
    struct arena *arena;
    const struct flow *flow;
    const struct contact *contact;
    const char *name;                       /* that resolved to the address, or NULL */
    const struct stream *sides[DIRECTIONS]; /* in clear */
    bool encrypted;
    bool tunnelled; /* through a proxy, whose port the flow has */
};

/* The name, or else the address. */
const char *talk_host(const struct talk *talk);
/* Whether a package manager is dealing with its registry, which has that name. `name` may be NULL. */
bool talk_is_routine(const struct talk *talk, const char *name);
/* By the guest's clock. */
int64_t talk_guest_time(const struct model *model, int64_t host_time);
/*
 * Counts the exchange under `key`, which it frees. Returns its row, of `size` bytes, with the endpoint at its
 * start filled in; or NULL if there is no room. The row is new if its count is 1.
 */
void *talk_count(const struct talk *talk, struct table *table, size_t size, char *key, int64_t host_time);
/* Names a connection, as a line of the journal does or else as the flow does. */
const char *talk_session_key(struct arena *arena, json_object *line, const struct flow *flow);
/* No more than the first `limit` bytes, as text. */
const char *talk_excerpt(const struct talk *talk, struct cursor bytes, size_t limit);
/* Appends the bytes as text while the list has room, cut to a length for a line. */
void talk_add_item(const struct talk *talk, GPtrArray **list, const char *bytes);
/* Has a file join the dropped files. Returns its SHA-256, or NULL if it is empty. */
const char *talk_transfer(const struct talk *talk, int direction, const char *url, struct cursor bytes,
                          bool cut);

/* The decoders. Each file has one protocol. */
bool decode_dns_datagrams(const struct talk *talk);
void decode_dns(const struct talk *talk);
void decode_http(const struct talk *talk);
/* Returns false unless the request asks about a name. */
bool decode_dns_exchange(const struct talk *talk, const struct http_exchange *exchange);
void decode_websocket(const struct talk *talk, const struct web *web, const char *url);
void decode_ssh(const struct talk *talk);
void decode_redis(const struct talk *talk);
void decode_stratum(const struct talk *talk);
/* Returns false unless the datagrams start with a ClientHello. */
bool decode_quic(const struct talk *talk);
void decode_smtp(const struct talk *talk);
void decode_irc(const struct talk *talk);
void decode_ftp(const struct talk *talk);
/* Returns false unless a control connection announced it. */
bool decode_ftp_data(const struct talk *talk);
/* Adds any clear text to `clear`. Returns false unless the records start with a ClientHello. */
bool decode_tls(const struct talk *talk, struct cursor records, struct stream clear[DIRECTIONS]);

/* The name that the guest had last resolved to the address by then, or NULL. */
const char *dns_name_at(const struct decoding *decoding, const char *address, int64_t host_time);
/* These take a line of the journal. */
void tls_note_session(struct decoding *decoding, json_object *line);
void logins_note_session(struct decoding *decoding, json_object *line);
/* Give the first every flow. The second then lists the places that were called at regular times. */
void beacons_take(const struct talk *talk);
void beacons_finish(struct decoding *decoding);

/* These list the model's `leaks`. Bodies and names are joined by their destination, and searched at the end.
 */
void leaks_begin(struct decoding *decoding);
void leaks_search(const struct talk *talk, const char *channel, struct cursor bytes);
void leaks_take_body(const struct talk *talk, const char *channel, struct cursor body);
void leaks_take_name(const struct talk *talk, const char *name);
void leaks_finish(struct decoding *decoding);

/* Give the first what lay inside each TLS session. The second lists Suricata's alerts, after the connections.
 */
void alerts_add_clear_text(const struct talk *talk);
void alerts_finish(struct decoding *decoding);
