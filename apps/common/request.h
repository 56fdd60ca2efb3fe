/* What a command line asks for, and the commands that carry it out. */
#pragma once

#include "batch_request.h"
#include "heliograph.h"

enum {
    MAX_OUTPUTS = 16,
    MAX_TRIALS = 1000,
};

typedef enum ExitCode {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_WRONG_CALL,
} ExitCode;

typedef struct PathList {
    const char *paths[MAX_OUTPUTS];
    uint32_t count;
} PathList;

typedef struct ViewRequest {
    uint32_t port; /* 0 takes any that is free. */
    bool no_browser;
} ViewRequest;

typedef struct Command Command;

typedef struct GivenOption {
    const HelioSetting *option;
    const char *text; /* Empty for an option without a value. */
    char joined[256]; /* Holds the text if that was typed as two words. */
} GivenOption;

/* Strings point into the command line. */
typedef struct Request {
    HelioSceneSettings settings; /* First, so that the offsets in the library's table hold. */

    const Command *command;
    char **words; /* Those after the command's name, ending with NULL. */
    size_t word_count;
    const char **operands;
    int operand_count;
    GivenOption *given; /* In the order of the command line, ending with a NULL option. */
    bool help, quiet, json;

    PathList outputs;
    const char *stats_path;
    bool keeps_checkpoints;
    uint32_t trials; /* 0 unless asked for. */

    BatchRequest batch;
    ViewRequest view;

    double tolerance;
    const char *difference_path;

    uint32_t sphere_count;
    uint64_t sphere_seed;
    const char *sphere_path;
} Request;

ExitCode run_render(const Request *request);
ExitCode run_batch(const Request *request); /* Only a program that links apps/batch has it. */
