/* The installation's certificate authority, which only its guests trust. */
#pragma once

#include <openssl/x509.h>

#include "common/stored/store.h"

enum {
    AUTHORITY_CERTIFICATE,
    AUTHORITY_KEYS /* the certificate again, its key, and the one key that every server has */
};

/* Opens the one in the state folder, making it first if need be. */
bool authority_obtain(const char *home, const struct progress *progress, struct stored *stored,
                      struct error *error);

struct authority {
    X509 *certificate;
    EVP_PKEY *key, *server_key;
};

/* Call authority_free whether or not this fails. */
bool authority_load(struct cursor keys, struct authority *authority, struct error *error);
void authority_free(struct authority *authority);
/* A server's certificate for an address, and for a name unless it is NULL. It is the same each time. */
X509 *authority_issue(const struct authority *authority, const char *name, const char *address);
