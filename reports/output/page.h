/* report.html: the files of reports/page/ and the report, as one file that loads nothing else. */
#pragma once

#include "common/stored/json.h"

void page_write(struct buffer *text, json_object *report);
