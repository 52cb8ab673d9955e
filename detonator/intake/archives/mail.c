/* A mail's attachments. mime_prepare has been called. */
#include "common/mime.h"
#include "detonator/intake/archives/container.h"

/* A mail inside the mail becomes a member, and is opened in its turn. The text of the mail is no member. */
void container_read_mail(struct container *container)
{
    struct mime mime = {0};

    if (!mime_read(container->file, &mime))
        container_fail(container, READ_DAMAGED, "it is damaged (its headers cannot be read)");
    for (size_t i = 0; i < mime.count; i++) {
        const struct mime_file *file = &mime.files[i];
        char *path = file->name ? xstrdup(file->name)
                                : xasprintf("part-%zu%s", container->count + 1, file->is_mail ? ".eml" : "");

        container_add(container, path, file->content.data, file->content.length);
        free(path);
    }
    mime_free(&mime);
}
