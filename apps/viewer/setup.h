/* Giving the renderer a scene and settings. */
#pragma once

#include "session.h"

/* The options of the full picture, whose warnings go to the page. */
HelioRenderOptions setup_options(const Session *session);

/* Begins the full picture with the session's settings, which shows that they are valid. On success
 * the session takes `next_scene`, unless that is NULL. */
bool setup_apply(Session *session, HelioScene *next_scene, HelioError *error);
