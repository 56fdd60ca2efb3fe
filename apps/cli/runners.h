/* The commands that only the heliograph program carries out. */
#pragma once

#include "request.h"

ExitCode run_info(const Request *request);
ExitCode run_devices(const Request *request);
ExitCode run_compare(const Request *request);
ExitCode run_generate(const Request *request);
