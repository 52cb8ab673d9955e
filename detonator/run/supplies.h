/* What kind of package a file is, and which files of the operator's folder it depends on. */
#pragma once

#include "detonator/run/examination.h"

/* Starts zeroed. */
struct package_facts {
    char kind[8]; /* "" if it is none */
    struct strings needs;
};

/* Takes one of the unpacker's messages about the file itself. Returns false for any other. */
bool supplies_hear(struct package_facts *facts, const struct message *message);
/* Asks the unpacker, which opens nothing. */
bool supplies_identify(const struct submission *submission, const struct submitted_file *file,
                       struct package_facts *facts, struct error *error);
/* Gives the examination every version of each package that the file needs, and of those that they need. */
bool supplies_gather(struct submission *submission, const struct submitted_file *file, const char *folder,
                     struct examination *examination, struct error *error);
