#include "reports/network/talk.h"

#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "reports/tables/tables.h"

#define ITEM_BYTES 1024

const char *talk_host(const struct talk *talk)
{
    return talk->name ?: talk->contact->row.at.dst;
}

/* The pairs are in the order of time. Each ends a run of frames, which began at its `since`. */
int64_t talk_guest_time(const struct model *model, int64_t host_time)
{
    const struct clock_pair **pairs = list_items(model->record.clock_pairs);
    size_t low = 0, high = MAX(list_count(model->record.clock_pairs), 1) - 1;
    int64_t before, time;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (pairs[middle]->host < host_time)
            low = middle + 1;
        else
            high = middle;
    }

    struct clock_pair pair = pairs[low] ? *pairs[low] : (struct clock_pair){0};

    if (__builtin_sub_overflow(pair.host, host_time, &before) ||
        __builtin_sub_overflow(pair.guest, before, &time))
        return 0;
    return MAX(time, pair.since);
}

/* The clocks are paired only roughly, and nothing is said before its socket is used. */
void *talk_count(const struct talk *talk, struct table *table, size_t size, char *key, int64_t host_time)
{
    const struct endpoint *contact = &talk->contact->row.at;

    struct endpoint *row =
        table_row(talk->arena, table,
                  arena_printf(talk->arena, "%ld %s", contact->process->id, digest_of_text(key).hex), size,
                  LIMIT_REPORT_EXCHANGES);
    int64_t time = model_time(talk->model, talk_guest_time(talk->model, host_time));

    if (row && !row->count)
        *row = (struct endpoint){.dst = contact->dst,
                                 .dport = contact->dport,
                                 .process = contact->process,
                                 .time = MAX(time, contact->time),
                                 .encrypted = talk->encrypted,
                                 .simulated = text_is(talk->model->record.net, "simulated")};
    if (row)
        row->count++;
    free(key);
    return row;
}

const char *talk_session_key(struct arena *arena, json_object *line, const struct flow *flow)
{
    return flow ? arena_printf(arena, "%s %u %u", flow->address, flow->port, flow->source_port)
                : arena_printf(arena, "%s %ld %ld", json_text(line, "address"), json_int(line, "port"),
                               json_int(line, "source_port"));
}

const char *talk_excerpt(const struct talk *talk, struct cursor bytes, size_t limit)
{
    return arena_escape(talk->arena, bytes.data, MIN(bytes.left, limit));
}

void talk_add_item(const struct talk *talk, GPtrArray **list, const char *bytes)
{
    if (list_count(*list) < LIMIT_REPORT_ITEMS)
        list_add(talk->arena, list, arena_escape(talk->arena, bytes, strnlen(bytes, ITEM_BYTES)));
}

const char *talk_transfer(const struct talk *talk, int direction, const char *url, struct cursor bytes,
                          bool cut)
{
    struct cursor kept = cursor_first(bytes, LIMIT_CONTENT_BYTES);
    struct content file = {.sha256 = arena_text(talk->arena, digest_with("SHA256", kept.data, kept.left).hex),
                           .process = talk->contact->row.at.process,
                           .size = (int64_t)kept.left,
                           .cut = cut || kept.left < bytes.left};

    if (!kept.left)
        return NULL;
    if (contents_take_transfer(talk->model, &file,
                               (struct transfer){direction == SENT ? "upload" : "download",
                                                 arena_bytes(talk->arena, url), NULL}))
        talk->model->evidence->keep(kept);
    return file.sha256;
}

bool talk_is_routine(const struct talk *talk, const char *name)
{
    return talk->contact->row.at.process->duty == DUTY_MANAGER && name && table_lists(&registries_txt, name);
}
