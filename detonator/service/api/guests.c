/* Live guests. Each belongs to a supervisor of its own on this computer, and these routes run its commands.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "common/layout.h"
#include "common/run_folder.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/library/detonator.h"
#include "detonator/live/attach.h"
#include "detonator/service/api/api.h"
#include "detonator/service/http/packer.h"
#include "detonator/service/order.h"

#define DEFAULTS                                                                                             \
    "net timeout guest-time real-time trigger engine image user clock env password interact build-image "    \
    "dependencies profile cpus memory seed"
#define EXEC_SECONDS 60
#define SHOWN "shown" /* in the guest's folder: its latest reports */

struct command {
    struct strings words;
    struct buffer input;
    int milliseconds;
    struct detonator_result *result;
};

static struct command begin(const char *verb, const char *id)
{
    struct command command = {.milliseconds = -1};

    strings_add(&command.words, "guest");
    strings_add(&command.words, "%s", verb);
    if (id)
        strings_add(&command.words, "%s", id);
    return command;
}

static bool perform(struct exchange *exchange, struct command *command, struct error *error)
{
    char *program = layout_command();
    struct detonator *detonator = detonator_open(exchange->service->home, program);

    command->result = detonator_call(detonator, (const char *const *)command->words.items,
                                     command->input.data, command->input.length, command->milliseconds);
    detonator_close(detonator);
    free(program);

    enum detonator_status status = detonator_result_status(command->result);

    return status == DETONATOR_OK ||
           error_with_code(error, status == DETONATOR_REFUSED ? ERROR_REFUSED : ERROR_FAILED, "%s",
                           detonator_result_message(command->result));
}

/* Returns `ok`. */
static bool conclude(struct exchange *exchange, struct command *command, bool ok)
{
    char *what = xasprintf("%s %s", command->words.items[1],
                           exchange->word ?: detonator_result_output(command->result, NULL));

    if (ok && exchange->route->access == ACCESS_WRITE)
        exchange_log(exchange, "guest", 0, what);
    free(what);
    detonator_result_free(command->result);
    buffer_free(&command->input);
    strings_free(&command->words);
    return ok;
}

static void add_texts(struct strings *words, const char *before, json_object *texts)
{
    FOR_EACH_ROW (text, texts) {
        char *bytes = text_unescaped(json_as_text(text));

        strings_add(words, "%s%s", before, bytes);
        free(bytes);
    }
}

/* The route has refused every field that it does not list, and none of those names a file of this computer.
 */
static bool add_options(struct command *command, json_object *fields, struct error *error)
{
    json_object_object_foreach (fields, name, values) {
        enum option_id id = option_find(name, strlen(name));
        char *flag = xasprintf("--%s=", name);
        bool on = false,
             ok = id == OPTION_COUNT || option_describe(id)->value || fields_flag(fields, name, &on, error);

        if (on)
            strings_add(&command->words, "--%s", name);
        else if (id != OPTION_COUNT && option_describe(id)->value && fields_text(fields, name))
            add_texts(&command->words, flag, values);
        free(flag);
        if (!ok)
            return false;
    }
    return true;
}

bool api_open_guest(struct exchange *exchange, struct place *place, struct error *error)
{
    return place_open(place, exchange->service->home, exchange->word, error) ||
           exchange_refused_as(exchange, MHD_HTTP_NOT_FOUND, error);
}

static bool check_guest(struct exchange *exchange, struct error *error)
{
    struct place place;
    bool ok = api_open_guest(exchange, &place, error);

    place_close(&place);
    return ok;
}

static bool reply_guest(struct exchange *exchange, const char *id, struct error *error)
{
    struct place place;
    bool ok = place_open(&place, exchange->service->home, id, error) &&
              reply_json(exchange, control_describe(&place, error));

    place_close(&place);
    return ok;
}

