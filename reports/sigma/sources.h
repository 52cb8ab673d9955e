/* What rules can look at: the log sources and their fields. docs/rules.md describes them. */
#pragma once

#include "common/stored/json.h"

#define AUDITED_ARGUMENTS 64

enum source {
#define SOURCE(id, names) SOURCE_##id,
#include "reports/sigma/sources.def"
    SOURCES
};

enum field {
    FIELD_KEYWORDS, /* stands for every field */
#define FIELD(id, name, sources) FIELD_##id,
#include "reports/sigma/fields.def"
    FIELD_ARGUMENTS,                                        /* auditd's a0, a1 and so on */
    FIELD_UNRECORDED = FIELD_ARGUMENTS + AUDITED_ARGUMENTS, /* no fact has it */
    FIELDS
};

/* Takes a rule's `logsource`. The error says why nothing is recorded for it. */
bool source_find(json_object *logsource, enum source *source, struct error *error);
const char *source_name(enum source source);
/* Ignores case. SOURCES stands for any source. Returns false if the source has no such field. */
bool source_find_field(enum source source, const char *name, enum field *field);
/* Whether the field can ever have this value. Only some of auditd's records and Windows' events are made. */
bool source_may_have(enum field field, const char *value);
/* Its name, or NULL if it has none of its own. */
const char *field_name(enum field field);
/* Whether it has so few values that one says little about an event. */
bool field_is_coarse(enum field field);

/* A value, or each of an array of them, so that one and many read alike. */
size_t one_or_many_count(json_object *value);
json_object *one_or_many_at(json_object *value, size_t index);
