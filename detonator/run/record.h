/* The part of run.json that is known before the guest starts. */
#pragma once

#include "common/stored/store.h"
#include "detonator/run/trial.h"

json_object *record_begin(const struct trial *trial, const char *engine, const struct stored *image);
