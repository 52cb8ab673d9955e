/*
 * Objects below a prefix of an S3 bucket. Each request is tried again for a few seconds if the server is away
 * or busy. An error is `refused` only if the object is absent or damaged. It belongs to one thread at a time.
 */
#pragma once

#include "common/stored/json.h"

struct bucket;

bool bucket_takes(const char *url);

/* Reads the AWS_ variables. `endpoint` may be NULL. */
struct bucket *bucket_open(const char *url, const char *endpoint, struct error *error);
void bucket_close(struct bucket *bucket);
/* Its URL, in one spelling. */
const char *bucket_name(const struct bucket *bucket);

bool bucket_put(struct bucket *bucket, const char *key, const char *path, const char *sha256,
                struct error *error);
/* The file appears whole or not at all. `sha256` may be NULL. */
bool bucket_get(struct bucket *bucket, const char *key, const char *path, const char *sha256,
                struct error *error);
bool bucket_has(struct bucket *bucket, const char *key, bool *has, struct error *error);
bool bucket_remove(struct bucket *bucket, const char *key, struct error *error);

/* An object that has, under the rest of each key that starts so, its tag. Or else only the folders just
 * below. */
json_object *bucket_list(struct bucket *bucket, const char *prefix, bool folders, struct error *error);
