/* The queue in PostgreSQL 14 or later. A lost connection is made again at the next transaction. */
#include "detonator/service/queue/database/driver.h"

#include <libpq-fe.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"

#define HINT "INDEXED BY "
#define NUMBER_BYTES 24

/* From the server's pg_type.dat. */
enum {
    TYPE_INT8 = 20,
    TYPE_INT4 = 23,
    TYPE_TEXT = 25
};

extern const struct embedded postgres_1_sql, postgres_sql;

struct connection {
    PGconn *server;
    bool is_listening;
};

bool postgres_takes(const char *url)
{
    PQconninfoOption *parsed =
        text_fits_any(url, "postgresql://* postgres://*") ? PQconninfoParse(url, NULL) : NULL;
    bool ok = parsed != NULL;

    PQconninfoFree(parsed);
    return ok;
}

static bool check(struct database *database, const PGresult *result)
{
    const struct connection *connection = database->connection;
    const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    struct error error;

    database->out_of_reach = PQstatus(connection->server) != CONNECTION_OK;
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return true;
    cause = cause ? cause : PQerrorMessage(connection->server);
    error_set(&error, "the queue's database failed: %.*s", (int)strcspn(cause, "\n"), cause);
    database_abandon(database, &error);
    return false;
}

static void execute(struct database *database, const char *script)
{
    const struct connection *connection = database->connection;
    PGresult *result = PQexec(connection->server, script);

    check(database, result);
    PQclear(result);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

/* The URL's own settings win. The server ends a silent session after a lease, so a frozen client holds no
 * lock. */
static void reconnect(struct database *database)
{
    static const char *const names[] = {"connect_timeout",
                                        "keepalives_idle",
                                        "tcp_user_timeout",
                                        "fallback_application_name",
                                        "dbname",
                                        "client_encoding",
                                        NULL};
    struct connection *connection = database->connection;
    int64_t patience = database->site.lease / MILLISECOND;
    char *script = xasprintf(
        "SET idle_session_timeout = %ld; SET idle_in_transaction_session_timeout = %ld; SET jit = off",
        patience, patience);

    PQfinish(connection->server);
    *connection = (struct connection){
        .server = PQconnectdbParams(
            names, (const char *[]){"10", "20", "30000", "detonator", database->site.queue_url, "UTF8", NULL},
            true)};
    PQsetNoticeProcessor(connection->server, ignore_notice, NULL);
    if (PQstatus(connection->server) == CONNECTION_OK)
        execute(database, script);
    else
        check(database, NULL);
    free(script);
}

static void connect_to_server(struct database *database)
{
    database->connection = xcalloc(1, sizeof(struct connection));
    reconnect(database);
}

static void disconnect(struct database *database)
{
    struct connection *connection = database->connection;

    PQfinish(connection->server);
    free(connection);
}

static void begin(struct database *database, enum database_intent intent)
{
    const struct connection *connection = database->connection;
    char *script = xasprintf("BEGIN ISOLATION LEVEL %s; SELECT (extract(epoch FROM now()) * 1e9)::bigint",
                             intent == DATABASE_WRITE ? "READ COMMITTED" : "REPEATABLE READ");
    PGresult *result = PQexec(connection->server, script);

    if (PQstatus(connection->server) != CONNECTION_OK) {
        PQclear(result);
        reconnect(database);
        result = database->failed ? NULL : PQexec(connection->server, script);
    }
    if (check(database, result))
        database->now = strtoll(PQgetvalue(result, 0, 0), NULL, 10);
    PQclear(result);
    free(script);
}

/* Parameters are marked differently here, and the planner needs no hints. Returns a new string. */
static char *translate(const char *sql)
{
    char *text = xstrdup(sql);

    for (char *mark = text; (mark = strchr(mark, '?'));)
        *mark = '$';
    for (char *hint = text; (hint = strstr(hint, HINT));)
        memset(hint, ' ', strlen(HINT) + strcspn(hint + strlen(HINT), " \n"));
    return text;
}

static void read_row(const PGresult *result, int index, json_object *row)
{
    for (int i = 0; i < PQnfields(result); i++)
        database_put_cell(row, PQfname(result, i),
                          PQgetisnull(result, index, i) ? NULL : PQgetvalue(result, index, i),
                          PQftype(result, i) == TYPE_INT8 || PQftype(result, i) == TYPE_INT4);
}

static void run(struct database *database, const char *sql, const struct value *values, size_t count,
                json_object *rows)
{
    const struct connection *connection = database->connection;
    const char **texts = xcalloc(count, sizeof *texts);
    char *digits = xcalloc(count, NUMBER_BYTES), *text = translate(sql);
    Oid *types = xcalloc(count, sizeof *types);

    for (size_t i = 0; i < count; i++) {
        snprintf(digits + i * NUMBER_BYTES, NUMBER_BYTES, "%ld", values[i].number);
        texts[i] = values[i].is_number ? digits + i * NUMBER_BYTES : values[i].text;
        types[i] = values[i].is_number ? TYPE_INT8 : TYPE_TEXT;
    }

    PGresult *result = PQexecParams(connection->server, text, (int)count, types, texts, NULL, NULL, 0);

    for (int i = 0, found = check(database, result) ? PQntuples(result) : 0; i < found; i++)
        read_row(result, i, json_append_object(rows));
    PQclear(result);
    free(types);
    free(text);
    free(digits);
    free(texts);
}

/* Anything may have happened while nobody listened. */
static unsigned start_listening(struct database *database, int64_t duration)
{
    struct connection *connection = database->connection;

    reconnect(database);
    if (!database->failed)
        execute(database, "SET idle_session_timeout = 0; LISTEN detonator");
    connection->is_listening = !database->failed;
    if (database->failed)
        usleep((useconds_t)(duration / 1000));
    return database->failed ? 0 : NEWS_OF_WORK | NEWS_OF_RECALL;
}

static unsigned await(struct database *database, int64_t duration)
{
    struct connection *connection = database->connection;
    unsigned news = 0;

    if (!connection->is_listening)
        return start_listening(database, duration);
    poll(&(struct pollfd){PQsocket(connection->server), POLLIN, 0}, 1, (int)(duration / MILLISECOND));
    connection->is_listening = PQconsumeInput(connection->server);
    for (PGnotify *notice; (notice = PQnotifies(connection->server)); PQfreemem(notice))
        news |= strcmp(notice->extra, "recall") == 0 ? NEWS_OF_RECALL : NEWS_OF_WORK;
    return news;
}

static const struct embedded *const migrations[] = {&postgres_1_sql};

const struct database_driver postgres_driver = {.statements = &postgres_sql,
                                                .migrations = migrations,
                                                .format = 1,
                                                .connect = connect_to_server,
                                                .disconnect = disconnect,
                                                .begin = begin,
                                                .execute = execute,
                                                .run = run,
                                                .await = await};
