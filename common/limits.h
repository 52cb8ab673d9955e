/* Every bound on what a guest or a submitter can make us hold. docs/limits.md lists them for users. */
#pragma once

#define KIB 1024UL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Input */
#define LIMIT_SAMPLE_BYTES (1 * GIB)
#define LIMIT_ARGUMENT_BYTES (32 * KIB) /* one argument or variable given to the sample */
#define LIMIT_COMMAND_BYTES (30 * KIB)  /* a Windows command line */
#define LIMIT_UNPACKED_BYTES (1 * GIB)  /* of all members of an archive, nested ones too */
#define LIMIT_MEMBERS 2000
#define LIMIT_NESTING 5
#define LIMIT_ENTRIES 8            /* members that are run */
#define LIMIT_LEADS 4              /* links that are followed */
#define LIMIT_GUESTS 16            /* for all of those, and what they give */
#define LIMIT_MBOX_MAILS 100000    /* that become samples of their own */
#define LIMIT_PACKAGE_FILES 100000 /* that are looked at or scanned */
#define LIMIT_SUPPLIES 400 /* dependencies that go into the guest, and names that one package asks for */
#define LIMIT_SUPPLIES_BYTES (256 * MIB)
#define LIMIT_EXPORTS 32 /* of a shared object, that are called */
#define LIMIT_URL_BYTES 8000
#define LIMIT_HINTS_BYTES                                                                                    \
    (16 * KIB)              /* of documents' words, which are tried on an archive that a page gives */
#define LIMIT_PASSWORDS 300 /* with the words of a mail */
#define LIMIT_RULE_FILE_BYTES (64 * MIB)
#define LIMIT_RULE_CACHE_BYTES (1024 * MIB)

/* Of one document */
#define LIMIT_DOCUMENT_FILES 20000 /* in a package */
#define LIMIT_DOCUMENT_PART_BYTES (256 * MIB)
#define LIMIT_DOCUMENT_DEPTH 32
#define LIMIT_DOCUMENT_PAGES 2000
#define LIMIT_DOCUMENT_LINKS 1000
#define LIMIT_DOCUMENT_PARTS 500 /* scripts, macros, objects and forms */
#define LIMIT_DOCUMENT_CODE_BYTES (2 * MIB)
#define LIMIT_DOCUMENT_TEXT_BYTES (16 * KIB) /* that are kept; all of it is searched for links */
#define LIMIT_DOCUMENT_PICTURES 2
#define LIMIT_PICTURED_DOCUMENTS 20  /* these two are for a whole submission */
#define LIMIT_FACTS_BYTES (32 * MIB) /* after which no further document is read */

/* In the guest */
#define LIMIT_SCRATCH_BYTES                                                                                  \
    (4 * GIB) /* its scratch disk; also the most that a role writes to a temporary file */
