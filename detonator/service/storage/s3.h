/* The queue's files in a bucket. docs/formats.md has their keys. */
#pragma once

#include "detonator/service/storage/bucket.h"
#include "detonator/service/storage/storage.h"

/* Sends no request yet. */
struct storage *s3_open(const struct site *site, struct error *error);
