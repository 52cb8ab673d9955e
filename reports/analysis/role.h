/*
 * The analysis, as the supervisor sees it. Files that it finds in the
 * capture come as MESSAGE_CONTENT. It ends with MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"
#include "common/platform.h"
#include "reports/rule_set/plan.h"

/* It is given the first, and is sent the others in this order as ANALYSIS_EVIDENCE once there is a run. */
enum {
    ANALYSIS_PLAN, /* with PLAN_LIST, the only one */
    ANALYSIS_RECORD,
    ANALYSIS_SAMPLE,
    ANALYSIS_EVENTS,
    ANALYSIS_CAPTURE,
    ANALYSIS_ENTRY,     /* the sample again, unless a member of it ran */
    ANALYSIS_JOURNAL,   /* empty if the run has none */
    ANALYSIS_DOCUMENTS, /* likewise */
    ANALYSIS_SIBLINGS,  /* a JSON object: by folder, the findings of the other members that ran; or empty */
    ANALYSIS_EARLIER,   /* the report that this one replaces; or empty */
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
    ANALYSIS_EVIDENCE,  /* to it: a descriptor */
    ANALYSIS_FINDINGS,  /* more of a JSON object, for the siblings of a member that is weighed */
    ANALYSIS_MAY_MATCH, /* with PLAN_SEARCH, before the MESSAGE_DONE that ends each run */
    ANALYSIS_EXTRACT, /* a file of the run, a newline and a PLAN_EXTRACTOR; answered with a descriptor of JSON
                       */
    ANALYSIS_CAPTURE_PART, /* more of a capture */
    ANALYSIS_DETECT,       /* of that capture; answered with a descriptor of lines of JSON, or of one with an
                              `error` */
};

/* For finding the worst of an archive's members: by `label`, then `score`, then `activity`. */
struct standing {
    uint32_t label; /* an index into ANALYSIS_LABELS */
    uint32_t score, activity;
    uint32_t member; /* the number of the one that ran, or 0 */
    struct want want;
};

#define ANALYSIS_LABELS "clean", "inconclusive", "suspicious", "malicious"
