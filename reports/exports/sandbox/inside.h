/* What the two formats share. CAPE's grew out of Cuckoo's, and is made from it here too. */
#pragma once

#include "reports/document/columns.h"
#include "reports/document/reading.h"
#include "reports/exports/sandbox/sandbox.h"

#define HASHES "crc32", "md5", "sha1", "sha512", "sha3_384", "ssdeep", "tlsh"

/* Adds a row with members of `from` under other names: each pair is theirs and ours. */
json_object *sandbox_add_row(json_object *list, json_object *from, const char *const *pairs);
#define ADD_ROW(list, from, ...) sandbox_add_row(list, from, (const char *[]){__VA_ARGS__, NULL})

/* Their reports are of one run, so the lists of an archive's other members join those of the worst. */
json_object *sandbox_flatten(json_object *tree);
/* As in "2031-04-01 09:30:00". */
json_object *sandbox_date(double seconds);
/* The pid of the process with that id, in a list. */
json_object *sandbox_pids(json_object *report, json_object *row);
/* Describes one of the report's files, which their archives have in `folder`. */
json_object *sandbox_describe_file(json_object *report, json_object *given, const char *folder);
/* The run's screenshots, in base64. */
json_object *sandbox_pictures(json_object *report);

/* These take a flattened report. */
json_object *cuckoo_describe_behaviour(json_object *report, double started);
json_object *cuckoo_describe_network(json_object *report, double started);
json_object *cuckoo_describe_alerts(json_object *report, double started);
json_object *cuckoo_describe(json_object *report);
json_object *cape_describe(json_object *report);
