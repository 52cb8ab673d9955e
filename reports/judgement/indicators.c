#include "reports/judgement/indicators.h"

#include <arpa/inet.h>
#include <string.h>

#include "capture/internet/addresses.h"
#include "common/guest.h"
#include "common/limits.h"
#include "common/text.h"
#include "reports/judgement/stages.h"
#include "reports/model/processes.h"
#include "reports/model/programs.h"
#include "reports/model/table.h"
#include "reports/sites/well_known.h"
#include "reports/static/commands.h"

#define CITED 3
#define GUEST_ADDRESSES "127.* ::1 0.0.0.0 :: 10.24.0.* 255.255.255.255 224.* 239.* ff0*:* fe80:*"
#define GUEST_NAMES "localhost *.arpa *.local *.localdomain"
#define PRIVATE_ADDRESSES                                                                                    \
    "10.* 192.168.* 169.254.* 172.16.* 172.17.* 172.18.* 172.19.* 172.20.* 172.21.* 172.22.* 172.23.* "      \
    "172.24.* 172.25.* 172.26.* 172.27.* 172.28.* 172.29.* 172.30.* 172.31.* 100.100.100.200 fc*:* fd*:*"

struct listing {
    json_object *report, *well_known;
    json_object *dropped; /* by SHA-256: a place in that list */
    const char *net;
    struct table table;
    json_object *row; /* the one that is being read, and where it is */
    const char *list;
    size_t index;
};

/* The first role that a value is given stands. One sighting that must not be blocked is enough. */
static void add(struct listing *listing, const char *type, const char *value, const char *role,
                bool actionable)
{
    char *key = xasprintf("%s %s", type, value);
    char *ref = listing->row ? xasprintf("%s/%zu", listing->list, listing->index) : xstrdup(listing->list);
    json_object *entry = table_row(&listing->table, key);

    if (table_row_is_new(entry)) {
        json_set_text(entry, "type", type);
        json_set_text(entry, "value", value);
        json_set_text(entry, "role", role);
        json_set_flag(entry, "actionable", true);
        json_set(entry, "evidence", json_object_new_array());
    }
    if (entry && !actionable)
        json_set_flag(entry, "actionable", false);
    if (entry && json_count(json_member(entry, "evidence")) < CITED) {
        json_object *evidence = json_append(json_member(entry, "evidence"), json_object_new_object());

        json_set_text(evidence, "text", role);
        json_set(evidence, "process", processes_reference(json_int(listing->row, "process")));
        json_share(evidence, "t", listing->row);
        json_set_text(evidence, "ref", ref);
    }
    free(ref);
    free(key);
}

static const char *type_of_host(const char *host)
{
    struct in6_addr address;

    return inet_pton(AF_INET, host, &address) == 1    ? "ipv4"
           : inet_pton(AF_INET6, host, &address) == 1 ? "ipv6"
                                                      : "domain";
}

