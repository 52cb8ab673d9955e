/* The hunt command, and withdrawing a rule, which is a hunt too. It works on the state folder itself, unless
 * --server names a service to do it. */
#include "detonator/service/hunt/hunt.h"

#include <string.h>
#include <unistd.h>

#include "detonator/cli/client.h"
#include "detonator/cli/terminal.h"
#include "detonator/service/fields.h"
#include "detonator/service/hunt/rule_files.h"
#include "detonator/service/queue/hunts.h"
#include "detonator/settings/configuration.h"
#include "detonator/settings/values.h"

#define POLL_MICROSECONDS 250000
#define FLAGS "since tag apply"

static void show_progress(json_object *progress)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%ld of %ld\r", json_int(progress, "searched") + json_int(progress, "expired"),
                json_int(progress, "total"));
}

/* One that changes the rules is their history, so it is recorded as one of the service's is. */
static bool record_hunt(struct hunt *hunt, struct error *error)
{
    if (hunt->id || !json_flag(hunt->request, "apply") ||
        (!hunt->tried->length && !json_member(hunt->request, "withdraw")))
        return true;

    json_object *files = rule_files_pack(hunt->tried, error);
    json_object *row =
        files ? hunts_add(hunt->queue, hunt->request, files, hunt->progress, hunt->by, true, error) : NULL;

    hunt->id = json_int(row, "id");
    json_object_put(row);
    json_object_put(files);
    return hunt->id;
}

struct local_hunt {
    struct hunt hunt;
    json_object *matches;
};

static bool keep_match(const struct hunt *hunt, json_object *match, struct error *error)
{
    struct local_hunt *local = hunt->context;

    if (match)
        json_append(local->matches, json_object_get(match));
    show_progress(hunt->progress);
    return record_hunt(&local->hunt, error) &&
           (!hunt->id || hunts_record(hunt->queue, hunt->id, hunt->progress, match, error));
}

/* The flags name the rules to try, so today's are those of the other settings alone. */
static bool hunt_here(const struct invocation *invocation, const struct call *call,
                      const struct buffer *tried, json_object *result, struct error *error)
{
    json_object *fields = json_object_new_object(), *matches = json_set_array(result, "matches");
    struct options settings = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < call->names.count; i++)
        ok = fields_add(fields, call->names.items[i], call->values.items[i], strlen(call->values.items[i]),
                        error);
    options_read_environment(&settings);
    ok =
        ok && (!invocation->configuration || configuration_read(invocation->configuration, &settings, error));

    struct rule_choice rules = values_choose_rules(&settings, invocation->home);
    struct local_hunt local = {
        {NULL, &rules, tried, NULL, COMMAND_LINE_USER, true, hunt_begin_progress(), keep_match, &local, 0},
        matches};
    struct hunt *hunt = &local.hunt;

    rules.may_be_empty = true;
    rules.kept = values_choose_rules(&invocation->options, invocation->home).kept;
    ok = ok && (hunt->request = hunt_read_request(fields, error)) &&
         (hunt->queue = command_open_queue(invocation, error)) && hunt_run(hunt, error);
    if (ok)
        hunt_describe(result, hunt->request, hunt->progress);
    queue_close(hunt->queue);
    json_object_put(hunt->progress);
    json_object_put(hunt->request);
    json_object_put(fields);
    options_free(&settings);
    return ok;
}

static bool gather_matches(const struct invocation *invocation, int64_t id, json_object *matches,
                           struct error *error)
{
    for (int64_t before = INT64_MAX; before;) {
        json_object *page =
            client_get(invocation, error, "/hunts/%ld?limit=%d&before=%ld", id, LIMIT_PAGE_ROWS, before);

        if (!page)
            return false;
        FOR_EACH_ROW (match, json_member(page, "matches"))
            json_append(matches, json_object_get(match));
        before = json_int(page, "next");
        json_object_put(page);
    }
    return true;
}

static bool hunt_there(const struct invocation *invocation, struct call *call, const struct buffer *tried,
                       json_object **result, struct error *error)
{
    for (const char *entry = NULL; (entry = rule_plan_next(tried, entry));)
        call_add_file(call, *entry == PLAN_YARA ? "yara" : "sigma", entry + 1);
    *result = client_call(invocation, call, error);

    int64_t id = json_int(*result, "id");

    while (*result && !task_has_ended(*result)) {
        show_progress(*result);
        json_object_put(*result);
        usleep(POLL_MICROSECONDS);
        *result = client_get(invocation, error, "/hunts/%ld?limit=1", id);
    }
    return *result &&
           (json_text_is(*result, "status", "done") ||
            error_set(error, "hunt %ld ended as %s: %s", id, json_text(*result, "status"),
                      json_text(*result, "reason"))) &&
           gather_matches(invocation, id, json_set_array(*result, "matches"), error);
}

