/* The part of a terminal's summary that is about mails, documents and pages. */
#pragma once

#include "common/stored/json.h"

void lure_write(struct buffer *text, json_object *report);
