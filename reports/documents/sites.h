/* Whose a host is, and whom it imitates. */
#pragma once

#include "reports/model/documents.h"

/* In small letters, with no user or port. "" if the URL has none. */
const char *site_host_of_url(struct arena *arena, const char *url);
const char *site_host_of_address(struct arena *arena, const char *address);
/* The part of a host's name that someone registered, as in "example.co.uk"; or all of an address. */
const char *site_of_host(struct arena *arena, const char *host);
/* Whether two hosts have the same owner, as far as is known. */
bool site_is_same(struct arena *arena, const char *host, const char *other);
/* The host that a link's text is or starts with, or NULL. */
const char *site_named_by(struct arena *arena, const char *text);

/* Whether it belongs to one of the brands that are often imitated. */
bool site_is_brand(struct arena *arena, const char *host);
/* The brand whose name a sender's name or a page's title has, if the host is not that brand's; or NULL. */
const char *site_brand_claimed(struct arena *arena, const char *words, const char *host);
/* `own` are further hosts that someone may imitate, such as the recipient's. */
struct imitation site_find_imitation(struct arena *arena, const char *host, const GPtrArray *own);
