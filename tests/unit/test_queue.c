/*
 * The contract of the queue and its storage. It runs on SQLite and local files, or on the empty database and
 * prefix that TEST_QUEUE, TEST_STORE and TEST_S3_ENDPOINT name. An argument picks one test.
 */
#include "tests/unit/testing.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "detonator/service/fields.h"
#include "detonator/service/queue/database/driver.h"
#include "detonator/service/queue/hunts.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/queue/outgoing.h"
#include "detonator/service/queue/tokens.h"
#include "detonator/service/queue/workers.h"
#include "detonator/service/service.h"
#include "detonator/service/storage/bucket.h"
#include "detonator/service/storage/staging.h"
#include "detonator/service/storage/storage.h"
#include "detonator/service/storage/trees.h"
#include "detonator/settings/options.h"
#include "reports/similarity/tlsh.h"

#define MOST_TASKS 400
#define CONTENTS 5

static json_object *parsed(const char *text)
{
    return json_parse_object(text, strlen(text));
}

static struct queue *try_to_open(void **state, struct error *error)
{
    static struct options options;
    static const struct {
        enum option_id id;
        const char *variable;
    } names[] = {
        {OPTION_QUEUE, "TEST_QUEUE"}, {OPTION_STORE, "TEST_STORE"}, {OPTION_S3_ENDPOINT, "TEST_S3_ENDPOINT"}};
    struct site site;

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i].variable) && !options_get(&options, names[i].id))
            options_add(&options, names[i].id, getenv(names[i].variable), names[i].variable);
    return site_configure(&site, *state, &options, error) ? queue_open(&site, error) : NULL;
}

static struct queue *open_queue(void **state)
{
    struct error error;
    struct queue *queue = try_to_open(state, &error);

    if (!queue)
        fail_msg("%s", error.message);
    return queue;
}

/* Returns 0 if it is refused. */
static int64_t submit_with_key(struct queue *queue, uint8_t content, int64_t priority, const char *key)
{
    json_object *orders = json_object_new_array();
    json_object *order = json_append(
        orders, parsed("{\"name\":\"a\",\"net\":\"full\",\"options\":{},\"tags\":[],\"files\":[]}"));
    struct staging staging;
    struct error error;

    assert_true(staging_begin(&staging, queue->site.home, &error) &&
                staging_add(&staging, &content, 1, &error));
    json_append(json_member(order, "files"), staging_finish(&staging, &error));
    json_set_int(order, "priority", priority);

    json_object *receipt =
        queue_submit(queue, &(struct submitting){.orders = orders, .submitter = "test", .key = key}, &error);
    int64_t id = json_int(receipt, "task");

    if (!receipt && !(key && error.code == ERROR_REFUSED))
        fail_msg("%s", error.message);
    json_object_put(receipt);
    json_object_put(orders);
    return id;
}

static int64_t submit(struct queue *queue, uint8_t content, int64_t priority)
{
    return submit_with_key(queue, content, priority, NULL);
}

static void report(struct queue *queue, json_object *lease, const char *tlsh, bool expect_held)
{
    json_object *index = parsed("{\"verdict\":\"clean\",\"rules\":[]}");
    struct error error;
    bool held;

    json_set_text(index, "tlsh", tlsh);
    assert_true(queue_report(queue, lease, index, 0, 0, &held, &error));
    assert_int_equal(held, expect_held);
    json_object_put(index);
}

struct model {
    struct {
        const char *status; /* NULL once it is deleted */
        uint8_t content;
        int64_t priority;
        json_object *lease;
    } tasks[MOST_TASKS + 1];
    int64_t count;
};

static bool is(const struct model *model, int64_t id, const char *status)
{
    return model->tasks[id].status && strcmp(model->tasks[id].status, status) == 0;
}

static void claim_as_modelled(struct queue *queue, struct model *model)
{
    struct error error;
    json_object *lease = queue_claim(queue, NULL, &error);
    int64_t best = 0;

    for (int64_t id = 1; id <= model->count; id++)
        if (is(model, id, "pending") && (!best || model->tasks[id].priority > model->tasks[best].priority))
            best = id;
    assert_int_equal(json_int(lease, "id"), best);
    if (!best)
        return;
    if (model->tasks[best].lease)
        report(queue, model->tasks[best].lease, "", false);
    json_object_put(model->tasks[best].lease);
    model->tasks[best].lease = lease;
    model->tasks[best].status = "running";
}

