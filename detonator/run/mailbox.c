#include "detonator/run/mailbox.h"

#include <string.h>

#include "common/text.h"
#include "detonator/run/examination.h"

#define NAME_BYTES 200

static bool hear(void *mails, const struct message *message, struct error *error)
{
    (void)error;
    if (message->type == INTAKE_MAIL)
        buffer_add(mails, message->data, message->length);
    return ((struct buffer *)mails)->length <= LIMIT_MBOX_MAILS * sizeof(struct intake_mail);
}

bool mailbox_is_likely(int file)
{
    char start[16] = "";

    return pread(file, start, sizeof start - 1, 0) > 0 && strstr(start, "From ");
}

bool mailbox_split(const char *home, int file, const char *name, int folder, struct strings *names,
                   struct error *error)
{
    off_t size = lseek(file, 0, SEEK_END);
    struct buffer mails = {0};
    struct intake_mail mail;
    bool ok = (size_t)size > LIMIT_SAMPLE_BYTES ||
              examination_consult(home, ROLE_INTAKE, NULL, (struct extent){file, 0, (size_t)size}, hear,
                                  &mails, error);
    size_t end = 0, number = 0;

    for (struct cursor rest = buffer_cursor(&mails); ok && cursor_copy(&rest, &mail, sizeof mail);
         end += mail.length) {
        strings_add(names, "%.*s-%04zu.eml", (int)text_prefix_length(name, NAME_BYTES), name, ++number);
        ok =
            (mail.length <= (size_t)size - end || error_set(error, "intake misread the mails of %s", name)) &&
            extent_store((struct extent){file, end, mail.length}, folder, names->items[names->count - 1],
                         error);
    }
    buffer_free(&mails);
    return ok;
}
