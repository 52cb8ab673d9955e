/* The queue in a file of the state folder. One transaction writes at a time, so it needs no other lock. */
#include "detonator/service/queue/database/driver.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/memory.h"
#include "detonator/service/queue/database/date.h"

#define PATIENCE_MILLISECONDS 30000

extern const struct embedded sqlite_1_sql, sqlite_2_sql, sqlite_sql;

struct connection {
    sqlite3 *file;
    json_object *places; /* by its text, a statement's index in `prepared` */
    sqlite3_stmt **prepared;
};

static void check(struct database *database, int result)
{
    const struct connection *connection = database->connection;
    struct error error;

    if (result == SQLITE_OK || result == SQLITE_DONE)
        return;
    error_set(&error, "the queue's database failed: %s", sqlite3_errmsg(connection->file));
    database_abandon(database, &error);
}

static void execute(struct database *database, const char *script)
{
    const struct connection *connection = database->connection;

    check(database, sqlite3_exec(connection->file, script, NULL, NULL, NULL));
}

static void begin(struct database *database, enum database_intent intent)
{
    execute(database, intent == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
    database->now = date_now();
}

static sqlite3_stmt *prepare(struct database *database, const char *sql)
{
    struct connection *connection = database->connection;
    size_t count = (size_t)json_object_object_length(connection->places);
    sqlite3_stmt *statement = NULL;

    if (json_member(connection->places, sql))
        return connection->prepared[json_int(connection->places, sql)];
    check(database, sqlite3_prepare_v2(connection->file, sql, -1, &statement, NULL));
    if (statement) {
        connection->prepared = array_grow(connection->prepared, count, sizeof(sqlite3_stmt *));
        connection->prepared[count] = statement;
        json_set_int(connection->places, sql, (int64_t)count);
    }
    return statement;
}

static void read_row(sqlite3_stmt *statement, json_object *row)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        bool is_number = sqlite3_column_type(statement, i) == SQLITE_INTEGER;

        database_put_cell(row, sqlite3_column_name(statement, i),
                          (const char *)sqlite3_column_text(statement, i), is_number);
    }
}

static void run(struct database *database, const char *sql, const struct value *values, size_t count,
                json_object *rows)
{
    sqlite3_stmt *statement = prepare(database, sql);
    int result;

    if (!statement)
        return;
    for (int i = 0; i < (int)count && i < sqlite3_bind_parameter_count(statement); i++)
        check(database, values[i].is_number ? sqlite3_bind_int64(statement, i + 1, values[i].number)
                                            : sqlite3_bind_text(statement, i + 1, values[i].text, -1, NULL));
    while ((result = sqlite3_step(statement)) == SQLITE_ROW)
        read_row(statement, json_append_object(rows));
    check(database, result);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

/* Changing the journal's mode does not wait for a lock, as other statements do. */
static void configure(struct database *database, sqlite3 *file)
{
    int result = SQLITE_BUSY;

    sqlite3_busy_timeout(file, PATIENCE_MILLISECONDS);
    for (int waited = 0; waited < PATIENCE_MILLISECONDS; waited += sqlite3_sleep(10)) {
        result = sqlite3_exec(file, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (result != SQLITE_BUSY)
            break;
    }
    check(database, result);
    execute(database, "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
}

static void connect_to_file(struct database *database)
{
    struct connection *connection = database->connection = xcalloc(1, sizeof *connection);
    char *path = xasprintf("%s/" DATABASE_FILE, database->site.home);

    /* Opening and closing the file would drop the locks of this process's other connections. */
    mknod(path, S_IFREG | 0600, 0);
    connection->places = json_object_new_object();
    check(database,
          sqlite3_open_v2(path, &connection->file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL));
    if (!database->failed)
        configure(database, connection->file);
    free(path);
}

static void disconnect(struct database *database)
{
    struct connection *connection = database->connection;

    for (int i = 0; i < json_object_object_length(connection->places); i++)
        sqlite3_finalize(connection->prepared[i]);
    sqlite3_close(connection->file);
    json_object_put(connection->places);
    free(connection->prepared);
    free(connection);
}

static const struct embedded *const migrations[] = {&sqlite_1_sql, &sqlite_2_sql};

const struct database_driver sqlite_driver = {.statements = &sqlite_sql,
                                              .migrations = migrations,
                                              .format = 2,
                                              .connect = connect_to_file,
                                              .disconnect = disconnect,
                                              .begin = begin,
                                              .execute = execute,
                                              .run = run};
