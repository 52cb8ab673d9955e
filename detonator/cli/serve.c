/* The commands that run the service and manage its tokens. */
#include "detonator/cli/commands.h"
#include "detonator/cli/terminal.h"
#include "detonator/service/queue/tokens.h"
#include "detonator/service/service.h"

struct queue *command_open_queue(const struct invocation *invocation, struct error *error)
{
    struct site site;

    return site_configure(&site, invocation->home, &invocation->options, error) ? queue_open(&site, error)
                                                                                : NULL;
}

static bool serve(const struct invocation *invocation, bool only_works, struct error *error)
{
    struct service service;

    if (!service_leave_root(invocation->home, error) || !command_adopt_cgroups(invocation, error))
        return false;

    bool ok = service_configure(&service, invocation->home, &invocation->options, only_works, error) &&
              service_run(&service, error);

    service_free(&service);
    return ok;
}

bool command_serve(struct invocation *invocation, struct error *error)
{
    return serve(invocation, false, error);
}

bool command_worker(struct invocation *invocation, struct error *error)
{
    return serve(invocation, true, error);
}

bool command_token_create(struct invocation *invocation, struct error *error)
{
    const struct options *options = &invocation->options;
    struct queue *queue = command_open_queue(invocation, error);
    char *secret = tokens_make_secret();
    bool ok = queue && tokens_add(queue, secret, options->operands.items[0],
                                  options_get(options, OPTION_READ_ONLY), error);

    if (ok) {
        terminal_say("the token is shown only now");
        puts(secret);
    }
    free(secret);
    queue_close(queue);
    return ok;
}

bool command_token_revoke(struct invocation *invocation, struct error *error)
{
    struct queue *queue = command_open_queue(invocation, error);
    bool ok = queue && tokens_revoke(queue, invocation->options.operands.items[0], error);

    queue_close(queue);
    return ok;
}

bool command_token_list(struct invocation *invocation, struct error *error)
{
    struct queue *queue = command_open_queue(invocation, error);
    json_object *tokens = queue ? tokens_list(queue, error) : NULL;
    bool ok = tokens != NULL, as_json = options_get(&invocation->options, OPTION_JSON);

    if (ok && as_json)
        printf("{\"tokens\": %s}\n", json_pretty(tokens));
    for (size_t i = 0; !as_json && i < json_count(tokens); i++) {
        json_object *token = json_at(tokens, i);

        terminal_line(stdout, "%-24s  %-10s  made %.10s%s%.10s", json_text(token, "name"),
                      json_flag(token, "read_only") ? "read-only" : "read-write", json_text(token, "created"),
                      json_member(token, "revoked") ? ", revoked " : "", json_text(token, "revoked"));
    }
    json_object_put(tokens);
    queue_close(queue);
    return ok;
}
