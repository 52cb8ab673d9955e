/* Reports and archives. Each has a password if theirs has one, since their clients open it so. */
#include <openssl/evp.h>
#include <string.h>

#include "common/run_folder.h"
#include "common/text.h"
#include "detonator/results/present.h"
#include "detonator/service/api/sandbox/sandbox.h"
#include "detonator/service/http/packer.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"

/* What an archive is made from. */
struct contents {
    char *run;
    json_object *manifest; /* see reports/exports/sandbox/sandbox.h */
    struct packing_list list;
};

static bool open_contents(struct exchange *exchange, const char *task, struct contents *contents,
                          struct error *error)
{
    struct buffer text = {0};

    *contents = (struct contents){.run = api_find_run(exchange, exchange->numbers[0], NULL, error)};

    bool ok = contents->run && api_present(exchange, task, &text, error) &&
              ((contents->manifest = json_parse_object(text.data, text.length)) ||
               error_set(error, "the presenter sent a list that makes no sense"));

    buffer_free(&text);
    return ok;
}

/* Returns `ok`. */
static bool close_contents(struct contents *contents, bool ok)
{
    packing_free(&contents->list);
    json_object_put(contents->manifest);
    free(contents->run);
    return ok;
}

static void add_decoded(struct buffer *bytes, const char *text)
{
    size_t length = strlen(text);
    unsigned char *decoded = xcalloc(length + 1, 1);
    int count = EVP_DecodeBlock(decoded, (const unsigned char *)text, (int)length) -
                text_ends_with(text, "=") - text_ends_with(text, "==");

    buffer_add(bytes, decoded, count > 0 ? (size_t)count : 0);
    free(decoded);
}

/* The name comes out of a jail, and a client may unpack the archive without a look at it. */
static bool may_add(const struct packing_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_is(list->entries[i].name, name))
            return false;
    return *name && *name != '/' && !name[strspn(name, NAME_LETTERS)] && !strstr(name, "..");
}

static void add_entry(struct contents *contents, json_object *entry, const char *name)
{
    if (!may_add(&contents->list, name))
        return;

    char *path = present_find_content(contents->run, json_text(entry, "sha256"));

    if (path)
        packing_add(&contents->list, name, path);
    else if (json_member(entry, "text"))
        buffer_add_text(packing_add_bytes(&contents->list, name), json_text(entry, "text"));
    else if (json_member(entry, "base64"))
        add_decoded(packing_add_bytes(&contents->list, name), json_text(entry, "base64"));
    free(path);
}

/* Those whose names fit, and with a `pid`, that are of that process. */
static void add_entries(struct contents *contents, const char *patterns, int64_t pid, bool keeps_folders)
{
    FOR_EACH_ROW (entry, json_member(contents->manifest, "entries")) {
        const char *name = json_text(entry, "name");

        if (text_fits_any(name, patterns) && (!pid || json_int(entry, "pid") == pid))
            add_entry(contents, entry, keeps_folders ? name : basename(name));
    }
}

static void add_evidence(struct contents *contents, const char *name, const char *own_name)
{
    char *path = xasprintf("%s/%s", contents->run, own_name);

    if (access(path, F_OK) == 0)
        packing_add(&contents->list, name, path);
    free(path);
}

static bool reply_tar(struct exchange *exchange, bool all, struct error *error)
{
    struct contents contents;

    if (!open_contents(exchange, PRESENTER_CUCKOO_ARCHIVE, &contents, error))
        return close_contents(&contents, false);

    char *dropped = xasprintf("%s/" RUN_DROPPED, contents.run);

    packing_add_folder(&contents.list, "files/", dropped);
    free(dropped);
    add_entries(&contents, all ? "*" : "files/*", 0, true);
    if (all) {
        add_evidence(&contents, "binary", RUN_SAMPLE);
        add_evidence(&contents, "dump.pcap", RUN_CAPTURE);
    }
    return close_contents(&contents, reply_archive(exchange, PACKING_TAR_BZ2, &contents.list, error) &&
                                         reply_name(exchange, "task-%ld.tar.bz2", exchange->numbers[0]));
}

