/* Takes the files that a role sends as MESSAGE_CONTENT and MESSAGE_KEEP, and names each by its hash. */
#pragma once

#include "common/buffer.h"
#include "common/jail/spawn.h"

struct content_sink {
    int run_folder;      /* negative for nowhere */
    const char *folders; /* those that this role may fill, separated by spaces */
    size_t files_left, bytes_left;
    struct buffer partial;
};

static inline bool is_content(const struct message *message)
{
    return message->type == MESSAGE_CONTENT || message->type == MESSAGE_KEEP;
}

/* The roles keep to the limits themselves, so this fails for one that has been taken over. */
bool content_sink_take(struct content_sink *sink, const struct role *role, const struct message *message,
                       struct error *error);
void content_sink_free(struct content_sink *sink);
