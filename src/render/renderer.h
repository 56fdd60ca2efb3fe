/* The inside of a renderer. */
#pragma once

#include "render/cleaning.h"
#include "render/probe.h"

struct HelioRenderer {
    ThreadPool *pool;
    Device *device;
    CompiledScene compiled;
    Lighting lighting;
    Sampling sampling;
    Cleaning cleaning;
    double build_seconds, render_seconds;
};
