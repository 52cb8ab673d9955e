/* Every bound on what a guest or a submitter can make us hold. docs/limits.md lists them for users. */
#pragma once

#define KIB 1024UL
#define MIB (1024 * KIB)

/* Input */
#define LIMIT_SAMPLE_BYTES (128 * MIB)
#define LIMIT_ARGUMENT_BYTES (32 * KIB) /* one argument or variable given to the sample */
#define LIMIT_RULE_FILE_BYTES (64 * MIB)

/* In the guest */
#define LIMIT_PATH_BYTES 4096
#define LIMIT_ARGV_BYTES 16384
#define LIMIT_OUTPUT_BYTES (64 * KIB) /* each of standard output and standard error */
#define LIMIT_RING_BYTES (8 * MIB)

/* Evidence */
#define LIMIT_FILE_EVENT_BYTES (96 * MIB) /* past this, events.jsonl takes no more events about files */
#define LIMIT_EVENT_BYTES (128 * MIB)
#define LIMIT_CAPTURE_BYTES (64 * MIB)
#define LIMIT_CONSOLE_BYTES (1 * MIB)
#define LIMIT_CLOCK_PAIRS 4096

/* Report */
#define LIMIT_REPORT_PROCESSES 5000
#define LIMIT_REPORT_FILES 10000 /* of changed paths, and again of those only looked at */
#define LIMIT_REPORT_CONNECTIONS 5000
#define LIMIT_REPORT_NAMES 2000
#define LIMIT_REPORT_FILE_PROCESSES 32 /* processes named for one file */
#define LIMIT_REPORT_BYTES (512 * MIB)

/* Real time, in seconds */
#define LIMIT_RUN_SECONDS 604800 /* the most that --timeout and --guest-time take */
#define LIMIT_BOOT_SECONDS 900
#define LIMIT_SILENCE_SECONDS 20 /* without a word from the agent */
#define LIMIT_ROLE_SECONDS 60    /* for a role to start or answer */
#define LIMIT_SCAN_SECONDS 30
#define LIMIT_ANALYSIS_SECONDS 300
