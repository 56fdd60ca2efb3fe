/* Checking that a public function fails with an error. */
#pragma once

#include "heliograph.h"
#include "support/check.h"

/* `call` takes the pointer `error`. It is made without one too. */
#define CHECK_REFUSED(call)                                                                        \
    do {                                                                                           \
        HelioError filled = {0};                                                                   \
        HelioError *error = &filled;                                                               \
        CHECK(!(call));                                                                            \
        CHECK_MESSAGE(filled.status != HELIO_OK && filled.message[0], "%s gives no error", #call); \
        error = NULL;                                                                              \
        CHECK(!(call));                                                                            \
    } while (0)
