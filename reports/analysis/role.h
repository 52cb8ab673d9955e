/*
 * The analysis, as the supervisor sees it. Its arguments are the YARA files. Files that it finds in the
 * capture come as MESSAGE_CONTENT. It ends with MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"

/* The order of the descriptors that it is given. */
enum {
    ANALYSIS_RECORD,
    ANALYSIS_SAMPLE,
    ANALYSIS_EVENTS,
    ANALYSIS_CAPTURE,
    ANALYSIS_ENTRY,    /* the sample again, unless a member of it ran */
    ANALYSIS_JOURNAL,  /* empty if the run has none */
    ANALYSIS_SIBLINGS, /* a JSON object: by folder, the verdicts of the other members that ran */
    ANALYSIS_FILES
};

enum {
    ANALYSIS_WARNING = MESSAGE_OF_ROLE, /* a sentence about a rule file that was skipped */
    ANALYSIS_REFUSED,                   /* a sentence about why this is not evidence that it can read */
    ANALYSIS_JSON,                      /* more of report.json */
    ANALYSIS_PAGE,                      /* more of report.html */
    ANALYSIS_SUMMARY,                   /* more of the text for a terminal */
    ANALYSIS_STANDING,                  /* a struct standing */
    ANALYSIS_FETCH, /* "FOLDER/SHA256"; answered by the same type, with that file's descriptor if it exists */
};

/* For finding the worst of an archive's members: by `label`, then `score`, then `activity`. */
struct standing {
    uint32_t label; /* an index into ANALYSIS_LABELS */
    uint32_t score, activity;
    uint32_t member; /* the number of the one that ran, or 0 */
};

#define ANALYSIS_LABELS "clean", "inconclusive", "suspicious", "malicious"
