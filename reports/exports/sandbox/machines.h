/* CAPE's clients tell a machine's system and processor from such names. */
#pragma once

#define CAPE_MACHINE_LINUX "ubx64"
#define CAPE_MACHINE_WINDOWS "winx64"