static void print_match(json_object *match)
{
    json_object *before = json_member(match, "before"), *after = json_member(match, "after"),
                *rules = json_member(match, "rules");
    struct buffer line = {0};

    buffer_printf(&line, "%6s  %-24s  %s %ld",
                  json_member(match, "task") ? json_compact(json_member(match, "task"))
                                             : json_text(match, "folder"),
                  json_text(match, "name"), json_text(before, "verdict"), json_int(before, "score"));
    if (!json_object_equal(before, after))
        buffer_printf(&line, " -> %s %ld", json_text(after, "verdict"), json_int(after, "score"));
    for (size_t i = 0; i < json_count(rules); i++)
        buffer_printf(&line, "%s%s", i ? "; " : "  ", json_text(json_at(rules, i), "title"));
    terminal_line(stdout, "%s", buffer_text(&line));
    buffer_free(&line);
}

static void print_hunt(json_object *result)
{
    json_object *matches = json_member(result, "matches"), *warnings = json_member(result, "warnings");

    FOR_EACH_ROW (warning, warnings)
        terminal_say(json_as_text(warning));
    FOR_EACH_ROW (match, matches)
        print_match(match);
    FOR_EACH_ROW (row, json_member(result, "removed"))
        terminal_line(stdout, "%s: %s",
                      !json_flag(result, "apply")       ? "It would replace"
                      : json_member(result, "withdraw") ? "Withdrawn"
                                                        : "Replaced",
                      json_text(row, "title"));
    printf("%sRuns searched: %ld. Matched: %ld. Expired, and so not searched: %ld.",
           json_count(matches) ? "\n" : "", json_int(result, "searched"), json_int(result, "matched"),
           json_int(result, "expired"));
    if (json_int(result, "unreadable"))
        printf(" Unreadable: %ld.", json_int(result, "unreadable"));
    if (json_flag(result, "apply"))
        printf("\nReports changed: %ld.%s", json_int(result, "changed"),
               json_int(result, "rules") ? " The rules now judge every run." : "");
    else if (json_int(result, "changed"))
        printf("\nNothing was changed. Reports that --apply would change: %ld.", json_int(result, "changed"));
    putchar('\n');
}

static bool find_rule_files(const struct options *options, enum option_id id, enum plan_entry kind,
                            struct buffer *tried, struct error *error)
{
    for (size_t i = 0; options_is_flag(options, id) && i < options->values[id].count; i++) {
        if (!rule_plan_add_files(tried, kind, options->values[id].items[i], false, error)) {
            error->code = ERROR_REFUSED;
            return false;
        }
    }
    return true;
}

static bool carry_out(struct invocation *invocation, struct call call, struct error *error)
{
    const struct options *options = &invocation->options;
    struct buffer tried = {0};
    json_object *result = NULL;

    call_add_flags(&call, options, FLAGS);

    bool ok = find_rule_files(options, OPTION_SIGMA, PLAN_SIGMA, &tried, error) &&
              find_rule_files(options, OPTION_YARA, PLAN_YARA, &tried, error) &&
              (options_get(options, OPTION_SERVER)
                   ? hunt_there(invocation, &call, &tried, &result, error)
                   : hunt_here(invocation, &call, &tried, result = json_object_new_object(), error));

    if (ok && options_get(options, OPTION_JSON))
        puts(json_pretty(result));
    else if (ok)
        print_hunt(result);
    json_object_put(result);
    strings_free(&call.names);
    strings_free(&call.values);
    buffer_free(&tried);
    return ok;
}

bool command_hunt(struct invocation *invocation, struct error *error)
{
    return carry_out(invocation, (struct call){.method = "POST", .path = "/hunts"}, error);
}

bool command_rules_withdraw(struct invocation *invocation, struct error *error)
{
    struct call call = {.method = "POST", .path = "/hunts"};

    call_add(&call, "apply", "true");
    for (size_t i = 0; i < invocation->options.operands.count; i++)
        call_add(&call, "withdraw", invocation->options.operands.items[i]);
    return carry_out(invocation, call, error);
}