static bool reply_new_guest(struct exchange *exchange, const struct command *command, struct error *error)
{
    exchange->status = MHD_HTTP_CREATED;
    return reply_guest(exchange, detonator_result_output(command->result, NULL), error);
}

bool api_guests(struct exchange *exchange, struct error *error)
{
    (void)error;
    return reply_json(exchange, wrapped("guests", control_describe_all(exchange->service->home)));
}

bool api_guest(struct exchange *exchange, struct error *error)
{
    return check_guest(exchange, error) && reply_guest(exchange, exchange->word, error);
}

/* Each upload gets a folder, in which it has its own name. */
static bool add_uploads(struct exchange *exchange, struct command *command, json_object *order,
                        const char *folder, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_count(exchange->files); i++) {
        json_object *file = json_at(exchange->files, i);
        const char *field = json_text(file, "field"), *chosen = fields_text(exchange->fields, "name");
        bool is_sample = text_is(field, "file");
        char *name = text_unescaped(is_sample && chosen ? chosen : json_text(file, "name")),
             *own = xasprintf("%s/%zu", folder, i);

        ok = (is_sample || text_is(field, "with") || text_is(field, "stdin") ||
              error_refuse(error, "a file belongs in the field file, with or stdin")) &&
             order_add_file(order, field, name, file, error) && make_folders(own, error);

        char *plain = text_unescaped(json_text(json_at(json_member(order, "files"), i), "name")),
             *path = xasprintf("%s/%s", own, plain);

        ok =
            ok && (link(json_text(file, "staged"), path) == 0 || error_system(error, "cannot keep the file"));
        strings_add(&command->words, "%s%s%s%s", is_sample ? "" : "--", is_sample ? "" : field,
                    is_sample ? "" : "=", path);
        free(path);
        free(plain);
        free(own);
        free(name);
    }
    return ok;
}

static bool add_url(struct exchange *exchange, struct command *command, struct error *error)
{
    const char *url = fields_text(exchange->fields, "url");

    if (url && !text_fits_any(url, "http://* https://* hxxp://* hxxps://* ftp://*"))
        return error_refuse(error, "the url must start with http://, https:// or ftp://");
    add_texts(&command->words, "", url ? json_member(exchange->fields, "url") : NULL);
    return json_count(json_member(exchange->fields, "url")) < 2 ||
           error_refuse(error, "a guest takes one url");
}

/* A submitter may shorten a guest's life, but not lengthen it. */
static bool check_lifetime(struct exchange *exchange, struct error *error)
{
    const char *text = fields_text(exchange->fields, "lifetime");
    int64_t wanted = 0, most = 0;

    return !text || (values_take_seconds(exchange->service->options, OPTION_LIFETIME, &most, error) &&
                     ((values_parse_seconds(text, &wanted) && wanted <= most) ||
                      error_refuse(error, "lifetime may be up to %s seconds here",
                                   options_get(exchange->service->options, OPTION_LIFETIME))));
}

bool api_guest_start(struct exchange *exchange, struct error *error)
{
    const struct service *service = exchange->service;
    struct command command = begin("start", NULL);
    json_object *order = order_begin(service);
    char *folder = xasprintf("%s/" PLACE_FOLDER "/.upload-%.16s", service->home, digest_random().hex);

    options_list_flags(service->options, DEFAULTS, &command.words);

    bool ok = exchange_check_accepting(exchange, 0, error) &&
              order_take_fields(service, order, exchange->fields, error) && check_lifetime(exchange, error) &&
              add_options(&command, exchange->fields, error) &&
              add_uploads(exchange, &command, order, folder, error) && add_url(exchange, &command, error);

    if (json_count(exchange->files) && json_find(exchange->files, "field", "file")) {
        strings_add(&command.words, "--");
        add_texts(&command.words, "", json_member(exchange->fields, "args"));
    }
    ok = ok && perform(exchange, &command, error) && reply_new_guest(exchange, &command, error);
    remove_tree(folder, &(struct error){0});
    free(folder);
    json_object_put(order);
    return conclude(exchange, &command, ok);
}

