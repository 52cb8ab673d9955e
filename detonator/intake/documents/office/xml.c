/* One XML part of an OOXML or OpenDocument file. Elements are known by their local names, wherever they are.
 */
#include <string.h>

#include "common/limits.h"
#include "common/parsing/pattern.h"
#include "common/text.h"
#include "detonator/intake/documents/office/office.h"
#include "detonator/intake/documents/parts/links.h"
#include "detonator/intake/documents/parts/markup.h"

#define REACHING_FORMULA "(?i)\\b(?:WEBSERVICE|RTD|CALL|REGISTER(?:\\.ID)?|EXEC|DDE|PY|IMAGE)\\("
#define DDE_FORMULA "^[^\"]*\\w'?\\|.*!"
/* The class ids of Microsoft Forms: buttons, boxes, lists and their like. */
#define FORM_CONTROLS                                                                                        \
    "{8BD21D*0-EC42-11CE-9E0D-00AA006002F3} {D7053240-CE69-11CD-A777-00DD01143C57} "                         \
    "{978C9E23-D4B0-11CE-BF2D-00AA003F40D0} {4C599241-6926-101B-9992-00000B65C6F9} "                         \
    "{DFD181E0-5E2F-11CE-A449-00AA004A803D} {79176FB0-B7F2-11CE-97EF-00AA006D2776}"

struct xml {
    struct document *document;
    part_reader *read_inner;
    struct buffer text; /* since the last element began */
    struct buffer field, macros;
    char *name;                  /* of the cell, module or file that is open */
    size_t elements, paragraphs; /* the second are open */
    bool is_macro_sheet, is_vml;
    bool is_open_document; /* whose words stand directly in its paragraphs */
};

static void take_relationship(struct xml *xml, const struct strings *attributes)
{
    const char *type = markup_attribute(attributes, "Type"), *target = markup_attribute(attributes, "Target");

    if (text_fits(type, "*macrosheet") && !text_fits(target, "*.xml"))
        document_add_active(xml->document, "xlm", target, cursor_of_text(""));
    if (*markup_attribute(attributes, "TargetMode") &&
        !text_fits(markup_attribute(attributes, "TargetMode"), "Internal"))
        links_add(xml->document,
                  text_fits(type, "*/hyperlink")                           ? "link"
                  : text_fits(type, "*/attachedTemplate")                  ? "template"
                  : text_fits_any(type, "*/image */video */audio */media") ? "resource"
                                                                           : "external",
                  target, NULL);
}

static void take_formula(struct xml *xml, struct cursor formula)
{
    if (xml->is_macro_sheet)
        buffer_printf(&xml->macros, "%s: =%.*s\n", xml->name ?: "", (int)formula.left, formula.data);
    else if (memchr(formula.data, '|', formula.left) && pattern_is_in(DDE_FORMULA, formula, NULL))
        document_add_active(xml->document, "dde", "a formula", formula);
    else if (pattern_is_in(REACHING_FORMULA, formula, NULL))
        document_add_active(xml->document, "formula", xml->name ?: "a cell", formula);
    if (memchr(formula.data, ':', formula.left) && memchr(formula.data, '"', formula.left))
        links_find(xml->document, xml->is_macro_sheet ? "code" : "link", formula);
}

/* OpenDocument has all its references in one attribute. */
static void take_reference(struct xml *xml, const char *element, const char *target)
{
    if (text_fits(target, "vnd.sun.star.script:*language=Basic&location=document"))
        document_tell_text(xml->document, "opens_in", "office");
    else if (text_fits_any(target, "vnd.sun.star.script:* macro:* service:* .uno:* slot:*"))
        document_add_active(xml->document, "launch", element, cursor_of_text(target));
    else if (!text_fits(target, "vnd.sun.star.*") &&
             (strchr(target, ':') || text_fits_any(target, "//* \\\\*") || text_is(element, "a")))
        links_add(xml->document,
                  text_is(element, "a")       ? "link"
                  : text_is(element, "image") ? "resource"
                                              : "external",
                  target, NULL);
}

static void add_pair(struct xml *xml, const char *kind, const char *element, const struct strings *attributes,
                     const char *first, const char *second)
{
    char *text =
        xasprintf("%s %s", markup_attribute(attributes, first), markup_attribute(attributes, second));

    document_add_active(xml->document, kind, element, cursor_of_text(text));
    free(text);
}

static void take_active(struct xml *xml, const char *name, const struct strings *attributes)
{
    if (text_is(name, "ddeLink"))
        add_pair(xml, "dde", "a link", attributes, "ddeService", "ddeTopic");
    else if (text_is(name, "dde-source") || text_is(name, "dde-connection-decl"))
        add_pair(xml, "dde", "a link", attributes, "dde-application", "dde-topic");
    else if (text_is(name, "ocx") && !text_fits_any(markup_attribute(attributes, "classid"), FORM_CONTROLS))
        add_pair(xml, "object", "an ActiveX control", attributes, "classid", "");
    else if (text_is(name, "webextension") || text_is(name, "applet"))
        add_pair(xml, "object", "an add-in", attributes, "id", "code");
    else if (text_is(name, "dbPr"))
        add_pair(xml, "object", "a database query", attributes, "connection", "command");
    else if (text_is(name, "webPr"))
        links_add(xml->document, "external", markup_attribute(attributes, "url"), NULL);
    else if (text_is(name, "encryption-data"))
        document_note_unread(xml->document, "it is encrypted in a way that cannot be opened here");
    else if (text_is(name, "attachedTemplate"))
        links_add(xml->document, "template", markup_attribute(attributes, "val"), NULL);
}

