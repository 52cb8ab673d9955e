/*
 * Reads and checks Sigma files, and sums up each rule in a few texts, each ended by a NUL. Summaries are what
 * the cache holds, so that thousands of rules load without one being parsed.
 */
#pragma once

#include "common/buffer.h"

enum summary_part {
    SUMMARY_DIGEST, /* of its file's text, for the first rule of a file */
    SUMMARY_PLACE,
    SUMMARY_ID,
    SUMMARY_NAME,
    SUMMARY_TITLE,
    SUMMARY_LEVEL,
    SUMMARY_PRODUCT,
    SUMMARY_KIND,   /* a letter of enum rule_kind */
    SUMMARY_SOURCE, /* a letter from 'a' on */
    SUMMARY_PROBLEM,
    SUMMARY_GUARDS, /* empty if it must be tried on every fact */
    SUMMARY_JSON,
    SUMMARY_PARTS
};

enum rule_kind {
    RULE_DETECTION = 'd',
    RULE_CORRELATION = 'c',
    RULE_UNSUPPORTED = 'u',
    RULE_BROKEN = 'b',
    RULE_BAD_YAML = 'y' /* its problem starts with the line's number */
};

void summary_add_file(struct buffer *summaries, const char *path, struct buffer *text);
void summary_add_unreadable(struct buffer *summaries, const char *path, const char *reason);
