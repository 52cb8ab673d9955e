/* The recorder, as the supervisor sees it. Its network namespace is the run's: the tap exists only there. */
#pragma once

#include "common/jail/message.h"

enum {
    RECORDER_TAP = MESSAGE_OF_ROLE, /* carries the tap, which is being recorded already */
    RECORDER_PCAP,                  /* more of capture.pcap */
    RECORDER_STOP,                  /* to it; answered by MESSAGE_DONE with a struct recorder_totals */
};

struct recorder_totals {
    uint64_t packets_dropped; /* by the kernel, or for want of room in capture.pcap */
};
