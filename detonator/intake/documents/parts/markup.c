#include "detonator/intake/documents/parts/markup.h"

#include <gumbo.h>
#include <libxml/parser.h>
#include <string.h>

#include "common/text.h"

#define ATTRIBUTE_WORDS 5 /* libxml2 gives its name, prefix and namespace, and its value's start and end */

const char *markup_attribute(const struct strings *attributes, const char *name)
{
    for (size_t i = 0; i + 1 < attributes->count; i += 2)
        if (strcasecmp(attributes->items[i], name) == 0)
            return attributes->items[i + 1];
    return "";
}

static void start_element(const GumboElement *element, const struct markup_visitor *visitor)
{
    struct strings attributes = {0};

    for (unsigned i = 0; i < element->attributes.length; i++) {
        const GumboAttribute *attribute = element->attributes.data[i];

        strings_add(&attributes, "%s", attribute->name);
        strings_add(&attributes, "%s", attribute->value);
    }
    visitor->start(visitor->context, gumbo_normalized_tagname(element->tag), &attributes);
    strings_free(&attributes);
}

static void walk_node(const GumboNode *node, const struct markup_visitor *visitor)
{
    if (node->type == GUMBO_NODE_ELEMENT || node->type == GUMBO_NODE_TEMPLATE) {
        start_element(&node->v.element, visitor);
        for (unsigned i = 0; i < node->v.element.children.length; i++)
            walk_node(node->v.element.children.data[i], visitor);
        visitor->end(visitor->context, gumbo_normalized_tagname(node->v.element.tag));
    } else if (node->type != GUMBO_NODE_COMMENT) {
        visitor->text(visitor->context, cursor_of_text(node->v.text.text));
    } else if (text_starts_with(node->v.text.text, "[if") && strstr(node->v.text.text, "]>")) {
        /* Outlook shows what such a comment holds. */
        const char *held = strstr(node->v.text.text, "]>") + strlen("]>");

        markup_walk_html(cursor_of_text(held), visitor);
    }
}

void markup_walk_html(struct cursor html, const struct markup_visitor *visitor)
{
    GumboOptions options = kGumboDefaultOptions;

    options.max_errors = 0;

    GumboOutput *output = gumbo_parse_with_options(&options, (const char *)html.data, html.left);

    for (unsigned i = 0; i < output->document->v.document.children.length; i++)
        walk_node(output->document->v.document.children.data[i], visitor);
    gumbo_destroy_output(&options, output);
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are libxml2's */
static void start_xml(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space,
                      int space_count, const xmlChar **spaces, int count, int defaulted,
                      const xmlChar **given)
{
    const struct markup_visitor *visitor = context;
    struct strings attributes = {0};

    (void)prefix, (void)space, (void)space_count, (void)spaces, (void)defaulted;
    for (; count > 0; count--, given += ATTRIBUTE_WORDS) {
        strings_add(&attributes, "%s", given[0]);
        strings_add(&attributes, "%.*s", (int)(given[4] - given[3]), given[3]);
    }
    visitor->start(visitor->context, (const char *)name, &attributes);
    strings_free(&attributes);
}

static void take_xml_text(void *context, const xmlChar *text, int length)
{
    const struct markup_visitor *visitor = context;

    if (visitor->text)
        visitor->text(visitor->context, (struct cursor){text, (size_t)length});
}

static void end_xml(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space)
{
    const struct markup_visitor *visitor = context;

    (void)prefix, (void)space;
    if (visitor->end)
        visitor->end(visitor->context, (const char *)name);
}

static void keep_quiet(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

/* With no handler for declarations, the only entities are XML's own five. */
bool markup_walk_xml(struct cursor xml, const struct markup_visitor *visitor)
{
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .startElementNs = start_xml,
                              .characters = take_xml_text,
                              .cdataBlock = take_xml_text,
                              .endElementNs = end_xml};

    xmlSetGenericErrorFunc(NULL, keep_quiet);

    xmlParserCtxt *parser = xmlCreatePushParserCtxt(&handlers, (void *)visitor, NULL, 0, NULL);

    if (!parser)
        memory_exhausted();
    xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_RECOVER);
    for (; xml.left; xml = cursor_from(xml, UINT16_MAX))
        xmlParseChunk(parser, (const char *)xml.data, (int)cursor_first(xml, UINT16_MAX).left, false);
    xmlParseChunk(parser, NULL, 0, true);

    bool is_well_formed = parser->wellFormed;

    xmlFreeDoc(parser->myDoc);
    xmlFreeParserCtxt(parser);
    return is_well_formed;
}
