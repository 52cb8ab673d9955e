/* One file to be run in one guest: the sample, or a member of it. Everything in it is borrowed. */
#pragma once

#include "common/stored/json.h"
#include "detonator/run/archive.h"

struct execution {
    const struct run_request *request;
    const struct submission *submission;
    const char *sample_type;
    const struct archive *archive;         /* has no members if the sample is no archive */
    const struct archive_member *member;   /* NULL if the sample itself runs, or nothing does */
    const struct examination *examination; /* of the file that runs */
    json_object *image;                    /* its manifest */
};
