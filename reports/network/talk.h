/* What was said on one flow, and what the decoders of its protocols share. */
#pragma once

#include "capture/decode/recognise.h"
#include "reports/evidence.h"
#include "reports/model/contents.h"
#include "reports/network/contacts.h"

/* The report's lists that decoders fill. */
enum talk_list {
    LIST_DNS,
    LIST_HTTP,
    LIST_TLS,
    LIST_MAIL,
    LIST_IRC,
    LIST_FTP,
    LISTS
};

struct decoding {
    const struct evidence *evidence;
    const struct processes *processes;
    struct contents *contents;
    bool simulated;
    struct table lists[LISTS];
    json_object *names; /* by address: pairs of a host time and the name that resolved to it then */
    json_object
        *sessions; /* by "ADDRESS PORT SOURCE-PORT": the journal's TLS sessions that are yet to be met */
    json_object *ftp_files; /* by "ADDRESS PORT": what a data connection to there carries */
    size_t body_room;
    size_t streams_missing, requests_omitted;
};

struct talk {
    struct decoding *decoding;
    const struct flow *flow;
    const struct contact *contact;
    const char *name;                       /* that resolved to the address, or NULL */
    const struct stream *sides[DIRECTIONS]; /* in clear */
    bool encrypted;
    bool tunnelled; /* through a proxy, whose port the flow has */
};

/* The name, or else the address. */
const char *talk_host(const struct talk *talk);
/* By the guest's clock. */
int64_t talk_guest_time(const struct evidence *evidence, int64_t host_time);

/*
 * Counts the exchange under `key`. Returns its row if that is new, with where, who and when filled in, and
 * otherwise NULL. `row`, unless it is NULL, is set either way.
 */
json_object *talk_add_row(const struct talk *talk, enum talk_list list, const char *key, int64_t host_time,
                          json_object **row);
/* Appends the bytes as text while the list has room, cut to a length for a line. */
void talk_add_item(json_object *list, const char *bytes);
/* Has a file join the dropped files. Returns its SHA-256, or null if it is empty. */
json_object *talk_transfer(const struct talk *talk, int direction, const char *url, struct cursor bytes,
                           bool cut);

/* The decoders. Each file has one protocol. */
bool decode_dns_datagrams(const struct talk *talk);
void decode_dns(const struct talk *talk);
void decode_http(const struct talk *talk);
void decode_smtp(const struct talk *talk);
void decode_irc(const struct talk *talk);
void decode_ftp(const struct talk *talk);
/* Returns false unless a control connection announced it. */
bool decode_ftp_data(const struct talk *talk);
/* Adds any clear text to `clear`. Returns false unless the records start with a ClientHello. */
bool decode_tls(const struct talk *talk, struct cursor records, struct stream clear[DIRECTIONS]);

/* The name that the guest had last resolved to the address by then, or NULL. */
const char *dns_name_at(const struct decoding *decoding, const char *address, int64_t host_time);
void tls_note_session(struct decoding *decoding, json_object *line);
