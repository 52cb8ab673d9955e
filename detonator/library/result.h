/* How the program tells libdetonator the outcome of a command. */
#pragma once

#define CALL_VARIABLE                                                                                        \
    "DETONATOR_CALLED" /* if it is set, a struct call_result is written to CALL_RESULT_FD                    \
                        */
#define CALL_RESULT_FD 3

struct call_result {
    int status, exit_code;
    char message[512], folder[4096];
};
