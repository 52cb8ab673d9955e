/*
 * An order: a task that has been checked and is not yet in the queue. It is a JSON object with name, url,
 * net, options, tags, priority, reference, parent, and files[{role, name, sha256, size, staged}], the sample
 * first. One from the watched folder also has its `input` key and `folder`, and perhaps the `refusal` that it
 * ends with at once.
 */
#pragma once

#include "detonator/service/service.h"

/* The options of a run that a submitter may choose. None names a file on this computer. */
#define ORDER_OPTIONS                                                                                        \
    "net timeout guest-time real-time trigger engine image user clock env password entry export interact "   \
    "command profile cpus memory seed args"
#define ORDER_FIELDS ORDER_OPTIONS " priority tag reference"

/* With the service's defaults, and no file. */
json_object *order_begin(const struct service *service);
/* With the options, tags and files of a task. */
json_object *order_begin_again(json_object *task);

/* Checks the ORDER_FIELDS among the fields, and puts them in place of the order's own. Tags are added. */
bool order_take_fields(const struct service *service, json_object *order, json_object *fields,
                       struct error *error);
/* `role` is sample, with, stdin, or responses and after it enclosed. `file` is from staging_finish. `name` is
 * bytes, and loses its folders. */
bool order_add_file(json_object *order, const char *role, const char *name, json_object *file,
                    struct error *error);
/* Whether that file of an order is its responses file, or came with that. */
bool order_is_response(json_object *file);
/* Stages the script that fetches the URL in the guest, and makes it the sample. The order's owner removes it.
 */
bool order_add_url(const struct service *service, json_object *order, const char *url, struct error *error);
/* Also removes its staged files that the store has not taken. */
void order_free(json_object *order);

/* The options of an order or a task, and the service's for the rest. */
void order_read_options(const struct service *service, json_object *order, struct options *options);
