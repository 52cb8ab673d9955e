/* Reading tasks. Each list starts from an index, so its time follows its length and not the queue's. */
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/service/queue/inside.h"
#include "images/names.h"

#define SIMILAR "similar:"

#define ON_PORT " on port "
#define SHORTEST_HASH 8
#define WORD_PAGES 20

json_object *queue_task(struct queue *queue, int64_t id, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *task = ROW(queue->database, "task", NUMBER(id));

    if (task) {
        json_object *rules = json_member(ROW(queue->database, "task state", NUMBER(id)), "rules");

        json_set(task, "rules", rules ? json_object_get(rules) : json_object_new_array());
        json_set(task, "history", json_object_get(ROWS(queue->database, "history", NUMBER(id))));
        task_add_retries(queue, task);
    }
    return queue_hand_over(queue, task, error);
}

static json_object *read_state(struct queue *queue, int64_t id, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *state = ROW(queue->database, "task state", NUMBER(id));

    if (!json_text_is(state, "status", "reported"))
        queue_refuse(queue, "task %ld has no report", id);
    return queue_hand_over(queue, state, error);
}

char *queue_fetch_run(struct queue *queue, int64_t id, const char *name, struct error *error)
{
    json_object *state = read_state(queue, id, error);
    char *folder =
        state ? queue->storage->fetch_run(queue->storage, id, json_text(state, "edition"), name, error)
              : NULL;

    json_object_put(state);
    return folder;
}

json_object *queue_list_run(struct queue *queue, int64_t id, struct error *error)
{
    json_object *state = read_state(queue, id, error);
    json_object *files =
        state ? queue->storage->list_run(queue->storage, id, json_text(state, "edition"), error) : NULL;

    json_object_put(state);
    return files;
}

static json_object *select_tasks(struct queue *queue, const char *statement,
                                 const struct selection *selection, const char *term, const char *kind)
{
    char *tag = selection->tag ? terms_normal(selection->tag) : NULL;
    json_object *rows =
        ROWS(queue->database, statement, NUMBER(selection->before ? selection->before : INT64_MAX),
             NUMBER(selection->limit ? selection->limit : INT64_MAX), NUMBER(selection->offset),
             TEXT(selection->status), TEXT(selection->verdict), NUMBER(selection->batch), TEXT(tag),
             NUMBER(selection->since), TEXT(term), TEXT(kind));

    free(tag);
    return rows;
}

/* Moves past a word such as "rule:", and returns the kind of term that it asks for. */
static const char *take_kind(const char **text)
{
    static const char *const kinds[][2] = {
        {"hash:", "hash"}, {"indicator:", "indicator"}, {"ioc:", "indicator"},
        {"rule:", "rule"}, {"technique:", "technique"}, {"name:", "name"},
        {"tag:", "tag"},   {"reference:", "reference"}, {"behaviour:", "behaviour"},
        {"yara:", "rule"}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncasecmp(*text, kinds[i][0], strlen(kinds[i][0])) == 0) {
            *text += strlen(kinds[i][0]);
            return kinds[i][1];
        }
    }
    return NULL;
}

/* Reads the tasks that have the first word, a page at a time, and keeps those that have the others. */
static json_object *select_by_words(struct queue *queue, const struct selection *selection,
                                    const struct strings *words, const char *kind)
{
    struct selection page = *selection;
    /* An empty result is an array that the transaction owns. */
    json_object *found = ROWS(queue->database, "task", NUMBER(0)), *rows;

    page.limit = LIMIT_PAGE_ROWS;
    for (int turn = 0; turn < WORD_PAGES &&
                       json_count(rows = select_tasks(queue, "list by term", &page, words->items[0], kind));
         turn++) {
        FOR_EACH_ROW (row, rows) {
            size_t word = 1;

            page.before = json_int(row, "id");
            while (word < words->count &&
                   ROW(queue->database, "has term", TEXT(words->items[word]), NUMBER(page.before)))
                word++;
            if (word == words->count)
                json_append(found, json_object_get(row));
            if (selection->limit && (int64_t)json_count(found) == selection->limit)
                return found;
        }
    }
    return found;
}