#define LIMIT_PATH_BYTES 4096
#define LIMIT_ARGV_BYTES 16384
#define LIMIT_OUTPUT_BYTES (64 * KIB) /* each of standard output and standard error */
#define LIMIT_COMPLAINTS 2000         /* writes of one interpreter to its standard error */
#define LIMIT_COMPLAINT_BYTES 512
#define LIMIT_SCRIPT_BYTES (1 * MIB) /* of one text that an interpreter evaluates */
#define LIMIT_SCRIPTS_BYTES (16 * MIB)
#define LIMIT_SCRIPT_EVENTS 5000 /* each of short texts, longer ones, and built-in commands */
#define LIMIT_SLEEPS_FOLLOWED 8  /* of one length; with more, it is a loop */
#define LIMIT_RING_BYTES (8 * MIB)
#define LIMIT_JOB_THREADS 1024
#define LIMIT_RESERVED_BYTES (128 * MIB) /* of its memory, for the kernel, the services and the agent */
#define LIMIT_DROPPED_FILES 2000
#define LIMIT_DROPPED_PROGRAMS 500 /* beyond those */
#define LIMIT_INSTALLED_FILES 1000 /* beyond those too, that a package manager writes */
#define LIMIT_INSTALLED_BYTES (48 * MIB)
#define LIMIT_NOTICES 2000 /* from the package driver */
#define LIMIT_NOTICE_BYTES 4096
#define LIMIT_DROPPED_VERSIONS 8 /* of one file, besides its last */
#define LIMIT_DROPPED_FILE_BYTES (32 * MIB)
#define LIMIT_DROPPED_BYTES (192 * MIB)
#define LIMIT_ORIGINALS 200
#define LIMIT_DIFF_BYTES (256 * KIB) /* of each text that is compared */
#define LIMIT_DUMPS 32
#define LIMIT_DUMP_BYTES (32 * MIB)
#define LIMIT_DUMPS_BYTES (128 * MIB)
#define LIMIT_LOADED 64 /* Windows programs that were only in memory */
#define LIMIT_LOADED_BYTES (64 * MIB)
#define LIMIT_CALLS_OF_ONE 500 /* calls of one Windows function by one process */
#define LIMIT_CALL_TEXT_BYTES 512
#define LIMIT_CALL_DATA_BYTES 64 /* of an argument that is no text */
#define LIMIT_WINE_MESSAGES 20000
#define LIMIT_SCREENS 4
#define LIMIT_SCREEN_SIDE 1280 /* pixels */
#define LIMIT_SCREENS_BYTES (32 * MIB)
#define LIMIT_OBTAINED 32 /* files and commands that a page or a macro gives */
#define LIMIT_OBTAINED_BYTES (96 * MIB)
#define LIMIT_LEAST_MEMORY_BYTES (512 * MIB)
#define LIMIT_MOST_MEMORY_BYTES (64 * GIB)
#define LIMIT_TOUCHED_BYTES (2 * GIB) /* of its RAM, unless its image or the operator says otherwise */
#define LIMIT_SEED 999999999
#define LIMIT_REBOOTS 2
#define LIMIT_CARRIED_BYTES (256 * MIB) /* of changes to its disk, across a reboot */

/* Live guests */
#define LIMIT_LIVE_SESSIONS 8 /* commands, shells and copies at once */
#define LIMIT_LIVE_CLIENTS 32
#define LIMIT_LIVE_ACTS 1000 /* of the analyst's, and again their commands, that a report lists */
#define LIMIT_SCROLLBACK_BYTES (256 * KIB)
#define LIMIT_STATE_BYTES (64 * MIB) /* of a machine's devices */
#define LIMIT_SNAPSHOT_VARIANTS 6    /* of one image on one engine, besides the usual machine's */

/* What the host accepts of those, which an agent that keeps to them never reaches */
#define LIMIT_CONTENT_BYTES (32 * MIB)
#define LIMIT_CONTENTS                                                                                       \
    (LIMIT_DROPPED_FILES + LIMIT_DROPPED_PROGRAMS + LIMIT_ORIGINALS + LIMIT_DUMPS + LIMIT_LOADED +           \
     LIMIT_SCREENS + LIMIT_OBTAINED + LIMIT_INSTALLED_FILES)
#define LIMIT_CONTENTS_BYTES                                                                                 \
    (LIMIT_DROPPED_BYTES + LIMIT_ORIGINALS * LIMIT_DIFF_BYTES + LIMIT_DUMPS_BYTES + LIMIT_LOADED_BYTES +     \
     LIMIT_SCREENS_BYTES + LIMIT_OBTAINED_BYTES + LIMIT_INSTALLED_BYTES)

