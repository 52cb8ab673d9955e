#include "introspection/receiver/decoder.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/stored/json.h"
#include "introspection/receiver/kinds.h"

#define MAX_TIME (UINT64_C(1) << 62) /* so that sums and differences of times cannot overflow */

static void put_arguments(json_object *object, const char *key, struct cursor part)
{
    json_object *list = json_set_array(object, key);

    while (part.left) {
        size_t length = strnlen((const char *)part.data, part.left);

        json_append(list, json_bytes(cursor_take(&part, length), length));
        cursor_take(&part, 1);
    }
}

static bool put_socket(json_object *object, const char *key, struct cursor part)
{
    struct wire_socket place;
    char text[INET6_ADDRSTRLEN];

    if (!cursor_copy(&part, &place, sizeof place) || part.left ||
        !inet_ntop(place.family, place.address, text, sizeof text))
        return false;
    json_set_text(object, key, text);
    json_set_int(object, "port", place.port);
    json_set_int(object, "source_port", place.source_port);
    json_set_int(object, "type", place.type);
    json_set_int(object, "protocol", place.protocol);
    return true;
}

static void put_regions(json_object *object, const char *key, struct cursor part)
{
    json_object *list = json_set_array(object, key);

    for (struct wire_region region; cursor_copy(&part, &region, sizeof region);) {
        json_object *pair = json_append(list, json_object_new_array());

        json_append(pair, json_object_new_int64((int64_t)region.address));
        json_append(pair, json_object_new_int64((int64_t)region.length));
    }
}

static bool put_parts(json_object *object, const struct wire_event *event, struct cursor rest)
{
    for (size_t i = 0; i < WIRE_PARTS; i++) {
        const char *key = kind_describe(event->kind)->parts[i].name;
        enum part_type type = kind_describe(event->kind)->parts[i].type;
        struct cursor part = {cursor_take(&rest, event->lengths[i]), event->lengths[i]};

        if (!part.data || (!key && part.left) || (type == PART_SOCKET && !put_socket(object, key, part)))
            return false;
        if (type == PART_ARGUMENTS)
            put_arguments(object, key, part);
        else if (type == PART_REGIONS)
            put_regions(object, key, part);
        else if (key && type == PART_TEXT)
            json_set(object, key, json_bytes(part.data, part.left));
    }
    return rest.left == 0;
}

static void put_fields(json_object *object, const struct wire_event *event)
{
    json_set_int(object, "seq", (int64_t)event->sequence);
    json_set_int(object, "time", (int64_t)event->time);
    json_set_text(object, "event", kind_describe(event->kind)->name);
    json_set_int(object, "image", event->instance);
    json_set_int(object, "pid", event->pid);
    json_set_int(object, "ppid", event->ppid);
    json_set_int(object, "uid", event->uid);
    json_set_int(object, "result", event->result);
    json_set_int(object, "repeat", event->repeat);
    if (event->kind == KIND_EXEC && event->numbers[1])
        json_set_int(object, "ours", true);
    for (size_t i = 0; i < WIRE_NUMBERS && kind_describe(event->kind)->numbers[i]; i++)
        json_set_int(object, kind_describe(event->kind)->numbers[i], (int64_t)event->numbers[i]);
    for (unsigned bit = 0; flag_name(bit); bit++)
        if (event->flags & 1U << bit)
            json_set_flag(object, flag_name(bit), true);
}

/* Each rank leaves the next an eighth of the file. An open that changes something is an act. */
static void keep(struct decoder *decoder, const struct wire_event *event, const char *line)
{
    enum rank rank = event->kind == KIND_OPEN && (event->flags & FLAG_CREATE)
                         ? RANK_ACT
                         : kind_describe(event->kind)->rank;
    size_t size = strlen(line) + 1;

    if (decoder->bytes_kept + size > LIMIT_EVENT_BYTES - LIMIT_EVENT_BYTES / 8 * (RANK_VITAL - rank)) {
        decoder->events_dropped += event->repeat;
        return;
    }
    decoder->bytes_kept += size;
    buffer_add_text(&decoder->lines, line);
    buffer_add_text(&decoder->lines, "\n");
}

static bool take_content(struct decoder *decoder, struct cursor payload, struct error *error)
{
    decoder->content_bytes += payload.left;
    if (decoder->content.length + payload.left > LIMIT_CONTENT_BYTES ||
        decoder->content_bytes > LIMIT_CONTENTS_BYTES)
        return error_set(error, "sent more content than its limit");
    buffer_add(&decoder->content, payload.data, payload.left);
    return true;
}

static bool name_content(struct decoder *decoder, json_object *object, const char *folder,
                         struct error *error)
{
    if (++decoder->contents > LIMIT_CONTENTS)
        return error_set(error, "sent more files than its limit");
    json_set_text(object, "sha256",
                  digest_with("SHA256", decoder->content.data, decoder->content.length).hex);
    decoder->content_folder = folder;
    return true;
}

