/* The search index: the texts that lead to each task, and finding files that are alike. */
#include <ctype.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/service/queue/inside.h"
#include "reports/similarity/tlsh.h"

#define SPACES " \t\r\n"
#define BETWEEN_WORDS SPACES "-_.,:;/()[]"
#define SHORTEST_WORD 3
#define MOST_WORDS 16

/*
 * A TLSH is "T1", six digits of header, and a digit for every two of its 128 buckets. Files that are alike
 * share most buckets, so some run of eight is very likely equal. Each such band is a term, and only tasks
 * that share a band are measured.
 */
#define TLSH_BODY 8
#define BAND_DIGITS 4
#define BAND_STEP 2
#define BANDS 31
#define CANDIDATES 200 /* for each band, the newest */
#define FARTHEST 100

char *terms_normal(const char *text)
{
    char *trimmed = xstrdup(text + strspn(text, SPACES));

    for (size_t length = strlen(trimmed); length && strchr(SPACES, trimmed[length - 1]);)
        trimmed[--length] = '\0';

    char *term = text_unquote(trimmed);

    text_lower(term);
    text_refang(term);
    term[text_prefix_length(term, LIMIT_TERM_BYTES)] = '\0';
    free(trimmed);
    return term;
}

static void add_term(json_object *list, const char *kind, const char *text)
{
    char *term = terms_normal(text);

    if (*term) {
        json_object *pair = json_append(list, json_object_new_array());

        json_append_text(pair, kind);
        json_append_text(pair, term);
    }
    free(term);
}

/* Takes over the list. It goes in one statement, since each is a round trip to a server. */
static void store_terms(struct queue *queue, int64_t id, json_object *list, bool reported)
{
    ROWS(queue->database, "add terms", TEXT(json_compact(list)), NUMBER(id), NUMBER(reported));
    json_object_put(list);
}

void terms_split(const char *text, struct strings *words)
{
    struct strings all = {0};

    strings_split(&all, text, BETWEEN_WORDS);
    for (size_t i = 0; i < all.count && i < MOST_WORDS; i++)
        if (strlen(all.items[i]) >= SHORTEST_WORD &&
            !text_fits_any(all.items[i], "the and that for with its from"))
            strings_add(words, "%s", all.items[i]);
    strings_free(&all);
}

static void add_words(json_object *list, const char *kind, const char *text)
{
    struct strings words = {0};

    terms_split(text, &words);
    for (size_t i = 0; i < words.count; i++)
        add_term(list, kind, words.items[i]);
    strings_free(&words);
}

void terms_add_submitted(struct queue *queue, int64_t id, json_object *order)
{
    json_object *tags = json_member(order, "tags"), *files = json_member(order, "files"),
                *list = json_object_new_array();

    add_term(list, "name", json_text(order, "name"));
    add_words(list, "name", json_text(order, "name"));
    add_term(list, "reference", json_text(order, "reference"));
    add_term(list, "indicator", json_text(order, "url"));
    FOR_EACH_ROW (tag, tags)
        add_term(list, "tag", json_as_text(tag));
    FOR_EACH_ROW (file, files)
        add_term(list, "hash", json_text(file, "sha256"));
    store_terms(queue, id, list, false);
}

static void list_bands(const char *tlsh, struct strings *bands)
{
    for (size_t i = 0; strlen(tlsh) == TLSH_TEXT_BYTES - 1 && i < BANDS; i++) {
        strings_add(bands, "~%c%.*s", "0123456789abcdefghijklmnopqrstuv"[i], BAND_DIGITS,
                    tlsh + TLSH_BODY + i * BAND_STEP);
        text_lower(bands->items[i]);
    }
}

void terms_add_reported(struct queue *queue, int64_t id, json_object *index)
{
    json_object *rules = json_member(index, "rules"), *list = json_object_new_array();
    struct strings bands = {0};

    FOR_EACH_WORD (kind, "hash", "indicator", "rule", "technique", "name", "behaviour") {
        json_object *terms = json_member(json_member(index, "terms"), kind);

        for (size_t i = 0; i < json_count(terms) && i < LIMIT_INDEX_TERMS; i++)
            add_term(list, kind, json_as_text(json_at(terms, i)));
    }
    for (size_t i = 0; i < json_count(rules) && i < LIMIT_INDEX_TERMS; i++)
        add_words(list, "rule", json_text(json_at(rules, i), "title"));
    add_term(list, "hash", json_text(index, "tlsh"));
    add_term(list, "hash", json_text(index, "behaviour"));
    list_bands(json_text(index, "tlsh"), &bands);
    for (size_t i = 0; i < bands.count; i++)
        add_term(list, "likeness", bands.items[i]);
    store_terms(queue, id, list, true);
    strings_free(&bands);
}

