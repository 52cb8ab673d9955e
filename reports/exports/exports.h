/* A report in the formats of other tools. Each depends only on report.json, so it is repeatable. */
#pragma once

#include "common/stored/json.h"

typedef void exporter(struct buffer *text, json_object *report);

exporter export_stix, export_misp, export_csv, export_navigator, export_sarif;

/* Makes the report say what an analyst ruled: {verdict, score, by, reason, time}. Does nothing with NULL. */
void export_overrule(json_object *report, json_object *ruling);

struct uuid {
    char text[37];
};

/* Version 5, from the run's identity and the two words. */
struct uuid export_uuid(json_object *report, const char *kind, const char *value);
/* Version 5, in a namespace of sixteen bytes. */
struct uuid export_uuid_in(const char *namespace, const char *name);
/* Takes over the document. */
void export_json(struct buffer *text, json_object *document);
/* The verdict's sentences as one new string. */
char *export_summary(json_object *report);
