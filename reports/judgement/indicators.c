/* The indicators of compromise, and which of them are fit to block. */

#include <arpa/inet.h>
#include <string.h>

#include "capture/internet/addresses.h"
#include "common/limits.h"
#include "reports/judgement/judgement.h"
#include "reports/sites/well_known.h"
#include "reports/static/commands.h"

#define CITED 3
#define GUEST_ADDRESSES "127.* ::1 0.0.0.0 :: 10.24.0.* 255.255.255.255 224.* 239.* ff0*:* fe80:*"
#define GUEST_NAMES "localhost *.arpa *.local *.localdomain"
#define PRIVATE_ADDRESSES                                                                                    \
    "10.* 192.168.* 169.254.* 172.16.* 172.17.* 172.18.* 172.19.* 172.20.* 172.21.* 172.22.* 172.23.* "      \
    "172.24.* 172.25.* 172.26.* 172.27.* 172.28.* 172.29.* 172.30.* 172.31.* 100.100.100.200 fc*:* fd*:*"

struct listing {
    struct model *model;
    json_object *well_known;
    GHashTable *lasting; /* the paths of persistence */
    const char *list;    /* these four: the row that is being read; the index is -1 for the sample */
    int64_t index, time;
    const struct process *process;
};

/* The first role that a value is given stands. One sighting that must not be blocked is enough. */
static void add(struct listing *listing, const char *type, const char *value, const char *role,
                bool actionable)
{
    struct arena *arena = listing->model->arena;
    struct indicator *entry =
        table_row(arena, &listing->model->indicators, arena_printf(arena, "%s %s", type, value),
                  sizeof *entry, LIMIT_REPORT_INDICATORS);

    if (!entry)
        return;
    if (!entry->type)
        *entry = (struct indicator){type, value, role, true, NULL};
    entry->actionable &= actionable;
    if (list_count(entry->citations) < CITED)
        list_add(arena, &entry->citations,
                 NEW(arena, struct citation, role,
                     listing->index < 0 ? listing->list
                                        : arena_printf(arena, "%s/%ld", listing->list, listing->index),
                     listing->process, listing->time));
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
    return text_fits_any(host, GUEST_ADDRESSES) || (text_fits(listing->model->record.net, "simulated") &&
                                                    text_fits_any(host, INTERNET_MADE_UP_ADDRESSES));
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

static void cite(struct listing *listing, const struct process *process, int64_t time)
{
    listing->process = process;
    listing->time = time;
}

static void take_request(struct listing *listing, const void *row)
{
    const struct http_request *request = row;
    const char *sha256 = request->response ? request->response->sha256 : NULL;
    const struct content *file = map_get(listing->model->contents.dropped.by_key, sha256 ?: "");
    bool got_file = file && (file->paths || !text_fits_any(file->type, "ASCII* HTML* JSON* Unicode*"));

    cite(listing, request->at.process, request->at.time);
    add_url(listing, request->url, request->body_size ? "upload" : got_file ? "download" : "requested");
    add_host(listing, request->host, "contacted");
}

/* Only the real internet's answers say where a name is. A scan's targets are victims. */
static void take_connection(struct listing *listing, const void *row)
{
    const struct connection *connection = row;
    const char *name = connection->name ?: "", *address = connection->at.dst;

    cite(listing, connection->at.process, connection->at.time);
    if (*name)
        add_host(listing, name, "contacted");
    if (!*name && !connection->scan)
        add_host(listing, address, text_is(connection->service, "dns") ? "resolver" : "contacted");
    else if (!*name && connection->at.count > 1 && !is_noise(listing, address))
        add(listing, type_of_host(address), address, "scanned", false);
    else if (*name && text_fits(listing->model->record.net, "full") && !is_noise(listing, address))
        add(listing, type_of_host(address), address, "resolved",
            may_block(listing, name, HOST_UNKNOWN) && may_block(listing, address, HOST_UNKNOWN));
}

static void take_session(struct listing *listing, const void *row)
{
    const struct tls_session *session = row;

    cite(listing, session->at.process, session->at.time);
    add_host(listing, session->sni ?: "", "contacted");
}

static void take_query(struct listing *listing, const void *row)
{
    const struct dns_query *query = row;

    cite(listing, query->at.process, query->at.time);
    add_host(listing, query->query, "looked-up");
}

static void take_mail(struct listing *listing, const void *row)
{
    const struct conversation *mail = row;

    cite(listing, mail->at.process, mail->at.time);
    FOR_EACH (const char, recipient, mail->to)
        if (strchr(recipient, '@'))
            add(listing, "email", recipient, "recipient", true);
}

/* A copy of one of the image's programs has a hash that every Debian has. */
static bool is_copy_of_image(const struct content *file)
{
    const struct program *writer = &file->process->program;

    for (size_t i = 1;
         text_fits_any(writer->exe, "*/cp */cat */install */dd") && i < list_count(writer->argv); i++)
        if (text_fits_any(list_text(writer->argv, i), "/bin/* /sbin/* /usr/* if=/bin/* if=/usr/*") &&
            !list_has(file->paths, list_text(writer->argv, i)))
            return true;
    return false;
}

static void take_dropped(struct listing *listing, const void *row)
{
    const struct content *file = row;

    cite(listing, file->process, -1);
    FOR_EACH (const struct transfer, transfer, file->transfers)
        if (text_fits(transfer->url, "ftp:*"))
            add_url(listing, transfer->url, transfer->direction);
    if (!file->simulated && !file->cut &&
        (text_fits_any(file->type, "*executable* *script* ELF*") || (content_download(file) && file->paths)))
        add(listing, "sha256", file->sha256, content_download(file) ? "downloaded" : "dropped",
            !is_copy_of_image(file));
}

/* A path that every system has is worth a look, but is no sign by itself. */
static void take_file(struct listing *listing, const void *row)
{
    const struct file *file = row;

    cite(listing, &no_process, file->time);
    if (map_has(listing->lasting, file->path))
        add(listing, "path", file->path, "persistence",
            file_is_new(file) &&
                !text_fits_any(file->path,
                               "*/authorized_keys* */crontabs/* /etc/passwd /etc/shadow /etc/sudoers "
                               "/etc/crontab /etc/rc.local /etc/profile */.bash* */.profile */.zshrc"));
    else if (file_is_new(file) && map_has(listing->model->programs, file->path) &&
             !strstr(file->path, "memfd:"))
        add(listing, "path", file->path, "dropped", true);
}

static void take_mutex(struct listing *listing, const void *row)
{
    const struct desktop_object *mutex = row;

    cite(listing, mutex->process, mutex->time);
    add(listing, "mutex", mutex->name, mutex->created ? "created" : "looked-up", mutex->created);
}

static void take_persistence(struct listing *listing, const void *row)
{
    const struct persistence *entry = row;

    if (text_fits_any(entry->kind, "run-key service"))
        add(listing, "registry", entry->path, "persistence", true);
}

/* A URL that stands in a command was meant to be fetched. Any other may be a maker's home page. */
static void take_command(struct listing *listing, const void *row)
{
    const struct command *command = row;
    struct static_facts found = {0};

    commands_extract(listing->model->arena,
                     (struct cursor){(const uint8_t *)command->text, strlen(command->text)}, &found);
    FOR_EACH (const char, url, found.urls)
        add_url(listing, url, "embedded");
}

static void take_process(struct listing *listing, const void *row)
{
    const struct process *process = row;

    cite(listing, &no_process, process->time);
    if (process->program.command_line)
        take_command(listing, &(struct command){process->program.command_line, false});
}

static void read_list(struct listing *listing, const char *pointer, const GPtrArray *rows,
                      void (*take)(struct listing *listing, const void *row))
{
    listing->list = pointer;
    listing->index = 0;
    cite(listing, &no_process, -1);
    for (const void *row; (row = list_at(rows, (size_t)listing->index)); listing->index++)
        take(listing, row);
}

void indicators_list(struct model *model, json_object *well_known)
{
    struct listing listing = {model, well_known, NULL, "/sample", -1, -1, &no_process};

    FOR_EACH (const struct persistence, entry, model->persistence)
        map_set(model->arena, &listing.lasting, entry->path, NULL);
    add(&listing, "sha256", model->record.sample.sha256, "sample", model->verdict.score >= SCORE_SUSPICIOUS);
    read_list(&listing, "/network/http", model->network.http.rows, take_request);
    read_list(&listing, "/network/connections", model->network.connections, take_connection);
    read_list(&listing, "/network/tls", model->network.tls.rows, take_session);
    read_list(&listing, "/network/mail", model->network.mail.rows, take_mail);
    read_list(&listing, "/network/dns", model->network.dns.rows, take_query);
    read_list(&listing, "/dropped", model->contents.dropped.rows, take_dropped);
    read_list(&listing, "/files", model->files, take_file);
    read_list(&listing, "/persistence", model->persistence, take_persistence);
    read_list(&listing, "/windows/mutexes", model->windows.mutexes.rows, take_mutex);
    read_list(&listing, "/static/commands", model->facts.commands, take_command);
    read_list(&listing, "/processes", model->tree.listed, take_process);
    model_note_omitted(model, model->indicators.omitted, "indicators not listed");
}
