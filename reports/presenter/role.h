/*
 * The presenter, which makes other things of finished reports. Its argument is the task. Its one descriptor
 * has JSON documents, each followed by a NUL; an empty one stands for null. It ends with MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"

/* These are tasks of one report, which an object may follow: an analyst's `ruling`, and when that last
 * `changed`. */
#define PRESENTER_FORMATS "stix", "misp", "csv", "cuckoo", "cape", "navigator", "sarif"
#define PRESENTER_FORMATS_IN_WORDS "stix, misp, csv, cuckoo, cape, navigator or sarif"
#define PRESENTER_CUCKOO_ARCHIVE "cuckoo-archive" /* these three: see exports/sandbox/sandbox.h */
#define PRESENTER_CAPE_ARCHIVE "cape-archive"
#define PRESENTER_CAPE_INDICATORS "cape-indicators"
#define PRESENTER_DIFF "diff" /* these two: of two reports */
#define PRESENTER_DIFF_JSON "diff-json"
#define PRESENTER_SAMPLE "sample" /* of a batch's sample, and then the report of each of its runs */
#define PRESENTER_BATCH_JSON                                                                                 \
    "batch-json" /* these three: of the batch's head, and then each completed sample */
#define PRESENTER_BATCH_PAGE "batch-page"
#define PRESENTER_BATCH_SUMMARY "batch-summary"
#define PRESENTER_INDEX "index" /* of one report: what the service's queue keeps; see output/index.h */
#define PRESENTER_LIVE "live"   /* its descriptor is an events.jsonl that may be growing; see output/live.h */
#define PRESENTER_PAGE "page"   /* these two: of a query and a report; see output/excerpts.h */
#define PRESENTER_FIND "find"

enum {
    PRESENTER_TEXT = MESSAGE_OF_ROLE, /* more of the result */
    PRESENTER_DIFFERENT,              /* the two reports differ */
    PRESENTER_REFUSED,                /* a sentence about why a report cannot be read */
    PRESENTER_FETCH, /* a SHA-256; answered by the same type, with that file's descriptor if the run has it */
};
