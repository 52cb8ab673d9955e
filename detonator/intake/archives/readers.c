/* The reader for each kind of container. */
#include "detonator/intake/archives/container.h"

void container_read(struct container *container, enum container_kind kind)
{
    static void (*const readers[])(struct container *) = {
        [CONTAINER_NONE] = container_read_archive, [CONTAINER_ARCHIVE] = container_read_archive,
        [CONTAINER_MAIL] = container_read_mail,    [CONTAINER_MBOX] = container_read_mbox,
        [CONTAINER_TNEF] = container_read_tnef,    [CONTAINER_UUENCODED] = container_read_uuencoded};

    if (kind == CONTAINER_MAIL || kind == CONTAINER_MBOX || kind == CONTAINER_UUENCODED)
        container->file = recognise_lines(container->file, &container->plain);
    readers[kind](container);
}
