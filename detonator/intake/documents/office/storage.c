/* The streams of an OLE compound file, by libgsf. */
#include "common/limits.h"
#include "detonator/intake/documents/office/office.h"

bool storage_read(struct document *document, GsfInfile *storage, const char *name, struct buffer *bytes)
{
    for (int i = 0; i < gsf_infile_num_children(storage); i++) {
        if (g_ascii_strcasecmp(gsf_infile_name_by_index(storage, i) ?: "", name) != 0)
            continue;

        GsfInput *stream = gsf_infile_child_by_index(storage, i);
        size_t size = stream ? (size_t)gsf_input_size(stream) : 0;
        const uint8_t *content =
            size && size <= LIMIT_DOCUMENT_PART_BYTES ? gsf_input_read(stream, size, NULL) : NULL;

        if (content)
            buffer_add(bytes, content, size);
        else if (size || !stream)
            document_note_unread(document, "its stream %.100s is damaged or too large", name);
        g_clear_object(&stream);
        return true;
    }
    return false;
}

GsfInfile *storage_open(GsfInfile *storage, int index)
{
    GsfInput *child = gsf_infile_child_by_index(storage, index);

    if (child && (!GSF_IS_INFILE(child) || gsf_infile_num_children(GSF_INFILE(child)) < 0))
        g_clear_object(&child);
    return (GsfInfile *)child;
}
