/* Whether the guest may still be sent something by a computer outside it. */
#pragma once

#include <stdbool.h>

/* `proc` is the folder /proc. */
bool connections_await_outside(int proc);
