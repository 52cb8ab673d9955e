#include "reports/document/document.h"

#include "reports/document/attack.h"
#include "reports/document/chain.h"
#include "reports/document/members.h"
#include "reports/document/sections.h"

/* clang-format off */
#define PROGRAM(member) AS(#member, it->program.member)
#define WHO_AND_WHEN AS("process", it->process->id), TIME("t", it->time)

WRITER(process, struct process, IS(id), IS(parent), IS(cause), IF_SET(trigger), IF_SET(phase),
       IS(pid), IS(ppid), IS(user),
       PROGRAM(exe), PROGRAM(invoked), PROGRAM(argv), PROGRAM(cwd), PROGRAM(script), PROGRAM(memfd), PROGRAM(deleted),
       PROGRAM(input_socket), PROGRAM(input_pipe),
       ONLY_IF(it->program.command_line, "command_line", it->program.command_line),
       ONLY_IF(it->program.emulator, "emulator", it->program.emulator),
       NULL_UNLESS(it->status.has_ended && !it->status.signal, "exit", it->status.code),
       AS("signal", it->status.signal), TIME("t", it->time), IF_SET(decoded))
WRITER(action, struct action, IS(action), IS(detail), IS(error), WHO_AND_WHEN, IS(count))
WRITER(transfer, struct transfer, IS(direction), IS(url), IF_SET(paths))
WRITER(dropped, struct content, IS(sha256), IS(size), IS(type), IS(paths), ROWS("transfers", it->transfers, transfer),
       IS(simulated), IS(cut), AS("process", it->process->id), IF_SET(in_memory))
WRITER(dump, struct content, IS(sha256), IS(size), IS(cut), WHO_AND_WHEN)
WRITER(persistence, struct persistence, IS(kind), IS(path), IF_SET(command), IS(fired), ONLY_IF(it->is_before_reboot, "survived", it->survived), ONLY_IF(it->is_before_reboot, "fired_after_reboot", it->fired_after_reboot))
WRITER(registry_change, struct registry_change, IS(key), IS(name), IS(op), IS(value), IS(type), IS(error),
       WHO_AND_WHEN, IS(count), TIME("t_last", it->last_time))
WRITER(citation, struct citation, IS(text), IS(process), TIME("t", it->time), IS(ref))
WRITER(found_string, struct found_string, IS(name), IS(offset), IS(text))
WRITER(indicator, struct indicator, IS(type), IS(value), IS(role), IS(actionable),
       ROWS("evidence", it->citations, citation))
WRITER(command, struct command, IS(text), IS(decoded))
WRITER(normal_item, struct normal_item, IS(kind), IS(what), IS(outcome))
WRITER(contribution, struct contribution, IS(title), AS("level", level_name(it->level)), IS(tactic), IS(ref),
       IS(points))
WRITER(chain, struct chain, IS(name), IS(title), IS(subject), IS(roles), IS(findings))
WRITER(retry, struct retry, IS(option), IS(value))
WRITER(verdict, struct verdict, IS(label), IS(score), IS(family), IS(summary),
       ROWS("contributions", it->contributions, contribution), ROWS("chains", it->chains, chain), IS(caveats),
       {"retry", it->retry.option ? retry(&it->retry) : NULL})
WRITER(script, struct script, IS(language), IS(source), IS(path), IS(layer),
       NULL_UNLESS(it->parent, "parent", it->parent ? it->parent->index : 0), IS(encoding), IS(sha256),
       AS("size", (int64_t)it->bytes.length), IS(cut), IS(count), WHO_AND_WHEN, IS(text))
WRITER(leak, struct leak, AS("path", it->bait->path), AS("kind", it->bait->kind), IS(destination), IS(channel),
       IS(encoding), IS(process), TIME("t", it->time))
WRITER(config, struct config, IS(family), IS(extractor), IS(target), IS(where), {"config", json_object_get(it->values)})
/* clang-format on */

static struct column operations(const char *key, const struct operations *set)
{
    json_object *names = json_object_new_array();

    for (size_t i = 0; i < set->count; i++)
        json_append_text(names, operation_name(set->order[i]));
    return (struct column){key, names};
}

static json_object *id_of(const void *row)
{
    return column_process(row);
}