static bool reply_presented(struct exchange *exchange, const char *task, struct error *error)
{
    struct buffer text = {0};
    bool ok = api_present(exchange, task, &text, error) && reply_bytes(exchange, TYPE_JSON, &text);

    buffer_free(&text);
    return ok;
}

bool cuckoo_report(struct exchange *exchange, struct error *error)
{
    const char *format = exchange->word ? exchange->word : "json";

    if (text_fits(format, "html"))
        return api_page(exchange, error);
    if (text_fits_any(format, "all dropped"))
        return reply_tar(exchange, text_fits(format, "all"), error);
    return (text_fits_any(format, "json lite litereport") ||
            error_refuse(error, "the report's format must be json, html, all or dropped")) &&
           reply_presented(exchange, exchange->dialect == DIALECT_CAPE ? "cape" : "cuckoo", error);
}

bool cuckoo_capture(struct exchange *exchange, struct error *error)
{
    return api_reply_from_run(exchange, RUN_CAPTURE, "application/vnd.tcpdump.pcap", error) &&
           reply_name(exchange, "task-%ld.pcap", exchange->numbers[0]);
}

bool cape_indicators(struct exchange *exchange, struct error *error)
{
    return reply_presented(exchange, PRESENTER_CAPE_INDICATORS, error);
}

struct part {
    const char *title, *patterns;
    enum packing packing;
    bool loses_folders, has_capture;
};

/* The path's second number, if it has one, is a process's. */
static bool reply_part(struct exchange *exchange, struct part part, struct error *error)
{
    struct contents contents;

    if (!open_contents(exchange, PRESENTER_CAPE_ARCHIVE, &contents, error))
        return close_contents(&contents, false);
    add_entries(&contents, part.patterns, exchange->numbers[1], !part.loses_folders);
    if (part.has_capture)
        add_evidence(&contents, "dump.pcap", RUN_CAPTURE);
    return close_contents(
        &contents,
        (contents.list.count || exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "task %ld has no such %s",
                                              exchange->numbers[0], part.title)) &&
            reply_archive(exchange, part.packing, &contents.list, error) &&
            reply_name(exchange, "task-%ld-%s.zip", exchange->numbers[0], part.title));
}

bool cape_report_zip(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange, (struct part){"report", "*", PACKING_ZIP, .has_capture = true}, error);
}

bool cape_dropped(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange, (struct part){"files", "files/*", .packing = PACKING_LOCKED_ZIP}, error);
}

bool cape_dumps(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange,
                      (struct part){"dumps", "procdump/*", PACKING_LOCKED_ZIP, .loses_folders = true}, error);
}

bool cape_payloads(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange, (struct part){"payloads", "CAPE/*", .packing = PACKING_LOCKED_ZIP}, error);
}

bool cape_memory(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange, (struct part){"memory", "procdump/* CAPE/*", .packing = PACKING_LOCKED_ZIP},
                      error);
}

bool cape_screenshots(struct exchange *exchange, struct error *error)
{
    return reply_part(exchange, (struct part){"screenshots", "shots/*", PACKING_ZIP, .loses_folders = true},
                      error);
}

/* They are numbered from 1. */
bool cape_screenshot(struct exchange *exchange, struct error *error)
{
    struct contents contents;
    size_t index = (size_t)exchange->numbers[1] - 1;

    if (!open_contents(exchange, PRESENTER_CAPE_ARCHIVE, &contents, error))
        return close_contents(&contents, false);
    add_entries(&contents, "shots/*", 0, true);
    return close_contents(&contents,
                          index < contents.list.count
                              ? reply_bytes(exchange, "image/png", &contents.list.entries[index].bytes)
                              : exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error,
                                              "task %ld has no such screenshot", exchange->numbers[0]));
}

bool cape_configs(struct exchange *exchange, struct error *error)
{
    struct contents contents;

    if (!open_contents(exchange, PRESENTER_CAPE_ARCHIVE, &contents, error))
        return close_contents(&contents, false);

    json_object *reply = json_object_new_object();

    json_set_flag(reply, "error", false);
    json_share(reply, "configs", contents.manifest);
    return close_contents(&contents, reply_json(exchange, reply));
}
