/* Intake, as the supervisor sees it. It is given the submitted file, and ends with MESSAGE_DONE. */
#pragma once

#include "common/jail/message.h"

enum {
    INTAKE_TYPE = MESSAGE_OF_ROLE, /* libmagic's description */
    INTAKE_ADAPTED,                /* a sentence about one thing that was changed to make the file run */
    INTAKE_INTERPRETER,            /* the guest's program that is to be given the file */
    INTAKE_CONTENT,                /* more of the file to run in its place, if that differs */
};
