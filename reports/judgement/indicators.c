/* The indicators of compromise, and which of them are fit to block. */

#include <string.h>

#include "reports/judgement/embedded.h"
#include "reports/static/commands.h"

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
    listing_add_url(listing, request->url,
                    request->body_size ? "upload"
                    : got_file         ? "download"
                                       : "requested");
    listing_add_host(listing, request->host, "contacted");
}

/* Only the real internet's answers say where a name is. A scan's targets are victims. */
static void take_connection(struct listing *listing, const void *row)
{
    const struct connection *connection = row;
    const char *name = connection->name ?: "", *address = connection->at.dst;

    cite(listing, connection->at.process, connection->at.time);
    if (*name)
        listing_add_host(listing, name, "contacted");
    if (!*name && !connection->scan)
        listing_add_host(listing, address, text_is(connection->service, "dns") ? "resolver" : "contacted");
    else if (!*name && connection->at.count > 1 && !listing_is_noise(listing, address))
        listing_add(listing, listing_type_of_host(address), address, "scanned", false);
    else if (*name && text_fits(listing->model->record.net, "full") && !listing_is_noise(listing, address))
        listing_add(listing, listing_type_of_host(address), address, "resolved",
                    listing_may_block(listing, name, HOST_UNKNOWN) &&
                        listing_may_block(listing, address, HOST_UNKNOWN));
}

static void take_session(struct listing *listing, const void *row)
{
    const struct tls_session *session = row;

    cite(listing, session->at.process, session->at.time);
    listing_add_host(listing, session->sni ?: "", "contacted");
}

static void take_query(struct listing *listing, const void *row)
{
    const struct dns_query *query = row;

    cite(listing, query->at.process, query->at.time);
    listing_add_host(listing, query->query, "looked-up");
}

static void take_mail(struct listing *listing, const void *row)
{
    const struct conversation *mail = row;

    cite(listing, mail->at.process, mail->at.time);
    FOR_EACH (const char, recipient, mail->to)
        if (strchr(recipient, '@'))
            listing_add(listing, "email", recipient, "recipient", true);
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

/* A program that was cut out of memory may differ from its file. */
static void take_dropped(struct listing *listing, const void *row)
{
    const struct content *file = row;

    cite(listing, file->process, -1);
    FOR_EACH (const struct transfer, transfer, file->transfers)
        if (text_fits(transfer->url, "ftp:*"))
            listing_add_url(listing, transfer->url, transfer->direction);
    if (!file->simulated && !file->cut &&
        (text_fits_any(file->type, "*executable* *script* ELF*") || (content_download(file) && file->paths)))
        listing_add(listing, "sha256", file->sha256,
                    content_download(file)            ? "downloaded"
                    : file->paths || !file->in_memory ? "dropped"
                                                      : "memory",
                    !is_copy_of_image(file) &&
                        (file->paths || !text_fits_any(file->in_memory ?: "", "image file")));
}

/* A path that every system has is worth a look, but is no sign by itself. */
static void take_file(struct listing *listing, const void *row)
{
    const struct file *file = row;

    cite(listing, &no_process, file->time);
    if (map_has(listing->lasting, file->path))
        listing_add(
            listing, "path", file->path, "persistence",
            file_is_new(file) &&
                !text_fits_any(file->path,
                               "*/authorized_keys* */crontabs/* /etc/passwd /etc/shadow /etc/sudoers "
                               "/etc/crontab /etc/rc.local /etc/profile */.bash* */.profile */.zshrc"));
    else if (file_is_new(file) && map_has(listing->model->programs, file->path) &&
             !strstr(file->path, "memfd:"))
        listing_add(listing, "path", file->path, "dropped", true);
}

static void take_mutex(struct listing *listing, const void *row)
{
    const struct desktop_object *mutex = row;

    cite(listing, mutex->process, mutex->time);
    listing_add(listing, "mutex", mutex->name, mutex->created ? "created" : "looked-up", mutex->created);
}

static void take_persistence(struct listing *listing, const void *row)
{
    const struct persistence *entry = row;

    if (text_fits_any(entry->kind, "run-key service"))
        listing_add(listing, "registry", entry->path, "persistence", true);
}

/* A URL that stands in a command was meant to be fetched. Any other may be a maker's home page. */
static void take_command(struct listing *listing, const void *row)
{
    const struct command *command = row;
    struct static_facts found = {0};

    commands_extract(listing->model->arena, cursor_of_text(command->text), &found);
    FOR_EACH (const char, url, found.urls)
        listing_add_url(listing, url, "embedded");
}

static void take_process(struct listing *listing, const void *row)
{
    const struct process *process = row;

    cite(listing, &no_process, process->time);
    if (process->program.command_line)
        take_command(listing, &(struct command){process->program.command_line, false});
}

void indicators_list(struct model *model, json_object *well_known,
                     void (*list_first)(struct listing *listing))
{
    struct listing listing = {model, well_known, NULL, "/sample", -1, -1, &no_process, false, false};

    FOR_EACH (const struct persistence, entry, model->persistence)
        map_set(model->arena, &listing.lasting, entry->path, NULL);
    listing_add(&listing, "sha256", model->record.sample.sha256, "sample", true);
    list_first(&listing);
    listing_read(&listing, "/network/http", model->network.http.rows, take_request);
    listing_read(&listing, "/network/connections", model->network.connections, take_connection);
    listing_read(&listing, "/network/tls", model->network.tls.rows, take_session);
    listing_read(&listing, "/network/mail", model->network.mail.rows, take_mail);
    listing_read(&listing, "/network/dns", model->network.dns.rows, take_query);
    listing_read(&listing, "/dropped", model->contents.dropped.rows, take_dropped);
    listing_read(&listing, "/files", model->files, take_file);
    listing_read(&listing, "/persistence", model->persistence, take_persistence);
    listing_read(&listing, "/windows/mutexes", model->windows.mutexes.rows, take_mutex);
    listing_read(&listing, "/static/commands", model->facts.commands, take_command);
    listing_read(&listing, "/processes", model->tree.listed, take_process);
    embedded_list(&listing);
    model_note_omitted(model, model->indicators.omitted, "indicators not listed");
}