/* The simulated internet and the lab */
#define LIMIT_SESSIONS 200 /* open at once; the one that has been silent longest makes room */
#define LIMIT_SESSION_INPUT_BYTES (64 * KIB) /* of a line or a message that is not yet whole */
#define LIMIT_QUEUED_BYTES (256 * MIB)       /* of answers that the guest has yet to take */
#define LIMIT_SIMULATED_NAMES 50000          /* that are sure of an address of their own */
#define LIMIT_CLEAR_TEXT_BYTES (64 * MIB)
#define LIMIT_MARKED_STAND_INS 10000 /* that differ by their URL */
#define LIMIT_STREAMS 4000
#define LIMIT_JOURNAL_BYTES (16 * MIB) /* each of simulated.jsonl and tls.keys */
#define LIMIT_RESPONSES_FILE_BYTES (1 * MIB)
#define LIMIT_RESPONSES_BYTES (32 * MIB) /* of the files that it names */
#define LIMIT_SENT_RESPONSES_BYTES (LIMIT_RESPONSES_FILE_BYTES + LIMIT_RESPONSES_BYTES)
#define LIMIT_REPLAY_BYTES (512 * MIB) /* of the captures and streams of a run that is replayed */
#define LIMIT_REPLAYED_EXCHANGES 20000
#define LIMIT_BLOCKED_RANGES 1024

/* Evidence */
#define LIMIT_EVENT_BYTES (128 * MIB)
#define LIMIT_CAPTURE_BYTES (64 * MIB)
#define LIMIT_CONSOLE_BYTES (1 * MIB)
#define LIMIT_CLOCK_PAIRS 20000

/* Report */
#define LIMIT_REPORT_PROCESSES 5000
#define LIMIT_REPORT_FORKS 2000
#define LIMIT_REPORT_REPEATS 100   /* processes with one program and the same arguments */
#define LIMIT_REPORT_ACTIONS 300   /* of each kind */
#define LIMIT_REPORT_STRINGS 100   /* with an address, and again with a path or a command */
#define LIMIT_REPORT_NEW_DIFFS 100 /* for new files in temporary folders, and again for those outside */
#define LIMIT_REPORT_DIFF_BYTES (16 * KIB)
#define LIMIT_REPORT_FILES 10000 /* of changed paths, and again of those only looked at */
#define LIMIT_REPORT_REGISTRY 5000
#define LIMIT_REPORT_CALLS 10000
#define LIMIT_REPORT_CALLS_OF_ONE 100 /* different ones, of one function by one process */
#define LIMIT_REPORT_COMMANDS 100     /* found without running them */
#define LIMIT_REPORT_COMMAND_BYTES (8 * KIB)
#define LIMIT_REPORT_SCRIPTS 1000
#define LIMIT_REPORT_SCRIPT_BYTES (64 * KIB)
#define LIMIT_REPORT_SCRIPTS_BYTES (2 * MIB) /* past this, each has only its start */
#define LIMIT_REPORT_LEAKS 200
#define LIMIT_UNWRAPPED_BYTES (512 * MIB) /* that are searched for markers, counting each decoding */
#define LIMIT_UNWRAPPED_PART_BYTES (64 * MIB)
#define LIMIT_UNWRAPPING 6 /* encodings, one inside another */
#define LIMIT_MEMORY_INDICATORS 100
#define LIMIT_EXTRACTIONS 16
#define LIMIT_CONFIG_BYTES (1 * MIB)
#define LIMIT_ALERTS_BYTES (32 * MIB) /* of what Suricata writes */
#define LIMIT_LINKED_ACTS 200         /* of one rule, that a chain can be made of */
#define LIMIT_REPORT_CONNECTIONS 5000
#define LIMIT_REPORT_NAMES 2000     /* for one address */
#define LIMIT_REPORT_SCAN_ROWS 50   /* of one process's addresses on a port, or ports on an address */
#define LIMIT_REPORT_EXCHANGES 2000 /* in each list of DNS, HTTP, TLS, mail, IRC or FTP */
#define LIMIT_REPORT_PAYLOAD_BYTES 256
#define LIMIT_REPORT_BODY_BYTES (4 * KIB)
#define LIMIT_REPORT_ITEMS 100 /* headers, answers, recipients or commands in one row */
#define LIMIT_TRANSFERS 1000
#define LIMIT_TRANSFERS_BYTES (128 * MIB)
#define LIMIT_REPORT_FILE_PROCESSES 32 /* processes named for one path, and paths for one content */
#define LIMIT_REPORT_EVIDENCE 10       /* events cited for one rule */
#define LIMIT_REPORT_INDICATORS 2000
#define LIMIT_MEMBER_ROWS 500          /* of each list of a member's, in the report of its archive */
#define LIMIT_CORRELATED_MATCHES 50000 /* of one rule */
#define LIMIT_SEARCHED_RUNS 100        /* by one process of a hunt, which one of them may have taken over */
#define LIMIT_BODIES 4000              /* network texts that are scanned but are no files */
#define LIMIT_BODY_BYTES (64 * KIB)
#define LIMIT_BATCH_DIFFERENCES 200        /* for one sample */
#define LIMIT_SIMILARITY_BYTES (128 * MIB) /* of a file that gets a TLSH and an ssdeep, which are slow */
#define LIMIT_REPORT_BYTES (512 * MIB)

