/* doctor --self-test: detonates the shipped samples, to prove an engine on the computer that it runs on. */
#pragma once

#include "detonator/cli/commands.h"

/* Adds the lines that a bug report needs: the version, the system, the kernel and the processor. */
void self_test_describe_host(struct strings *lines);

/* The name of each step in order, and then NULL. */
const char *self_test_step_name(size_t step);

/* `outcome` says what was seen, whether or not the step passes. Its run is kept in HOME/self-test/NAME. */
bool self_test_run_step(const struct invocation *invocation, size_t step, struct error *outcome);
