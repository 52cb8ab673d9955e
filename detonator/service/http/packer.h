/* Replies with an archive, which is made while it is sent. */
#pragma once

#include "detonator/service/http/exchange.h"

#define ZIP_PASSWORD "infected"

enum packing {
    PACKING_LOCKED_ZIP,
    PACKING_TAR_BZ2
};

/* Starts zeroed. */
struct packing_list {
    struct strings names, paths; /* an empty path stands for `text` */
    struct buffer text;
};

void packing_add(struct packing_list *list, const char *name, const char *path);
/* Adds each file below the folder, under the prefix and its path from there. */
void packing_add_folder(struct packing_list *list, const char *prefix, const char *folder);

/* Takes over the list. */
bool reply_archive(struct exchange *exchange, enum packing packing, struct packing_list *list,
                   struct error *error);