static void take_step(struct queue *queue, struct model *model, struct dice *dice)
{
    uint32_t step = model->count ? roll(dice, 20) : 0;
    int64_t id = model->count ? model->count - roll(dice, model->count < 8 ? (size_t)model->count : 8) : 0;
    bool active = is(model, id, "pending") || is(model, id, "running");
    struct error error;

    if (step < 5) {
        id = ++model->count;
        model->tasks[id].status = "pending";
        model->tasks[id].content = (uint8_t)(id / 10 * CONTENTS + roll(dice, CONTENTS));
        model->tasks[id].priority = roll(dice, 3);
        assert_int_equal(submit(queue, model->tasks[id].content, model->tasks[id].priority), id);
    } else if (step < 10) {
        claim_as_modelled(queue, model);
    } else if (step < 15 && model->tasks[id].lease) {
        report(queue, model->tasks[id].lease, "", is(model, id, "running"));
        model->tasks[id].status = is(model, id, "running") ? "reported" : model->tasks[id].status;
    } else if (step == 15) {
        assert_int_equal(queue_cancel(queue, id, "test", &error), active);
        model->tasks[id].status = active ? "cancelled" : model->tasks[id].status;
    } else if (step == 16 || step == 17) {
        assert_true(queue_delete(queue, id, "test", &error) && queue_sweep(queue, &error));
        model->tasks[id].status = NULL;
    } else if (step == 18) {
        assert_true(queue_recover(queue, NULL, &error));
        for (id = 1; id <= model->count; id++)
            model->tasks[id].status = is(model, id, "running") ? "pending" : model->tasks[id].status;
    }
}

static void check_samples(struct storage *storage, const struct model *model)
{
    for (unsigned content = 0; content <= UINT8_MAX; content++) {
        struct error error;
        bool used = false;

        for (int64_t id = 1; id <= model->count; id++)
            used |= model->tasks[id].status && model->tasks[id].content == content;
        assert_int_equal(storage->keep_sample(
                             storage, digest_with("SHA256", &(uint8_t){(uint8_t)content}, 1).hex, "", &error),
                         used);
    }
}

static void the_queue_agrees_with_a_naive_model(void **state)
{
    struct model *model = xcalloc(1, sizeof *model);
    struct dice dice = dice_make();
    struct error error;
    struct queue *queue = open_queue(state);

    for (int turn = 0; turn < MOST_TASKS; turn++)
        take_step(queue, model, &dice);
    queue_close(queue);
    queue = open_queue(state);

    json_object *tallies = queue_tallies(queue, &error);

    for (const char *const *status = (const char *[]){TASK_STATUSES, NULL}; *status; status++) {
        json_object *tasks = queue_list(queue, &(struct selection){.status = *status}, &error);
        size_t seen = 0;

        for (int64_t id = model->count; id > 0; id--)
            if (is(model, id, *status))
                assert_int_equal(json_int(json_at(tasks, seen++), "id"), id);
        assert_int_equal(json_count(tasks), seen);
        assert_int_equal(json_int(json_member(tallies, "status"), *status), seen);
        json_object_put(tasks);
    }
    check_samples(queue->storage, model);
    for (int64_t id = 1; id <= model->count; id++)
        json_object_put(model->tasks[id].lease);
    json_object_put(tallies);
    queue_close(queue);
    free(model);
}

static void a_lease_runs_out_but_not_for_ever(void **state)
{
    struct error error;
    struct queue *queue = open_queue(state);
    int64_t id = submit(queue, 0, 1), attempts = 0;

    for (json_object *lease; (lease = queue_claim(queue, NULL, &error)); json_object_put(lease)) {
        assert_int_equal(json_int(lease, "attempts"), ++attempts);
        assert_null(queue_claim(queue, NULL, &error));
        database_begin(queue->database, DATABASE_WRITE);
        ROWS(queue->database, "renew", NUMBER(id), NUMBER(attempts), NUMBER(0), TEXT(NULL));
        assert_true(database_end(queue->database, &error));
    }

    json_object *task = queue_task(queue, id, &error);

    assert_int_equal(attempts, LIMIT_INTERRUPTIONS);
    assert_string_equal(json_text(task, "reason"), "its worker fell silent (tried 25 times)");
    json_object_put(task);
    queue_close(queue);
}