static json_object *file(const void *row)
{
    const struct file *it = row;
    json_object *object =
        OBJECT(IS(path), operations("ops", &it->done), operations("failed", &it->failed), IS(errors),
               ROWS("processes", it->processes, id_of), IS(sha256), TIME("t", it->time));

    /* This reserves their places. */
    FOR_EACH (const char, key, it->noted)
        json_set(object, key, NULL);
    return EXTEND(object, IF_SET(from), IF_SET(to), IF_SET(target), IF_SET(attribute), IF_SET(folder),
                  IF_SET(mode), IS(changed), IF_SET(decoy), IF_SET(diff));
}

json_object *document_sigma_rule(const struct finding *it)
{
    return OBJECT(IS(id), IS(name), IS(title), IS(description), IS(author),
                  AS("level", level_name(it->level)), IS(attack), IS(tactics));
}

json_object *document_yara_rule(const struct finding *it)
{
    return OBJECT(AS("rule", it->title), AS("level", level_name(it->level)), IS(description), IS(author));
}

static json_object *signature(const void *row)
{
    const struct finding *it = row;

    return EXTEND(document_sigma_rule(it), IS(incidental), AS("points", (int64_t)finding_points(it)),
                  IS(count), ROWS("evidence", it->citations, citation));
}

static json_object *yara_match(const void *row)
{
    const struct finding *it = row;
    json_object *meta = json_object_new_object();

    for (size_t i = 0; i < list_count(it->meta); i += 2)
        json_set_text(meta, list_text(it->meta, i), list_text(it->meta, i + 1));
    return EXTEND(document_yara_rule(it), AS("points", (int64_t)finding_points(it)), IS(family), IS(tags),
                  {"meta", meta}, IS(target), IS(where), ROWS("strings", it->strings, found_string));
}

/* The order of the items does not count. */
static struct digest digest_behaviour(json_object *items)
{
    struct strings lines = {0};
    struct buffer text = {0};

    FOR_EACH_ROW (item, items)
        strings_add(&lines, "%s", json_compact(item));
    strings_sort(&lines);
    for (size_t i = 0; i < lines.count; i++)
        buffer_add_text(&text, lines.items[i]);

    struct digest digest = digest_of_text(buffer_text(&text));

    buffer_free(&text);
    strings_free(&lines);
    return digest;
}

json_object *document_write(const struct model *model, json_object *facts, const char *rules)
{
    json_object *report = OBJECT(
        AS("schema_version", (int64_t)REPORT_SCHEMA_VERSION), {"sample", section_sample(model)},
        {"run", section_run(model, rules)}, {"verdict", verdict(&model->verdict)}, {"chain", NULL},
        {"mail", section_mail(model)}, {"documents", section_documents(model)},
        {"browser", section_browser(&model->desktop)}, {"office", section_office(&model->desktop)},
        {"package", section_package(&model->package)},
        {"dependencies", section_dependencies(&model->package)},
        ROWS("processes", model->tree.listed, process), ROWS("actions", model->actions.rows, action),
        ROWS("scripts", model->scripts.listed.rows, script), ROWS("files", model->files, file),
        AS("missing_programs", model->missing_programs),
        ROWS("dropped", model->contents.dropped.rows, dropped), ROWS("memory", model->contents.memory, dump),
        ROWS("persistence", model->persistence, persistence),
        ROWS("registry", model->registry.rows, registry_change),
        {"windows", model->record.has_wine ? section_windows(&model->windows) : NULL},
        {"network", section_network(&model->network)}, ROWS("leaks", model->leaks.rows, leak),
        ROWS("signatures", model->signatures, signature), {"attack", NULL},
        ROWS("yara", model->yara, yara_match), ROWS("configs", model->configs, config),
        ROWS("iocs", model->indicators.rows, indicator),
        {"static",
         EXTEND(facts, ROWS("commands", model->facts.commands, command), AS("urls", model->facts.urls),
                ONLY_IF(model->facts.bundled, "bundled", model->facts.bundled))},
        ROWS("behaviour", model->behaviour, normal_item));

    if (model->package.kind)
        section_add_phases(report, model);
    json_set(report, "attack", attack_summarise(json_member(report, "signatures")));
    json_set_text(report, "behaviour_digest", digest_behaviour(json_member(report, "behaviour")).hex);
    if (json_count(json_set(json_member(report, "sample"), "members",
                            members_describe(model->evidence, json_member(report, "verdict")))))
        members_merge(report);
    chain_add(report, model);
    return report;
}
