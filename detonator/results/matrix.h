/* A batch's results: each sample's runs, compared across network modes. The command and the API use it. */
#pragma once

#include "common/stored/json.h"

#define BATCH_FORMAT 1

struct matrix {
    json_object *head, *sample;
    struct buffer reports, samples; /* of this sample's runs; and the samples before it, compared */
};

struct matrix matrix_begin(void);
/* `sample` has its name, path and sha256. Its runs follow, and then matrix_end_sample. */
void matrix_begin_sample(struct matrix *matrix, json_object *sample);
/*
 * `report` is a run's folder or its report.json, or NULL if it has none. Returns the run's row, for the
 * caller to give a status, a reason and a folder. `was_read` is false, with the reason, if the report cannot
 * be read.
 */
json_object *matrix_add_run(struct matrix *matrix, const char *net, const char *report, bool *was_read,
                            struct error *error);
bool matrix_end_sample(struct matrix *matrix, struct error *error);
/* `form` is one of PRESENTER_BATCH_*. */
bool matrix_write(const struct matrix *matrix, const char *form, struct buffer *text, struct error *error);
void matrix_free(struct matrix *matrix);
