#include "detonator/run/record.h"

#include <string.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "detonator/run/choice.h"

static json_object *describe_file(const char *name_key, const char *name,
                                  const struct submitted_file *described, const char *type)
{
    json_object *file = json_object_new_object();

    json_set_bytes(file, name_key, name);
    json_set_int(file, "size", (int64_t)described->content.length);
    json_set_text(file, "sha256", described->sha256.hex);
    json_set_bytes(file, "type", type);
    return file;
}

static json_object *describe_sample(const struct execution *execution)
{
    const struct submitted_file *file = &execution->submission->sample;
    const struct archive *archive = execution->archive;
    json_object *sample = describe_file("name", file->name, file, execution->sample_type);
    json_object *adapted = json_set(sample, "adapted", json_bytes_list(&execution->examination->adapted));

    json_set_array(sample, "members");
    if (execution->request->earlier_attempt)
        json_append(adapted, json_bytes(execution->request->earlier_attempt,
                                        strlen(execution->request->earlier_attempt)));
    if (archive->had_special_files)
        json_append_text(adapted, "The archive's device files were left out.");
    json_set(sample, "unexamined", NULL);
    return sample;
}

void record_add_tree(json_object *record, const struct archive *archive)
{
    json_object *sample = json_member(record, "sample"), *members = json_member(sample, "members");
    struct strings unexamined = {0};

    archive_list_unexamined(archive, &unexamined);
    json_set(sample, "unexamined", json_bytes_list(&unexamined));
    strings_free(&unexamined);
    if (archive->documents.length) {
        json_object *documents = json_set_object(record, "documents");

        json_set_text(documents, "unfollowed", archive->unfollowed);
        json_set_flag(documents, "lacks_desktop", archive->lacks_desktop);
    }
    for (size_t i = 0; i < archive->count; i++) {
        const struct archive_member *member = &archive->members[i];
        json_object *row =
            json_append(members, describe_file("path", member->full_path, &member->file, member->facts.type));

        json_set_flag(row, "runnable", member->facts.promise != 0);
        json_set_text(row, "treatment", archive_treatment(member));
        json_set_bytes(row, "name", member->file.name);
        json_set_int(row, "parent", member->facts.container);
        json_set_bytes(row, "how", member->facts.how);
    }
}

void record_set_entry(json_object *record, const struct archive *archive, const struct archive_member *member,
                      const char *type)
{
    json_set_int(json_set(record, "entry", describe_file("path", member->full_path, &member->file, type)),
                 "number", member - archive->members + 1);
    json_set_bytes(json_member(record, "entry"), "how", member->facts.how);
}

void record_set_conditions(json_object *options, const struct run_request *request)
{
    char *triggers =
        xasprintf("%s%s%s", request->trigger_boot ? ",boot" : "", request->trigger_login ? ",login" : "",
                  request->trigger_reboot ? ",reboot" : "");

    json_set_text(options, "net", net_mode_name(request->net));
    json_set_int(options, "timeout", request->timeout);
    json_set_int(options, "guest_time", request->guest_time);
    json_set_flag(options, "awaits_persistence", request->awaits_persistence);
    json_set_flag(options, "real_time", request->real_time);
    json_set_flag(options, "interact", request->may_interact);
    json_set_text(options, "trigger", *triggers ? triggers + 1 : "none");
    free(triggers);
}

static json_object *describe_options(const struct run_request *request, const struct submission *submission)
{
    json_object *options = json_object_new_object();

    json_set(options, "arguments", json_bytes_list(&request->arguments));
    json_set(options, "env", json_bytes_list(&request->variables));
    json_set_text(options, "user", request->user);
    record_set_conditions(options, request);
    json_set(options, "clock", request->clock ? json_object_new_int64(request->clock) : NULL);
    json_set_bytes(options, "export", request->export);
    json_set_bytes(options, "command", request->command);
    json_set_bytes(options, "stdin", submission->input.name);

    json_object *companions = json_set_array(options, "with");

    for (size_t i = 0; i < submission->companion_count; i++) {
        const char *name = submission->companions[i].name;

        json_append(companions, json_bytes(name, strlen(name)));
    }
    return options;
}

json_object *record_begin(const struct execution *execution, const char *engine)
{
    const struct archive_member *member = execution->member;
    json_object *record = json_object_new_object();

    json_set_int(record, "format", RUN_FORMAT);
    json_set_text(record, "version", DETONATOR_VERSION);
    json_set_int(record, "date", clock_read(CLOCK_REALTIME));
    if (execution->request->task)
        json_set_int(record, "task", execution->request->task);
    if (execution->request->url)
        json_set_bytes(record, "url", execution->request->url);
    json_set(record, "sample", describe_sample(execution));
    if (member)
        record_set_entry(record, execution->archive, member, execution->examination->type);
    json_set(record, "options", describe_options(execution->request, execution->submission));
    json_set_text(record, "engine", engine);

    json_object *cited = json_set_object(record, "image");

    json_share_each(cited, execution->image, "name", "digest");
    json_share_each(cited, execution->image, "files", "runs", "decoys");
    json_set_text(record, "platform", platform_name(execution->examination->traits.platform));
    return record;
}

void record_failure(json_object *record, bool has_other_members)
{
    json_set_flag(record, "failed", true);
    if (has_other_members)
        json_append_text(json_member(json_member(record, "sample"), "unexamined"),
                         "the appliance failed, so not every member may have run");
}
