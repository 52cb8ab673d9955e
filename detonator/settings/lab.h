/* The settings of the lab, and of the two modes that lead to it. */
#pragma once

#include "capture/modes.h"
#include "detonator/settings/options.h"

/* The host's address on each of the two networks. */
struct lab_hosts {
    struct in_addr host_only, full;
};

bool lab_read_hosts(const struct options *options, struct lab_hosts *hosts, struct error *error);
/* Checks every setting, and refuses the full mode unless the configuration allows it. */
bool lab_read_policy(const struct options *options, struct lab_policy *policy, struct error *error);
/* Refuses the full mode unless the configuration allows it. */
bool lab_check_allowed(const struct options *options, enum net_mode mode, struct error *error);
