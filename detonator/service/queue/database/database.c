#include "detonator/service/queue/database/driver.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "common/text.h"
#include "detonator/service/queue/database/date.h"

#define MARK "-- name: "
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

extern const struct embedded statements_sql;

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

bool database_is_out_of_reach(const struct database *database)
{
    return database->out_of_reach;
}

int64_t database_now(const struct database *database)
{
    return database->now;
}

void database_begin(struct database *database, enum database_intent intent)
{
    json_object_put(database->results);
    database->results = json_object_new_array();
    database->failed = false;
    database->site.database->begin(database, intent);
}

bool database_end(struct database *database, struct error *error)
{
    if (!database->failed)
        database->site.database->execute(database, "COMMIT");
    if (!database->failed)
        return true;
    database->site.database->execute(database, "ROLLBACK");
    *error = database->error;
    return false;
}

/* Appends the text that has this name, with those that it includes as {{name}}. */
static void add_statement(struct buffer *sql, const char *name, void *context)
{
    const struct database *database = context;
    char *heading = xasprintf(MARK "%.*s\n", (int)strcspn(name, "}"), name);
    const char *start = strstr((const char *)database->site.database->statements->data, heading);

    if (!start && !(start = strstr((const char *)statements_sql.data, heading)))
        abort();

    const char *end = strstr(start + 1, MARK);
    char *text = xasprintf("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);

    text_fill(sql, text, add_statement, context);
    free(text);
    free(heading);
}

void database_put_cell(json_object *row, const char *column, const char *text, bool is_number)
{
    const char *form = strchrnul(column, ':');
    int64_t number = text ? strtoll(text, NULL, 10) : 0;
    char key[64];

    snprintf(key, sizeof key, "%.*s", (int)(form - column), column);
    json_set(row, key,
             !text                        ? NULL
             : strcmp(form, ":flag") == 0 ? json_object_new_boolean(number != 0)
             : strcmp(form, ":date") == 0 ? json_object_new_string(date_text(number).text)
             : strcmp(form, ":json") == 0 ? json_tokener_parse(text)
             : is_number                  ? json_object_new_int64(number)
                                          : json_object_new_string(text));
}

static json_object *run(struct database *database, const char *sql, const struct value *values, size_t count)
{
    json_object *rows = json_append(database->results, json_object_new_array());

    if (!database->failed)
        database->site.database->run(database, sql, values, count, rows);
    return rows;
}

json_object *database_run(struct database *database, const char *name, const struct value *values,
                          size_t count)
{
    struct buffer sql = {0};

    if (!json_member(database->texts, name)) {
        add_statement(&sql, name, database);
        json_set_text(database->texts, name, buffer_text(&sql));
        buffer_free(&sql);
    }
    return run(database, json_text(database->texts, name), values, count);
}

void database_insert(struct database *database, const char *table, json_object *row)
{
    struct value *values = xcalloc((size_t)json_object_object_length(row), sizeof *values);
    struct buffer sql = {0}, places = {0};
    struct error error;
    size_t count = 0;

    buffer_printf(&sql, "INSERT INTO %s (", table);
    json_object_object_foreach (row, column, cell) {
        if (column[strspn(column, NAME_LETTERS)] &&
            !error_refuse(&error, "%s has a column that is not ours", table))
            database_abandon(database, &error);
        if (!cell)
            continue;
        buffer_printf(&sql, "%s%s", count ? ", " : "", column);
        buffer_printf(&places, "%s?%zu", count ? ", " : "", count + 1);
        values[count++] = json_object_is_type(cell, json_type_int) ? NUMBER(json_object_get_int64(cell))
                                                                   : TEXT(json_as_text(cell));
    }
    buffer_printf(&sql, ") VALUES (%s) ON CONFLICT DO NOTHING", buffer_text(&places));
    run(database, buffer_text(&sql), values, count);
    buffer_free(&places);
    buffer_free(&sql);
    free(values);
}

unsigned database_await(struct database *database, int64_t duration)
{
    database->failed = false;
    return database->site.database->await(database, duration);
}

static int64_t read_format(struct database *database)
{
    return json_int(ROW(database, "format", TEXT(NULL)), "user_version");
}

/* A current database is only read, so it opens on a full disk. */
static bool migrate(struct database *database, struct error *error)
{
    const struct database_driver *driver = database->site.database;

    database_begin(database, DATABASE_READ);

    int64_t format = read_format(database);

    if (!database_end(database, error) || format == driver->format)
        return !database->failed;
    database_begin(database, DATABASE_WRITE);
    ROWS(database, "lock", TEXT("format"));
    format = read_format(database);
    if (format < 0 || format > driver->format) {
        error_refuse(error, "it has format %ld, and this version reads format %ld", format, driver->format);
        database_abandon(database, error);
    }
    for (; !database->failed && format < driver->format; format++)
        driver->execute(database, (const char *)driver->migrations[format]->data);
    return database_end(database, error);
}

struct database *database_open(const struct site *site, struct error *error)
{
    struct database *database = xcalloc(1, sizeof *database);

    *database = (struct database){.site = *site, .texts = json_object_new_object()};
    site->database->connect(database);
    if (database->failed)
        *error = database->error;
    else if (migrate(database, error))
        return database;
    error_prefix(error, "cannot open %s%s", site->queue_url ? "the queue" : site->home,
                 site->queue_url ? "" : "/" DATABASE_FILE);
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    database->site.database->disconnect(database);
    json_object_put(database->texts);
    json_object_put(database->results);
    free(database);
}
