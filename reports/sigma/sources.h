/* What rules can look at: the log sources, their fields, and one event of them. docs/rules.md lists them. */
#pragma once

#include "common/stored/json.h"

enum source {
    SOURCE_PROCESS,
    SOURCE_ACTION,
    SOURCE_FILE_EVENT,
    SOURCE_FILE_CONTENT,
    SOURCE_FILE_DELETE,
    SOURCE_FILE_RENAME,
    SOURCE_FILE_CHANGE,
    SOURCE_FILE_ACCESS,
    SOURCE_CONNECTION,
    SOURCE_LISTEN,
    SOURCE_SCAN,
    SOURCE_DNS,
    SOURCE_HTTP,
    SOURCE_AUDITD,
    SOURCE_REGISTRY_EVENT,
    SOURCE_REGISTRY_SET,
    SOURCE_REGISTRY_ADD,
    SOURCE_REGISTRY_DELETE,
    SOURCE_REGISTRY_RENAME,
    SOURCE_SCRIPT,
    SOURCES
};

/* A field holds a string of raw bytes, or an array of them of which any may match. */
struct fact {
    enum source source;
    json_object *fields;
    json_object *actor;    /* the fields of the process, which all its facts share; may be NULL */
    json_object *evidence; /* {text, process, t, ref}, as the report cites it */
    bool *undecided;       /* may be NULL; is set when a regular expression gives up on it */
};

/* NULL if the fact lacks it. */
json_object *fact_get(const struct fact *fact, const char *field);
/* Its first value, or "". */
const char *fact_text(const struct fact *fact, const char *field);
/* Another reference to the same fields. */
struct fact fact_share(const struct fact *fact);
/* A copy with `other` wherever a field has `text`. */
struct fact fact_replace(const struct fact *fact, const char *text, const char *other);
void fact_release(struct fact *fact);

/* Takes a rule's `logsource`. The error says why nothing is recorded for it. */
bool source_find(json_object *logsource, enum source *source, struct error *error);
const char *source_name(enum source source);
/* The field's own spelling as a new string, or NULL if the source has none like it. */
char *source_field(enum source source, const char *name);
/* Whether the field can ever have this value. Only some of auditd's records are made. */
bool source_may_have(enum source source, const char *field, const char *value);

/* A value, or each of an array of them, so that one and many read alike. */
size_t one_or_many_count(json_object *value);
json_object *one_or_many_at(json_object *value, size_t index);
