/*
 * Sends the host each file that the job writes, when it is closed. fanotify tells of that with a descriptor,
 * which still reads the file after it has been deleted.
 */
#pragma once

#include "common/memory.h"
#include "introspection/agent/boot.h"
#include "introspection/agent/monitor.h"
#include "introspection/outbox.h"

#define DROPS_MAX_DESCRIPTORS 6144

struct drops {
    int closings; /* readable when a file has been closed */
    uint32_t omitted;
    const char *ignored;   /* a folder whose files are not kept, or NULL */
    bool awaits_installer; /* the next program is a package manager, whose files have room of their own */

    struct outbox *outbox;
    const struct monitor *monitor;
    struct boot_folders folders;
    int descriptors; /* the agent's own folder of them in /proc */
    struct known_file *known;
    uint64_t highest_inode; /* of those */
    size_t known_count, files, bytes;
    uint32_t installer; /* its instance */
    size_t installed_files, installed_bytes;
    struct strings originals; /* the paths whose version in the image has been sent */
    char *last_folder;        /* the last that was looked for in the image */
    bool is_last_folder_new;
};

void drops_init(struct drops *drops, struct outbox *outbox, const struct monitor *monitor,
                struct boot_folders folders);
/* Call it once the guest has mounted its file systems. */
void drops_watch(const struct drops *drops);
void drops_begin(struct drops *drops);
/* Give it every event. */
void drops_notice(struct drops *drops, const struct wire_event *event, const char *parts);
/* Sends some of the files that have been closed, and returns whether there were any. */
bool drops_keep_closed(struct drops *drops);
/* At the end of the job: sends the others, and those that are still open. */
void drops_keep_rest(struct drops *drops);
