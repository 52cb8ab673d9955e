/* The guest's two disks: the image's layers, and the swap space behind the changes to them. */
#pragma once

#include "common/error.h"

#define DISK_ROOT "vda"
#define DISK_SCRATCH "vdb"

/* Mounts each layer, and returns them as a value for an overlay's "lowerdir", in a new string; or NULL. */
char *disks_mount_layers(struct error *error);
bool disks_add_swap(struct error *error);
/* Until a sample comes, the scratch disk takes no writes. */
void disks_allow_swapping(bool allowed);
