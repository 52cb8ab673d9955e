/* Answers npm and pip with an empty stand-in for any package that they ask for. */
#pragma once

#include "capture/internet/replies.h"

/* Returns false, and leaves the reply alone, unless the wish is such a request. */
bool registry_answer(struct internet *internet, const struct wish *wish, struct reply *reply);
