/* Lists the applied rules. It reads the state folder itself, unless --server names a service. */
#include "detonator/service/hunt/applied.h"

#include <string.h>

#include "common/text.h"
#include "detonator/cli/client.h"
#include "detonator/cli/terminal.h"

static json_object *ask(const struct invocation *invocation, struct error *error)
{
    if (options_get(&invocation->options, OPTION_SERVER))
        return client_get(invocation, error, "/rules");

    struct queue *queue = command_open_queue(invocation, error);
    json_object *rules = queue ? applied_describe(queue, error) : NULL,
                *answer = rules ? json_object_new_object() : NULL;

    if (rules)
        json_set(answer, "rules", rules);
    queue_close(queue);
    return answer;
}

static void print_rule(json_object *rule)
{
    json_object *versions = json_member(rule, "versions");
    struct buffer line = {0};

    buffer_printf(&line, "%-6s%-14s%-40s tasks matched: %ld", json_text(rule, "kind"),
                  json_text(rule, "level"), json_text(rule, "title"), json_int(rule, "matches"));
    if (json_count(versions))
        buffer_printf(&line, "; version %zu, applied by %s", json_count(versions),
                      json_text(json_at(versions, 0), "by"));
    if (*json_text(rule, "author"))
        buffer_printf(&line, "; written by %s", json_text(rule, "author"));
    terminal_line(stdout, "%s", buffer_text(&line));
    buffer_free(&line);
}

static void print_details(json_object *rule)
{
    json_object *versions = json_member(rule, "versions");

    for (size_t i = 0; i < json_count(versions); i++)
        terminal_line(stdout, "  version %zu: hunt %ld, %s, by %s", json_count(versions) - i,
                      json_int(json_at(versions, i), "hunt"), json_text(json_at(versions, i), "created"),
                      json_text(json_at(versions, i), "by"));
    putchar('\n');

    char *whole = text_unescaped(json_text(rule, "text"));

    for (const char *text = whole; *text; text += strcspn(text, "\n"), text += *text != '\0')
        terminal_line(stdout, "%.*s", (int)strcspn(text, "\r\n"), text);
    free(whole);
}

bool command_rules_applied(struct invocation *invocation, struct error *error)
{
    const struct strings *operands = &invocation->options.operands;
    json_object *answer = ask(invocation, error), *rules = json_member(answer, "rules");

    for (size_t i = json_count(rules); operands->count && i-- > 0;)
        if (!applied_is_called(json_at(rules, i), operands->items[0]))
            json_object_array_del_idx(rules, i, 1);

    bool ok = answer && (!operands->count || json_count(rules) ||
                         error_refuse(error, "no applied rule is called \"%s\"", operands->items[0]));
    bool as_json = options_get(&invocation->options, OPTION_JSON);

    if (ok && as_json)
        puts(json_pretty(answer));
    else if (ok && !json_count(rules))
        puts("No rule has been applied.");
    for (size_t i = 0; ok && !as_json && i < json_count(rules); i++) {
        print_rule(json_at(rules, i));
        if (operands->count)
            print_details(json_at(rules, i));
    }
    json_object_put(answer);
    return ok;
}
