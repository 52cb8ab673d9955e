/* The report's `sample` and `run`, much of which is copied from run.json. */
#include "reports/document/sections.h"

WRITER(early_end, struct early_end, IS(cause), IS(process), IS(text), IS(advice))
WRITER(replay, struct replayed, IS(answered), IS(missed), IS(sealed))

static struct column copy_texts(json_object *source, const char *key)
{
    json_object *list = json_object_new_array();

    FOR_EACH_ROW (row, json_member(source, key))
        json_append_text(list, json_as_text(row));
    return (struct column){key, list};
}

/* An empty text becomes `otherwise`. */
static struct column copy_text(json_object *source, const char *key, const char *otherwise)
{
    return (struct column){key, column_text(*json_text(source, key) ? json_text(source, key) : otherwise)};
}

static struct column hash(struct cursor bytes, const char *key, const char *algorithm)
{
    return (struct column){key, column_text(digest_with(algorithm, bytes.data, bytes.left).hex)};
}

json_object *section_sample(const struct model *model)
{
    const struct record *it = &model->record;
    json_object *record = model->evidence->record;
    struct cursor bytes = model->evidence->sample;

    return OBJECT(AS("name", it->sample.name), AS("size", (int64_t)bytes.left), AS("type", it->sample.type),
                  hash(bytes, "md5", "MD5"), hash(bytes, "sha1", "SHA1"), AS("sha256", it->sample.sha256),
                  {"members", NULL}, NULL_UNLESS(it->is_member, "entry", it->entry.name),
                  ONLY_IF(it->is_url, "url", json_text(record, "url")),
                  copy_texts(json_member(record, "sample"), "adapted"), AS("unexamined", model->unexamined));
}

/* A guest time that was not chosen is null, since that lets a run go on longer. */
static json_object *describe_options(json_object *given)
{
    return OBJECT(
        copy_texts(given, "arguments"), copy_texts(given, "env"), copy_texts(given, "with"),
        copy_text(given, "stdin", NULL), copy_text(given, "export", NULL), copy_text(given, "user", ""),
        TIME("timeout", record_amount(given, "timeout")),
        TIME("guest_time", json_flag(given, "awaits_persistence") ? -1 : record_amount(given, "guest_time")),
        AS("real_time", json_flag(given, "real_time")), copy_text(given, "trigger", "none"),
        ONLY_IF(*json_text(given, "command"), "command", json_text(given, "command")),
        ONLY_IF(json_flag(given, "interact"), "interact", (bool)true));
}

static json_object *describe_machine(json_object *machine)
{
    return OBJECT(copy_text(machine, "profile", ""), AS("cpus", record_amount(machine, "cpus")),
                  AS("memory_mib", record_amount(machine, "memory_mib")),
                  AS("seed", record_amount(machine, "seed")));
}

static json_object *describe_live(const struct model *model, json_object *live)
{
    json_object *acts = json_object_new_array(), *commands = json_object_new_array();

    FOR_EACH_ROW (act, json_member(live, "acts"))
        json_append(acts, OBJECT(TIME("time", model_time(model, record_amount(act, "time"))),
                                 copy_text(act, "act", ""), copy_text(act, "text", ""),
                                 AS("as_sample", json_flag(act, "as_sample"))));
    FOR_EACH (const struct analyst_command, it, model->analyst.commands)
        json_append(commands, OBJECT(TIME("time", model_time(model, it->time)), IS(command)));
    return OBJECT(copy_text(live, "id", ""), {"acts", acts}, {"commands", commands});
}

json_object *section_run(const struct model *model, const char *rules)
{
    const struct record *it = &model->record;
    json_object *record = model->evidence->record, *image = json_member(record, "image"),
                *options = json_member(record, "options");
    struct exit_status status = exit_status_of(model->arena, it->wait_status);
    json_object *run =
        OBJECT(NULL_UNLESS(json_int(record, "task") > 0, "task", json_int(record, "task")), IS(engine),
               AS("platform", it->is_for_windows ? "windows" : "linux"),
               {"image", OBJECT(copy_text(image, "name", ""), copy_text(image, "digest", ""))},
               AS("rules", rules), IS(net), {"options", describe_options(options)},
               AS("outcome", model->outcome), AS("reason", model->reason), copy_text(record, "limit", NULL),
               NULL_UNLESS(status.has_ended && !status.signal, "exit_code", status.code),
               AS("signal", status.signal), AS("stdout", model_output(model, 0)),
               AS("stderr", model_output(model, 1)));

    if (model->want.platform)
        json_set(
            run, "lacked",
            OBJECT(AS("what", (const char *)model->want.what), AS("image", image_for(model->want.platform))));
    if (model->network.replay)
        json_set(run, "replay", replay(model->network.replay));
    if (it->reused_from)
        json_set_int(run, "reused_from", it->reused_from);
    if (json_member(record, "machine"))
        json_set(run, "machine", describe_machine(json_member(record, "machine")));
    if (json_member(record, "live"))
        json_set(run, "live", describe_live(model, json_member(record, "live")));
    FOR_EACH_ROW (time, json_member(record, "reboots"))
        json_append(json_member(run, "reboots") ?: json_set_array(run, "reboots"),
                    json_seconds(model_time(model, CLAMP(json_object_get_int64(time), 0, INT64_MAX / 4))));
    json_set_date(run, "date", json_int(record, "date"));
    json_set_date(run, "clock", json_int(options, "clock") ?: json_int(record, "date"));
    return EXTEND(
        run, TIME("guest_seconds", model->duration), TIME("wall_seconds", record_amount(record, "wall_time")),
        AS("skips", record_amount(record, "skips")),
        TIME("skipped_seconds", record_amount(record, "skipped")), AS("events_lost", model->events_lost),
        ROWS("cut_short", model->cut_short, early_end), AS("truncated", model->truncated));
}
