#include "reports/network/talk.h"

#include <string.h>

#include "common/limits.h"
#include "common/stored/digest.h"

#define ITEM_BYTES 1024

const char *talk_host(const struct talk *talk)
{
    return talk->name ? talk->name : talk->flow->address;
}

/* The pairs are in the order of time. Each ends a run of frames, which began at its `since`. */
int64_t talk_guest_time(const struct evidence *evidence, int64_t host_time)
{
    json_object *pairs = json_member(evidence->record, "clock_pairs");
    size_t low = 0, high = json_count(pairs) ? json_count(pairs) - 1 : 0;
    int64_t before, time;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (json_int(json_at(pairs, middle), "host") < host_time)
            low = middle + 1;
        else
            high = middle;
    }

    json_object *pair = json_at(pairs, low);
    int64_t since = json_int(pair, "since") > 0 ? json_int(pair, "since") : 0;

    if (__builtin_sub_overflow(json_int(pair, "host"), host_time, &before) ||
        __builtin_sub_overflow(json_int(pair, "guest"), before, &time))
        return 0;
    return time > since ? time : since;
}

json_object *talk_add_row(const struct talk *talk, enum talk_list list, const char *key, int64_t host_time,
                          json_object **found)
{
    struct decoding *decoding = talk->decoding;
    char *whole_key = xasprintf("%ld %s", talk->contact->process, key);
    json_object *row = table_row(&decoding->lists[list], digest_of_text(whole_key).hex);
    bool is_new = table_row_is_new(row);
    int64_t time = talk_guest_time(decoding->evidence, host_time);

    if (is_new) {
        json_set_text(row, "dst", talk->flow->address);
        json_set_int(row, "dport", talk->flow->port);
        json_set(row, "process", processes_reference(talk->contact->process));
        /* The clocks are paired only roughly, and nothing is said before its socket is used. */
        json_set(
            row, "t",
            processes_time(decoding->processes, time > talk->contact->time ? time : talk->contact->time));
        json_set_flag(row, "encrypted", talk->encrypted);
        json_set_flag(row, "simulated", decoding->simulated);
    }
    if (row)
        table_tally(row, "count");
    if (found)
        *found = row;
    free(whole_key);
    return is_new ? row : NULL;
}

void talk_add_item(json_object *list, const char *bytes)
{
    if (json_count(list) < LIMIT_REPORT_ITEMS)
        json_append(list, json_bytes(bytes, strnlen(bytes, ITEM_BYTES)));
}

json_object *talk_transfer(const struct talk *talk, int direction, const char *url, struct cursor bytes,
                           bool cut)
{
    struct cursor kept = cursor_first(bytes, LIMIT_CONTENT_BYTES);
    struct transfer transfer = {
        digest_with("SHA256", kept.data, kept.left), kept.left, cut || kept.left < bytes.left,
        direction == SENT ? "upload" : "download",   url,       talk->contact->process};

    if (!kept.left)
        return NULL;
    if (contents_take_transfer(talk->decoding->contents, &transfer))
        talk->decoding->evidence->keep(kept);
    return json_object_new_string(transfer.digest.hex);
}
