/* Chooses the contacts that the report lists, and sums up scans. */
#include "common/limits.h"
#include "reports/network/contacts.h"

#define SCAN_EXAMPLES 10

/* A scan repeats either its port or its address. Each row of either kind might be one. */
struct sweep {
    size_t targets, repeated, spoken, listed;
};

struct place {
    bool is_counted, has_answered;
};

struct listing {
    struct model *model;
    struct table sweeps, places;
    size_t omitted;
};

static const char *sweep_key(struct listing *listing, const struct endpoint *at, bool of_ports)
{
    return of_ports ? arena_printf(listing->model->arena, "%s at %s", at->proto, at->dst)
                    : arena_printf(listing->model->arena, "%s port %ld", at->proto, at->dport);
}

static struct sweep *sweep_of(struct listing *listing, const struct endpoint *at, bool of_ports)
{
    return table_row(listing->model->arena, &listing->sweeps, sweep_key(listing, at, of_ports),
                     sizeof(struct sweep), SIZE_MAX);
}

static struct place *place_of(struct listing *listing, const struct endpoint *at)
{
    return table_row(listing->model->arena, &listing->places,
                     arena_printf(listing->model->arena, "%s %s %ld", at->proto, at->dst, at->dport),
                     sizeof(struct place), SIZE_MAX);
}

/* Visiting many sites by name is no scan. */
static void count_target(struct listing *listing, const struct connection *row)
{
    struct place *place = place_of(listing, &row->at);

    sweep_of(listing, &row->at, false)->targets += !place->is_counted && !row->name;
    sweep_of(listing, &row->at, true)->targets += !place->is_counted;
    place->is_counted = true;
}

static bool add_to_scan(struct listing *listing, const struct connection *row, bool of_ports)
{
    const struct endpoint *at = &row->at;
    struct scan *scan = table_row(listing->model->arena, &listing->model->network.scans,
                                  sweep_key(listing, at, of_ports), sizeof *scan, LIMIT_REPORT_ITEMS);

    if (scan && !scan->targets)
        *scan = (struct scan){{.proto = at->proto,
                               .dst = of_ports ? at->dst : NULL,
                               .dport = of_ports ? 0 : at->dport,
                               .process = at->process,
                               .time = at->time},
                              (int64_t)sweep_of(listing, at, of_ports)->targets,
                              0};
    if (scan && row->result == RESULT_ANSWERED && !place_of(listing, at)->has_answered) {
        place_of(listing, at)->has_answered = true;
        scan->answered++;
    }
    return scan != NULL;
}

static void add_row(struct model *model, struct contact *contact)
{
    struct connection *row = list_add(model->arena, &model->network.connections, &contact->row);
    const struct cursor *payloads = contact->payloads;

    if (row->result == RESULT_ANSWERED && text_is(row->at.proto, "tcp"))
        row->result = RESULT_CONNECTED;
    row->at.simulated = text_is(model->record.net, "simulated") && contact->answered_outside;
    row->at.count = contact->flows ?: contact->attempts;
    row->sent =
        arena_escape(model->arena, payloads[SENT].data, MIN(payloads[SENT].left, LIMIT_REPORT_PAYLOAD_BYTES));
    row->received = arena_escape(model->arena, payloads[RECEIVED].data,
                                 MIN(payloads[RECEIVED].left, LIMIT_REPORT_PAYLOAD_BYTES));
}

/* A command server may share its port with a scan, so one that is sent data or called again has room. */
static bool is_example(const struct contact *contact, struct sweep *sweep)
{
    return (contact->flows > 1 && sweep->repeated++ < LIMIT_REPORT_SCAN_ROWS) ||
           (contact->row.bytes_sent && text_is(contact->row.at.proto, "tcp") &&
            sweep->spoken++ < LIMIT_REPORT_SCAN_ROWS) ||
           sweep->listed++ < SCAN_EXAMPLES;
}

static void list_contact(struct listing *listing, struct contact *contact)
{
    struct connection *row = &contact->row;
    bool of_ports = row->name || sweep_of(listing, &row->at, false)->targets <= LIMIT_REPORT_SCAN_ROWS;
    struct sweep *sweep = sweep_of(listing, &row->at, of_ports);

    row->scan = sweep->targets > LIMIT_REPORT_SCAN_ROWS;

    bool summarised = row->scan && add_to_scan(listing, row, of_ports);

    if ((!row->scan || is_example(contact, sweep)) &&
        list_count(listing->model->network.connections) < LIMIT_REPORT_CONNECTIONS / (row->scan ? 2 : 1))
        add_row(listing->model, contact);
    else
        listing->omitted += !summarised;
}

void connections_list(const struct contacts *contacts, struct model *model)
{
    struct listing listing = {.model = model};

    FOR_EACH (const struct contact, contact, contacts->table.rows)
        count_target(&listing, &contact->row);
    FOR_EACH (struct contact, contact, contacts->table.rows)
        if (!contact->is_routine)
            list_contact(&listing, contact);
    model_note_omitted(model, listing.omitted, "connections not listed");
}
