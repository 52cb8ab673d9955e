/* Outlook's winmail.dat, by libytnef. */
#include <stdio.h>
#include <ytnef.h>

#include "detonator/intake/archives/container.h"

#define BODY_HTML 0x1013
#define INTERFACE_ID_BYTES 16 /* before an embedded object */

static struct cursor bytes_of(const variableLength *value)
{
    bool is_there = value != MAPI_UNDEFINED && value && value->data && value->size > 0;

    return is_there ? (struct cursor){value->data, (size_t)value->size}
                    : (struct cursor){(const uint8_t *)"", 0};
}

static struct cursor property(MAPIProps *properties, unsigned type, unsigned id)
{
    return bytes_of(MAPIFindProperty(properties, id << 16 | type));
}

static void add_attachment(struct container *container, Attachment *attachment)
{
    MAPIProps *properties = &attachment->MAPI;
    const struct cursor names[] = {bytes_of(&attachment->Title),
                                   property(properties, PT_STRING8, PR_ATTACH_LONG_FILENAME),
                                   property(properties, PT_UNICODE, PR_ATTACH_LONG_FILENAME)};
    const struct cursor contents[] = {
        bytes_of(&attachment->FileData), property(properties, PT_BINARY, PR_ATTACH_DATA_OBJ),
        cursor_from(property(properties, PT_OBJECT, PR_ATTACH_DATA_OBJ), INTERFACE_ID_BYTES)};
    char *path = xasprintf("part-%zu", container->count + 1);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].left && *names[i].data) {
            free(path);
            path = xasprintf("%.*s", (int)names[i].left, names[i].data);
        }
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        if (contents[i].left)
            container_add(container, path, contents[i].data, contents[i].left);
    free(path);
}

static void add_body(struct container *container, TNEFStruct *message)
{
    MAPIProps *properties = &message->MapiProperties;
    variableLength *packed = MAPIFindProperty(properties, PR_RTF_COMPRESSED << 16 | PT_BINARY), rich = {0};

    /* The header has the size that libytnef will allocate. */
    if (bytes_of(packed).left >= 16 &&
        container_check_size(container, "body", cursor_little(bytes_of(packed), 4, 4)))
        rich.data = DecompressRTF(packed, &rich.size);

    const struct cursor texts[] = {bytes_of(&message->body), bytes_of(&rich),
                                   property(properties, PT_BINARY, BODY_HTML),
                                   property(properties, PT_STRING8, BODY_HTML)};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_printf(&container->text, "%.*s\n", (int)texts[i].left, texts[i].data);
    free(rich.data);
}

/* After its signature and key, the file is attributes: a level, a tag, a length, the value and a checksum. */
static size_t count_contents(struct cursor file)
{
    size_t count = 0;

    for (file = cursor_from(file, 6); file.left; file = cursor_from(file, 11 + cursor_little(file, 5, 4)))
        count += cursor_little(file, 1, 4) == attAttachData;
    return count;
}

/* Of two contents in one attachment, libytnef keeps the last. */
void container_read_tnef(struct container *container)
{
    size_t contents = count_contents(container->file);
    TNEFStruct message;

    TNEFInitialize(&message);
    message.Debug = -1;
    if (TNEFParseMemory((BYTE *)container->file.data, (long)container->file.left, &message) < 0)
        container_fail(container, READ_DAMAGED, "it is damaged (its attributes cannot be read)");
    for (Attachment *attachment = &message.starting_attach; attachment; attachment = attachment->next) {
        add_attachment(container, attachment);
        contents -= contents && attachment->FileData.data;
    }
    if (contents)
        container_fail(container, READ_DAMAGED, "it is damaged (an attachment has more than one content)");
    add_body(container, &message);
    TNEFFree(&message);
}
