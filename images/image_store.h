/* Which images and recipes there are, and how much each image is used. */
#pragma once

#include "common/stored/json.h"

/* These three return a new string, or NULL if there is none. */
/* The label of the built image that has this label, or whose digest starts so now or did before. */
char *image_store_find(const char *home, const char *name);
/* The folder that the image was last built from if that is still there, else the shipped one. */
char *image_store_find_recipe(const char *home, const char *label);
char *image_store_shipped_recipe(const char *name);

/* It outlasts a renewal of the agent. "" for NULL. */
const char *image_store_root_digest(json_object *manifest);

void image_store_count_use(const char *home, json_object *manifest);

/* A row for each image, and for each shipped recipe that is not built. docs/images.md has the fields. */
json_object *image_store_list(const char *home);

/* Adds each built image's label, and the start of each digest that it answers to. */
void image_store_add_names(const char *home, struct strings *names);

/* With its snapshots. A run that has them open goes on. */
bool image_store_remove(const char *home, const char *name, struct error *error);
