/* The passwords that are tried on an archive. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/* Those that analysts lock samples with. */
void passwords_add_customary(struct strings *passwords);
/* The words of a mail, up to the limit. Those that follow a word such as "password" come first. */
void passwords_add_words(struct strings *passwords, struct cursor text);
