/* The files of a run's folder, as the analysis sees them. */
#pragma once

#include "introspection/receiver/events.h"

struct evidence {
    json_object *record; /* run.json */
    json_object
        *siblings; /* by folder: the findings of an archive's other members; NULL while they are weighed */
    struct cursor sample, events, capture;
    struct cursor journal; /* empty unless the internet was simulated */
    struct cursor earlier; /* the report that this analysis replaces, if any */
    struct cursor entry;   /* the file that ran: a member, or the sample itself */
    bool is_mapped;        /* these are mapped files, which can be read again */

    /* Gets a file of one of the folders for contents. Leaves `bytes` alone if it fails. */
    bool (*fetch)(const char *folder, const char *name, struct cursor *bytes);
    void (*release)(struct cursor bytes);
    /* Adds a file to dropped/, where `fetch` then finds it. */
    void (*keep)(struct cursor bytes);
};

static inline bool evidence_is_for_windows(const struct evidence *evidence)
{
    return json_text_is(evidence->record, "platform", "windows");
}
