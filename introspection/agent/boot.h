/* What an initramfs does: the steps from a bare kernel to a root that init can run in. */
#pragma once

#include "common/error.h"

/* Mounts /dev, /proc and /sys, and loads /modules/ in the order of their names. */
bool boot_prepare(struct error *error);
/* Returns the descriptor of the channel to the host, or -1. */
int boot_open_channel(struct error *error);
bool boot_configure_network(struct error *error);
/* Makes the disk, under an overlay in RAM, the root. */
bool boot_enter_root(struct error *error);
