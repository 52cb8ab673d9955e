/*
 * All that the queue asks of a database: transactions, and statements called by name. A kind of database is
 * added by implementing driver.h.
 *
 * After a failure, each further statement does nothing and gives no rows, and database_end reports the first
 * cause. A connection belongs to one thread at a time, and must not cross a fork.
 */
#pragma once

#include "common/stored/json.h"
#include "detonator/service/queue/database/value.h"
#include "detonator/service/storage/site.h"

#define DATABASE_FILE "queue.db"

struct database;

/* Makes the database if it is absent, and migrates one of an earlier format. */
struct database *database_open(const struct site *site, struct error *error);
void database_close(struct database *database);

enum database_intent {
    DATABASE_READ,
    DATABASE_WRITE /* others may run beside it, so it locks what it reads in order to change it */
};

void database_begin(struct database *database, enum database_intent intent);
/* Commits, and returns once the changes are on disk. After a failure, it undoes them instead. */
bool database_end(struct database *database, struct error *error);
/* Fails the transaction for a reason of the caller's. */
void database_abandon(struct database *database, const struct error *reason);
bool database_is_sound(const struct database *database);
/* Whether the last statement found no server. */
bool database_is_out_of_reach(const struct database *database);
/* When the transaction began, by the database's clock. */
int64_t database_now(const struct database *database);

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

/* Adds a row of plain columns to a table, unless one has its key. */
void database_insert(struct database *database, const char *table, json_object *row);

enum news {
    NEWS_OF_WORK = 1,  /* a task is waiting */
    NEWS_OF_RECALL = 2 /* one that was running is no longer wanted */
};

/* Only for PostgreSQL, and outside a transaction. Returns the news, or 0 after this long. */
unsigned database_await(struct database *database, int64_t duration);
