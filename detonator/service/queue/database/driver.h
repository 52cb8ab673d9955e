/* What a kind of database supplies. Each function reports a failure with database_abandon. */
#pragma once

#include "common/embed.h"
#include "detonator/service/queue/database/database.h"

struct database {
    struct site site;
    void *connection;     /* the driver's */
    json_object *texts;   /* of the statements that have been used, by name */
    json_object *results; /* of this transaction */
    int64_t now;
    bool failed, out_of_reach;
    struct error error;
};

struct database_driver {
    /* Those that statements.sql lacks, or has in a form that this database cannot use. */
    const struct embedded *statements;
    /* The one at index N turns format N into the next. */
    const struct embedded *const *migrations;
    int64_t format;

    void (*connect)(struct database *database);
    void (*disconnect)(struct database *database);
    /* Also sets `now`. */
    void (*begin)(struct database *database, enum database_intent intent);
    void (*execute)(struct database *database, const char *script);
    void (*run)(struct database *database, const char *sql, const struct value *values, size_t count,
                json_object *rows);
    unsigned (*await)(struct database *database, int64_t duration); /* NULL if it has no news to give */
};

extern const struct database_driver sqlite_driver, postgres_driver;

bool postgres_takes(const char *url);

/* Adds a column to a row, in the form that its name asks for. A number comes as its digits. */
void database_put_cell(json_object *row, const char *column, const char *text, bool is_number);
