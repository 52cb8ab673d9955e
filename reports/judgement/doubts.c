/* Signs that a run showed only a first stage. */
#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/judgement/inside.h"
#include "reports/tables/tables.h"

#define SEARCHED_BYTES (4 * MIB)
#define TFTP_PORT 69

const char *download_that_ran(const struct model *model, const struct content *file)
{
    FOR_EACH (const struct transfer, transfer, file->transfers)
        if (model_ran(model, transfer->paths))
            return transfer->url;
    return content_download(file);
}

static bool was_read(const struct model *model, const GPtrArray *paths, bool by_interpreter)
{
    FOR_EACH (const char, path, paths) {
        const struct file *file = files_find(model, path);

        FOR_EACH (const struct process, user,
                  file && operations_have(&file->done, OP_READ) ? file->processes : NULL)
            if (!by_interpreter || user->program.is_interpreter)
                return true;
    }
    return false;
}

static bool descends_from(const struct process *process, int64_t pid)
{
    while (process->id && process->ppid != pid)
        process = process->parent;
    return process->id;
}

/* A shell starts a pipeline from the left, so an interpreter that is older than the downloader read something
 * else, unless it started that. */
static bool may_have_been_piped(const struct model *model, const struct content *file)
{
    FOR_EACH (const struct process, process,
              !file->paths || was_read(model, file->paths, false) ? model->tree.listed : NULL)
        if (process->program.runs_piped_code &&
            (process->pid >= file->process->pid || descends_from(file->process, process->pid)))
            return true;
    return false;
}

/* A script that went neither to a file nor to the output went into a variable, and can be evaluated. */
static const char *find_stand_in_that_ran(const struct model *model)
{
    const char *output = model_output(model, 0);

    FOR_EACH (const struct content, file, model->contents.dropped.rows) {
        bool printed = file->simulated && (int64_t)strlen(output) >= file->size && strstr(output, "#!");

        if (file->simulated &&
            (model_ran(model, file->paths) || may_have_been_piped(model, file) ||
             (strstr(file->type, "script") && (file->paths ? was_read(model, file->paths, true) : !printed))))
            return content_download(file) ? download_that_ran(model, file) : "a download";
    }
    return NULL;
}

/* A Windows script or .NET program can run what it holds in memory, and starts a file under any spelling. */
static const char *find_stand_in_for_windows(const struct model *model)
{
    FOR_EACH (const struct content, file, model->contents.dropped.rows)
        if (file->simulated && file->process->program.command_line &&
            (file->paths || model->scripts.all || !text_fits_any(file->type, "ASCII* HTML* JSON*")))
            return content_download(file);
    return NULL;
}

static bool got_stand_in(const struct model *model)
{
    FOR_EACH (const struct content, file, model->contents.dropped.rows)
        if (file->simulated)
            return true;
    return false;
}

static bool failed_to_run(const struct model *model)
{
    FOR_EACH (const struct file, file, model->files)
        if ((operations_have(&file->failed, OP_EXECUTE) || operations_have(&file->failed, OP_CHMOD)) &&
            !table_lists(&system_folders_txt, file->path))
            return true;
    return false;
}

/* A sample that checks each step leaves no trace of the next, so the file itself is searched for one. */
static bool means_to_run_more(const struct model *model)
{
    FOR_EACH (const char, import, model->facts.imports)
        if (table_lists(&launching_imports_txt, import))
            return true;
    FOR_EACH (const struct process, process, model->tree.listed)
        if (process->program.runs_piped_code)
            return true;
    return failed_to_run(model) || (model->record.is_for_windows && model->scripts.all) ||
           (model->facts.elf_type
                ? !model->facts.imports
                : table_finds(&launching_words_txt, cursor_first(model->evidence->entry, SEARCHED_BYTES)));
}

/* A client that fails over IPv6 or QUIC tries the same name in the older way. */
static bool was_reached_otherwise(const struct traffic *network, const char *name, int64_t port)
{
    FOR_EACH (const struct connection, row, network->connections)
        if (text_is(row->name, name) && row->at.dport == port && row->result == RESULT_CONNECTED)
            return true;
    return false;
}

