#include "vmm/kvm/state/state_file.h"

#include <string.h>

static void header(struct state_file *file)
{
    uint32_t format = STATE_FORMAT;

    state_section(file, "detonator-kvm");
    STATE_FIELD(file, format);
    if (!file->failed && format != STATE_FORMAT)
        file->failed = !error_set(file->error, "the snapshot has format %u, not %d", format, STATE_FORMAT);
}

struct state_file state_file_for_saving(struct error *error)
{
    struct state_file file = {.error = error};

    header(&file);
    return file;
}

struct state_file state_file_for_loading(struct cursor contents, struct error *error)
{
    struct state_file file = {.loading = true, .left = contents, .error = error};

    header(&file);
    return file;
}

void state_require(struct state_file *file, bool valid)
{
    if (!valid && !file->failed)
        file->failed =
            !error_set(file->error, "the snapshot is damaged in its section \"%s\"", file->section);
}

void state_bytes(struct state_file *file, void *bytes, size_t length)
{
    if (!file->loading)
        buffer_add(&file->saved, bytes, length);
    else if (!file->failed)
        state_require(file, cursor_copy(&file->left, bytes, length));
}

void state_section(struct state_file *file, const char *name)
{
    char stored[16] = "";

    file->section = name;
    strncpy(stored, name, sizeof stored - 1);
    STATE_FIELD(file, stored);
    state_require(file, strncmp(stored, name, sizeof stored) == 0);
}

void state_flag(struct state_file *file, bool *flag)
{
    uint8_t byte = *flag;

    STATE_FIELD(file, byte);
    *flag = byte != 0;
}

void state_count(struct state_file *file, uint32_t *count, uint32_t most)
{
    STATE_FIELD(file, *count);
    state_require(file, *count <= most);
    if (file->failed)
        *count = 0;
}

bool state_file_finish(struct state_file *file)
{
    state_section(file, "end");
    state_require(file, file->left.left == 0);
    return !file->failed;
}
