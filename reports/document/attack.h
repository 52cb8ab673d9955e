/* MITRE ATT&CK's view of a run's findings. */
#pragma once

#include "common/stored/json.h"

/* A row for each technique of these `signatures`, under its current id. They must come worst first. */
json_object *attack_summarise(json_object *signatures);
/* Adds the technique's current id, and each that it had before. */
void attack_list_ids(const char *technique, struct strings *ids);

struct technique {
    char id[16], name[96]; /* the name is "" if the technique is not known */
};

/* One that was revoked gives its successor. */
struct technique attack_find(const char *id);
