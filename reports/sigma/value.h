/* One value of a Sigma rule under its modifiers: a pattern, a regular expression, a network or a bound. */
#pragma once

#include "reports/sigma/fact.h"

enum modifier {
    MODIFIER_CONTAINS = 1 << 0,
    MODIFIER_STARTSWITH = 1 << 1,
    MODIFIER_ENDSWITH = 1 << 2,
    MODIFIER_ALL = 1 << 3,
    MODIFIER_EXISTS = 1 << 4,
    MODIFIER_CASED = 1 << 5,
    MODIFIER_NEQ = 1 << 6,
    MODIFIER_FIELDREF = 1 << 7,
    MODIFIER_WINDASH = 1 << 8,
    MODIFIER_BASE64 = 1 << 9,
    MODIFIER_BASE64OFFSET = 1 << 10,
    MODIFIER_UTF16LE = 1 << 11,
    MODIFIER_UTF16BE = 1 << 12,
    MODIFIER_BYTE_ORDER_MARK = 1 << 13,
    MODIFIER_RE = 1 << 14,
    MODIFIER_IGNORE_CASE = 1 << 15,
    MODIFIER_MULTILINE = 1 << 16,
    MODIFIER_DOTALL = 1 << 17,
    MODIFIER_CIDR = 1 << 18,
    MODIFIER_BELOW = 1 << 19,
    MODIFIER_ABOVE = 1 << 20,
    MODIFIER_OR_EQUAL = 1 << 21,
};

/* The bits for a modifier's name; 0 if there is none. */
unsigned value_modifier(const char *name);

struct value;

/* `other` is the field that a reference names. Returns NULL with the reason. */
struct value *value_compile(const char *text, unsigned modifiers, enum field other, struct error *error);
/* Accepts NULL. */
void value_free(struct value *value);
/* `fact` is where a field reference is looked up. Sets `undecided` if a regular expression gives up. */
bool value_fits(const struct value *value, const char *text, const struct fact *fact, bool *undecided);
/* Appends guards as index.h describes them. Returns the length of the shortest, or 0 if it can have none. */
size_t value_add_guards(const struct value *value, enum field field, struct buffer *guards);