/* The end of a name says what the file is, so a long one loses its start. */
static void note_obtained(struct obtained *obtained, json_object *event)
{
    const char *name = json_text(event, "name");

    while (strlen(name) >= sizeof obtained->name || (*name & 0xc0) == 0x80)
        name++;
    snprintf(obtained->sha256, sizeof obtained->sha256, "%s", json_text(event, "sha256"));
    snprintf(obtained->how, sizeof obtained->how, "%s", json_text(event, "op"));
    snprintf(obtained->name, sizeof obtained->name, "%s", name[strspn(name, ".")] ? name : "unnamed");
    snprintf(obtained->hints, sizeof obtained->hints, "%s", json_text(event, "data"));
    for (char *slash; (slash = strpbrk(obtained->name, "/\\"));)
        *slash = '_';
}

static bool is_deed(const struct wire_event *event)
{
    enum wire_kind kind = event->kind;

    return kind == KIND_EXEC || kind == KIND_DROPPED || (kind >= KIND_DELETE && kind <= KIND_SOCKET) ||
           (kind >= KIND_SIGNAL && kind <= KIND_TAMPER && kind != KIND_CREDENTIALS);
}

static bool take_event(struct decoder *decoder, struct cursor payload, struct error *error)
{
    struct wire_event event;

    if (!cursor_copy(&payload, &event, sizeof event) || !kind_describe(event.kind) || event.time > MAX_TIME ||
        event.repeat == 0)
        return error_set(error, "sent an event that makes no sense");
    if (decoder->is_resumed && !decoder->sequence)
        decoder->sequence = event.sequence - 1;
    if (event.sequence != ++decoder->sequence)
        return error_set(error, "sent an event out of order");
    event.time += decoder->shift;
    event.flags = (event.flags & ~FLAG_ANALYST) | (event.instance & WIRE_ANALYST ? FLAG_ANALYST : 0);

    json_object *object = json_object_new_object();

    put_fields(object, &event);
    decoder->deeds += is_deed(&event);

    const char *folder = kind_describe(event.kind)->folder;
    bool ok =
        (put_parts(object, &event, payload) || error_set(error, "sent an event whose parts do not fit it")) &&
        (!folder || name_content(decoder, object, folder, error));

    if (ok)
        keep(decoder, &event, json_compact(object));
    if (ok && event.kind == KIND_OBTAINED && decoder->content.length)
        note_obtained(&decoder->obtained, object);
    json_object_put(object);
    return ok;
}

static bool take_status(struct decoder *decoder, struct cursor payload, struct error *error)
{
    struct wire_status status;

    if (!cursor_copy(&payload, &status, sizeof status) || payload.left || status.time > MAX_TIME ||
        status.started > status.time || status.time < decoder->status.time || status.events_lost > MAX_TIME ||
        (status.end | status.skips | status.skipped | status.first_frame | status.last_frame) > MAX_TIME ||
        status.events_lost < decoder->status.events_lost)
        return error_set(error, "sent a status that makes no sense");
    status.events_dropped =
        decoder->events_dropped < UINT32_MAX ? (uint32_t)decoder->events_dropped : UINT32_MAX;
    decoder->status = status;
    return true;
}

static bool take_hello(struct decoder *decoder, struct cursor payload, struct error *error)
{
    uint32_t version = 0;

    cursor_copy(&payload, &version, sizeof version);
    if (version != WIRE_VERSION)
        return error_set(error, "speaks version %u of the protocol, not %d", version, WIRE_VERSION);
    if (decoder->status.time)
        return error_set(error, "started again in the middle of a run");
    decoder->greeted = true;
    return true;
}

bool decoder_take(struct decoder *decoder, struct frame frame, struct error *error)
{
    if (decoder->content_folder)
        buffer_free(&decoder->content);
    decoder->content_folder = NULL;
    *decoder->obtained.sha256 = '\0';
    if (frame.type == WIRE_HELLO)
        return take_hello(decoder, frame.payload, error);
    if (!decoder->greeted && !decoder->is_resumed)
        return error_set(error, "did not start with a greeting");
    if (frame.type == WIRE_EVENT)
        return take_event(decoder, frame.payload, error);
    if (frame.type == WIRE_CONTENT)
        return take_content(decoder, frame.payload, error);
    if (frame.type == WIRE_STATUS)
        return take_status(decoder, frame.payload, error);
    if (frame.type == WIRE_CARRY)
        return (decoder->carried_bytes += sizeof(struct wire_header) + frame.payload.left) <=
                   LIMIT_CARRIED_BYTES ||
               error_set(error, "sent more of its disk than its limit");
    if (frame.type == WIRE_SESSION)
        return frame.payload.left >= sizeof(struct wire_session) ||
               error_set(error, "sent half a session's frame");
    return error_set(error, "sent a frame of the unknown type %u", frame.type);
}
