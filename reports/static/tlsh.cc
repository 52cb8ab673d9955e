#include "reports/static/tlsh.h"

#include <cstdio>
#include <tlsh.h>

void tlsh_hash(const unsigned char *bytes, size_t length, char *text)
{
    Tlsh hash;

    hash.final(bytes, static_cast<unsigned>(length));

    const char *digits = hash.getHash();

    std::snprintf(text, TLSH_TEXT_BYTES, "%s%.70s", *digits ? "T1" : "", digits);
}
