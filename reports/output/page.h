/* report.html: the files of reports/page/ and the report, as one file that loads nothing else. */
#pragma once

#include "common/stored/json.h"

void page_write(struct buffer *text, json_object *report);
/* A batch's index.html. */
void page_write_batch(struct buffer *text, json_object *batch);
