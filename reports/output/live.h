/* A run's processes while it is still going. They are found by ancestry alone, which the report betters. */
#pragma once

#include "common/stored/json.h"

/* {processes[{id, parent, pid, command, t, running}], more}, from the start of an events.jsonl. */
json_object *live_processes(struct cursor events);
