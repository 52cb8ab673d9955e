/* The addresses that the simulated internet makes up. None can be anyone's on the real one. */
#pragma once

/* What "what is my IP" says: a documentation address. */
#define INTERNET_OWN_ADDRESS "203.0.113.74"
/* A name's IPv6 address is this, and then its IPv4 one. RFC 5180 keeps it for benchmarks. */
#define INTERNET_NETWORK6 "2001:2::"
/* With those that names resolve to, as patterns for text_fits_any. */
#define INTERNET_MADE_UP_ADDRESSES "198.18.* 198.19.* " INTERNET_NETWORK6 "* " INTERNET_OWN_ADDRESS
