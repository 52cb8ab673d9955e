/* Walks through HTML as a browser parses it, by Gumbo, and through XML, by libxml2. */
#pragma once

#include "common/buffer.h"
#include "common/memory.h"

/* Names have no prefix. The attributes are a name, its value, the next name, and so on. XML needs only
 * `start`. */
struct markup_visitor {
    void (*start)(void *context, const char *name, const struct strings *attributes);
    void (*text)(void *context, struct cursor text);
    void (*end)(void *context, const char *name);
    void *context;
};

void markup_walk_html(struct cursor html, const struct markup_visitor *visitor);
/* Loads no entity. Returns false if it is not well formed, after walking through all that it could. */
bool markup_walk_xml(struct cursor xml, const struct markup_visitor *visitor);
/* "" if there is none. */
const char *markup_attribute(const struct strings *attributes, const char *name);
