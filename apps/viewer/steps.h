/* The way from a change to a finished picture. Each step names the next. One that a further change
 * interrupts fails with HELIO_CANCELLED. */
#pragma once

#include "session.h"

/* The first step with a new scene or new settings: finds where the camera is, and then follows it.
 */
bool step_survey(Session *session, HelioError *error);

/* The first step after a move: renders a frame small enough to follow a drag. */
bool step_follow(Session *session, HelioError *error);

/* Begins the full picture, which is shown once it has more samples than the page's. */
bool step_begin_refining(Session *session, HelioError *error);

/* Focuses on the surface under the page's click. */
bool step_focus(Session *session, HelioError *error);
