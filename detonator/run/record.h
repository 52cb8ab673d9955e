/* The part of run.json that is known before the guest starts. */
#pragma once

#include "common/stored/store.h"
#include "detonator/run/execution.h"

json_object *record_begin(const struct execution *execution, const char *engine);
/* Marks it as that of a run which the appliance could not finish. */
void record_failure(json_object *record, bool has_other_members);
/* Lists the members. Call it after the last run, since each may add some. */
void record_add_tree(json_object *record, const struct archive *archive);
void record_set_entry(json_object *record, const struct archive *archive, const struct archive_member *member,
                      const char *type);
/* Sets those of a record's `options` that a guest can change when it is restored. */
void record_set_conditions(json_object *options, const struct run_request *request);
