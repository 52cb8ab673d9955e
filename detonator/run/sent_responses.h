/* Has a responses file that came from a submitter read in a jail. */
#pragma once

#include "capture/internet/script/responses.h"

/* The first of the files is the responses file, and the rest are those that it may name. */
bool sent_responses_read(const struct strings *names, const struct strings *paths,
                         struct responses *responses, struct error *error);
