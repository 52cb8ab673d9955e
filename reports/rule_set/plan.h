/* A plan tells the analysis what to load. Each entry is one of these letters, a value and a NUL. */
#pragma once

enum plan_entry {
    PLAN_YARA = 'y', /* these four: a file */
    PLAN_SURICATA = 'n',
    PLAN_SIGMA = 's',
    PLAN_WELL_KNOWN = 'w',
    PLAN_SILENCE = 'q',   /* a rule's id, name or title */
    PLAN_WEIGHT = 'g',    /* hundredths, a space, and a rule, a file or a folder */
    PLAN_EXTRACTOR = 'x', /* a folder that the user named, a newline, and a Python file's path below it */
    PLAN_CACHE = 'c',     /* a folder for compiled rules */
    PLAN_EXPLAIN = 'e',   /* a rule; the summary then says why it does or does not match */
    PLAN_LIST = 'l',      /* the JSON and the summary then list the rules */
    PLAN_SEARCH = 'h', /* it then takes one run after another, and says only whether a rule may match each */
};