struct likeness {
    int64_t id; /* of the task that others are compared with, or 0 */
    char *tlsh;
    const char *sha256, *behaviour;
    json_object *seen, *found;
};

static void weigh(const struct likeness *likeness, json_object *candidates)
{
    FOR_EACH_ROW (candidate, candidates) {
        const char *key = json_compact(json_member(candidate, "id"));

        if (json_int(candidate, "id") == likeness->id || json_member(likeness->seen, key))
            continue;

        /* A small file has no TLSH. */
        int distance = *likeness->sha256 && json_text_is(candidate, "sha256", likeness->sha256)
                           ? 0
                           : tlsh_distance(likeness->tlsh, json_text(candidate, "tlsh"));
        bool near = distance >= 0 && distance <= FARTHEST;
        bool same = *likeness->behaviour && json_text_is(candidate, "behaviour", likeness->behaviour);

        json_set_flag(likeness->seen, key, true);
        json_set(candidate, "distance", near ? json_object_new_int(distance) : NULL);
        json_set_flag(candidate, "same_behaviour", same);
        if (near || same)
            json_append(likeness->found, json_object_get(candidate));
    }
}

static int64_t remoteness(json_object *candidate)
{
    return json_member(candidate, "distance") ? json_int(candidate, "distance") : FARTHEST + 1;
}

static int nearest_first(const void *left, const void *right)
{
    json_object *one = *(json_object *const *)left, *other = *(json_object *const *)right;
    int64_t order = remoteness(one) != remoteness(other) ? remoteness(one) - remoteness(other)
                                                         : json_int(other, "id") - json_int(one, "id");

    return order < 0 ? -1 : order > 0;
}

static void find_subject(struct queue *queue, const char *subject, struct likeness *likeness)
{
    bool is_number = strlen(subject) < 19 && !subject[strspn(subject, "0123456789")];
    json_object *holders = ROWS(queue->database, "alike", TEXT(subject), TEXT("hash"), NUMBER(CANDIDATES));
    json_object *state = is_number ? ROW(queue->database, "task state", NUMBER(strtoll(subject, NULL, 10)))
                                   : json_at(holders, 0);
    bool is_tlsh = strlen(subject) == TLSH_TEXT_BYTES - 1;

    for (size_t i = 1; !is_number && i < json_count(holders) && !json_member(state, "tlsh"); i++)
        state = json_at(holders, i);
    if (!state && !is_tlsh)
        queue_refuse(
            queue, "similar: needs a task's number, a stored sample's hash or a TLSH, and \"%.80s\" is none",
            subject);
    likeness->id = is_number ? strtoll(subject, NULL, 10) : 0;
    likeness->sha256 = json_text(state, "sha256");
    likeness->behaviour = json_text(state, "behaviour");
    likeness->tlsh = xstrdup(is_tlsh ? subject : json_text(state, "tlsh"));
    for (char *letter = likeness->tlsh; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
}

json_object *terms_find_similar(struct queue *queue, const char *subject, int64_t limit)
{
    struct likeness likeness = {.seen = json_object_new_object(), .found = json_object_new_array()};
    struct strings bands = {0};
    /* An empty result is an array that the transaction owns. */
    json_object *tasks = ROWS(queue->database, "task", NUMBER(0));

    find_subject(queue, subject, &likeness);
    list_bands(likeness.tlsh, &bands);
    for (size_t i = 0; i < bands.count; i++)
        weigh(&likeness,
              ROWS(queue->database, "alike", TEXT(bands.items[i]), TEXT("likeness"), NUMBER(CANDIDATES)));
    weigh(&likeness,
          ROWS(queue->database, "alike", TEXT(likeness.behaviour), TEXT("hash"), NUMBER(CANDIDATES)));
    weigh(&likeness, ROWS(queue->database, "alike", TEXT(likeness.sha256), TEXT("hash"), NUMBER(CANDIDATES)));
    json_object_array_sort(likeness.found, nearest_first);
    for (size_t i = 0; i < json_count(likeness.found) && (!limit || (int64_t)i < limit); i++) {
        json_object *candidate = json_at(likeness.found, i),
                    *task = ROW(queue->database, "task", NUMBER(json_int(candidate, "id")));

        if (!task)
            break;
        json_share(json_append(tasks, json_object_get(task)), "distance", candidate);
        json_share(task, "same_behaviour", candidate);
    }
    strings_free(&bands);
    json_object_put(likeness.found);
    json_object_put(likeness.seen);
    free(likeness.tlsh);
    return tasks;
}
