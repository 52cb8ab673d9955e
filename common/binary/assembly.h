/* What a .NET assembly's metadata says of it. */
#pragma once

#include "common/binary/pe.h"

struct assembly_facts {
    struct strings types, user_strings, resources;
    struct strings references; /* the other assemblies that it needs */
    struct strings imports;    /* each "TYPE::MEMBER" of those, or "LIBRARY!FUNCTION" of a native library */
};

/* Returns false for a file that has no metadata. Call assembly_facts_free in either case. */
bool assembly_examine(struct cursor file, const struct pe_facts *pe, struct assembly_facts *facts);
void assembly_facts_free(struct assembly_facts *facts);
