/* Brings the mails of a Maildir or an mbox into the watched folder, where each is taken like any file. */
#pragma once

#include "detonator/service/folder/inputs.h"

/* Returns false unless that subfolder is a Maildir, or is part of one that `place` itself is. */
bool mailboxes_empty_maildir(int place, const char *name);
/* Does nothing unless the file is an mbox. Each mail gets a copy of its options, which may be NULL. */
bool mailboxes_split(const struct inbox *inbox, int place, const char *name, const char *options,
                     struct error *error);