/* The service */
#define LIMIT_CONNECTIONS 256
#define LIMIT_CALLERS (2 * LIMIT_CONNECTIONS) /* with those that have been cut, and take a moment to go */
#define LIMIT_HEADER_BYTES (32 * KIB)
#define LIMIT_FIELD_BYTES (256 * KIB) /* all of a request but its files; also a NAME.detonate.json */
#define LIMIT_FIELD_VALUES 1000
#define LIMIT_REQUEST_FILES 1000
#define LIMIT_BATCH_TASKS 4000
#define LIMIT_BATCH_UPLOADS 8 /* times max-upload, for one batch */
#define LIMIT_TAGS 32
#define LIMIT_LABEL_BYTES 255 /* a file's name, a tag or a token's name */
#define LIMIT_REFERENCE_BYTES 4096
#define LIMIT_COMMENT_BYTES 4096       /* also of the reason for overruling */
#define LIMIT_COMMENTS 1000            /* and rulings, on one task */
#define LIMIT_PROVIDER_BYTES (1 * MIB) /* of an answer from the OpenID provider */
#define LIMIT_PAGE_ROWS 1000
#define LIMIT_INDEX_TERMS 4000 /* of one report */
#define LIMIT_INDEX_ROWS 100   /* of each list of behaviour that gives terms */
#define LIMIT_TERM_BYTES 256
#define LIMIT_INDEX_BYTES (16 * MIB)
#define LIMIT_LIVE_PROCESSES 500
#define LIMIT_LIVE_BYTES (16 * MIB) /* of events.jsonl */
#define LIMIT_FAILURES 3            /* of one task */
#define LIMIT_INTERRUPTIONS 25

/* Real time, in seconds */
#define LIMIT_RUN_SECONDS 604800 /* the most that --timeout and --guest-time take */
#define LIMIT_BOOT_SECONDS 900
#define LIMIT_SILENCE_SECONDS 20 /* without a word from the agent */
#define LIMIT_START_SECONDS 600  /* for it to take the files and start the sample */
#define LIMIT_STOP_SECONDS 120   /* for it to send what is left after it is told to stop */
#define LIMIT_REPLY_SECONDS 5    /* for which a datagram to the lab may be answered, before time is skipped */
#define LIMIT_PERSISTENCE_SECONDS 86400 /* of guest time, for a first firing or a waking */
#define LIMIT_ROLE_SECONDS 60           /* for a role to start or answer */
#define LIMIT_INTAKE_SECONDS 120
#define LIMIT_GUESSING_SECONDS 60 /* of those, for trying passwords with 7-Zip */
#define LIMIT_DOCUMENT_SECONDS 20 /* of the processor, for one document */
#define LIMIT_READING_SECONDS 60  /* of intake's, after which no further document is read */
#define LIMIT_EXTRACTOR_SECONDS 10
#define LIMIT_DETECTOR_SECONDS 180
#define LIMIT_RETRY_SECONDS 900 /* the longest --timeout that a retry gets */
#define LIMIT_SCAN_SECONDS 30
#define LIMIT_SCANS_SECONDS 120
#define LIMIT_SIGMA_SECONDS 90
#define LIMIT_ANALYSIS_SECONDS 300
