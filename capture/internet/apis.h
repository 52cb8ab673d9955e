/* What well-known services answer: clocks, chats and pastes. apis.txt has them. */
#pragma once

#include "capture/internet/replies.h"

/* Returns false unless the request is for one of them. */
bool apis_answer(struct internet *internet, const struct wish *wish, struct reply *reply);
