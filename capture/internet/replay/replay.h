/* What an earlier run was told, found again by what the sample asks now. */
#pragma once

#include "capture/decode/web/exchanges.h"
#include "common/stored/json.h"

/* What a server sent once it had heard this many bytes. */
struct server_part {
    size_t heard;
    struct buffer bytes;
};

/* The server's side of one connection, in a protocol that is played back as it came. */
struct dialogue {
    char *place; /* "PROTOCOL ADDRESS PORT" */
    struct server_part *parts;
    size_t count;
    bool was_closed, is_used;
};

struct recorded_exchange {
    char *method, *host, *path;
    unsigned port;
    int status;
    struct strings headers;
    struct buffer asked, body;
    struct dialogue frames; /* that followed, if it opened a WebSocket */
    bool is_used;
};

struct recorded_answer {
    char *question; /* "TYPE NAME" */
    struct buffer message;
    bool is_used;
};

/* Starts zeroed. */
struct replay {
    bool is_loaded;
    struct recorded_exchange *exchanges;
    struct recorded_answer *answers;
    struct dialogue *dialogues;
    size_t exchange_count, answer_count, dialogue_count, body_room;
    struct strings made_up; /* the SHA-256 of each stand-in that the run got */
    int64_t sealed;         /* its connections that cannot be read, as TLS to a real server cannot */
    int64_t answered, missed;
};

/*
 * Reads a series of files, each its name and its contents after their counts of four bytes. A run's streams
 * and its journal come before its capture. Whatever is damaged is left out.
 */
void replay_load(struct replay *replay, struct cursor files);
void replay_free(struct replay *replay);

/* These give what fits best, in its order, and the last for good; or NULL. */
const struct recorded_exchange *replay_exchange(struct replay *replay, const char *method, const char *host,
                                                unsigned port, const char *path, struct cursor body);
const struct recorded_answer *replay_answer(struct replay *replay, const char *type, const char *name);
const struct dialogue *replay_dialogue(struct replay *replay, const char *protocol, const char *address,
                                       unsigned port);

/* A place in a dialogue. */
struct playback {
    const struct dialogue *dialogue;
    size_t next;
};

/* Gives `send` the server's next turn; or if the client has not `spoken`, only a greeting. */
void playback_turn(struct playback *playback, bool spoken, void (*send)(void *context, struct cursor bytes),
                   void *context);
/* Whether all has been sent, and the server then closed the connection. */
bool playback_has_closed(const struct playback *playback);
