/* Starting and following hunts, and the rules that they have applied. */
#include "detonator/service/queue/hunts.h"

#include <fcntl.h>
#include <string.h>

#include "detonator/service/api/api.h"
#include "detonator/service/http/access.h"
#include "detonator/service/hunt/applied.h"
#include "detonator/service/hunt/hunt.h"
#include "detonator/service/log.h"
#include "detonator/service/storage/storage.h"

static void add_rule(json_object *rules, const char *kind, const char *name, json_object *text)
{
    json_object *rule = json_append(rules, wrapped("text", text));

    json_set_text(rule, "kind", kind);
    json_set_text(rule, "name", name);
}

static bool gather_rules(const struct exchange *exchange, json_object *rules, struct error *error)
{
    bool ok = true;

    FOR_EACH_WORD (kind, "sigma", "yara")
        FOR_EACH_ROW (row, json_member(exchange->fields, kind))
            add_rule(rules, kind, kind, json_object_get(row));
    for (size_t i = 0; ok && i < json_count(exchange->files); i++) {
        json_object *file = json_at(exchange->files, i);
        struct buffer text = {0};

        ok = (json_text_is(file, "field", "sigma") || json_text_is(file, "field", "yara") ||
              error_refuse(error, "a rule file belongs in the field sigma or yara")) &&
             (json_int(file, "size") <= (int64_t)LIMIT_RULE_FILE_BYTES ||
              error_refuse(error, "a rule file may have %lu MiB", LIMIT_RULE_FILE_BYTES / MIB)) &&
             read_file(AT_FDCWD, json_text(file, "staged"), LIMIT_RULE_FILE_BYTES, &text, error);
        add_rule(rules, json_text(file, "field"), json_text(file, "name"),
                 json_bytes(text.data, text.length));
        buffer_free(&text);
    }
    return ok;
}

/* A mistake is told at once, and without the folder that the files were put in to find it. */
static bool check_rules(const struct service *service, json_object *rules, struct error *error)
{
    char *folder = storage_scratch_name(service->home, "rules");
    struct buffer tried = {0};
    struct error ignored;
    json_object *catalogue =
        rule_files_unpack(rules, folder, &tried, error) ? rule_files_check(&tried, error) : NULL;
    bool ok = catalogue != NULL;

    for (char *mention; !ok && (mention = strstr(error->message, folder));) {
        const char *rest = mention + strlen(folder);

        rest += strspn(rest, "/0123456789");
        rest += *rest == '-';
        memmove(mention, rest, strlen(rest) + 1);
    }
    remove_tree(folder, &ignored);
    json_object_put(catalogue);
    buffer_free(&tried);
    free(folder);
    return ok;
}

static bool start(struct exchange *exchange, json_object *request, json_object *rules, struct error *error)
{
    if ((json_flag(request, "apply") || json_count(json_member(request, "withdraw"))) &&
        !access_check_administrator(exchange, error))
        return false;

    json_object *progress = hunt_begin_progress();
    json_object *hunt =
        !json_count(rules) || check_rules(exchange->service, rules, error)
            ? hunts_add(exchange->queue, request, rules, progress, exchange_who(exchange), false, error)
            : NULL;

    exchange->numbers[0] = json_int(hunt, "id");
    if (hunt) {
        exchange->status = MHD_HTTP_CREATED;
        LOG("hunt_started", {"hunt", NUMBER(exchange->numbers[0])}, {"by", TEXT(exchange_who(exchange))},
            {"from", TEXT(exchange->head[HEAD_ADDRESS])}, {"apply", NUMBER(json_flag(request, "apply"))});
    }
    json_object_put(hunt);
    json_object_put(progress);
    return exchange->numbers[0] && api_hunt(exchange, error);
}

bool api_hunt_start(struct exchange *exchange, struct error *error)
{
    json_object *request = hunt_read_request(exchange->fields, error), *rules = json_object_new_array();
    bool ok = request && gather_rules(exchange, rules, error) && start(exchange, request, rules, error);

    json_object_put(rules);
    json_object_put(request);
    return ok;
}

static json_object *read_rules(struct exchange *exchange, struct error *error)
{
    json_object *stored = hunts_read_rules(exchange->queue, exchange->numbers[0], error);

    if (!stored)
        exchange_refused_as(exchange, MHD_HTTP_NOT_FOUND, error);
    return stored;
}

bool api_hunt_rules(struct exchange *exchange, struct error *error)
{
    json_object *stored = read_rules(exchange, error);
    bool ok = stored && reply_json(exchange, wrapped("files", json_object_get(json_member(stored, "rules"))));

    json_object_put(stored);
    return ok;
}

bool api_hunt_apply(struct exchange *exchange, struct error *error)
{
    json_object *stored = read_rules(exchange, error);

    if (stored)
        json_set_flag(json_member(stored, "request"), "apply", true);

    bool ok = stored && start(exchange, json_member(stored, "request"), json_member(stored, "rules"), error);

    json_object_put(stored);
    return ok;
}

bool api_applied_rules(struct exchange *exchange, struct error *error)
{
    return reply_json(exchange, wrapped("rules", applied_describe(exchange->queue, error)));
}

static json_object *list_hunts(struct exchange *exchange, int64_t before, int64_t limit, struct error *error)
{
    json_object *hunts = hunts_list(exchange->queue, before, limit, error);

    FOR_EACH_ROW (hunt, hunts) {
        hunt_describe(hunt, json_member(hunt, "request"), json_member(hunt, "progress"));
        json_object_object_del(hunt, "request");
        json_object_object_del(hunt, "progress");
    }
    return hunts;
}

bool api_hunts(struct exchange *exchange, struct error *error)
{
    int64_t before, limit;

    return api_read_page(exchange, &before, &limit, error) &&
           reply_json(exchange,
                      api_page_of("hunts", list_hunts(exchange, before, limit, error), "id", limit));
}

bool api_hunt(struct exchange *exchange, struct error *error)
{
    int64_t id = exchange->numbers[0], before, limit;
    json_object *hunts = api_read_page(exchange, &before, &limit, error)
                             ? list_hunts(exchange, id + 1, 1, error)
                             : NULL,
                *page = NULL;

    if (hunts && (!json_count(hunts) || json_int(json_at(hunts, 0), "id") != id))
        exchange_fail(exchange, MHD_HTTP_NOT_FOUND, error, "there is no hunt %ld", id);
    else if (hunts)
        page =
            api_page_of("matches", hunts_matches(exchange->queue, id, before, limit, error), "task", limit);
    if (page) {
        json_object_object_foreach (json_at(hunts, 0), key, value)
            json_set(page, key, json_object_get(value));
    }
    json_object_put(hunts);
    return reply_json(exchange, page);
}

bool api_hunt_cancel(struct exchange *exchange, struct error *error)
{
    if (!hunts_advance(exchange->queue, exchange->numbers[0], &(struct hunt_step){.status = "cancelled"},
                       error))
        return exchange_refused_as(exchange, MHD_HTTP_CONFLICT, error);
    LOG("hunt_cancelled", {"hunt", NUMBER(exchange->numbers[0])}, {"by", TEXT(exchange_who(exchange))},
        {"from", TEXT(exchange->head[HEAD_ADDRESS])});
    return api_hunt(exchange, error);
}
