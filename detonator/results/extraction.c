#include "detonator/results/extraction.h"

#include <string.h>

#include "common/jail/spawn.h"
#include "common/limits.h"
#include "common/stored/json.h"
#include "common/text.h"
#include "reports/extractor/role.h"

#define OWN_WORDS "the extractor failed: " /* the report says that itself */

void extraction_run(const char *extractor, int file, struct buffer *answer)
{
    char *folder = xstrdup(extractor), *name = folder;
    struct error error;

    strsep(&name, "\n");

    struct role *role = role_spawn(ROLE_EXTRACTOR, (char *[]){folder, name, NULL}, &file, 1, &error);

    if (!role ||
        !role_collect(role, EXTRACTOR_ANSWER, LIMIT_CONFIG_BYTES, LIMIT_EXTRACTOR_SECONDS, answer, &error)) {
        json_object *failure = json_object_new_object();

        json_set_bytes(failure, "error",
                       error.message + (text_starts_with(error.message, OWN_WORDS) ? strlen(OWN_WORDS) : 0));
        buffer_clear(answer);
        buffer_add_text(answer, json_compact(failure));
        json_object_put(failure);
    }
    role_end(role);
    free(folder);
}
