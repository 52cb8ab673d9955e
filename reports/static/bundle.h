/* The files that a package or a PyInstaller program keeps compressed, where a scan of it cannot see them. */
#pragma once

#include "common/buffer.h"

struct bundle_visitor {
    /* `path` is bytes. `is_script` marks the scripts that a PyInstaller program starts with. */
    void (*take)(void *context, const char *path, struct cursor content, bool is_script);
    void *context;
    size_t bytes, files; /* that may yet be unpacked */
    bool is_incomplete;
};

/* Does nothing for any other file. */
void bundle_visit(struct cursor file, struct bundle_visitor *visitor);
