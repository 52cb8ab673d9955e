/* A recipe's folder, which docs/images.md describes. */
#pragma once

#include "common/stored/digest.h"
#include "common/stored/json.h"

#define RECIPE_FORMAT 1

/* Starts zeroed. */
struct recipe {
    json_object *settings; /* by name: a list of its words */
    struct digest digest;  /* of all that goes into the root, which ready.sh does not */
    struct buffer ready;
};

bool recipe_read(const char *folder, struct recipe *recipe, struct error *error);
void recipe_free(struct recipe *recipe);

/* The last word that a setting was given, or "". */
const char *recipe_word(const struct recipe *recipe, const char *name);
