/* The names in a run's folder, where detonation and analysis meet. docs/formats.md describes each. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define RUN_FORMAT 1

#define RUN_RECORD "run.json" /* written after the other evidence, so a folder that has it is whole */
#define RUN_INPUT "input"
#define RUN_SAMPLE RUN_INPUT "/sample"
#define RUN_ENTRY RUN_INPUT "/entry"    /* the member of an archive that ran */
#define RUN_DOCUMENTS "documents.jsonl" /* only if any was read */
#define RUN_EVENTS "events.jsonl"
#define RUN_CAPTURE "capture.pcap"
#define RUN_JOURNAL "simulated.jsonl" /* these two: only in the simulated mode */
#define RUN_KEYS "tls.keys"
#define RUN_CONSOLE "console.log"
#define RUN_DROPPED "dropped" /* in these six, a file's name is its SHA-256 */
#define RUN_ORIGINALS "originals"
#define RUN_MEMORY "memory"
#define RUN_SCREENS "screens"
#define RUN_STREAMS "streams"
#define RUN_UNPACKED "unpacked"
#define RUN_MEMBERS "members"
#define RUN_REPORT "report.json"
#define RUN_PAGE "report.html"

#define OUTCOME_COMPLETED "completed"
#define OUTCOME_TIMEOUT "timeout"
#define OUTCOME_NOT_EXECUTED "not_executed"
#define OUTCOME_GUEST_DOWN "guest_down"
#define OUTCOME_MONITOR_LOST "monitor_lost"

static inline bool run_is_content_folder(const char *name)
{
    return strcmp(name, RUN_DROPPED) == 0 || strcmp(name, RUN_ORIGINALS) == 0 ||
           strcmp(name, RUN_MEMORY) == 0 || strcmp(name, RUN_SCREENS) == 0 ||
           strcmp(name, RUN_STREAMS) == 0 || strcmp(name, RUN_UNPACKED) == 0;
}

static inline bool run_is_content_name(const char *name)
{
    return strlen(name) == 64 && strspn(name, "0123456789abcdef") == 64;
}
