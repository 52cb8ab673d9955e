/* The addresses that the simulated internet makes up. Neither kind can be anyone's on the real one. */
#pragma once

/* What "what is my IP" says: a documentation address. */
#define INTERNET_OWN_ADDRESS "203.0.113.74"
/* With those that names resolve to, as patterns for text_fits_any. */
#define INTERNET_MADE_UP_ADDRESSES "198.18.* 198.19.* " INTERNET_OWN_ADDRESS