static void a_changed_file_is_similar_and_a_stranger_is_not(void **state)
{
    struct dice dice = dice_make();
    struct error error;
    struct queue *queue = open_queue(state);
    uint8_t bytes[4096];
    char tlsh[TLSH_TEXT_BYTES];

    for (uint8_t file = 0; file < 3; file++) {
        for (size_t i = 0; i < (file == 1 ? 40 : sizeof bytes); i++)
            bytes[i] = (uint8_t)roll(&dice, 256);
        tlsh_hash(bytes, sizeof bytes, tlsh);
        submit(queue, file, 1);

        json_object *lease = queue_claim(queue, NULL, &error);

        report(queue, lease, tlsh, true);
        json_object_put(lease);
    }

    json_object *found = queue_list(queue, &(struct selection){.search = "Similar: 1"}, &error);

    assert_int_equal(json_count(found), 1);
    assert_int_equal(json_int(json_at(found, 0), "id"), 2);
    assert_true(json_int(json_at(found, 0), "distance") > 0);
    json_object_put(found);
    queue_close(queue);
}

static void a_later_format_is_refused(void **state)
{
    struct queue *queue = open_queue(state);
    struct error error;

    database_begin(queue->database, DATABASE_WRITE);
    queue->site.database->execute(queue->database, queue->site.queue_url ? "COMMENT ON TABLE tasks IS '99'"
                                                                         : "PRAGMA user_version = 99");
    assert_true(database_end(queue->database, &error));
    queue_close(queue);
    assert_null(try_to_open(state, &error));
    assert_contains(error.message, "it has format 99");
}

/* Stores a run with these many files, of which the first holds `text`. */
static json_object *keep_run(struct storage *storage, int64_t id, int files, const char *text, bool replace)
{
    char *folder = storage_scratch_name(storage->home, "run");
    json_object *index = parsed("{\"verdict\":\"clean\",\"rules\":[]}");
    struct error error;

    for (int i = 0; i < files; i++) {
        char *path = xasprintf("%s/a folder/%04d+&", folder, i);

        assert_true(tree_make_place(path, &error) &&
                    write_file(AT_FDCWD, path, text, i ? 0 : strlen(text), &error));
        free(path);
    }
    if (!storage->keep_run(storage, id, folder, replace, index, &error))
        json_set_text(index, "failure", error.message);
    free(folder);
    return index;
}

static void assert_run_holds(struct queue *queue, int64_t id, const char *text)
{
    struct buffer found = {0};
    struct error error;
    char *folder = queue_fetch_run(queue, id, "a folder/0000+&", &error);
    char *path = xasprintf("%s/a folder/0000+&", folder ? folder : error.message);

    if (!read_file(AT_FDCWD, path, KIB, &found, &error))
        fail_msg("%s", error.message);
    assert_string_equal(buffer_text(&found), text);
    buffer_free(&found);
    free(path);
    free(folder);
}

static void only_the_holder_of_the_lease_publishes(void **state)
{
    struct queue *queue = open_queue(state);
    int64_t id = submit(queue, 0, 1);
    struct error error;
    json_object *leases[2];
    bool held;

    leases[1] = queue_claim(queue, NULL, &error);
    assert_true(queue_recover(queue, NULL, &error));
    leases[0] = queue_claim(queue, NULL, &error);
    for (int late = 0; late < 2; late++) {
        json_object *index = keep_run(queue->storage, id, 2, late ? "late" : "timely", false);

        assert_true(queue_report(queue, leases[late], index, 0, 0, &held, &error) && held == !late);
        assert_run_holds(queue, id, "timely");
        json_object_put(index);
        json_object_put(leases[late]);
    }

    json_object *index = keep_run(queue->storage, id, 2, "revised", true);

    json_object_put(queue_revise(queue, id, index, true, "test", &error));
    assert_run_holds(queue, id, "revised");
    json_object_put(index);
    queue_close(queue);
}

/* A bucket lists a thousand at a time. */
static void a_large_run_goes_whole_and_a_lost_queue_reuses_no_number(void **state)
{
    struct queue *queue = open_queue(state);
    struct storage *storage = queue->storage;
    json_object *index = keep_run(storage, 41, 1010, "", false);
    struct error error;
    json_object *files = storage->list_run(storage, 41, json_text(index, "edition"), &error);

    assert_int_equal(json_count(files), 1010);
    database_begin(queue->database, DATABASE_WRITE);
    queue->site.database->execute(queue->database, "DELETE FROM store");
    assert_true(database_end(queue->database, &error));
    queue_close(open_queue(state));
    assert_int_equal(submit(queue, 0, 1), 42);
    assert_true(storage->remove_run(storage, 41, &error));
    if (storage->bucket) {
        json_object *left = bucket_list(storage->bucket, "tasks/", false, &error);

        assert_string_equal(json_compact(left), "{}");
        json_object_put(left);
    } else {
        assert_int_equal(storage->last_run(storage, &error), 0);
    }
    json_object_put(files);
    json_object_put(index);
    queue_close(queue);
}

