/* Where the installation's own files are. */
#pragma once

/*
 * Each returns a new absolute path. Both are found from the running program, which lies in a folder
 * beside libexec/ and share/, so an installation works wherever it is put.
 */
char *layout_program(const char *name);
char *layout_data(const char *name);
/* The program `detonator` itself. */
char *layout_command(void);
