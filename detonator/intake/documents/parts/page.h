/* Reads a web page, a mail's HTML body or an SVG picture. */
#pragma once

#include "detonator/intake/documents/parts/document.h"

/* Both return whether it does anything in a browser. */
bool page_read_html(struct document *document, struct cursor html);
bool page_read_svg(struct document *document, struct cursor svg);
