/* What the MCP server's tools do. tools.json names them and their arguments. */
#pragma once

#include "common/stored/json.h"
#include "detonator/library/detonator.h"

struct workshop {
    struct detonator *detonator;
    char *runs, *staging;        /* folders of its own */
    struct strings folders;      /* that may be read, with links resolved */
    const struct strings *modes; /* that are allowed besides the closed ones */
    const struct strings *rules;
    json_object *guests; /* the ids of those that it started */
};

/* The arguments have been checked against tools.json. A tool's error may hold a guest's text too. */
bool tools_call(struct workshop *workshop, const char *name, json_object *arguments, struct buffer *answer,
                struct error *error);
/* Appends bytes that may be a sample's, between marks that it cannot know. */
void tools_add_untrusted(struct buffer *answer, const char *title, struct cursor bytes);
