/* What a command line asks for, and the commands that carry it out. */
#pragma once

#include "batch_request.h"
#include "heliograph.h"
#include "view.h"

enum {
    MAX_OUTPUTS = 16,
    MAX_FRAME = 99999,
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

typedef struct FrameRange {
    bool given;
    uint32_t first, last; /* Inclusive. */
} FrameRange;

typedef struct Command Command;

/* Strings point into the command line. */
typedef struct Request {
    const Command *command;
    char **words; /* Those after the command's name, ending with NULL. */
    size_t word_count;
    const char **operands;
    int operand_count;
    bool help, quiet, json;

    HelioSceneSettings settings;
    HelioLoadOptions load;
    PathList outputs;
    uint32_t passes; /* A bit for each HelioPass. */
    const char *stats_path;
    FrameRange frames;
    bool time_given, exposure_given, temporal;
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
ExitCode run_info(const Request *request);
ExitCode run_devices(const Request *request);
ExitCode run_compare(const Request *request);
ExitCode run_generate(const Request *request);
