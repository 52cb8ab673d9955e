/*
 * Folders of built files, such as an image or a snapshot: built under a lock, hashed, and published by
 * rename. Opening one compares only each file's size, inode and change time with those at its last
 * hashing, and hashes again where they differ, so a copied folder is accepted and a changed one is not.
 */
#pragma once

#include "common/stored/json.h"

#define STORE_FORMAT 1
#define STORE_FORMAT_LAYERED 2 /* an image whose root may have several layers */
#define STORE_MANIFEST "manifest.json"
#define STORE_SPARSE_FILE "memory" /* its hash is digest_of_pages */
#define STORE_MAX_FILES 8

struct store_item {
    const char *path;
    const char *key;          /* a digest of everything that the files depend on; NULL accepts any */
    const char *const *files; /* their names, ending with NULL */
};

/* An item held open. It stays whole even if the item is rebuilt. Starts zeroed. */
struct stored {
    json_object *manifest; /* format, key, digest, files{NAME{size, sha256}}, and the builder's own */
    int fds[STORE_MAX_FILES];
    size_t count;
};

enum store_check {
    STORE_QUICK,
    STORE_HASH_ALL
};

/* The error says why the item cannot be used, as in "it has not been built". */
bool store_open(const struct store_item *item, enum store_check check, struct stored *stored,
                struct error *error);
bool store_check_format(json_object *manifest, struct error *error);
void stored_close(struct stored *stored);

struct store_builder {
    /* Writes the item's files into `folder`, and may add to the manifest. `why` is store_open's reason. */
    bool (*build)(void *context, const char *folder, json_object *manifest, const char *why,
                  struct error *error);
    void *context;
    bool always; /* build even if the item is usable */
    const struct progress *progress;
    char *keep_old_as; /* `build` may set this path, to which the item that is replaced then moves */
};

/* Opens the item, building it first if it cannot be used. Of several callers at once, one builds. */
bool store_obtain(const struct store_item *item, const struct store_builder *builder, struct stored *stored,
                  struct error *error);
