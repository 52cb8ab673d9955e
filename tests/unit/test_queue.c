#include "tests/unit/testing.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "detonator/service/fields.h"
#include "detonator/service/queue/inside.h"
#include "detonator/service/queue/storage.h"
#include "reports/static/tlsh.h"

#define MOST_TASKS 400
#define CONTENTS 5

static json_object *parsed(const char *text)
{
    return json_parse_object(text, strlen(text));
}

static int64_t submit(struct queue *queue, uint8_t content, int64_t priority)
{
    json_object *orders = json_object_new_array();
    json_object *order = json_append(
        orders, parsed("{\"name\":\"a\",\"net\":\"full\",\"options\":{},\"tags\":[],\"files\":[]}"));
    struct staging staging;
    struct error error;

    assert_true(staging_begin(&staging, queue->home, &error) && staging_add(&staging, &content, 1, &error));
    json_append(json_get(order, "files"), staging_finish(&staging, &error));
    json_put_int(order, "priority", priority);

    json_object *receipt =
        queue_submit(queue, &(struct submitting){.orders = orders, .submitter = "test"}, &error);
    int64_t id = json_int(receipt, "task");

    json_object_put(receipt);
    json_object_put(orders);
    return id;
}

static void report(struct queue *queue, json_object *lease, const char *tlsh, bool expect_held)
{
    json_object *index = parsed("{\"verdict\":\"clean\",\"rules\":[]}");
    struct error error;
    bool held;

    json_put_text(index, "tlsh", tlsh);
    assert_true(queue_report(queue, lease, index, 0, &held, &error));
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
    json_object *lease = queue_claim(queue, &error);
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
        assert_true(queue_recover(queue, &error));
        for (id = 1; id <= model->count; id++)
            model->tasks[id].status = is(model, id, "running") ? "pending" : model->tasks[id].status;
    }
}

static void check_samples(const char *home, const struct model *model)
{
    for (unsigned content = 0; content <= UINT8_MAX; content++) {
        char *path = storage_sample(home, digest_with("SHA256", &(uint8_t){(uint8_t)content}, 1).hex);
        bool used = false;

        for (int64_t id = 1; id <= model->count; id++)
            used |= model->tasks[id].status && model->tasks[id].content == content;
        assert_int_equal(access(path, F_OK) == 0, used);
        free(path);
    }
}

static void the_queue_agrees_with_a_naive_model(void **state)
{
    struct model *model = xcalloc(1, sizeof *model);
    struct dice dice = dice_make();
    struct error error;
    struct queue *queue = queue_open(*state, &error);

    for (int turn = 0; turn < MOST_TASKS; turn++)
        take_step(queue, model, &dice);
    queue_close(queue);
    queue = queue_open(*state, &error);

    json_object *tallies = queue_tallies(queue, &error);

    for (const char *const *status = (const char *[]){TASK_STATUSES, NULL}; *status; status++) {
        json_object *tasks = queue_list(queue, &(struct selection){.status = *status}, &error);
        size_t seen = 0;

        for (int64_t id = model->count; id > 0; id--)
            if (is(model, id, *status))
                assert_int_equal(json_int(json_at(tasks, seen++), "id"), id);
        assert_int_equal(json_count(tasks), seen);
        assert_int_equal(json_int(json_get(tallies, "status"), *status), seen);
        json_object_put(tasks);
    }
    check_samples(*state, model);
    for (int64_t id = 1; id <= model->count; id++)
        json_object_put(model->tasks[id].lease);
    json_object_put(tallies);
    queue_close(queue);
    free(model);
}

static void a_lease_runs_out_but_not_for_ever(void **state)
{
    struct error error;
    struct queue *queue = queue_open(*state, &error);
    int64_t id = submit(queue, 0, 1), attempts = 0;

    for (json_object *lease; (lease = queue_claim(queue, &error)); json_object_put(lease)) {
        assert_int_equal(json_int(lease, "attempts"), ++attempts);
        assert_null(queue_claim(queue, &error));
        database_begin(queue->database, DATABASE_WRITE);
        ROWS(queue->database, "renew", NUMBER(id), NUMBER(attempts), NUMBER(date_now() - 1));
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
    struct queue *queue = queue_open(*state, &error);
    uint8_t bytes[4096];
    char tlsh[TLSH_TEXT_BYTES];

    for (uint8_t file = 0; file < 3; file++) {
        for (size_t i = 0; i < (file == 1 ? 40 : sizeof bytes); i++)
            bytes[i] = (uint8_t)roll(&dice, 256);
        tlsh_hash(bytes, sizeof bytes, tlsh);
        submit(queue, file, 1);

        json_object *lease = queue_claim(queue, &error);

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

static void a_later_format_is_refused_and_a_lost_queue_reuses_no_number(void **state)
{
    struct error error;

    assert_int_equal(chdir(*state), 0);
    queue_close(queue_open(*state, &error));

    /* SQLite's header has user_version, big-endian, at offset 60. */
    int fd = open(DATABASE_FILE, O_WRONLY);

    assert_int_equal(pwrite(fd, &(char){DATABASE_FORMAT + 1}, 1, 63), 1);
    close(fd);
    assert_null(queue_open(*state, &error));
    assert_contains(error.message, "it has format 2");
    assert_true(unlink(DATABASE_FILE) == 0 && make_folders("tasks/41", &error));

    struct queue *queue = queue_open(*state, &error);

    assert_int_equal(submit(queue, 0, 1), 42);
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
        assert_true(fields_add_json(fields, &text, &error) || error.refused);
        if (!turn)
            assert_string_equal(json_compact(fields),
                                "{\"guest-time\":[\"5\"],\"env\":[\"A=true\"],\"tag\":[\" a, b\"]}");
        json_object_put(fields);
        buffer_free(&text);
        free((void *)bytes.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCRATCH(the_queue_agrees_with_a_naive_model),
        TEST_WITH_SCRATCH(a_lease_runs_out_but_not_for_ever),
        TEST_WITH_SCRATCH(a_changed_file_is_similar_and_a_stranger_is_not),
        TEST_WITH_SCRATCH(a_later_format_is_refused_and_a_lost_queue_reuses_no_number),
        cmocka_unit_test(damaged_options_are_read_or_refused)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
