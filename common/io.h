/* Whole reads and writes, and folders. Functions with no `error` leave the cause in errno. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

bool write_all(int fd, const void *bytes, size_t length);
/* Appends everything up to the end of the file. Fails with EFBIG past `limit` bytes. */
bool read_all(int fd, size_t limit, struct buffer *contents);
bool read_file(int folder, const char *name, size_t limit, struct buffer *contents, struct error *error);
/* For a file that a person wrote. Refuses one with a NUL in it, as UTF-16 has. */
bool read_text_file(const char *path, size_t limit, struct buffer *text, struct error *error);
/* The file appears whole or not at all. */
bool write_file(int folder, const char *name, const void *bytes, size_t length, struct error *error);
/* Writes to a file of /proc or /sys. */
bool write_setting(const char *path, const char *value);

/* A new file in memory with these bytes for good, to hand to a role. Returns -1 with the reason. */
int memory_file(const void *bytes, size_t length, struct error *error);

/* A new file on the disk of that folder, which is made if need be. It has no name. Returns -1 with the
 * reason. */
int temporary_file(const char *folder, struct error *error);

/* Maps a whole file for reading. An empty one gives a cursor with nothing left. */
bool map_file(int fd, struct cursor *contents, struct error *error);
void unmap_file(struct cursor contents);

/* A new path for `name`, which starts from the folder of `file` unless it is absolute. */
char *path_beside(const char *file, const char *name);
/* Adds a file, or each regular file below a folder, in the order of their names. Follows links. */
bool list_files(const char *path, struct strings *files, struct error *error);
/* The same, but what cannot be read is added like a file. */
void list_every_file(const char *path, struct strings *files);
/* Makes a folder and those above it, for their owner alone. */
bool make_folders(const char *path, struct error *error);
/* Follows no link. A path that is not there is a success. */
bool remove_tree(const char *path, struct error *error);

/* Closes the descriptor unless it is negative, and makes it so. */
void close_fd(int *fd);