static void take_attribute(struct xml *xml, const char *element, const char *name, const char *value)
{
    if (text_is(name, "href") || text_is(name, "dest"))
        take_reference(xml, element, value);
    else if (text_is(name, "instr"))
        office_read_field(xml->document, cursor_of_text(value));
    else if (text_is(name, "formula"))
        take_formula(xml, cursor_of_text(value));
    else if (text_is(name, "action") && text_fits_any(value, "ppaction://program* execute"))
        document_add_active(xml->document, "launch", "an action", cursor_of_text(value));
    else if (text_is(name, "embeddedHtml"))
        document_embed(xml->document, "video.html", cursor_of_text(value));
}

static void end_field(struct xml *xml)
{
    if (xml->field.length)
        office_read_field(xml->document, buffer_cursor(&xml->field));
    buffer_clear(&xml->field);
}

static void start(void *context, const char *name, const struct strings *attributes)
{
    struct xml *xml = context;

    buffer_clear(&xml->text);
    xml->is_vml |= !xml->elements++ && text_is(name, "xml");
    xml->is_open_document |= text_is(name, "document-content") || *markup_attribute(attributes, "mimetype");
    xml->is_macro_sheet |= text_is(name, "macrosheet");
    xml->paragraphs += text_is(name, "p") || text_is(name, "h");
    if (text_is(name, "c") || text_is(name, "module") || text_is(name, "binData") || text_is(name, "part")) {
        free(xml->name);
        xml->name = xstrdup(markup_attribute(attributes, name[1] ? "name" : "r"));
    } else if (text_is(name, "Relationship")) {
        take_relationship(xml, attributes);
    } else if (text_is(name, "fldChar")) {
        end_field(xml);
    } else {
        take_active(xml, name, attributes);
    }
    for (size_t i = 0; i + 1 < attributes->count; i += 2)
        take_attribute(xml, name, attributes->items[i], attributes->items[i + 1]);
}

static void take_text(void *context, struct cursor text)
{
    struct xml *xml = context;

    if (xml->paragraphs && xml->is_open_document)
        document_add_text(xml->document, text);
    buffer_add(&xml->text, text.data, text.left);
}

static void take_binary(struct xml *xml, struct cursor text)
{
    struct buffer bytes = {0};

    bytes_add_base64(&bytes, text);
    if (++xml->document->depth <= LIMIT_NESTING)
        xml->read_inner(xml->document, (struct package_part){xml->name ?: "", buffer_cursor(&bytes)});
    else
        document_note_unread(xml->document, "its parts are nested too deeply");
    xml->document->depth--;
    buffer_free(&bytes);
}

static void end(void *context, const char *name)
{
    struct xml *xml = context;
    struct cursor text = buffer_cursor(&xml->text);

    if (text_is(name, "instrText")) {
        buffer_add(&xml->field, text.data, text.left);
    } else if (text_is(name, "f") || text_is(name, "definedName")) {
        take_formula(xml, text);
    } else if ((text_is(name, "module") || text_is(name, "source-code")) && cursor_trim(text).left) {
        document_add_active(xml->document, "macro", xml->name ?: "", text);
        document_tell_text(xml->document, "opens_in", "office");
        links_find(xml->document, "code", text);
    } else if (text_is(name, "binData") || text_is(name, "binaryData") || text_is(name, "binary-data")) {
        take_binary(xml, text);
    } else if (text_is(name, "t") || text_is(name, "Data")) {
        document_add_text(xml->document, text);
    }
    if (text_is(name, "p") || text_is(name, "h") || text_is(name, "si") || text_is(name, "is") ||
        text_is(name, "Data"))
        document_add_text(xml->document, cursor_of_text("\n"));
    xml->paragraphs -= xml->paragraphs && (text_is(name, "p") || text_is(name, "h"));
    buffer_clear(&xml->text);
}

/* Old versions of Excel leave tags open in VML. */
void office_read_xml(struct document *document, struct package_part part, part_reader *read_inner)
{
    struct xml xml = {.document = document, .read_inner = read_inner};

    if (!markup_walk_xml(part.content, &(struct markup_visitor){start, take_text, end, &xml}) && !xml.is_vml)
        document_note_unread(document, "it is damaged (its part %.100s is not well formed)", part.path);
    end_field(&xml);
    if (xml.is_macro_sheet)
        document_add_active(document, "xlm", part.path, buffer_cursor(&xml.macros));
    buffer_free(&xml.macros);
    buffer_free(&xml.field);
    buffer_free(&xml.text);
    free(xml.name);
}
