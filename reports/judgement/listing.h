/* The list of indicators while it is being made. */
#pragma once

#include "reports/judgement/judgement.h"
#include "reports/sites/well_known.h"

struct listing {
    struct model *model;
    json_object *well_known;
    GHashTable *lasting; /* the paths of persistence */
    const char *list;    /* these four: the row that is being read; the index is -1 for the sample */
    int64_t index, time;
    const struct process *process;
    bool is_only_read; /* the values were not seen in use, so they change no indicator that was */
    bool is_doubtful;  /* they may be another's, so they are not actionable */
};

void listing_add(struct listing *listing, const char *type, const char *value, const char *role,
                 bool actionable);
const char *listing_type_of_host(const char *host);
/* Whether it is the guest's own or the simulated internet's. */
bool listing_is_noise(const struct listing *listing, const char *host);
bool listing_may_block(const struct listing *listing, const char *host, enum standing_of_host worst);
/* These two leave out noise. */
void listing_add_host(struct listing *listing, const char *host, const char *role);
void listing_add_url(struct listing *listing, const char *url, const char *role);
/* Gives `take` each row of one of the report's lists. */
void listing_read(struct listing *listing, const char *pointer, const GPtrArray *rows,
                  void (*take)(struct listing *listing, const void *row));
