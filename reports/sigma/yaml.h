/* YAML as JSON, by libyaml. Every scalar becomes a string, but for null. */
#pragma once

#include "common/stored/json.h"

/* Appends {line, value} for each document that is not empty. The error starts with "line N: ". */
bool yaml_read(struct cursor text, json_object *documents, struct error *error);
