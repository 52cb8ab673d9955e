#include "detonator/service/order.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "common/parsing/code_pages.h"
#include "common/text.h"
#include "detonator/run/url.h"
#include "detonator/service/fields.h"
#include "detonator/service/storage/staging.h"
#include "detonator/service/storage/storage.h"

#define USUAL_PRIORITY 1
#define MOST_PRIORITY 1000000

json_object *order_begin(const struct service *service)
{
    json_object *order = json_object_new_object();

    json_set_text(order, "net", net_mode_name(net_mode_find(options_get(service->options, OPTION_NET))));
    json_set_int(order, "priority", USUAL_PRIORITY);
    json_set_object(order, "options");
    json_set_array(order, "tags");
    json_set_array(order, "files");
    return order;
}

json_object *order_begin_again(json_object *task)
{
    json_object *order = json_object_new_object();

    FOR_EACH_WORD (key, "name", "url", "net", "priority", "reference", "options", "tags", "files") {
        json_object *copy = NULL;

        json_object_deep_copy(json_member(task, key), &copy, NULL);
        json_set(order, key, copy);
    }
    json_set_int(order, "parent", json_int(task, "id"));
    return order;
}

void order_read_options(const struct service *service, json_object *order, struct options *options)
{
    options_add(options, OPTION_NET, json_text(order, "net"), "net");
    json_object_object_foreach (json_member(order, "options"), name, value) {
        bool is_list = json_object_is_type(value, json_type_array);

        for (size_t i = 0; i < (is_list ? json_count(value) : 1); i++) {
            char *bytes = text_unescaped(json_as_text(is_list ? json_at(value, i) : value));
            enum option_id id = option_find(name, strlen(name));

            if (id == OPTION_COUNT)
                strings_add(&options->rest, "%s", bytes);
            else
                options_add(options, id, bytes, name);
            free(bytes);
        }
    }
    options_inherit(options, service->options);
}

/* The emulated engine is a weaker boundary, so a service that names its engine keeps to it. */
static bool check_options(const struct service *service, json_object *order, struct error *error)
{
    const char *allowed = options_get(service->options, OPTION_ENGINE);
    struct options options = {0};
    struct run_request request = {0};

    order_read_options(service, order, &options);

    bool ok =
        values_make_request(&options, &request, error) &&
        (text_fits(allowed, "auto") || text_fits(allowed, request.engine) ||
         error_refuse(error, "engine is \"%s\", but this service uses only %s", request.engine, allowed));

    if (ok)
        json_set_text(order, "net", net_mode_name(request.net));
    options_free(&options);
    return ok;
}

static void take_options(json_object *order, json_object *fields)
{
    json_object *options = json_member(order, "options");

    json_object_object_foreach (fields, name, values) {
        enum option_id id = option_find(name, strlen(name));
        const char *last = fields_text(fields, name);

        if (!text_fits_any(name, ORDER_OPTIONS))
            continue;
        if (id == OPTION_NET && last)
            json_set_text(order, "net", last);
        else if (id == OPTION_COUNT ? !json_count(values) : !last)
            json_object_object_del(options, name);
        else if (id == OPTION_COUNT || option_describe(id)->repeats)
            json_share(options, name, fields);
        else
            json_set_text(options, name, last);
    }
}

static bool check_tags(json_object *tags, struct error *error)
{
    FOR_EACH_ROW (tag, tags)
        if (strlen(json_as_text(tag)) > LIMIT_LABEL_BYTES)
            return error_refuse(error, "a tag may have %d bytes", LIMIT_LABEL_BYTES);
    return json_count(tags) <= LIMIT_TAGS || error_refuse(error, "a task may have %d tags", LIMIT_TAGS);
}

/* The reference comes first, so that even a refusal can carry it. */
bool order_take_fields(const struct service *service, json_object *order, json_object *fields,
                       struct error *error)
{
    const char *reference = fields_text(fields, "reference");
    int64_t priority = json_int(order, "priority");

    if (reference && strlen(reference) > LIMIT_REFERENCE_BYTES)
        return error_refuse(error, "a reference may have %d bytes", LIMIT_REFERENCE_BYTES);
    if (reference)
        json_set_text(order, "reference", reference);
    if (!fields_number(fields, "priority", -MOST_PRIORITY, MOST_PRIORITY, &priority, error))
        return false;
    json_set_int(order, "priority", priority);
    fields_list(fields, "tag", json_member(order, "tags"));
    take_options(order, fields);
    return check_tags(json_member(order, "tags"), error) && check_options(service, order, error);
}

/* A long name loses its start, since its ending may say how it is run. */
static const char *plain_name(const char *name)
{
    name = basename(name);
    while (strlen(name) > LIMIT_LABEL_BYTES ||
           (strlen(name) > LIMIT_LABEL_BYTES - 4 && (*name & 0xc0) == 0x80))
        name++;
    return !*name || text_fits_any(name, ". ..") ? "sample" : name;
}

bool order_add_file(json_object *order, const char *role, const char *name, json_object *file,
                    struct error *error)
{
    json_object *files = json_member(order, "files"), *entry = json_append_object(files);
    char *legible = code_pages_convert(name, false);
    int64_t total = 0;

    json_share_each(entry, file, "staged", "sha256", "size");
    json_set_text(entry, "role", role);
    json_set_bytes(entry, "name", plain_name(legible));
    free(legible);
    if (json_count(files) == 1)
        json_share(order, "name", entry);
    FOR_EACH_ROW (row, files)
        total += json_int(row, "size");
    if (json_count(files) == 1 && !total)
        return error_refuse(error, "the file %s is empty", plain_name(name));
    return total <= (int64_t)LIMIT_SAMPLE_BYTES ||
           error_refuse(error, "a run's files may have %lu MiB in all", LIMIT_SAMPLE_BYTES / MIB);
}

bool order_is_response(json_object *file)
{
    return text_fits_any(json_text(file, "role"), "responses enclosed");
}

static bool stage_script(const struct service *service, json_object *order, char *url, struct error *error)
{
    struct buffer script = {0};
    struct staging staging;
    json_object *file = NULL;

    url_make_script(&script, url);

    bool ok = staging_begin(&staging, service->home, error) &&
              staging_add(&staging, script.data, script.length, error) &&
              (file = staging_finish(&staging, error)) &&
              order_add_file(order, "sample", URL_SCRIPT, file, error);

    json_set_bytes(order, "url", url);
    json_set_bytes(order, "name", url);
    staging_abandon(&staging);
    json_object_put(file);
    buffer_free(&script);
    return ok;
}

bool order_add_url(const struct service *service, json_object *order, const char *given, struct error *error)
{
    char *bytes = text_unescaped(given), *url = url_tidy(bytes, error);
    bool ok = url && stage_script(service, order, url, error);

    free(url);
    free(bytes);
    return ok;
}

void order_free(json_object *order)
{
    FOR_EACH_ROW (file, json_member(order, "files"))
        unlink(json_text(file, "staged"));
    json_object_put(order);
}
