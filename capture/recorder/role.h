/*
 * The recorder, as the supervisor sees it. Its network namespace is the run's: the tap exists only there. Its
 * arguments are the network mode and the guest's MAC address. It sends its descriptors in the order below,
 * each as the mode calls for it.
 */
#pragma once

#include "capture/modes.h"
#include "common/jail/message.h"

enum {
    RECORDER_NAMESPACE = MESSAGE_OF_ROLE, /* in the lab; answered by RECORDER_LINKED */
    RECORDER_LISTENER,                    /* simulated: accepts TCP for every address and port */
    RECORDER_DATAGRAMS,                   /* simulated: a raw socket for UDP; then both again for IPv6 */
    RECORDER_TAP,                         /* which is being recorded already, with every rule in force */
    RECORDER_PCAP,                        /* more of capture.pcap */
    RECORDER_LINKED,                      /* to it: a struct recorder_link */
    RECORDER_STOP,                        /* to it; answered by MESSAGE_DONE with a struct recorder_totals */
    RECORDER_FLUSH, /* to it; sent back with the same, once every frame so far has been passed on */
};

struct recorder_link {
    struct in_addr address; /* the run's, on the lab's network */
    struct lab_policy policy;
};

struct recorder_totals {
    uint64_t packets_dropped;    /* by the kernel */
    uint64_t packets_over_limit; /* for want of room in capture.pcap */
};
