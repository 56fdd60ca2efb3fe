#include "import/limit.h"

#include "import/shared.h"

static const struct {
    double limit;
    const char *what, *advice;
} limits[LIMIT_COUNT] = {
    [LIMIT_TRIANGLES] = {MAX_TRIANGLES, "triangles, points and lines",
                         "simplify it, or use instances"},
    [LIMIT_OBJECTS] = {MAX_OBJECTS, "objects", "join some"},
    [LIMIT_PIXELS] =
        {MAX_TEXTURE_PIXELS, "pixels of textures",
         "use fewer or smaller ones (a 16-bit pixel counts as two, and a float one as four)"},
};

static double total_with(const Import *import, SceneLimit limit, double amount)
{
    const double copies = limit == LIMIT_OBJECTS ? (double)import->placings : 1.0;
    return import->shared->claimed[limit] + amount * copies;
}

bool limit_has_room(const Import *import, SceneLimit limit, double amount)
{
    return total_with(import, limit, amount) <= limits[limit].limit;
}

bool limit_check(const Import *import, SceneLimit limit, double amount)
{
    return limit_has_room(import, limit, amount) ||
           import_fail(import, "the scene would have over %.0f %s; %s", limits[limit].limit,
                       limits[limit].what, limits[limit].advice);
}

bool limit_claim(const Import *import, SceneLimit limit, double amount)
{
    if (!limit_check(import, limit, amount))
        return false;
    import->shared->claimed[limit] = total_with(import, limit, amount);
    return true;
}
