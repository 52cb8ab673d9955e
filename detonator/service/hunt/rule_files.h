/* The rule files of a hunt: checking them, carrying them through the API, and keeping them. */
#pragma once

#include "common/stored/json.h"
#include "detonator/results/rule_plan.h"
#include "detonator/service/storage/storage.h"

/* `tried`, here and below, is a plan with only those files. Gives the catalogue of `rules list`, unless a
 * rule is broken. */
json_object *rule_files_check(const struct buffer *tried, struct error *error);

/* The catalogue of these files, whatever is wrong with them. */
json_object *rule_files_list(const struct buffer *tried, struct error *error);
/* {kind, rule, name, title, level, author, file, line} for each of a catalogue's rules, which may be NULL. */
json_object *rule_files_rows(json_object *catalogue);
/* What rule_files_unpack takes. Returns NULL with the reason. */
json_object *rule_files_pack(const struct buffer *tried, struct error *error);

/* Writes each {name, kind, text} into a new folder, and adds it to `tried`. `kind` is sigma or yara. */
bool rule_files_unpack(json_object *files, const char *folder, struct buffer *tried, struct error *error);

/*
 * Adds to today's `plan` each file that it does not have under any name. When `keeping`, each such file is
 * also kept in the storage, in place of an earlier version, or else the next analysis would take its
 * findings away again. Each of the `rows` whose file is added gains the path that it is `kept` under.
 */
bool rule_files_add(struct buffer *plan, const struct buffer *tried, json_object *rows,
                    struct storage *storage, bool keeping, struct error *error);
