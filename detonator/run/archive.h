/* The tree of what a submission holds: the members of archives, mails and documents, and what pages gave. */
#pragma once

#include "detonator/run/supplies.h"
#include "introspection/receiver/role.h"

struct archive_member {
    struct submitted_file file; /* its name is its path in its container */
    char *full_path;            /* with those of the containers around it */
    struct unpacker_member facts;
    bool is_chosen, is_read;
    enum opener opener;
};

/* Starts zeroed. */
struct archive {
    struct archive_member *members;
    size_t count;
    struct archive_link {
        uint32_t container;
        char *path, *target;
    } * links;
    size_t link_count;
    struct archive_lead {
        struct unpacker_lead facts;
        char *url;
    } * leads;
    size_t lead_count, bytes;
    struct unpacker_document own; /* of the submitted file, if it is a document */
    struct package_facts package; /* likewise, if it is a package and was not opened */
    bool opens_packages;
    struct buffer documents; /* documents.jsonl */
    struct buffer hints;
    const char *unfollowed; /* why its links were not all followed, as docs/formats.md lists; or NULL */
    bool lacks_desktop;
    struct strings unexamined; /* sentences */
    char *unopened;            /* the first of them that is about a container, or NULL */
    size_t sentences_omitted;
    bool had_special_files;
};

bool archive_unpack(struct submission *submission, const struct strings *passwords, struct archive *archive,
                    struct error *error);
/* Adds a file that the member with that number gave, and what it holds. */
bool archive_add_obtained(struct submission *submission, const struct strings *passwords,
                          struct archive *archive, uint32_t giver, const struct obtained *obtained, int fd,
                          struct error *error);
/* Adds a member with no content yet, which lasts until the next is added. */
struct archive_member *archive_add(struct archive *archive, const char *name, struct unpacker_member facts);
/* Takes over a sentence about a part that was not examined. Past a limit, they are only counted. */
void archive_note_unexamined(struct archive *archive, char *sentence);
void archive_forget(struct archive *archive);
