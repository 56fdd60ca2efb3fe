#include "import/quota.h"

#include "import/shared.h"

static const struct {
    double limit;
    const char *what, *mend;
} quotas[QUOTA_COUNT] = {
    [QUOTA_TRIANGLES] = {MAX_TRIANGLES, "triangles", "simplify it, or use instances"},
    [QUOTA_OBJECTS] = {MAX_OBJECTS, "objects", "join some"},
    [QUOTA_PIXELS] = {MAX_TEXTURE_PIXELS, "pixels of textures", "use fewer or smaller ones"},
};

static double total_with(const Import *import, Quota quota, double amount)
{
    const double copies = quota == QUOTA_OBJECTS ? (double)import->placings : 1.0;
    return import->shared->claimed[quota] + amount * copies;
}

bool quota_has_room(const Import *import, Quota quota, double amount)
{
    return total_with(import, quota, amount) <= quotas[quota].limit;
}

bool quota_check(const Import *import, Quota quota, double amount)
{
    return quota_has_room(import, quota, amount) ||
           error_set(import->error, HELIO_BAD_INPUT, "%s: the scene would have over %.0f %s; %s",
                     import->path, quotas[quota].limit, quotas[quota].what, quotas[quota].mend);
}

bool quota_claim(const Import *import, Quota quota, double amount)
{
    if (!quota_check(import, quota, amount))
        return false;
    import->shared->claimed[quota] = total_with(import, quota, amount);
    return true;
}