/* The route's last word is the command's. A name is a checkpoint's. */
static bool run_route(struct exchange *exchange, struct command *command, bool needs_name,
                      struct error *error)
{
    const char *name = fields_text(exchange->fields, "name");

    *command = begin(basename(exchange->route->path), exchange->word);
    if (name)
        strings_add(&command->words, "%s", name);
    return check_guest(exchange, error) && ((!name && !needs_name) || place_check_name(name ?: "", error)) &&
           check_lifetime(exchange, error) && add_options(command, exchange->fields, error) &&
           perform(exchange, command, error);
}

bool api_guest_steer(struct exchange *exchange, struct error *error)
{
    struct command command;

    return conclude(exchange, &command,
                    run_route(exchange, &command, false, error) &&
                        reply_guest(exchange, exchange->word, error));
}

bool api_guest_checkpoint(struct exchange *exchange, struct error *error)
{
    struct command command;

    return exchange_check_accepting(exchange, 0, error) &&
           conclude(exchange, &command,
                    run_route(exchange, &command, true, error) &&
                        reply_guest(exchange, exchange->word, error));
}

bool api_guest_fork(struct exchange *exchange, struct error *error)
{
    struct command command;

    return exchange_check_accepting(exchange, 0, error) &&
           conclude(exchange, &command,
                    run_route(exchange, &command, false, error) &&
                        reply_new_guest(exchange, &command, error));
}

bool api_guest_delete(struct exchange *exchange, struct error *error)
{
    struct command command = begin("stop", exchange->word);
    struct place place;
    bool ok = api_open_guest(exchange, &place, error) && perform(exchange, &command, error) &&
              reply_json(exchange, control_describe(&place, error)) && place_remove(&place, error);

    place_close(&place);
    return conclude(exchange, &command, ok);
}

static json_object *describe_stream(const char *(*stream)(const struct detonator_result *, size_t *),
                                    const struct detonator_result *result)
{
    size_t length;
    const char *bytes = stream(result, &length);

    return json_bytes(bytes, length < LIMIT_LIVE_BYTES ? length : LIMIT_LIVE_BYTES);
}

bool api_guest_exec(struct exchange *exchange, struct error *error)
{
    struct command command = begin("exec", exchange->word);
    int64_t seconds = EXEC_SECONDS;
    bool ok = check_guest(exchange, error) &&
              fields_number(exchange->fields, "timeout", 1, LIMIT_RETRY_SECONDS, &seconds, error);

    json_object_object_del(exchange->fields, "timeout");
    command.milliseconds = (int)seconds * 1000;
    text_unescape(&command.input, fields_text(exchange->fields, "input") ?: "");
    ok = ok && add_options(&command, exchange->fields, error);
    strings_add(&command.words, "--");
    add_texts(&command.words, "", json_member(exchange->fields, "args"));
    if (!ok || !perform(exchange, &command, error))
        return conclude(exchange, &command, false);

    json_object *reply = json_object_new_object();

    json_set_int(reply, "exit_code", detonator_result_exit_code(command.result));
    json_set(reply, "stdout", describe_stream(detonator_result_output, command.result));
    json_set(reply, "stderr", describe_stream(detonator_result_errors, command.result));
    return conclude(exchange, &command, reply_json(exchange, reply));
}

static bool copy(struct exchange *exchange, enum wire_session_kind kind, const char *name, int input,
                 int output, struct error *error)
{
    const char *path = fields_text(exchange->fields, "path");
    struct strings arguments = {0};
    struct place place;

    add_texts(&arguments, "", json_member(exchange->fields, "path"));
    if (name) {
        strings_add(&arguments, "%s", basename(name));
        strings_add(&arguments, "755");
    }

    bool ok = api_open_guest(exchange, &place, error) &&
              ((path && arguments.count == (name ? 3 : 1)) ||
               error_refuse(error, "this needs one path in the guest")) &&
              attach_errand(&place, attach_request(kind, &arguments), input, output,
                            (uint64_t)exchange->service->max_upload, error);

    if (ok)
        exchange_log(exchange, "guest", 0, exchange->route->path);
    place_close(&place);
    strings_free(&arguments);
    return ok;
}

