#include "detonator/results/matrix.h"

#include "detonator/results/present.h"

struct matrix matrix_begin(void)
{
    struct matrix matrix = {.head = json_object_new_object()};

    json_set_int(matrix.head, "format", BATCH_FORMAT);
    json_set_int(matrix.head, "repeat", 0);
    json_set_array(matrix.head, "modes");
    return matrix;
}

void matrix_begin_sample(struct matrix *matrix, json_object *sample)
{
    matrix->sample = sample;
    json_set_array(sample, "runs");
    buffer_clear(&matrix->reports);
}

json_object *matrix_add_run(struct matrix *matrix, const char *net, const char *report, bool *was_read,
                            struct error *error)
{
    json_object *runs = json_member(matrix->sample, "runs"), *run = json_append_object(runs);
    int64_t repetition = 0;

    *was_read = report && present_add_report(&matrix->reports, report, error);
    if (!report)
        present_add_text(&matrix->reports, "");
    json_set_text(run, "net", net);
    FOR_EACH_ROW (row, runs)
        repetition += json_text_is(row, "net", net);
    json_set_int(run, "turn", repetition);
    if (repetition > json_int(matrix->head, "repeat"))
        json_set_int(matrix->head, "repeat", repetition);
    json_include_text(json_member(matrix->head, "modes"), net);
    return run;
}

static bool present_after(json_object *first, const struct buffer *rest, const char *task,
                          struct buffer *text, struct error *error)
{
    struct buffer documents = {0};

    present_add_text(&documents, json_compact(first));
    buffer_add(&documents, buffer_text(rest), rest->length);

    bool ok = present(task, &documents, text, NULL, error);

    buffer_free(&documents);
    return ok;
}

bool matrix_end_sample(struct matrix *matrix, struct error *error)
{
    bool ok = present_after(matrix->sample, &matrix->reports, PRESENTER_SAMPLE, &matrix->samples, error);

    buffer_add(&matrix->samples, "", 1);
    return ok;
}

bool matrix_write(const struct matrix *matrix, const char *form, struct buffer *text, struct error *error)
{
    return present_after(matrix->head, &matrix->samples, form, text, error);
}

void matrix_free(struct matrix *matrix)
{
    json_object_put(matrix->head);
    buffer_free(&matrix->reports);
    buffer_free(&matrix->samples);
}
