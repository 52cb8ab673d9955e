/* Turns the model into the facts that Sigma rules are tried on. */
#pragma once

#include "reports/sigma/matching.h"

/* Starts zeroed but for the first two. */
struct observer {
    struct model *model;
    struct matching *matching;
    GHashTable *actors;           /* by a process's id: its fields, once they were needed */
    GHashTable *listed;           /* by a process's id: the folders that it has listed */
    GHashTable *last_accessed;    /* by a process's id: a path */
    GHashTable *created, *latest; /* by path: whether the sample made it; the content last written there */
    GHashTable *listed_by_any, *preserved; /* by path: any process listed it; read or renamed it */
    GHashTable *attempted;                 /* the names of missing programs */
    GHashTable *tools;                     /* by a program's name: its kinds */
    GHashTable *identities;                /* by the SHA-256 of a Windows program: what it says of itself */
    GHashTable *found_functions;           /* by an address that GetProcAddress gave: the function's name */
    GHashTable *own_pids;                  /* of the sample's processes so far */
    struct fact fact;
    struct field_text room[FACT_TEXTS];
};

/* Starts the next fact, in place of the last. It cites the process until it is given a subject. */
struct fact *observer_begin(struct observer *observer, enum source source, const struct process *process,
                            int64_t time);
void observer_submit(struct observer *observer);
/* The fields of a process. `room` holds FACT_TEXTS. */
struct fact observer_describe(struct observer *observer, const struct process *process,
                              struct field_text *room);

/* Adds the hashes of a Windows program or library, and what its version resource says. Returns its signer or
 * NULL. */
const char *observer_identify(struct observer *observer, struct fact *fact, const char *path);

/* Whether the process that the fact is about has this value of Tool. */
bool observer_is_tool(const struct fact *fact, const char *kind);

/* These are given each act that has a listed process. */
void observe_process_act(struct observer *observer, const struct act *act);
void observe_file_act(struct observer *observer, const struct act *act);
void observe_attempt(struct observer *observer, const struct act *act);
/* These follow the acts. */
void observe_scripts(struct observer *observer);
void observe_network(struct observer *observer);
