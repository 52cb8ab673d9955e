/* Making a run's folder. The supervisor names every file in it. */
#pragma once

#include "detonator/run/execution.h"

/* Those that grow while the guest runs. */
enum evidence_file {
    EVIDENCE_EVENTS,
    EVIDENCE_CAPTURE,
    EVIDENCE_JOURNAL, /* these two are open only in the simulated mode */
    EVIDENCE_KEYS,
    EVIDENCE_FILES
};

struct run_folder {
    char *path;
    int fd, files[EVIDENCE_FILES];
};

#define RUN_FOLDER_CLOSED ((struct run_folder){NULL, -1, {-1, -1, -1, -1}})

/* The request's folder, or a new one, as a new string. Returns NULL with the reason. */
char *run_folder_choose(const struct run_request *request, struct error *error);
/* Stores the execution's files and opens the evidence files. Refuses to write over anything. */
bool run_folder_create(struct run_folder *folder, const char *path, const struct execution *execution,
                       struct error *error);
/* Moves one run's evidence and reports, and leaves its members where they are. */
bool run_folder_move(const char *from, const char *to, struct error *error);
/* Throws away what a guest has left in it, for another to start afresh. */
bool run_folder_empty(const struct run_folder *folder, struct error *error);
void run_folder_close(struct run_folder *folder);
/* Keeps the documents' facts. The members that are not run stay in the top folder, whichever run comes to
 * have that. */
bool run_folder_keep_tree(const struct run_folder *folder, const struct archive *archive, bool is_top,
                          struct error *error);
/* Opens the evidence files of a run that goes on, to add to them. */
bool run_folder_reopen(struct run_folder *folder, const char *path, bool is_simulated, struct error *error);
/* Makes and claims a folder for run_folder_copy. Refuses one that has a run in it. */
bool run_folder_check_free(const char *path, struct error *error);
/* Copies a run's evidence, without its reports. */
bool run_folder_copy(const char *from, const char *to, struct error *error);
/* The whole run in `from`, with its members, takes the place of that in `to`. */
bool run_folder_replace(const char *from, const char *to, struct error *error);
