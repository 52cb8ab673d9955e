/* Has the presenter role export or compare finished reports. */
#pragma once

#include "common/stored/json.h"
#include "reports/presenter/role.h"

/* Appends a run's report.json as one document. `path` is the run's folder, or the file itself. */
bool present_add_report(struct buffer *documents, const char *path, struct error *error);
void present_add_text(struct buffer *documents, const char *json);

/* `different` may be NULL. */
bool present(const char *task, const struct buffer *documents, struct buffer *result, bool *different,
             struct error *error);
/* The same, for input that is a file already. */
bool present_file(const char *task, int fd, struct buffer *result, bool *different, struct error *error);
/* Of the text of a report.json, or of a run's folder. Both return NULL with the reason. */
json_object *present_index(const struct buffer *report, struct error *error);
json_object *present_index_of(const char *folder, struct error *error);
