/* What a live guest's supervisor does for its clients. */
#pragma once

#include "detonator/live/live.h"

/* Accepts whoever has come, and does what has been asked. It waits for none of them. */
void requests_serve(struct live *live);
/* Answers those who waited for something that has now happened. */
void requests_answer_waiting(struct live *live);
/* `why` is as in "the analyst ended it". */
void requests_stop(struct live *live, const char *why);
bool requests_pause(struct live *live, struct error *error);
