/* Turning pictures into frames, while the next picture is rendered. */
#pragma once

/* A thread's function, given the viewer. Several may run. */
void *encoder_run(void *shared);
