/* Where an interpreter takes its program from. */
#pragma once

/* The script's name; "" if the program is on standard input; NULL if it is an argument or a module. */
const char *interpreter_operand(const char *exe, char *const *argv);

/* Patterns for text_fits_any: paths that stand for a file which the process has open already. */
#define DESCRIPTOR_PATHS "/dev/stdin /dev/fd/* /proc/*/fd/*"
