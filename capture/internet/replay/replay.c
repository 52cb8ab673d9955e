#include "capture/internet/replay/replay.h"

#include <ctype.h>
#include <string.h>

#include "common/text.h"

/* A word with a digit in it is taken for an identifier, which a sample may choose anew in each run. */
static bool have_one_shape(const char *one, const char *other)
{
    for (;; one++, other++) {
        size_t length = strcspn(one, "/?"), other_length = strcspn(other, "/?");

        if ((length != other_length || strncmp(one, other, length) != 0) &&
            (strcspn(one, "0123456789") >= length || strcspn(other, "0123456789") >= other_length))
            return false;
        one += length;
        other += other_length;
        if (*one != '/' || *other != '/')
            return *one != '/' && *other != '/';
    }
}

/* The same path counts most, then that it was not used yet, and then the same body. 0 is no fit. */
static int rate(const struct recorded_exchange *recorded, const char *path, struct cursor body)
{
    size_t length = strcspn(path, "?");
    int likeness = text_is(recorded->path, path) ? 3
                   : strcspn(recorded->path, "?") == length && strncmp(recorded->path, path, length) == 0
                       ? 2
                       : have_one_shape(recorded->path, path);
    bool same_body = recorded->asked.length == body.left &&
                     (!body.left || memcmp(recorded->asked.data, body.data, body.left) == 0);

    return likeness ? 4 * likeness + 2 * !recorded->is_used + same_body : 0;
}

static void tally(struct replay *replay, bool was_found)
{
    replay->answered += was_found;
    replay->missed += replay->is_loaded && !was_found;
}

const struct recorded_exchange *replay_exchange(struct replay *replay, const char *method, const char *host,
                                                unsigned port, const char *path, struct cursor body)
{
    struct recorded_exchange *best = NULL;
    int most = 0;

    for (size_t i = 0; i < replay->exchange_count; i++) {
        struct recorded_exchange *each = &replay->exchanges[i];
        int rating = each->port == port && text_is(each->host, host) && text_is(each->method, method)
                         ? rate(each, path, body)
                         : 0;

        if (rating > most || (rating && rating == most && each->is_used)) {
            best = each;
            most = rating;
        }
    }
    if (best)
        best->is_used = true;
    tally(replay, best);
    return best;
}

const struct recorded_answer *replay_answer(struct replay *replay, const char *type, const char *name)
{
    char *question = xasprintf("%s %s", type, name);
    struct recorded_answer *found = NULL;

    for (size_t i = 0; i < replay->answer_count && (!found || found->is_used); i++)
        if (text_is(replay->answers[i].question, question))
            found = &replay->answers[i];
    if (found)
        found->is_used = true;
    tally(replay, found);
    free(question);
    return found;
}

const struct dialogue *replay_dialogue(struct replay *replay, const char *protocol, const char *address,
                                       unsigned port)
{
    char *place = xasprintf("%s %s %u", protocol, address, port);
    struct dialogue *found = NULL;

    for (size_t i = 0; i < replay->dialogue_count && (!found || found->is_used); i++)
        if (text_is(replay->dialogues[i].place, place))
            found = &replay->dialogues[i];
    if (found)
        found->is_used = true;
    replay->answered += found != NULL;
    free(place);
    return found;
}

void playback_turn(struct playback *playback, bool spoken, void (*send)(void *context, struct cursor bytes),
                   void *context)
{
    const struct dialogue *dialogue = playback->dialogue;
    size_t heard = spoken && playback->next < dialogue->count ? dialogue->parts[playback->next].heard : 0;

    for (; playback->next < dialogue->count && dialogue->parts[playback->next].heard == heard;
         playback->next++)
        send(context, buffer_cursor(&dialogue->parts[playback->next].bytes));
}

bool playback_has_closed(const struct playback *playback)
{
    return playback->dialogue->was_closed && playback->next == playback->dialogue->count;
}

static void free_dialogue(struct dialogue *dialogue)
{
    for (size_t i = 0; i < dialogue->count; i++)
        buffer_free(&dialogue->parts[i].bytes);
    free(dialogue->parts);
    free(dialogue->place);
}

void replay_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->exchange_count; i++) {
        struct recorded_exchange *each = &replay->exchanges[i];

        free(each->method);
        free(each->host);
        free(each->path);
        strings_free(&each->headers);
        buffer_free(&each->asked);
        buffer_free(&each->body);
        free_dialogue(&each->frames);
    }
    for (size_t i = 0; i < replay->answer_count; i++) {
        free(replay->answers[i].question);
        buffer_free(&replay->answers[i].message);
    }
    for (size_t i = 0; i < replay->dialogue_count; i++)
        free_dialogue(&replay->dialogues[i]);
    free(replay->exchanges);
    free(replay->answers);
    free(replay->dialogues);
    strings_free(&replay->made_up);
    *replay = (struct replay){0};
}
