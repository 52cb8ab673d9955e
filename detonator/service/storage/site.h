/* Where the queue and its files are: the state folder, or PostgreSQL and S3. Its members are borrowed. */
#pragma once

#include "common/clock.h"
#include "common/error.h"

struct site {
    const char *home;
    const char *queue_url;            /* NULL for SQLite */
    const char *store_url, *endpoint; /* NULL for local files, and for Amazon's */
    int64_t lease;                    /* nanoseconds */
    const struct strings *shares;     /* as queue_allowance takes them, or NULL */

    /* So that a program with only the local ones does not load the others' libraries. */
    const struct database_driver *database;
    struct storage *(*open_storage)(const struct site *site, struct error *error);
};
