#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/embed.h"
#include "common/text.h"
#include "detonator/service/date.h"
#include "detonator/service/queue/database.h"

#define PATIENCE_MILLISECONDS 30000
#define MARK "-- name: "
#define MOST_STATEMENTS 128

extern const struct embedded schema_1_sql, statements_sql;

/* The one at index N turns format N into the next. */
static const struct embedded *const migrations[DATABASE_FORMAT] = {&schema_1_sql};

struct database {
    sqlite3 *connection;
    json_object *places; /* by name, an index into `prepared` */
    sqlite3_stmt *prepared[MOST_STATEMENTS];
    json_object *results; /* of this transaction */
    bool failed;
    struct error error;
};

void database_abandon(struct database *database, const struct error *reason)
{
    if (!database->failed)
        database->error = *reason;
    database->failed = true;
}

bool database_is_sound(const struct database *database)
{
    return !database->failed;
}

static void check(struct database *database, int result)
{
    struct error error;

    if (result == SQLITE_OK || result == SQLITE_DONE)
        return;
    error_set(&error, "the queue's database failed: %s", sqlite3_errmsg(database->connection));
    database_abandon(database, &error);
}

static void execute(struct database *database, const char *text)
{
    if (!database->failed)
        check(database, sqlite3_exec(database->connection, text, NULL, NULL, NULL));
}

void database_begin(struct database *database, enum database_intent intent)
{
    json_object_put(database->results);
    database->results = json_object_new_array();
    database->failed = false;
    execute(database, intent == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool database_end(struct database *database, struct error *error)
{
    execute(database, "COMMIT");
    if (!database->failed)
        return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    *error = database->error;
    return false;
}

/* Appends the text that has this name, with those that it includes as {{name}}. */
static void add_statement(struct buffer *sql, const char *name, void *context)
{
    char *heading = xasprintf(MARK "%.*s\n", (int)strcspn(name, "}"), name);
    const char *start = strstr((const char *)statements_sql.data, heading);

    if (!start)
        abort();

    const char *end = strstr(start + 1, MARK);
    char *text = xasprintf("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);

    text_fill(sql, text, add_statement, context);
    free(text);
    free(heading);
}

static sqlite3_stmt *prepare(struct database *database, const char *name)
{
    int count = json_object_object_length(database->places);
    struct buffer sql = {0};

    if (json_get(database->places, name))
        return database->prepared[json_int(database->places, name)];
    if (count == MOST_STATEMENTS)
        abort();
    add_statement(&sql, name, NULL);
    check(database,
          sqlite3_prepare_v2(database->connection, buffer_text(&sql), -1, &database->prepared[count], NULL));
    if (database->prepared[count])
        json_put_int(database->places, name, count);
    buffer_free(&sql);
    return database->prepared[count];
}

static json_object *read_column(sqlite3_stmt *statement, int column, const char *form)
{
    int type = sqlite3_column_type(statement, column);
    int64_t number = sqlite3_column_int64(statement, column);

    if (type == SQLITE_NULL)
        return NULL;
    if (strcmp(form, ":flag") == 0)
        return json_object_new_boolean(number != 0);
    if (strcmp(form, ":date") == 0)
        return json_object_new_string(date_text(number).text);
    if (type == SQLITE_INTEGER)
        return json_object_new_int64(number);

    const char *text = (const char *)sqlite3_column_text(statement, column);

    return strcmp(form, ":json") == 0 ? json_tokener_parse(text) : json_object_new_string(text);
}

static json_object *read_row(sqlite3_stmt *statement)
{
    json_object *row = json_object_new_object();

    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i), *form = strchrnul(name, ':');
        char key[64];

        snprintf(key, sizeof key, "%.*s", (int)(form - name), name);
        json_put(row, key, read_column(statement, i, form));
    }
    return row;
}

json_object *database_run(struct database *database, const char *name, const struct value *values,
                          size_t count)
{
    json_object *rows = json_append(database->results, json_object_new_array());
    sqlite3_stmt *statement = database->failed ? NULL : prepare(database, name);
    int result;

    if (!statement)
        return rows;
    for (int i = 0; i < (int)count && i < sqlite3_bind_parameter_count(statement); i++)
        check(database, values[i].is_number ? sqlite3_bind_int64(statement, i + 1, values[i].number)
                                            : sqlite3_bind_text(statement, i + 1, values[i].text, -1, NULL));
    while ((result = sqlite3_step(statement)) == SQLITE_ROW)
        json_append(rows, read_row(statement));
    check(database, result);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return rows;
}

static int64_t read_format(struct database *database)
{
    return json_int(ROW(database, "format", TEXT(NULL)), "user_version");
}

/* A current database is only read, so it opens on a full disk. */
static bool migrate(struct database *database, struct error *error)
{
    database_begin(database, DATABASE_READ);

    int64_t format = read_format(database);

    if (!database_end(database, error) || format == DATABASE_FORMAT)
        return !database->failed;
    database_begin(database, DATABASE_WRITE);
    format = read_format(database);
    if (format < 0 || format > DATABASE_FORMAT) {
        error_refuse(error, "it has format %ld, and this version reads format %d", format, DATABASE_FORMAT);
        database_abandon(database, error);
    }
    for (; !database->failed && format < DATABASE_FORMAT; format++)
        execute(database, (const char *)migrations[format]->data);
    return database_end(database, error);
}

/* Changing the journal's mode does not wait for a lock, as other statements do. */
static void configure(struct database *database)
{
    int result = SQLITE_BUSY;

    sqlite3_busy_timeout(database->connection, PATIENCE_MILLISECONDS);
    for (int waited = 0; result == SQLITE_BUSY && waited < PATIENCE_MILLISECONDS;
         waited += sqlite3_sleep(10)) {
        result = sqlite3_exec(database->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (result != SQLITE_BUSY)
            break;
    }
    check(database, result);
    execute(database, "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
}

struct database *database_open(const char *home, struct error *error)
{
    struct database *database = xcalloc(1, sizeof *database);
    char *path = xasprintf("%s/" DATABASE_FILE, home);

    /* Opening and closing the file would drop the locks of this process's other connections. */
    mknod(path, S_IFREG | 0600, 0);
    database->places = json_object_new_object();
    check(database,
          sqlite3_open_v2(path, &database->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL));
    if (!database->failed)
        configure(database);
    if (database->failed)
        *error = database->error;
    if (database->failed || !migrate(database, error)) {
        error_prefix(error, "cannot open %s", path);
        database_close(database);
        database = NULL;
    }
    free(path);
    return database;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    for (size_t i = 0; i < MOST_STATEMENTS; i++)
        sqlite3_finalize(database->prepared[i]);
    sqlite3_close(database->connection);
    json_object_put(database->places);
    json_object_put(database->results);
    free(database);
}
