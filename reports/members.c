#include "reports/members.h"

#include "common/run_folder.h"

json_object *members_describe(const struct evidence *evidence, json_object *verdict)
{
    json_object *recorded = json_get(json_get(evidence->record, "sample"), "members");
    json_object *list = json_object_new_array();

    for (size_t i = 0; i < json_count(recorded); i++) {
        json_object *given = json_at(recorded, i), *member = json_append(list, json_object_new_object());
        char *folder = xasprintf(RUN_MEMBERS "/%zu", i + 1);
        bool this_run = json_int(json_get(evidence->record, "entry"), "number") == (int64_t)i + 1;
        const char *label = this_run ? json_text(verdict, "label") : json_text(evidence->siblings, folder);

        json_put_text(member, "path", json_text(given, "path"));
        json_put_int(member, "size", json_int(given, "size"));
        json_put_text(member, "type", json_text(given, "type"));
        json_put_text(member, "sha256", json_text(given, "sha256"));
        json_put_flag(member, "runnable", json_flag(given, "runnable"));
        json_put_text(member, "verdict", *label ? label : NULL);
        json_put_text(member, "folder", this_run ? "." : *label ? folder : NULL);
        free(folder);
    }
    return list;
}
