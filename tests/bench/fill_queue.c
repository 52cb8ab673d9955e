/*
 * For service_bench.py and claims_bench.py: fill-queue HOME VERB COUNT [URL OF POSTGRESQL]
 *
 *   fill    adds made-up tasks with the queue's own code; a tenth stay pending
 *   queue   the same, but all do
 *   claim   claims that many, and prints each one's time in nanoseconds
 *   work    also reports each
 *
 * With a URL, the last two begin when standard input ends.
 */
#include <string.h>

#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/service/queue/database/driver.h"
#include "detonator/service/queue/inside.h"

#define IN_A_TRANSACTION 2000

static void add_terms(json_object *terms, const char *kind, const char *stem, int count, int64_t id,
                      int64_t variety)
{
    json_object *list = json_set(terms, kind, json_object_new_array());

    for (int i = 0; i < count; i++) {
        char *term = xasprintf("%s-%d-%ld", stem, i, id % variety);

        json_append_text(list, term);
        free(term);
    }
}

/* Every five tasks are a family, whose TLSHs differ in a few digits. */
static json_object *make_index(int64_t id)
{
    static const char *const verdicts[] = {"clean", "clean", "inconclusive", "suspicious", "malicious"};
    json_object *index = json_object_new_object(),
                *terms = json_set(index, "terms", json_object_new_object());
    struct digest family = digest_with("SHA256", &(int64_t){id / 5}, sizeof id),
                  own = digest_with("SHA256", &id, sizeof id);
    char *tlsh = xasprintf("T1A5F00C%.60s%.4s", family.hex, own.hex);

    for (char *letter = tlsh; *letter; letter++)
        *letter = (char)(*letter >= 'a' ? *letter - 'a' + 'A' : *letter);
    json_set_text(index, "verdict", verdicts[id % (int64_t)COUNT_OF(verdicts)]);
    json_set_text(index, "tlsh", tlsh);
    json_set_text(index, "behaviour", own.hex);
    json_set(index, "rules", json_object_new_array());
    add_terms(terms, "hash", "hash", 4, id, INT64_MAX);
    add_terms(terms, "indicator", "host", 6, id, INT64_MAX);
    add_terms(terms, "rule", "rule", 10, id, 20);
    add_terms(terms, "technique", "technique", 4, id, 10);
    free(tlsh);
    return index;
}

static json_object *make_order(int64_t id)
{
    char *text =
        xasprintf("{\"name\": \"sample-%ld.sh\", \"net\": \"simulated\", \"priority\": %ld, \"options\": {},"
                  " \"files\": [], \"tags\": [\"tag-%ld\"]}",
                  id, id % 7, id % 51);
    json_object *order = json_parse_object(text, strlen(text));

    free(text);
    return order;
}

static bool fill_some(struct queue *queue, int64_t first, bool ends, struct error *error)
{
    json_object *orders = json_object_new_array();

    for (int64_t id = first; id < first + IN_A_TRANSACTION; id++)
        json_append(orders, make_order(id));

    json_object *receipt =
        queue_submit(queue, &(struct submitting){.orders = orders, .submitter = "bench"}, error);
    bool ok = receipt != NULL;

    json_object_put(receipt);
    json_object_put(orders);
    database_begin(queue->database, DATABASE_WRITE);
    for (int64_t id = first; ok && ends && id < first + IN_A_TRANSACTION; id++) {
        json_object *index = make_index(id);

        if (id % 10) {
            task_judge(queue, id, index, 0);
            task_end(queue, id, "reported", NULL, NULL);
        }
        json_object_put(index);
    }
    return database_end(queue->database, error) && ok;
}

static bool claim_one(struct queue *queue, bool reports, struct error *error)
{
    int64_t start = clock_steady();
    json_object *task = queue_claim(queue, NULL, error);
    json_object *index = reports ? make_index(json_int(task, "id")) : NULL;
    bool held = true, ok = task && (!index || queue_report(queue, task, index, 0, 0, &held, error));

    printf("%ld\n", clock_steady() - start);
    json_object_put(index);
    json_object_put(task);
    return ok && held;
}

int main(int argc, char **argv)
{
    struct error error = {.message = "usage: fill-queue HOME fill|queue|claim|work COUNT [URL]"};
    struct site site = site_local(argv[argc > 1]);

    if (argc == 5) {
        site.queue_url = argv[4];
        site.database = &postgres_driver;
    }

    struct queue *queue = argc >= 4 ? queue_open(&site, &error) : NULL;
    bool ok = queue && queue_add_indexes(queue, &error), filling = ok && text_fits_any(argv[2], "fill queue");

    if (site.queue_url && !filling)
        getchar();
    for (int64_t done = 0; ok && done < strtoll(argv[3], NULL, 10); done += filling ? IN_A_TRANSACTION : 1)
        ok = filling ? fill_some(queue, done + 1, strcmp(argv[2], "fill") == 0, &error)
                     : claim_one(queue, strcmp(argv[2], "work") == 0, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    queue_close(queue);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
