#include "detonator/run/contents.h"

#include <sys/stat.h>

#include "common/io.h"
#include "common/run_folder.h"
#include "common/stored/digest.h"
#include "common/text.h"

static bool store(const struct content_sink *sink, const char *folder, struct error *error)
{
    const struct buffer *content = &sink->partial;
    char *path = xasprintf("%s/%s", folder, digest_with("SHA256", content->data, content->length).hex);

    mkdirat(sink->run_folder, folder, 0755);

    bool ok = write_file(sink->run_folder, path, content->data, content->length, error);

    free(path);
    return ok;
}

bool content_sink_take(struct content_sink *sink, const struct role *role, const struct message *message,
                       struct error *error)
{
    if (message->type == MESSAGE_CONTENT) {
        if (message->length > sink->bytes_left)
            return role_misbehaved(role, error);
        sink->bytes_left -= message->length;
        buffer_add(&sink->partial, message->data, message->length);
        return true;
    }
    if (!run_is_content_folder(message->data) || !text_fits_any(message->data, sink->folders) ||
        !sink->files_left)
        return role_misbehaved(role, error);
    sink->files_left--;

    bool ok = sink->run_folder < 0 || store(sink, message->data, error);

    buffer_free(&sink->partial);
    return ok;
}

void content_sink_free(struct content_sink *sink)
{
    buffer_free(&sink->partial);
}
