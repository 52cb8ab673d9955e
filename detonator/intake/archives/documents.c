#include "detonator/intake/archives/documents.h"

#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "detonator/intake/documents/isolation.h"
#include "detonator/intake/role.h"

static const struct member *find_member(const struct container *container, const char *patterns)
{
    for (size_t i = 0; i < container->count; i++)
        if (text_fits_any(container->members[i].path, patterns))
            return &container->members[i];
    return NULL;
}

bool documents_is_package(const struct container *container)
{
    const struct member *type = find_member(container, "mimetype");

    return cursor_starts_with(container->archive, "PK") &&
           ((find_member(container, "[Content_Types].xml") &&
             find_member(container, "word/* xl/* ppt/* visio/* word\\* xl\\* ppt\\*")) ||
            (type && cursor_starts_with(type->content, "application/vnd.oasis.opendocument.")));
}

static void add_embedded(void *container, const char *name, struct cursor content)
{
    container_add(container, name, content.data, content.left);
}

static void drop_parts(struct container *container, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        container->room_members++;
        container->room_bytes += container->members[i].content.left;
        free(container->members[i].path);
        unmap_file(container->members[i].content);
    }
    container->count -= count;
    if (count)
        memmove(container->members, container->members + count,
                container->count * sizeof *container->members);
}

json_object *documents_read(struct unpacking *unpacking, struct container *container,
                            enum document_format format)
{
    size_t count = format == DOCUMENT_PACKAGE ? container->count : 0;
    struct package_part *parts = xcalloc(count + 1, sizeof *parts);
    struct document document = {.name = basename(container->name),
                                .passwords = container->passwords,
                                .wants_pictures = unpacking->pictured < LIMIT_PICTURED_DOCUMENTS,
                                .embed = add_embedded,
                                .context = container};

    for (size_t i = 0; i < count; i++)
        parts[i] = (struct package_part){container->members[i].path, container->members[i].content};

    json_object *facts =
        document_read_isolated(&document, &(struct document_source){format, container->file, parts, count});

    drop_parts(container, count);
    free(parts);
    return facts;
}

static void send_lead(const struct unpacking *unpacking, json_object *link, uint32_t number)
{
    struct unpacker_lead lead = {.container = number};
    struct buffer message = {0};

    snprintf(lead.how, sizeof lead.how, "%s", json_text_is(link, "how", "qr") ? "qr" : "linked");
    lead.is_hidden = json_text_is(link, "how", "qr") || json_text_is(link, "how", "template");
    buffer_add(&message, &lead, sizeof lead);
    text_unescape(&message, json_text(link, "url"));
    unpacking->listen(unpacking->context, UNPACKER_LEAD, message.data, message.length);
    buffer_free(&message);
}

/* A page that was submitted by itself is worth a look in any case. */
static struct unpacker_document describe(json_object *facts, uint32_t number)
{
    enum opener opener = json_text_is(facts, "format", "html")  ? OPENER_HTML
                         : json_text_is(facts, "format", "svg") ? OPENER_SVG
                                                                : OPENER_OFFICE;
    bool is_mail = json_text_is(facts, "format", "mail"),
         is_needed = json_member(facts, "opens_in") && !is_mail;

    return (struct unpacker_document){
        number, is_needed || (!number && opener != OPENER_OFFICE) ? opener : OPENER_NONE, is_mail, is_needed};
}

void documents_send(struct unpacking *unpacking, json_object *facts, uint32_t number)
{
    struct unpacker_document document = describe(facts, number);
    char *line = xasprintf("%s\n", json_compact(facts));

    unpacking->pictured += json_count(json_member(facts, "pictures")) > 0;
    unpacking->facts_bytes += strlen(line);
    unpacking->listen(unpacking->context, UNPACKER_FACTS, line, strlen(line));
    unpacking->listen(unpacking->context, UNPACKER_DOCUMENT, &document, sizeof document);
    unpacking->listen(unpacking->context, UNPACKER_HINTS, json_text(facts, "text"),
                      text_prefix_length(json_text(facts, "text"), LIMIT_HINTS_BYTES / 4));
    FOR_EACH_ROW (link, json_member(facts, "links"))
        if (text_fits_any(json_text(link, "url"), "http://* https://*") &&
            !json_text_is(facts, "opens_in", "browser") &&
            text_fits_any(json_text(link, "how"), "link text qr template external"))
            send_lead(unpacking, link, number);
    free(line);
    json_object_put(facts);
}
