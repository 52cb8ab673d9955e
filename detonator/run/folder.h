/* Making a run's folder. The supervisor names every file in it. */
#pragma once

#include "detonator/run/submission.h"

struct run_folder {
    char *path;
    int fd, events, capture;
};

#define RUN_FOLDER_CLOSED ((struct run_folder){NULL, -1, -1, -1})

/* Stores the submitted files and opens the evidence files. Refuses to write over anything. */
bool run_folder_create(struct run_folder *folder, const struct run_request *request,
                       const struct submission *submission, struct error *error);
void run_folder_close(struct run_folder *folder);
