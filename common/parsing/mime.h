/* A MIME message's subject, text and files, by GMime. */
#pragma once

#include "common/buffer.h"

struct mime_file {
    char *name;   /* NULL if it has none */
    bool is_mail; /* a message inside the message */
    struct buffer content;
};

/* Starts zeroed. */
struct mime {
    char *subject;
    struct buffer text;    /* the parts that a mail program shows as its body */
    struct buffer outside; /* what lies before the first part and after the last */
    bool is_partial;       /* the rest is in other mails */
    struct mime_file *files;
    size_t count;
};

/* Call it once, before the jail closes. */
void mime_prepare(void);
/* Returns false if the headers cannot be read. */
bool mime_read(struct cursor message, struct mime *mime);
void mime_free(struct mime *mime);
