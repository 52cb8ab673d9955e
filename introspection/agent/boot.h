/* What an initramfs does: the steps from a bare kernel to a root that init can run in. */
#pragma once

#include "common/error.h"

/* Mounts /dev, /proc and /sys, and loads /modules/ in the order of their names. */
bool boot_prepare(struct error *error);
/* Returns the descriptor of the channel to the host, or -1. */
int boot_open_channel(struct error *error);
bool boot_configure_network(struct error *error);
/* Lets the agent keep the processor for as long as it needs. */
void boot_free_real_time(void);
void boot_calm(void);
/* Gives this process and its children the uptime of a server that has been running for a while. */
void boot_age(void);

/* What stays within the agent's reach, whatever is done to the root. */
struct boot_folders {
    int proc, image, changes; /* the last two are what the root is an overlay of */
};

/* Makes the image's layers, under one in memory, the root. */
bool boot_enter_root(struct boot_folders *folders, struct error *error);