static bool is_noise(const struct listing *listing, const char *host)
{
    if (text_fits(type_of_host(host), "domain"))
        return !strchr(host, '.') || text_fits_any(host, GUEST_NAMES) ||
               host[strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789._-")];
    return text_fits_any(host, GUEST_ADDRESSES) ||
           (text_fits(listing->net, "simulated") && text_fits_any(host, INTERNET_MADE_UP_ADDRESSES));
}

static bool may_block(const struct listing *listing, const char *host, enum standing_of_host worst)
{
    return well_known_find(listing->well_known, host) <= worst &&
           (text_fits(type_of_host(host), "domain") || !text_fits_any(host, PRIVATE_ADDRESSES));
}

static void add_host(struct listing *listing, const char *host, const char *role)
{
    if (!is_noise(listing, host))
        add(listing, type_of_host(host), host, role, may_block(listing, host, HOST_UNKNOWN));
}

static void add_url(struct listing *listing, const char *url, const char *role)
{
    const char *start = strstr(url, "://");

    if (!start || !text_fits_any(url, "http://* https://* ftp://*"))
        return;
    start += strlen("://");

    const char *path = start + strcspn(start, "/");
    char *host = *start == '[' ? xasprintf("%.*s", (int)strcspn(start + 1, "]"), start + 1)
                               : xasprintf("%.*s", (int)strcspn(start, ":/"), start);

    if (!is_noise(listing, host))
        add(listing, "url", url, role,
            may_block(listing, host, strlen(path) > 1 ? HOST_SHARED : HOST_UNKNOWN));
    free(host);
}

static void take_request(struct listing *listing, json_object *row)
{
    json_object *place = json_member(listing->dropped, json_text(json_member(row, "response"), "sha256"));
    json_object *file =
        place ? json_at(json_member(listing->report, "dropped"), (size_t)json_object_get_int64(place)) : NULL;
    bool got_file = file && (json_count(json_member(file, "paths")) ||
                             !text_fits_any(json_text(file, "type"), "ASCII* HTML* JSON* Unicode*"));

    add_url(listing, json_text(row, "url"),
            json_int(row, "body_size") ? "upload"
            : got_file                 ? "download"
                                       : "requested");
    add_host(listing, json_text(row, "host"), "contacted");
}

/* Only the real internet's answers say where a name is. A scan's targets are victims. */
static void take_connection(struct listing *listing, json_object *row)
{
    const char *name = json_text(row, "name"), *address = json_text(row, "dst");
    bool probed = json_flag(row, "scan");

    if (*name)
        add_host(listing, name, "contacted");
    if (!*name && !probed)
        add_host(listing, address, json_text_is(row, "service", "dns") ? "resolver" : "contacted");
    else if (!*name && json_int(row, "count") > 1 && !is_noise(listing, address))
        add(listing, type_of_host(address), address, "scanned", false);
    else if (*name && text_fits(listing->net, "full") && !is_noise(listing, address))
        add(listing, type_of_host(address), address, "resolved",
            may_block(listing, name, HOST_UNKNOWN) && may_block(listing, address, HOST_UNKNOWN));
}

static void take_session(struct listing *listing, json_object *row)
{
    add_host(listing, json_text(row, "sni"), "contacted");
}

static void take_query(struct listing *listing, json_object *row)
{
    add_host(listing, json_text(row, "query"), "looked-up");
}

static void take_mail(struct listing *listing, json_object *row)
{
    for (size_t i = 0; i < json_count(json_member(row, "to")); i++)
        if (strchr(json_as_text(json_at(json_member(row, "to"), i)), '@'))
            add(listing, "email", json_as_text(json_at(json_member(row, "to"), i)), "recipient", true);
}

static void read_list(struct listing *listing, const char *pointer,
                      void (*take)(struct listing *listing, json_object *row))
{
    json_object *rows = NULL;

    json_pointer_get(listing->report, pointer, &rows);
    listing->list = pointer;
    for (listing->index = 0; (listing->row = json_at(rows, listing->index)); listing->index++)
        take(listing, listing->row);
}

/* A copy of one of the image's programs has a hash that every Debian has. */
static bool is_copy_of_image(const struct listing *listing, json_object *file)
{
    json_object *writer =
        json_at(json_member(listing->report, "processes"), (size_t)json_int(file, "process") - 1);

    for (size_t i = 1; text_fits_any(json_text(writer, "exe"), "*/cp */cat */install */dd") &&
                       i < json_count(json_member(writer, "argv"));
         i++)
        if (text_fits_any(json_as_text(json_at(json_member(writer, "argv"), i)),
                          "/bin/* /sbin/* /usr/* if=/bin/* if=/usr/*") &&
            !json_has_text(json_member(file, "paths"), json_as_text(json_at(json_member(writer, "argv"), i))))
            return true;
    return false;
}

static void take_dropped(struct listing *listing, json_object *file)
{
    json_object *transfers = json_member(file, "transfers");

    for (size_t i = 0; i < json_count(transfers); i++)
        if (text_fits(json_text(json_at(transfers, i), "url"), "ftp:*"))
            add_url(listing, json_text(json_at(transfers, i), "url"),
                    json_text(json_at(transfers, i), "direction"));
    if (!json_flag(file, "simulated") && !json_flag(file, "cut") &&
        (text_fits_any(json_text(file, "type"), "*executable* *script* ELF*") ||
         (programs_download_of(file) && json_count(json_member(file, "paths")))))
        add(listing, "sha256", json_text(file, "sha256"),
            programs_download_of(file) ? "downloaded" : "dropped", !is_copy_of_image(listing, file));
}

/* A path that every system has is worth a look, but is no sign by itself. */
static void add_paths(struct listing *listing)
{
    json_object *files = json_member(listing->report, "files"), *programs = stages_programs(listing->report);
    json_object *lasting = json_index_by(json_member(listing->report, "persistence"), "path");

    listing->list = "/files";
    for (listing->index = 0; (listing->row = json_at(files, listing->index)); listing->index++) {
        const char *path = json_text(listing->row, "path");
        json_object *done = json_member(listing->row, "ops");
        bool is_new =
            json_has_text(done, "create") || json_has_text(done, "link") || json_member(listing->row, "from");

        if (json_member(lasting, path))
            add(listing, "path", path, "persistence",
                is_new && !text_fits_any(
                              path, "*/authorized_keys* */crontabs/* /etc/passwd /etc/shadow /etc/sudoers "
                                    "/etc/crontab /etc/rc.local /etc/profile */.bash* */.profile */.zshrc"));
        else if (is_new && json_member(programs, path) && !strstr(path, "memfd:"))
            add(listing, "path", path, "dropped", true);
    }
    json_object_put(lasting);
    json_object_put(programs);
}

static void take_mutex(struct listing *listing, json_object *row)
{
    add(listing, "mutex", json_text(row, "name"), json_flag(row, "created") ? "created" : "looked-up",
        json_flag(row, "created"));
}

static void take_persistence(struct listing *listing, json_object *row)
{
    if (text_fits_any(json_text(row, "kind"), "run-key service"))
        add(listing, "registry", json_text(row, "path"), "persistence", true);
}

/* A URL that stands in a command was meant to be fetched. Any other may be a maker's home page. */
static void take_command(struct listing *listing, json_object *row)
{
    json_object *found = json_object_new_object();
    const char *text = json_text(row, json_member(row, "text") ? "text" : "command_line");

    commands_extract(found, (struct cursor){(const uint8_t *)text, strlen(text)});
    for (size_t i = 0; i < json_count(json_member(found, "urls")); i++)
        add_url(listing, json_as_text(json_at(json_member(found, "urls"), i)), "embedded");
    json_object_put(found);
}

static void add_sample(struct listing *listing)
{
    const char *label = json_text(json_member(listing->report, "verdict"), "label");

    listing->list = "/sample";
    add(listing, "sha256", json_text(json_member(listing->report, "sample"), "sha256"), "sample",
        text_fits_any(label, "suspicious malicious"));
}

json_object *indicators_list(json_object *report, json_object *well_known)
{
    struct listing listing = {.report = report,
                              .well_known = well_known,
                              .dropped = json_index_by(json_member(report, "dropped"), "sha256"),
                              .net = json_text(json_member(report, "run"), "net"),
                              .table = table_make(LIMIT_REPORT_INDICATORS)};

    add_sample(&listing);
    read_list(&listing, "/network/http", take_request);
    read_list(&listing, "/network/connections", take_connection);
    read_list(&listing, "/network/tls", take_session);
    read_list(&listing, "/network/mail", take_mail);
    read_list(&listing, "/network/dns", take_query);
    read_list(&listing, "/dropped", take_dropped);
    add_paths(&listing);
    read_list(&listing, "/persistence", take_persistence);
    read_list(&listing, "/windows/mutexes", take_mutex);
    read_list(&listing, "/static/commands", take_command);
    if (json_member(report, "windows"))
        read_list(&listing, "/processes", take_command);
    table_note_omitted(json_member(json_member(report, "run"), "truncated"), listing.table.omitted,
                       "indicators not listed");

    json_object *rows = json_object_get(listing.table.rows);

    table_free(&listing.table);
    json_object_put(listing.dropped);
    return rows;
}
