#include "detonator/run/record.h"

#include <string.h>

#include "common/clock.h"
#include "common/run_folder.h"
#include "common/stored/digest.h"
#include "detonator/run/choice.h"

static json_object *describe_file(const char *name_key, const char *name, const struct buffer *content,
                                  const char *type)
{
    json_object *file = json_object_new_object();

    json_put_bytes(file, name_key, name);
    json_put_int(file, "size", (int64_t)content->length);
    json_put_text(file, "sha256", digest_with("SHA256", content->data, content->length).hex);
    json_put_bytes(file, "type", type);
    return file;
}

static json_object *describe_sample(const struct trial *trial)
{
    const struct submitted_file *file = &trial->submission->sample;
    const struct archive *archive = trial->archive;
    json_object *sample = describe_file("name", file->name, &file->content, trial->sample_type);
    json_object *adapted = json_put(sample, "adapted", json_bytes_list(&trial->examination->adapted));
    json_object *members = json_put(sample, "members", json_object_new_array());

    if (archive->had_special_files)
        json_append_text(adapted, "The archive's device files were left out.");
    json_put(sample, "unexamined", json_bytes_list(&archive->unexamined));
    for (size_t i = 0; i < archive->count; i++) {
        const struct archive_member *member = &archive->members[i];
        json_object *row = json_append(
            members, describe_file("path", member->full_path, &member->file.content, member->facts.type));

        json_put_flag(row, "runnable", member->facts.promise != 0);
        json_put_text(row, "treatment", archive_treatment(member));
    }
    return sample;
}

static json_object *describe_options(const struct run_request *request, const struct submission *submission)
{
    json_object *options = json_object_new_object();

    json_put(options, "arguments", json_bytes_list(&request->arguments));
    json_put(options, "env", json_bytes_list(&request->variables));
    json_put_text(options, "net", net_mode_name(request->net));
    json_put_text(options, "user", request->user);
    json_put_int(options, "timeout", request->timeout);
    json_put_int(options, "guest_time", request->guest_time);
    json_put_flag(options, "awaits_persistence", request->awaits_persistence);
    json_put_flag(options, "real_time", request->real_time);
    json_put_text(options, "trigger",
                  request->trigger_boot    ? (request->trigger_login ? "boot,login" : "boot")
                  : request->trigger_login ? "login"
                                           : "none");
    json_put(options, "clock", request->clock ? json_object_new_int64(request->clock) : NULL);
    json_put_bytes(options, "export", request->export);
    json_put_bytes(options, "stdin", submission->input.name);

    json_object *companions = json_put(options, "with", json_object_new_array());

    for (size_t i = 0; i < submission->companion_count; i++) {
        const char *name = submission->companions[i].name;

        json_append(companions, json_bytes(name, strlen(name)));
    }
    return options;
}

json_object *record_begin(const struct trial *trial, const char *engine)
{
    const struct archive_member *member = trial->member;
    json_object *record = json_object_new_object();

    json_put_int(record, "format", RUN_FORMAT);
    json_put_text(record, "version", DETONATOR_VERSION);
    json_put_int(record, "date", clock_read(CLOCK_REALTIME));
    if (trial->request->task)
        json_put_int(record, "task", trial->request->task);
    if (trial->request->url)
        json_put_bytes(record, "url", trial->request->url);
    json_put(record, "sample", describe_sample(trial));
    if (member)
        json_put_int(json_put(record, "entry",
                              describe_file("path", member->full_path, &member->file.content,
                                            trial->examination->type)),
                     "number", member - trial->archive->members + 1);
    json_put(record, "options", describe_options(trial->request, trial->submission));
    json_put_text(record, "engine", engine);

    json_object *cited = json_put(record, "image", json_object_new_object());

    json_share(cited, "name", trial->image);
    json_share(cited, "digest", trial->image);
    json_share(cited, "files", trial->image);
    json_share(cited, "runs", trial->image);
    json_share(cited, "decoys", trial->image);
    json_put_text(record, "platform", platform_name(trial->examination->traits.platform));
    return record;
}

void record_failure(json_object *record, bool has_other_members)
{
    json_put_flag(record, "failed", true);
    if (has_other_members)
        json_append_text(json_get(json_get(record, "sample"), "unexamined"),
                         "the appliance failed, so not every member may have run");
}
