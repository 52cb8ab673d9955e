/*
 * The intrusion detector, as the supervisor sees it. Its argument is Suricata's path. It ends with
 * MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"

/* The order of the descriptors that it is given. */
enum {
    DETECTOR_RULES,
    DETECTOR_CAPTURE,
    DETECTOR_FILES
};

enum {
    DETECTOR_LINES = MESSAGE_OF_ROLE /* more lines of JSON: Suricata's complaints, and then its alerts */
};
