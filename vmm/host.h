/* What this computer offers to the engines. */
#pragma once

#include "common/error.h"

/* Whether the text of /proc/cpuinfo has the vmx or the svm flag. */
bool host_flags_allow_kvm(const char *cpuinfo);

/*
 * The only place that opens /dev/kvm. Without one of those flags the device is some other hypervisor's,
 * such as PVM, where starting a stock kernel can bring the host down. So the flags are checked first, and
 * nothing overrides that. Returns -1 with the reason.
 */
int host_open_kvm(struct error *error);

/* The processor's model and flags as a new string. A snapshot holds only on the same. */
char *host_describe_cpu(void);
