#include "detonator/service/api/uploads.h"

#include "common/text.h"
#include "detonator/run/sent_responses.h"
#include "detonator/service/order.h"

size_t uploads_count(const struct exchange *exchange, const char *field)
{
    size_t count = 0;

    FOR_EACH_ROW (file, exchange->files)
        count += json_text_is(file, "field", field);
    return count;
}

bool uploads_add(json_object *order, const char *role, json_object *file, const char *name,
                 struct error *error)
{
    char *bytes = text_unescaped(name ? name : json_text(file, "name"));
    bool ok = order_add_file(order, role, bytes, file, error);

    free(bytes);
    return ok;
}

static bool add_each(const struct exchange *exchange, json_object *order, const char *field,
                     struct error *error)
{
    FOR_EACH_ROW (file, exchange->files)
        if (json_text_is(file, "field", field) && !uploads_add(order, field, file, NULL, error))
            return false;
    return true;
}

static bool check_fields(const struct exchange *exchange, struct error *error)
{
    FOR_EACH_ROW (file, exchange->files) {
        const char *field = json_text(file, "field");
        bool is_known = false;

        FOR_EACH_WORD (known, "file", "with", "enclosed", "stdin", "responses")
            is_known |= text_is(field, known);
        if (!is_known || (text_fits_any(field, "stdin responses") && uploads_count(exchange, field) > 1))
            return error_refuse(error,
                                "a file belongs in the field file, with, enclosed, or (only one) stdin or "
                                "responses, not in \"%.64s\"",
                                field);
    }
    return uploads_count(exchange, "responses") || !uploads_count(exchange, "enclosed") ||
           error_refuse(error, "enclosed files are those that a responses file names, and there is none");
}

bool uploads_add_others(const struct exchange *exchange, json_object *order, struct error *error)
{
    json_object *files = json_member(order, "files");

    for (size_t i = json_count(files); uploads_count(exchange, "responses") && i-- > 0;)
        if (order_is_response(json_at(files, i)))
            json_object_array_del_idx(files, i, 1);
    return check_fields(exchange, error) && add_each(exchange, order, "with", error) &&
           add_each(exchange, order, "stdin", error) &&
           (!json_text_is(order, "net", net_mode_name(NET_SIMULATED)) ||
            (add_each(exchange, order, "responses", error) && add_each(exchange, order, "enclosed", error)));
}

static bool check_contents(json_object *files, struct error *error)
{
    json_object *seen = json_object_new_object();
    struct strings names = {0}, paths = {0};
    struct responses responses = {0};
    int64_t total = 0;
    bool ok = true;

    FOR_EACH_ROW (file, files) {
        if (!ok || !order_is_response(file))
            continue;

        char *name = text_unescaped(json_text(file, "name"));

        total += json_int(file, "size");
        ok = !json_member(seen, name) ||
             error_refuse(error, "two of the responses' files are called %s", name);
        json_set_flag(seen, name, true);
        strings_add(&names, "%s", name);
        strings_add(&paths, "%s", json_text(file, "staged"));
        free(name);
    }
    ok = ok &&
         (total <= (int64_t)LIMIT_SENT_RESPONSES_BYTES ||
          error_refuse(error, "a responses file and those that it names may have %lu MiB in all",
                       LIMIT_SENT_RESPONSES_BYTES / MIB)) &&
         sent_responses_read(&names, &paths, &responses, error);
    responses_free(&responses);
    strings_free(&paths);
    strings_free(&names);
    json_object_put(seen);
    return ok;
}

bool uploads_check_responses(const struct exchange *exchange, json_object *orders, struct error *error)
{
    if (!uploads_count(exchange, "responses"))
        return true;

    json_object *order = json_find(orders, "net", net_mode_name(NET_SIMULATED));

    return order ? check_contents(json_member(order, "files"), error)
                 : error_refuse(error, "a responses file is for the simulated mode, and this run is %s",
                                json_text(json_at(orders, 0), "net"));
}
