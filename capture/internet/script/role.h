/*
 * The reader of a submitter's responses file. Its one descriptor has what responses_unpack takes. It answers
 * with {rules} or {refusal}, a NUL and the bodies, and then MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"

enum {
    RESPONSES_ANSWER = MESSAGE_OF_ROLE
};
