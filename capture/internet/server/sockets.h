/* The sockets of the run's namespace, for either version of IP. */
#pragma once

#include "capture/internet/internet.h"

/* Answers some of the datagrams that wait on a raw socket. Returns whether there were any. */
bool sockets_hear_datagrams(struct internet *internet, int fd);
/* Begins a session for some of the connections that wait. */
void sockets_accept(struct internet *internet, int listener);
