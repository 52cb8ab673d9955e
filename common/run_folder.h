/* The names in a run's folder, where detonation and analysis meet. docs/formats.md describes each. */
#pragma once

#define RUN_FORMAT 1

#define RUN_RECORD "run.json" /* written after the other evidence, so a folder that has it is whole */
#define RUN_INPUT "input"
#define RUN_SAMPLE RUN_INPUT "/sample"
#define RUN_EVENTS "events.jsonl"
#define RUN_CAPTURE "capture.pcap"
#define RUN_CONSOLE "console.log"
#define RUN_REPORT "report.json"
#define RUN_PAGE "report.html"

#define OUTCOME_COMPLETED "completed"
#define OUTCOME_TIMEOUT "timeout"
#define OUTCOME_NOT_EXECUTED "not_executed"
#define OUTCOME_GUEST_DOWN "guest_down"
#define OUTCOME_MONITOR_LOST "monitor_lost"
