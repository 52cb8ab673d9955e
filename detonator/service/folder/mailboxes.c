#include "detonator/service/folder/mailboxes.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/limits.h"
#include "common/stored/digest.h"
#include "common/text.h"
#include "detonator/run/mailbox.h"
#include "detonator/service/folder/admission.h"

static bool is_maildir(int folder)
{
    struct stat status;

    FOR_EACH_WORD (part, "new", "cur")
        if (fstatat(folder, part, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(status.st_mode))
            return false;
    return true;
}

/* A name that is taken waits for the next scan. */
static void move_up(int parent, const char *name, int place)
{
    int folder = folder_open(parent, name, 0);
    struct strings names = {0};

    folder_list(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] != '.')
            folder_move(folder, names.items[i], place, names.items[i]);
    strings_free(&names);
    close_fd(&folder);
}

bool mailboxes_empty_maildir(int place, const char *name)
{
    bool is_part = text_fits_any(name, "new cur tmp") && is_maildir(place);
    int maildir = is_part ? dup(place) : folder_open(place, name, 0);
    bool is_one = is_maildir(maildir);

    FOR_EACH_WORD (part, "new", "cur")
        if (is_one)
            move_up(maildir, part, place);
    close_fd(&maildir);
    return is_one;
}

static bool copy_options(int place, const char *options, int folder, const char *mail, struct error *error)
{
    int fd = admission_open(place, options, error);
    char *name = xasprintf("%s" INPUT_OPTIONS, mail);
    struct buffer text = {0};
    bool ok = fd >= 0 &&
              (read_all(fd, LIMIT_FIELD_BYTES, &text) || error_system(error, "cannot read %s", options)) &&
              write_file(folder, name, text.data, text.length, error);

    if (ok)
        folder_move(folder, name, place, name);
    buffer_free(&text);
    free(name);
    close_fd(&fd);
    return ok;
}

/* They are written in a folder that nobody else knows, so that no link can be put in their way. */
bool mailboxes_split(const struct inbox *inbox, int place, const char *name, const char *options,
                     struct error *error)
{
    char *hidden = xasprintf(".mails-%.24s", digest_random().hex);
    int file = admission_open(place, name, &(struct error){0}), folder = -1;
    struct strings names = {0}, left = {0};
    bool ok =
        file < 0 || !mailbox_is_likely(file) ||
        (((folder = folder_open(place, hidden, 0700)) >= 0 || error_system(error, "cannot split %s", name)) &&
         mailbox_split(inbox->service->home, file, name, folder, &names, error));

    for (size_t i = 0; ok && i < names.count; i++)
        ok = (!options || copy_options(place, options, folder, names.items[i], error)) &&
             (folder_move(folder, names.items[i], place, names.items[i]) ||
              error_system(error, "cannot write %s", names.items[i]));
    folder_list(folder, &left);
    for (size_t i = 0; i < left.count; i++)
        unlinkat(folder, left.items[i], 0);
    unlinkat(place, hidden, AT_REMOVEDIR);
    strings_free(&left);
    strings_free(&names);
    close_fd(&folder);
    close_fd(&file);
    free(hidden);
    return ok;
}
