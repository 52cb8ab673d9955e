/* Turns hostile bytes into text. */
#pragma once

#include "common/buffer.h"

#define TEXT_BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * Appends the bytes as valid UTF-8 with no NUL. Each byte that cannot stand becomes \xNN, and so does
 * a backslash that would read as such an escape, so text_unescape recovers the bytes exactly.
 */
void text_escape(struct buffer *text, const void *bytes, size_t length);
void text_unescape(struct buffer *bytes, const char *text);
/* The same as a new string, for a text that cannot stand for a NUL. */
char *text_unescaped(const char *text);

/* Appends one line that is safe on a terminal: controls and direction marks become \xNN too. */
void text_for_terminal(struct buffer *line, const char *text);

/* Appends UTF-16 as UTF-8. Half of a pair becomes U+FFFD. */
void text_add_utf16(struct buffer *text, struct cursor units, bool big_endian);

/* Converts a file in UTF-16 with a byte order mark, as PowerShell saves them. Returns whether it was one. */
bool text_convert_utf16(struct buffer *text);

/* Changes each CR that no LF follows into an LF, for parsers that would see one long line. */
void text_end_lines_with_lf(struct buffer *text);

/* For settings that a person typed: also drops a byte order mark, and makes no-break spaces plain. */
void text_tidy_typed(struct buffer *text);

/* The last line that is not blank, as a new string. */
char *text_last_line(const char *text);

/* Appends the template. `fill` stands in for each {{slot}}, and is given the text from the slot's name on. */
void text_fill(struct buffer *text, const char *template,
               void (*fill)(struct buffer *text, const char *slot, void *context), void *context);

/* Whether the text fits a pattern in which "*" stands for anything. Ignores the case of ASCII letters. */
bool text_fits(const char *text, const char *pattern);
/* The patterns are separated by spaces. */
bool text_fits_any(const char *text, const char *patterns);

/* A new string without the quotes around it, if it has a pair. */
char *text_unquote(const char *text);

/* Makes its ASCII letters small, in place. */
void text_lower(char *text);

/* Whether both are there, and equal. */
bool text_is(const char *text, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The length of the longest start of the text that has at most `limit` bytes and cuts no character. */
size_t text_prefix_length(const char *text, size_t limit);

/* Appends the text with each URL spelt so that nothing makes a link of it: "hxxp://a[.]test/x". */
void text_defang(struct buffer *safe, const char *text);
/* Undoes that in place, for a word that was pasted from a report. */
void text_refang(char *word);

/* A new absolute path with no "." or empty part. Where ".." leads depends on links, so it stays. */
char *path_tidy(const char *folder, const char *path);
/* Whether it starts with a drive, as in "C:\". path_tidy leaves such a path as it is. */
bool path_is_windows(const char *path);
/* The last separator of the path's own kind, or NULL. */
char *path_last_separator(const char *path);
/* What follows that. */
const char *path_name(const char *path);

/* Where the name starts in the first of YARA's includes, or NULL. It also finds one in a comment. */
const char *text_find_include(const char *text);
