/* What an initramfs does: the steps from a bare kernel to a root that init can run in. */
#pragma once

#include "introspection/agent/monitor.h"

#define BOOT_CHANGES "/rw/upper" /* until the root is entered */

/* Mounts /dev, /proc and /sys, and loads /modules/ in the order of their names. */
bool boot_prepare(struct error *error);
/* Returns the descriptor of the channel to the host, or -1. */
int boot_open_channel(struct error *error);
/* Lets the agent keep the processor for as long as it needs. */
void boot_free_real_time(void);
void boot_calm(void);
/* Gives this process and its children the uptime of a server that has been running for a while. */
void boot_age(unsigned seconds);

/* What stays within the agent's reach, whatever is done to the root. */
struct boot_folders {
    int proc, image, changes; /* the last two are what the root is an overlay of */
};

bool boot_read_machine(struct wire_machine *machine, struct error *error);
/* Mounts the image's layers, and the profile's. Returns their list as a new string, or NULL. */
char *boot_mount_image(const struct wire_machine *machine, struct error *error);
/* Then this has those as the root for the length of a call. */
void boot_visit_image(void (*visit)(struct monitor *monitor), struct monitor *monitor);
/* Makes the layers, under BOOT_CHANGES, the root. */
bool boot_enter_root(const char *lower, struct boot_folders *folders, struct error *error);