static void a_worker_gets_only_what_it_offers(void **state)
{
    json_object *worker = parsed("{\"name\":\"w\",\"offers\":[\"image:auto\"]}"),
                *offers = json_member(worker, "offers");
    struct queue *queue = open_queue(state);
    struct error error;
    bool held;

    submit(queue, 0, 1);
    for (const char *const *more = (const char *[]){"net:full", "image:windows", NULL}; *more; more++) {
        assert_null(queue_claim(queue, worker, &error));
        json_append_text(offers, *more);

        json_object *lease = queue_claim(queue, worker, &error);

        assert_true(lease && queue_hand_back(queue, lease, "windows", &held, &error) && held);
        json_object_put(lease);
    }
    json_object_put(worker);
    queue_close(queue);
}

static void every_name_of_an_image_meets_its_offer(void **state)
{
    static const char *const same[][2] = {{"0123456789abcdef0", "0123456789abcdef0"},
                                          {"0123456789ab", "0123456789abcdef"},
                                          {"0123456789ab", "server@0123456789abcd"},
                                          {"cafe", "cafe"},
                                          {"office", "Office"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        json_object *list = json_object_new_array();

        queue_add_ability(list, "image", same[i][0]);
        queue_add_ability(list, "image", same[i][1]);
        queue_add_ability(list, "image", "0123456789a");
        assert_int_equal(json_count(list), 2);
        json_object_put(list);
    }
}

static void a_refused_request_leaves_no_sample(void **state)
{
    struct queue *queue = open_queue(state);
    struct error error;

    assert_int_equal(submit_with_key(queue, 0, 1, "key"), 1);
    assert_int_equal(submit_with_key(queue, 0, 1, "key"), 1);
    assert_int_equal(submit_with_key(queue, 1, 1, "key"), 0);
    assert_true(queue_sweep(queue, &error));
    for (uint8_t content = 0; content < 2; content++)
        assert_int_equal(
            queue->storage->keep_sample(queue->storage, digest_with("SHA256", &content, 1).hex, "", &error),
            content == 0);
    queue_close(queue);
}

static void *work_until_empty(void *queue)
{
    json_object *index = parsed("{\"verdict\":\"clean\",\"rules\":[]}");
    struct error error;
    bool held;

    for (json_object *lease; (lease = queue_claim(queue, NULL, &error)); json_object_put(lease))
        queue_report(queue, lease, index, 0, 0, &held, &error);
    json_object_put(index);
    queue_close(queue);
    return NULL;
}

static void claimers_side_by_side_share_no_task(void **state)
{
    struct queue *queue = open_queue(state);
    pthread_t threads[8];
    struct error error;

    for (uint8_t i = 0; i < 100; i++)
        submit(queue, 0, i % 3);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work_until_empty, open_queue(state)), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);

    json_object *tasks = queue_list(queue, &(struct selection){.verdict = "clean"}, &error);

    assert_int_equal(json_count(tasks), 100);
    for (size_t i = 0; i < json_count(tasks); i++)
        assert_int_equal(json_int(json_at(tasks, i), "attempts"), 1);
    json_object_put(tasks);
    queue_close(queue);
}

static size_t count_found(struct queue *queue, struct selection selection)
{
    struct error error;
    json_object *tasks = queue_list(queue, &selection, &error);
    size_t count = json_count(tasks);

    if (!tasks)
        fail_msg("%s", error.message);
    json_object_put(tasks);
    return count;
}