bool api_guest_put(struct exchange *exchange, struct error *error)
{
    json_object *file = json_at(exchange->files, 0);
    int fd = open(json_text(file, "staged"), O_RDONLY | O_CLOEXEC);
    bool ok = (json_count(exchange->files) == 1 || error_refuse(error, "this needs one file")) &&
              copy(exchange, SESSION_PUT, json_text(file, "name"), fd, -1, error) &&
              reply_guest(exchange, exchange->word, error);

    close_fd(&fd);
    return ok;
}

/* It may be a program, and so leaves in a zip with a password. */
bool api_guest_get(struct exchange *exchange, struct error *error)
{
    struct packing_list list = {0};
    int fd = memfd_create("file", MFD_CLOEXEC);
    bool ok = copy(exchange, SESSION_GET, NULL, -1, fd, error) && lseek(fd, 0, SEEK_SET) == 0 &&
              (read_all(fd, SIZE_MAX, packing_add_bytes(&list, "file")) ||
               error_system(error, "cannot read the file"));

    close_fd(&fd);
    if (!ok) {
        packing_free(&list);
        return false;
    }
    return reply_archive(exchange, PACKING_LOCKED_ZIP, &list, error) &&
           reply_name(exchange, "guest-%s-file.zip", exchange->word);
}

static bool make_reports(struct exchange *exchange, const char *folder, struct error *error)
{
    struct command command = begin("report", exchange->word);

    strings_add(&command.words, "--out=%s", folder);
    options_list_flags(exchange->service->options, OPTIONS_OF_RULES, &command.words);
    return conclude(exchange, &command, remove_tree(folder, error) && perform(exchange, &command, error));
}

/* Everybody who looks shares one analysis, until the guest has done something more. A NULL name is for all.
 */
static bool reply_shown(struct exchange *exchange, const char *name, const char *type, struct error *error)
{
    struct place place;
    json_object *now = api_open_guest(exchange, &place, error) ? control_describe(&place, error) : NULL;

    if (!now) {
        place_close(&place);
        return false;
    }

    char *folder = place_path(&place, SHOWN), *path = xasprintf("%s/%s", folder, name ?: "");
    char *mark =
        xasprintf("%s %s %ld", json_text(now, "started"), json_text(now, "state"), json_int(now, "revision"));
    struct packing_list list = {0};
    struct buffer last = {0};

    flock(place.fd, LOCK_EX);
    read_file(place.fd, SHOWN ".txt", KIB, &last, error);

    bool ok =
        text_is(buffer_text(&last), mark) || (make_reports(exchange, folder, error) &&
                                              write_file(place.fd, SHOWN ".txt", mark, strlen(mark), error));

    if (ok && !name)
        packing_add_folder(&list, "", folder);
    ok = ok && (name ? reply_file(exchange, type, path, error)
                     : reply_archive(exchange, PACKING_LOCKED_ZIP, &list, error));
    buffer_free(&last);
    free(mark);
    free(path);
    free(folder);
    json_object_put(now);
    place_close(&place);
    return ok;
}

bool api_guest_report(struct exchange *exchange, struct error *error)
{
    return reply_shown(exchange, RUN_REPORT, TYPE_JSON, error);
}

bool api_guest_page(struct exchange *exchange, struct error *error)
{
    return reply_shown(exchange, RUN_PAGE, TYPE_HTML, error) && api_confine_page(exchange);
}

bool api_guest_archive(struct exchange *exchange, struct error *error)
{
    return reply_shown(exchange, NULL, NULL, error) && reply_name(exchange, "guest-%s.zip", exchange->word);
}
