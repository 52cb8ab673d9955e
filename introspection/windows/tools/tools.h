/* Windows' own tools, where Wine has none or an empty one. Each returns its exit status. */
#pragma once

#include "introspection/windows/support/support.h"

/* What a tool returns for a use that it does not carry out. That is reported. */
#define NOT_DONE (-2)

typedef int tool(struct words words);

tool certutil, bitsadmin, curl, tar, expand, schtasks, at, forfiles, timeout, play_user, stay, keep_roots;
/* Prints what answers.txt has for the command line. */
tool answer;
/* Adds the run's certificate authority to the roots of trust. */
void trust_authority(void);
