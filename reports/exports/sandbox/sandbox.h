/* A report as Cuckoo 2 and CAPE write theirs, as far as their consumers read it. Simulated hosts and files
 * are left out. */
#pragma once

#include "reports/exports/exports.h"

exporter export_cuckoo, export_cape;
/* What CAPE's route for indicators gives. */
exporter export_cape_indicators;
/*
 * These say what the archives of each hold, as {entries[]}. Each has a `name`, and a `text`, a picture in
 * `base64`, or the `sha256` of one of the run's files.
 */
exporter export_cuckoo_archive, export_cape_archive;

/* Gives the sample and each file in the report the further hashes that both have. `fetch` may fail. */
void sandbox_add_hashes(json_object *report, bool (*fetch)(const char *sha256, struct cursor *bytes));
