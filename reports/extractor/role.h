/*
 * The extractor, as the supervisor sees it. Its arguments are a folder and the path of a plug-in below that,
 * and its one descriptor is the file to read. It ends with MESSAGE_DONE.
 */
#pragma once

#include "common/jail/message.h"

enum {
    EXTRACTOR_ANSWER = MESSAGE_OF_ROLE /* more of a JSON object, with a `config` or an `error` */
};