/* A report shortens a hash to its start, and a long text with an ellipsis. A URL may really end in a star. */
static json_object *search_loosely(struct queue *queue, const struct selection *selection, char *term,
                                   const char *kind)
{
    size_t length = strlen(term), mark = text_ends_with(term, "*")                   ? 1
                                         : text_fits_any(term, "*... *\xe2\x80\xa6") ? 3
                                                                                     : 0;
    char *port = strstr(term, ON_PORT);
    struct strings words = {0};

    if (length > mark && (mark || (length >= SHORTEST_HASH && !term[strspn(term, "0123456789abcdef")]))) {
        term[length - mark] = '\0';
        return select_tasks(queue, "list by prefix", selection, term, kind);
    }
    if (port) {
        *port = ':';
        memmove(port + 1, port + strlen(ON_PORT), strlen(port + strlen(ON_PORT)) + 1);
        return select_tasks(queue, "list by term", selection, term, kind);
    }
    if (strchr(term, ' '))
        terms_split(term, &words);

    json_object *rows = words.count ? select_by_words(queue, selection, &words, kind) : NULL;

    strings_free(&words);
    return rows;
}

static json_object *search(struct queue *queue, const struct selection *selection)
{
    const char *text = selection->search + strspn(selection->search, " \t"), *kind = take_kind(&text);
    char *term = terms_normal(text);
    json_object *rows, *loose;

    if (!*term || strcmp(term, "*") == 0)
        queue_refuse(queue, "there is nothing to search for");
    if (!kind && text_starts_with(term, SIMILAR)) {
        rows = terms_find_similar(queue, term + strlen(SIMILAR) + strspn(term + strlen(SIMILAR), " #"),
                                  selection->limit);
    } else {
        rows = select_tasks(queue, "list by term", selection, term, kind);
        if (!json_count(rows) && (loose = search_loosely(queue, selection, term, kind)))
            rows = loose;
    }
    free(term);
    return rows;
}

static json_object *list(struct queue *queue, const struct selection *selection)
{
    if (selection->search)
        return search(queue, selection);
    if (selection->batch || !selection->tag)
        return select_tasks(queue,
                            selection->batch     ? "list by batch"
                            : selection->verdict ? "list by verdict"
                            : selection->status  ? "list by status"
                                                 : "list",
                            selection, NULL, NULL);

    char *tag = terms_normal(selection->tag);
    json_object *rows = select_tasks(queue, "list by term", selection, tag, "tag");

    free(tag);
    return rows;
}

json_object *queue_list(struct queue *queue, const struct selection *selection, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(queue, list(queue, selection), error);
}

bool queue_each(struct queue *queue, struct selection selection, task_visitor *visit, void *context,
                struct error *error)
{
    for (;;) {
        json_object *tasks = queue_list(queue, &selection, error);
        bool ok = tasks != NULL, more = json_count(tasks);

        for (size_t i = 0; ok && i < json_count(tasks); i++) {
            selection.before = json_int(json_at(tasks, i), "id");
            ok = visit(json_at(tasks, i), context, error);
        }
        json_object_put(tasks);
        if (!ok || !more)
            return ok;
    }
}

int64_t queue_count(struct queue *queue, const struct selection *selection, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    int64_t total = json_int(json_at(select_tasks(queue, "count", selection, NULL, NULL), 0), "total");

    return database_end(queue->database, error) ? total : -1;
}

int64_t queue_count_matches(struct queue *queue, const char *rule, struct error *error)
{
    char *term = terms_normal(rule);

    database_begin(queue->database, DATABASE_READ);

    int64_t total = json_int(ROW(queue->database, "count matches", TEXT(term)), "total");

    free(term);
    return database_end(queue->database, error) ? total : -1;
}

json_object *queue_batches(struct queue *queue, int64_t before, int64_t limit, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);
    return queue_hand_over(
        queue, ROWS(queue->database, "batches", NUMBER(before ? before : INT64_MAX), NUMBER(limit)), error);
}

/* A task that was handed back has the image that it lacked last among its needs. */
static void count_by_image(json_object *counts, json_object *rows)
{
    FOR_EACH_ROW (row, rows) {
        const char *image = "";

        FOR_EACH_ROW (need, json_member(row, "needs"))
            if (text_starts_with(json_as_text(need), "image:"))
                image = json_as_text(need) + strlen("image:");
        if (image_is_label(image))
            json_set_int(counts, image, json_int(counts, image) + json_int(row, "total"));
    }
}

json_object *queue_tallies(struct queue *queue, struct error *error)
{
    database_begin(queue->database, DATABASE_READ);

    json_object *rows = ROWS(queue->database, "tallies", TEXT(NULL)),
                *active = ROWS(queue->database, "needs of the waiting", TEXT(NULL));

    if (!database_end(queue->database, error))
        return NULL;

    json_object *tallies = json_object_new_object();

    FOR_EACH_ROW (row, rows) {
        const char *kind = json_text(row, "kind");

        if (!json_member(tallies, kind))
            json_set_object(tallies, kind);
        json_set_int(json_member(tallies, kind), json_text(row, "name"), json_int(row, "value"));
    }
    count_by_image(json_set_object(tallies, "image"), active);
    return tallies;
}
