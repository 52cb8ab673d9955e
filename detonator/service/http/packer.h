/* Replies with an archive, which is made while it is sent. */
#pragma once

#include "detonator/service/http/exchange.h"

#define ZIP_PASSWORD "infected"

enum packing {
    PACKING_LOCKED_ZIP,
    PACKING_ZIP,
    PACKING_TAR_BZ2
};

/* Starts zeroed. */
struct packing_list {
    struct packed {
        char *name, *path; /* no path stands for `bytes` */
        struct buffer bytes;
    } * entries;
    size_t count;
};

void packing_add(struct packing_list *list, const char *name, const char *path);
/* Returns the entry's contents for the caller to fill, before it adds another. */
struct buffer *packing_add_bytes(struct packing_list *list, const char *name);
/* Adds each file below the folder, under the prefix and its path from there. */
void packing_add_folder(struct packing_list *list, const char *prefix, const char *folder);

void packing_free(struct packing_list *list);

/* Empties the list. */
bool reply_archive(struct exchange *exchange, enum packing packing, struct packing_list *list,
                   struct error *error);
