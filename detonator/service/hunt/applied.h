/* The rules that hunts have applied: listing them, and taking single ones out of their files. */
#pragma once

#include "detonator/service/hunt/rule_files.h"
#include "detonator/service/queue/queue.h"

/* Their rows, as rule_files_rows gives them. Returns NULL with the reason. */
json_object *applied_read(struct storage *storage, struct error *error);
/* For users: {kind, rule, title, level, author, file, text, matches, versions[{hunt, by, created}]}. */
json_object *applied_describe(struct queue *queue, struct error *error);

/* Whether two rows are versions of one rule: they share an id, a name or a title. */
bool applied_is_same(json_object *one, json_object *other);
bool applied_is_called(json_object *row, const char *word);

struct withdrawal {
    struct storage *storage;
    json_object *applied, *leaving; /* all the rows, and those that are to go */
    const char *scratch;            /* a folder for what is left of their files */
    bool keeping;                   /* else only the plan is changed */
};

bool applied_withdraw(const struct withdrawal *withdrawal, struct buffer *plan, struct error *error);
