/* Hashes as lower-case hexadecimal text. */
#pragma once

#include <stddef.h>

#include "common/spool.h"

struct digest {
    char hex[65];
};

/* `algorithm` is "MD5", "SHA1" or "SHA256". */
struct digest digest_with(const char *algorithm, const void *bytes, size_t length);

/* 256 random bits, for a secret or a name that nothing else has. */
struct digest digest_random(void);

/* These use SHA-256. */
struct digest digest_of_text(const char *text);
/* Reads the whole file, and leaves its offset alone. */
bool digest_of_fd(int fd, struct digest *digest, struct error *error);
/* Of the pages that are not all zeros, with their places. A hole costs nothing. */
bool digest_of_pages(int fd, struct digest *digest, struct error *error);
bool digest_of_extent(struct extent extent, struct digest *digest, struct error *error);
bool digest_of_file(const char *path, struct digest *digest, struct error *error);
/* Of the names and contents of all files below a folder, or of such a list with one file. */
bool digest_of_path(const char *path, struct digest *digest, struct error *error);
/* Of one of our programs. Only its first page is read, which has the linker's hash of the rest. */
bool digest_of_program(const char *path, struct digest *digest, struct error *error);
