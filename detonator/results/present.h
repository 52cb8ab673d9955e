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
/* For the tasks of one report. `later` is the object that may follow that, or NULL. */
bool present_run(const char *task, const char *folder, json_object *later, struct buffer *result,
                 struct error *error);
/* Whether that task reads more of a run than its report. */
bool present_needs_files(const char *task);
/* The path of the run's file with that hash, also if a member's run has it, as a new string; or NULL. */
char *present_find_content(const char *folder, const char *sha256);
/* The same as `present`, for input that is a file already. */
bool present_file(const char *task, int fd, struct buffer *result, bool *different, struct error *error);
/* Of the text of a report.json, or of a run's folder. Both return NULL with the reason. */
json_object *present_index(const struct buffer *report, struct error *error);
json_object *present_index_of(const char *folder, struct error *error);
