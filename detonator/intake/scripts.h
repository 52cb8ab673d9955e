/* Guesses the language of a text that has no #! line. */
#pragma once

#include "detonator/intake/launch.h"

#define SCRIPT_LANGUAGES 4

struct script_guesses {
    const char *interpreters[SCRIPT_LANGUAGES]; /* the likeliest first; NULL stands for a batch file */
    size_t count;                               /* 0 if it is no text, or in a language that we do not run */
    enum promise promise;
    bool has_commands; /* one of its lines, at least, reads like code */
};

struct script_guesses script_guess(const struct candidate *candidate);
/* Whether the name is one that people give to prose. */
bool script_has_prose_name(const char *name);
