#include "reports/network/connections.h"

#include <stdio.h>
#include <string.h>

#include "common/limits.h"

#define SCAN_EXAMPLES 10

struct listing {
    const struct processes *processes;
    bool simulated;
    json_object *rows;
    json_object *tallies; /* how many targets each sweep has, and how many of its rows are listed */
    struct table scans;
    size_t omitted;
};

/* A scan repeats either its port or its address. */
struct sweeps {
    char of_addresses[40], of_ports[80];
};

static struct sweeps sweeps_of(const struct contact *contact)
{
    struct sweeps sweeps;

    snprintf(sweeps.of_addresses, sizeof sweeps.of_addresses, "%s port %u", contact->protocol.text,
             contact->port);
    snprintf(sweeps.of_ports, sizeof sweeps.of_ports, "%s at %s", contact->protocol.text, contact->address);
    return sweeps;
}

/* Counts one more under the two words, and returns how many there were before. */
static int64_t tally(struct listing *listing, const char *sweep, const char *what)
{
    char *key = xasprintf("%s: %s", sweep, what);
    int64_t before = table_tally(listing->tallies, key);

    free(key);
    return before;
}

static bool is_first_at_place(struct listing *listing, const struct contact *contact, const char *pass)
{
    char *place = xasprintf("%s %s %u", contact->protocol.text, contact->address, contact->port);
    bool first = tally(listing, place, pass) == 0;

    free(place);
    return first;
}

/* Visiting many sites by name is no scan. */
static void count_target(struct listing *listing, const struct contact *contact)
{
    struct sweeps sweeps = sweeps_of(contact);

    if (!is_first_at_place(listing, contact, "counted"))
        return;
    if (!contact->name)
        table_tally(listing->tallies, sweeps.of_addresses);
    table_tally(listing->tallies, sweeps.of_ports);
}

static json_object *add_to_scan(struct listing *listing, const struct contact *contact, const char *sweep,
                                bool of_ports)
{
    json_object *scan = table_row(&listing->scans, sweep);

    if (table_row_is_new(scan)) {
        json_set_text(scan, "proto", contact->protocol.text);
        json_set_bytes(scan, "dst", of_ports ? contact->address : NULL);
        json_set(scan, "dport", of_ports ? NULL : json_object_new_int(contact->port));
        json_set_int(scan, "targets", json_int(listing->tallies, sweep));
        json_set_int(scan, "answered", 0);
        json_set(scan, "process", processes_reference(contact->process));
        json_set(scan, "t", processes_time(listing->processes, contact->time));
    }
    if (scan && contact->result == CONTACT_ANSWERED && is_first_at_place(listing, contact, "answered"))
        table_tally(scan, "answered");
    return scan;
}

static void add_row(struct listing *listing, const struct contact *contact, bool in_scan)
{
    static const char *const results[] = {"attempted", "no_answer", "unreachable",
                                          "refused",   "blocked",   "answered"};
    static const char *const keys[DIRECTIONS][2] = {{"bytes_sent", "sent"}, {"bytes_received", "received"}};
    bool connected = contact->result == CONTACT_ANSWERED && strcmp(contact->protocol.text, "tcp") == 0;
    json_object *row = json_append(listing->rows, json_object_new_object());

    json_set_text(row, "proto", contact->protocol.text);
    json_set_bytes(row, "dst", contact->address);
    json_set_int(row, "dport", contact->port);
    json_set_text(row, "name", contact->name);
    json_set_text(row, "service", contact->service);
    json_set(row, "process", processes_reference(contact->process));
    json_set_text(row, "result", connected ? "connected" : results[contact->result]);
    json_set_flag(row, "simulated", listing->simulated && contact->answered_outside);
    json_set_flag(row, "scan", in_scan);
    json_set_int(row, "count", (int64_t)(contact->flows ? contact->flows : contact->attempts));
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        struct cursor payload = cursor_first(contact->payloads[direction], LIMIT_REPORT_PAYLOAD_BYTES);

        json_set_int(row, keys[direction][0], (int64_t)contact->bytes[direction]);
        json_set(row, keys[direction][1], json_bytes(payload.data, payload.left));
    }
    json_set(row, "t", processes_time(listing->processes, contact->time));
    json_set(row, "t_last", processes_time(listing->processes, contact->last_time));
}

/* A command server may share its port with a scan, so one that is spoken to, or called again, has more room.
 */
static bool is_example(struct listing *listing, const struct contact *contact, const char *sweep)
{
    if (contact->flows > 1 && tally(listing, sweep, "repeated") < LIMIT_REPORT_SCAN_ROWS)
        return true;
    if (contact->bytes[SENT] && strcmp(contact->protocol.text, "tcp") == 0 &&
        tally(listing, sweep, "spoken") < LIMIT_REPORT_SCAN_ROWS)
        return true;
    return tally(listing, sweep, "listed") < SCAN_EXAMPLES;
}

static void list_contact(struct listing *listing, const struct contact *contact)
{
    struct sweeps sweeps = sweeps_of(contact);
    bool of_addresses =
        !contact->name && json_int(listing->tallies, sweeps.of_addresses) > LIMIT_REPORT_SCAN_ROWS;
    bool in_scan = of_addresses || json_int(listing->tallies, sweeps.of_ports) > LIMIT_REPORT_SCAN_ROWS;
    const char *sweep = of_addresses ? sweeps.of_addresses : sweeps.of_ports;
    bool summarised = in_scan && add_to_scan(listing, contact, sweep, !of_addresses);
    size_t room = in_scan ? LIMIT_REPORT_CONNECTIONS / 2 : LIMIT_REPORT_CONNECTIONS;

    if ((!in_scan || is_example(listing, contact, sweep)) && json_count(listing->rows) < room)
        add_row(listing, contact, in_scan);
    else
        listing->omitted += !summarised;
}

size_t connections_describe(const struct contacts *contacts, const struct processes *processes,
                            bool simulated, json_object *section)
{
    struct listing listing = {processes,
                              simulated,
                              json_set(section, "connections", json_object_new_array()),
                              json_object_new_object(),
                              table_make(LIMIT_REPORT_ITEMS),
                              0};

    for (size_t i = 0; i < contacts->count; i++)
        count_target(&listing, contacts->items[i]);
    for (size_t i = 0; i < contacts->count; i++)
        list_contact(&listing, contacts->items[i]);
    json_set(section, "scans", json_object_get(listing.scans.rows));
    table_free(&listing.scans);
    json_object_put(listing.tallies);
    return listing.omitted;
}
