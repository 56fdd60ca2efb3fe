/* Data that never changes, and that any scenes on any threads may borrow. */
#pragma once

#include "scene/scene.h"

/* It owns whichever of its last four members are not empty. */
typedef struct Shared {
    size_t references;
    uint64_t key;        /* A hash of its content, if shared_find can find it; otherwise 0. */
    struct Shared *next; /* In its bucket. */
    Mesh mesh;
    TextureImage image;
    Scene *scene;
    char *text; /* A name, or the path of an image's file. */
} Shared;

struct HelioModel {
    Shared shared;
};

/* Each of these three gives the caller a reference, or NULL. */

/* Takes what `content` owns, and frees that on failure. */
Shared *shared_create(Shared content);

/* One whose content has this hash, if any is alive. */
Shared *shared_find(uint64_t key);

Shared *shared_retain(Shared *shared);

/* NULL does nothing. */
void shared_release(Shared *shared);
