/* The receiver: reads the agent's channel in a jail, and gives the supervisor only checked messages. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/jail/jail.h"
#include "common/stored/digest.h"
#include "introspection/receiver/decoder.h"
#include "introspection/receiver/role.h"

#define CHANNEL_FD ROLE_FIRST_FD

static void pass_events(struct decoder *decoder)
{
    jail_tell_stream(RECEIVER_EVENTS, decoder->lines.data, decoder->lines.length);
    buffer_clear(&decoder->lines);
}

static bool take_frames(struct decoder *decoder, struct buffer *input, struct error *error)
{
    struct cursor stream = {input->data, input->length};
    struct frame frame;
    enum frame_result result;

    while ((result = frame_take(&stream, &frame)) == FRAME_WHOLE) {
        if (!decoder_take(decoder, frame, error))
            return false;
        if (frame.type == WIRE_HELLO) {
            jail_tell(RECEIVER_HELLO, NULL, 0);
        } else if (frame.type == WIRE_CONTENT) {
            jail_tell(MESSAGE_CONTENT, frame.payload.data, frame.payload.left);
        } else if (frame.type == WIRE_CARRY || frame.type == WIRE_SESSION) {
            jail_tell(frame.type == WIRE_CARRY ? RECEIVER_CARRY : RECEIVER_SESSION, frame.payload.data,
                      frame.payload.left);
        } else if (decoder->content_folder) {
            jail_tell(MESSAGE_KEEP, decoder->content_folder, strlen(decoder->content_folder));
            if (*decoder->obtained.sha256)
                jail_tell(RECEIVER_OBTAINED, &decoder->obtained, sizeof decoder->obtained);
        } else if (frame.type == WIRE_STATUS) {
            pass_events(decoder);
            jail_tell(RECEIVER_STATUS, &decoder->status, sizeof decoder->status);
        }
    }
    buffer_drop(input, input->length - stream.left);
    return result == FRAME_INCOMPLETE || error_set(error, "sent bytes that are no frame");
}

int main(int argc, char **argv)
{
    struct decoder decoder = {.is_resumed = argc > 1, .shift = argc > 1 ? strtoull(argv[1], NULL, 10) : 0};
    struct buffer input = {0};
    struct error error;
    char block[65536];
    bool sound = true;

    digest_of_text(""); /* OpenSSL reads its settings at first use */
    if (!jail_close(ROLE_RECEIVER, &error))
        return jail_fail(&error);
    for (ssize_t count; (count = read(CHANNEL_FD, block, sizeof block)) > 0;) {
        if (!sound)
            continue;
        buffer_add(&input, block, (size_t)count);
        sound = take_frames(&decoder, &input, &error);
        pass_events(&decoder);
        if (!sound)
            jail_tell(RECEIVER_BROKEN, error.message, strlen(error.message));
    }

    struct receiver_totals totals = {decoder.events_dropped, input.length, decoder.deeds};

    jail_tell(MESSAGE_DONE, &totals, sizeof totals);
    return 0;
}