static void tasks_are_found_repeated_announced_and_expired(void **state)
{
    json_object *orders = json_tokener_parse("[{\"name\":\"caf\u00e9.sh\",\"net\":\"full\",\"options\":{},"
                                             "\"tags\":[\"Red\"],\"files\":[],\"input\":\"k\"}]");
    const struct submitting submitting = {orders, "test", "batch", "key"};
    struct queue *queue = open_queue(state);
    struct error error;
    int64_t expired;

    assert_true(queue_set_webhooks(queue, &(struct strings){(char *[]){"http://a.test/"}, 1}, &error));
    for (int turn = 0; turn < 2; turn++) {
        json_object *receipt = queue_submit(queue, &submitting, &error);

        assert_true(json_int(receipt, "task") == 1 && json_flag(receipt, "repeated") == turn);
        json_object_put(receipt);
    }
    assert_int_equal(count_found(queue, (struct selection){.search = "CAF*", .tag = "red"}), 1);
    assert_int_equal(count_found(queue, (struct selection){.search = "tag:caf*"}), 0);
    assert_int_equal(count_found(queue, (struct selection){.batch = 1, .status = "pending"}), 1);
    assert_int_equal(queue_count(queue, &(struct selection){.status = "pending"}, &error), 1);
    assert_true(queue_cancel(queue, 1, "test", &error));

    json_object *delivery = queue_next_delivery(queue, "http://a.test/", &error);

    assert_contains(json_text(delivery, "body"), "task.ended");
    assert_true(queue_expire(queue, 0, -1, &expired, &error) && expired == 0);
    assert_true(queue_forget_input(queue, "k", &error) && queue_expire(queue, 0, -1, &expired, &error) &&
                expired == 1);
    json_object_put(delivery);
    json_object_put(orders);
    queue_close(queue);
}

static void a_shared_queue_gives_news_and_has_one_leader(void **state)
{
    struct queue *queue = open_queue(state), *other = open_queue(state);
    bool is_shared = queue->site.queue_url;
    struct error error;

    assert_true(queue_lead(queue, "duty", ""));
    assert_int_equal(queue_lead(other, "duty", ""), !is_shared);
    if (is_shared) {
        queue_await(other, 0);
        assert_int_equal(queue_await(other, 0), 0);
        submit(queue, 0, 1);
        assert_int_equal(queue_await(other, 600 * SECOND), NEWS_OF_WORK);
        json_object_put(queue_claim(queue, NULL, &error));
        assert_true(queue_cancel(queue, 1, "test", &error));
        assert_int_equal(queue_await(other, 600 * SECOND), NEWS_OF_RECALL);
    }
    queue_close(other);
    queue_close(queue);
}

static void damaged_options_are_read_or_refused(void **state)
{
    const char *good = "\xef\xbb\xbf{\"Guest_Time\": 5,\r\n\"options\": {\"env\": {\"A\": true}, \"Tags\": "
                       "[\" a, b\"]},}\r\n";
    struct dice dice = dice_make();

    for (int turn = 0; turn < 3000; turn++) {
        struct cursor bytes = turn ? damage(&dice, good, strlen(good)) : cursor_of(xstrdup(good));
        json_object *fields = json_object_new_object();
        struct buffer text = {0};
        struct error error = {0};

        buffer_add(&text, bytes.data, bytes.left);
        assert_true(fields_add_json(fields, &text, &error) || error.code == ERROR_REFUSED);
        if (!turn)
            assert_string_equal(json_compact(fields),
                                "{\"guest-time\":[\"5\"],\"env\":[\"A=true\"],\"tag\":[\" a, b\"]}");
        json_object_put(fields);
        buffer_free(&text);
        free((void *)bytes.data);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCRATCH(the_queue_agrees_with_a_naive_model),
        TEST_WITH_SCRATCH(a_lease_runs_out_but_not_for_ever),
        TEST_WITH_SCRATCH(a_changed_file_is_similar_and_a_stranger_is_not),
        TEST_WITH_SCRATCH(a_later_format_is_refused),
        TEST_WITH_SCRATCH(only_the_holder_of_the_lease_publishes),
        TEST_WITH_SCRATCH(a_large_run_goes_whole_and_a_lost_queue_reuses_no_number),
        TEST_WITH_SCRATCH(a_worker_gets_only_what_it_offers),
        cmocka_unit_test(every_name_of_an_image_meets_its_offer),
        TEST_WITH_SCRATCH(a_refused_request_leaves_no_sample),
        TEST_WITH_SCRATCH(claimers_side_by_side_share_no_task),
        TEST_WITH_SCRATCH(tasks_are_found_repeated_announced_and_expired),
        TEST_WITH_SCRATCH(a_shared_queue_gives_news_and_has_one_leader),
        cmocka_unit_test(damaged_options_are_read_or_refused)};

    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
