/*
 * All that the queue asks of a database: transactions, and statements called by name. A database is added by
 * implementing this header, with a schema and statements in its own SQL.
 *
 * After a failure, each further statement does nothing and gives no rows, and database_end reports the first
 * cause. A connection belongs to one thread at a time, and must not cross a fork.
 */
#pragma once

#include "common/stored/json.h"
#include "detonator/service/value.h"

#define DATABASE_FORMAT 1
#define DATABASE_FILE "queue.db"

struct database;

/* Makes the database if it is absent, and migrates one of an earlier format. */
struct database *database_open(const char *home, struct error *error);
void database_close(struct database *database);

enum database_intent {
    DATABASE_READ,
    DATABASE_WRITE /* one such transaction runs at a time */
};

void database_begin(struct database *database, enum database_intent intent);
/* Commits, and returns once the changes are on disk. After a failure, it undoes them instead. */
bool database_end(struct database *database, struct error *error);
/* Fails the transaction for a reason of the caller's. */
void database_abandon(struct database *database, const struct error *reason);
bool database_is_sound(const struct database *database);

/*
 * An array with an object for each row, which lasts until the next transaction begins. A column called
 * "NAME:json", "NAME:flag" or "NAME:date" becomes the member NAME, decoded. A date is stored in nanoseconds.
 */
json_object *database_run(struct database *database, const char *statement, const struct value *values,
                          size_t count);

#define ROWS(database, statement, ...)                                                                       \
    database_run(database, statement, (struct value[]){__VA_ARGS__},                                         \
                 sizeof((struct value[]){__VA_ARGS__}) / sizeof(struct value))
/* The first row, or NULL. */
#define ROW(database, statement, ...) json_at(ROWS(database, statement, __VA_ARGS__), 0)
