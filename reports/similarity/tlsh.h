/* libtlsh, which has only a C++ interface, for C. */
#pragma once

#include <stddef.h>

#define TLSH_TEXT_BYTES 73

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the hash in its "T1" form, or "" for bytes that are too few or too uniform to have one. */
void tlsh_hash(const unsigned char *bytes, size_t length, char *text);
/* 0 for equal hashes, and more the less alike their files are. Returns -1 unless both are such hashes. */
int tlsh_distance(const char *one, const char *other);

#ifdef __cplusplus
}
#endif
