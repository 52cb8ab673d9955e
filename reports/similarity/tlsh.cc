#include "reports/similarity/tlsh.h"

#include <cstdio>
#include <cstring>
#include <tlsh.h>

void tlsh_hash(const unsigned char *bytes, size_t length, char *text)
{
    Tlsh hash;

    hash.final(bytes, static_cast<unsigned>(length));

    const char *digits = hash.getHash();

    std::snprintf(text, TLSH_TEXT_BYTES, "%s%.70s", *digits ? "T1" : "", digits);
}

static bool parse(const char *text, Tlsh &hash)
{
    return std::strlen(text) == TLSH_TEXT_BYTES - 1 && std::strncmp(text, "T1", 2) == 0 &&
           hash.fromTlshStr(text + 2) == 0;
}

int tlsh_distance(const char *one, const char *other)
{
    Tlsh first, second;

    return parse(one, first) && parse(other, second) ? first.totalDiff(&second) : -1;
}
