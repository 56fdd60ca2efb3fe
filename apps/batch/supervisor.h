/* The process that the user starts. It reads no asset and opens no device, so nothing that an
 * asset does can bring it down, and it starts no thread, so it can fork. */
#pragma once

#include "plan.h"

ExitCode supervise(Plan *plan);
