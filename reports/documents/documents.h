/* The analysis of mails, documents and pages: what was read in them, and what they did in the desktop. */
#pragma once

#include "reports/judgement/listing.h"
#include "reports/observation/observer.h"

/* Starts zeroed. */
struct desktop_translator {
    const char *program;
};

/*
 * The browser or the suite was there before the run. This makes it the sample's first process, and gives it
 * the driver's events. Returns false for an event that is to be dropped.
 */
bool desktop_translate(struct desktop_translator *translator, struct arena *arena, struct event *event,
                       struct event_sink sink);
void desktop_take_act(const struct act *act);
/* After the network has been decoded. */
void desktop_finish(struct model *model);

/* After that: lists the documents of the whole submission, or only this run's while its members are ranked.
 */
void documents_read_all(struct model *model);
/* The findings of the run in which that member was opened, if it was another one; or NULL. */
json_object *documents_findings_of(const struct model *model, int64_t number);

void documents_observe(struct observer *observer);
void documents_list_doubts(struct model *model);
void documents_list_indicators(struct listing *listing);
