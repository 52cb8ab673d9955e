/* Makes Wine's relay trace cheap to start. */
#pragma once

#include "common/buffer.h"

/*
 * Changes one of Wine's libraries so that it offers the trace only the functions of apis.txt. Returns false
 * for a file that has no table for the trace.
 */
bool relay_narrow(uint8_t *library, size_t size);