static bool failed_to_fetch(const struct traffic *network)
{
    bool failed = false;

    FOR_EACH (const struct connection, row, network->connections)
        failed |=
            !text_starts_with(row->at.dst, "127.") && !text_is(row->at.dst, "::1") &&
            (text_is(row->at.proto, "tcp") || text_is(row->service, "dns") || row->at.dport == TFTP_PORT) &&
            row->result > RESULT_ATTEMPTED && row->result < RESULT_ANSWERED &&
            !(strchr(row->at.dst, ':') && was_reached_otherwise(network, row->name, row->at.dport));
    FOR_EACH (const struct dns_query, query, network->dns.rows)
        failed |= text_is(query->type, "A") && !query->answers;
    FOR_EACH (const struct http_request, request, network->http.rows)
        failed |= request->status >= 400 || !request->status;
    FOR_EACH (const struct tls_session, session, network->tls.rows)
        failed |= !text_is(session->handshake, "completed") &&
                  !(text_is(session->transport, "quic") &&
                    was_reached_otherwise(network, session->sni, session->at.dport));
    return failed;
}

static bool is_left_waiting(const struct model *model, const struct endpoint *end)
{
    return end->simulated && text_is(model->record.limit, "guest-time") && end->process->id &&
           !end->process->status.has_ended;
}

/* The simulated internet hangs up on a protocol that it does not know, so the sample may have ended. */
static bool was_ignored(const struct connection *row)
{
    return row->at.simulated && !row->service && !row->bytes_received;
}

/* In these the server speaks when it likes, and the simulated one has no orders to give. */
static const char *find_silent_server(const struct model *model)
{
    bool obeys = model->network.connections && means_to_run_more(model);

    FOR_EACH (const struct web_socket, socket, model->network.websockets.rows)
        if (is_left_waiting(model, &socket->at))
            return socket->url;
    FOR_EACH (const struct connection, row, model->network.connections)
        if (row->result == RESULT_CONNECTED && !row->scan &&
            ((obeys && was_ignored(row)) || (is_left_waiting(model, &row->at) &&
                                             (!row->service || text_fits_any(row->service, "irc stratum")))))
            return arena_printf(model->arena, "port %ld of %s", row->at.dport, row->name ?: row->at.dst);
    return NULL;
}

void doubts_list(struct model *model)
{
    const char *net = model->record.net, *stand_in = find_stand_in_that_ran(model), *server;
    size_t before = list_count(model->verdict.caveats);
    const char *advice =
        text_fits(net, "air-gapped")
            ? "Re-run with --net simulated to see its next step, or --net full for the real one."
        : text_fits(net, "full") ? "If you have that file, serve it with --responses under --net simulated."
                                 : "Re-run with --net full, or serve the real file with --responses.";

    if (stand_in)
        ADD_CAVEAT(model, "Only the first stage was seen: it ran our stand-in for %s. %s", stand_in, advice);
    else if ((stand_in = find_stand_in_for_windows(model)))
        ADD_CAVEAT(model, "Only the first stage may have been seen: it was given our stand-in for %s. %s",
                   stand_in, advice);
    else if (got_stand_in(model) && failed_to_run(model))
        ADD_CAVEAT(
            model,
            "Only the first stage was seen: our stand-in for a download lacked what it meant to run. %s",
            advice);
    else if (failed_to_fetch(&model->network) && means_to_run_more(model))
        ADD_CAVEAT(model,
                   "Only the first stage may have been seen: it failed to fetch something, and is made to "
                   "run more. %s",
                   advice);
    else if ((server = find_silent_server(model)))
        ADD_CAVEAT(model,
                   "It may have been waiting for orders from %s, and the simulated internet had none. "
                   "Re-run with --net full, or give them with --responses.",
                   server);
    if (list_count(model->verdict.caveats) > before && text_fits(net, "air-gapped"))
        model_suggest_retry(model, "net", "simulated");
}
