/* The analysis, as the supervisor sees it. Its arguments are the YARA files. It ends with MESSAGE_DONE. */
#pragma once

#include "common/jail/message.h"

/* The order of the descriptors that it is given. */
enum {
    ANALYSIS_RECORD,
    ANALYSIS_SAMPLE,
    ANALYSIS_EVENTS,
    ANALYSIS_CAPTURE,
    ANALYSIS_FILES
};

enum {
    ANALYSIS_WARNING = MESSAGE_OF_ROLE, /* a sentence about a rule file that was skipped */
    ANALYSIS_REFUSED,                   /* a sentence about why this is not evidence that it can read */
    ANALYSIS_JSON,                      /* more of report.json */
    ANALYSIS_PAGE,                      /* more of report.html */
    ANALYSIS_SUMMARY,                   /* more of the text for a terminal */
};
