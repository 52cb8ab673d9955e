/* What documents hold, and what they did in the desktop. Members are named, and may be NULL, as in
 * docs/documents.md. */
#pragma once

#include "reports/model/processes.h"

/* How a name imitates a site's. Both are NULL if it does not. */
struct imitation {
    const char *site, *likeness;
};

struct hyperlink {
    const char *url, *how, *text, *wrapped, *host;
    const char *shown_site; /* the other site that its text names */
    struct imitation imitation;
    bool remote, followed;
};

struct active_part {
    const char *kind, *name, *text;
};

struct web_form {
    const char *action, *method;
    GPtrArray *fields;
    bool has_password;
};

struct hop {
    const char *from, *address, *by, *date;
};

struct mail {
    const char *from, *from_name, *reply_to, *subject, *date, *message_id, *spf, *dkim, *dmarc;
    GPtrArray *to, *received;
    struct imitation imitation;
};

struct document {
    const char *sha256, *name, *format, *title, *text, *password, *opens_in;
    const struct mail *mail;
    GPtrArray *links, *active, *forms, *codes, *pictures, *unread;
    int64_t index, pages;
    int64_t number; /* of the member that it is, or 0 for the sample */
};

struct browser_request {
    const char *method, *type, *url, *body, *error;
    int64_t status, time;
    bool simulated;
};

struct navigation {
    const char *url, *how;
    const struct browser_request *request;
};

struct page {
    const char *url, *title, *text, *screenshot;
    GPtrArray *forms;
};

/* Something that the simulated user did or met, or a macro's call. */
struct step {
    const char *what, *name, *url, *text;
    int64_t time;
};

struct obtained_file {
    const char *how, *name, *url, *sha256;
    int64_t size;
    bool simulated;
};

struct sent_bait {
    const char *receiver, *url, *page, *encoding;
    int64_t time;
};

/* What the desktop's driver said. `program` is NULL unless the run was its. */
struct desktop {
    const char *program, *target, *version, *picture;
    bool is_office, interacted, is_done;
    GPtrArray *requests, *redirects, *pages, *steps, *clipboard, *obtained, *bait_sent;
    GPtrArray *macros, *calls, *commands, *urls, *files; /* all but the second are texts */
    GPtrArray *troubles;                                 /* steps */
    GHashTable *open_requests;                           /* by URL */
    size_t events;
};
