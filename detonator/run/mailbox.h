/* The mails of an mbox, each as a file of its own. */
#pragma once

#include "common/memory.h"

/* Most files cannot be one, and need no jail to say so. */
bool mailbox_is_likely(int file);
/*
 * If the file is an mbox with several mails, writes them into the folder as NAME-N.eml, and adds those names.
 * Any other file is a success, with no name.
 */
bool mailbox_split(const char *home, int file, const char *name, int folder, struct strings *names,
                   struct error *error);
