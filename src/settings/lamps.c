/* Checking lamps and telling sets of them apart. They are the one option with no row in the table.
 */
#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "settings/settings.h"

#include <math.h>

/* The kernel squares lengths, in floats. */
#define LARGEST_LENGTH 1e15
#define SMALLEST_SIDE 1e-15
#define LARGEST_INTENSITY 1e30
#define LARGEST_DIRECTION 1e30

/* Of the angle between a lamp's `up` and its direction. */
#define LARGEST_UP_COSINE (1.0 - 1e-12)

#define ONLY(type) (1U << HELIO_LAMP_##type)
#define BALLS (ONLY(POINT) | ONLY(SPOT))
#define FLAT (ONLY(RECTANGLE) | ONLY(DISC))
#define ANY (BALLS | FLAT | ONLY(DIRECTIONAL))

/* A member of HelioLamp that holds numbers. */
typedef struct LampMember {
    const char *name;
    size_t offset, count;
    uint32_t types; /* A bit for each type that reads it. */
    double low, high;
} LampMember;

#define MEMBER(name) #name, offsetof(HelioLamp, name), sizeof((HelioLamp){0}.name) / sizeof(double)

/* NOLINTBEGIN(bugprone-sizeof-expression): some members are one double. */
static const LampMember members[] = {
    {MEMBER(intensity), ANY, 0.0, LARGEST_INTENSITY},
    {MEMBER(position), BALLS | FLAT, -LARGEST_LENGTH, LARGEST_LENGTH},
    {MEMBER(direction), ANY & ~ONLY(POINT), -LARGEST_DIRECTION, LARGEST_DIRECTION},
    {MEMBER(up), FLAT, -LARGEST_DIRECTION, LARGEST_DIRECTION},
    {MEMBER(size), FLAT, SMALLEST_SIDE, LARGEST_LENGTH},
    {MEMBER(radius), BALLS, 0.0, LARGEST_LENGTH},
    {MEMBER(angle_degrees), ONLY(DIRECTIONAL), 0.0, 180.0},
    {MEMBER(inner_degrees), ONLY(SPOT), 0.0, 180.0},
    {MEMBER(outer_degrees), ONLY(SPOT), 0.0, 180.0},
};
/* NOLINTEND(bugprone-sizeof-expression) */

static bool lamp_is(const HelioLamp *lamp, uint32_t types)
{
    return (types >> lamp->type & 1U) != 0;
}

/* NULL if the lamp's type does not read that member. */
static const double *lamp_numbers(const HelioLamp *lamp, const LampMember *member)
{
    return lamp_is(lamp, member->types) ? (const double *)((const char *)lamp + member->offset)
                                        : NULL;
}

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A message about values that are each in range but make no lamp, or NULL. */
static const char *find_flaw(const HelioLamp *lamp)
{
    const double length = sqrt(dot(lamp->direction, lamp->direction));
    if (lamp->type != HELIO_LAMP_POINT && length == 0.0)
        return "its direction is zero; give the way that its light travels";
    if (lamp_is(lamp, FLAT) && fabs(dot(lamp->up, lamp->direction)) >
                                   LARGEST_UP_COSINE * length * sqrt(dot(lamp->up, lamp->up)))
        return "its up vector lies along its direction; give one that lies across it, or none";
    if (lamp->type == HELIO_LAMP_SPOT && lamp->outer_degrees == 0.0)
        return "its cone has no width; give an outer angle above 0";
    if (lamp->type == HELIO_LAMP_SPOT && lamp->inner_degrees > lamp->outer_degrees)
        return "its cone's inner angle is wider than the outer one";
    return NULL;
}

static bool check_lamp(const HelioLamp *lamp, uint32_t index, HelioError *error)
{
    if ((unsigned)lamp->type > HELIO_LAMP_DISC)
        return error_set(error, HELIO_BAD_ARGUMENT, "lamps[%u] is of an unknown type", index);
    for (const LampMember *member = members; member < members + COUNT_OF(members); member++) {
        const double *numbers = lamp_numbers(lamp, member);
        for (size_t i = 0; numbers && i < member->count; i++) {
            if (!(numbers[i] >= member->low && numbers[i] <= member->high))
                return error_set(error, HELIO_BAD_ARGUMENT,
                                 "lamps[%u].%s has the value %g; it must be from %g to %g", index,
                                 member->name, numbers[i], member->low, member->high);
        }
    }
    const char *flaw = find_flaw(lamp);
    return !flaw || error_set(error, HELIO_BAD_ARGUMENT, "lamps[%u]: %s", index, flaw);
}

bool lamps_check(const HelioWorldOptions *world, HelioError *error)
{
    if (world->lamp_count > HELIO_MAX_LAMPS)
        return error_set(error, HELIO_BAD_ARGUMENT, "there are %u lamps, and the limit is %u",
                         world->lamp_count, HELIO_MAX_LAMPS);
    if (world->lamp_count > 0 && !world->lamps)
        return error_set(error, HELIO_BAD_ARGUMENT, "`lamp_count` is %u, but `lamps` is NULL",
                         world->lamp_count);
    for (uint32_t i = 0; i < world->lamp_count; i++) {
        if (!check_lamp(&world->lamps[i], i, error))
            return false;
    }
    return true;
}

uint64_t lamps_hash(const HelioWorldOptions *world)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < world->lamp_count; i++) {
        const HelioLamp *lamp = &world->lamps[i];
        const uint32_t kind[] = {lamp->type, lamp->casts_no_shadow};
        hash = hash_bytes(hash, kind, sizeof kind);
        for (const LampMember *member = members; member < members + COUNT_OF(members); member++) {
            const double *numbers = lamp_numbers(lamp, member);
            if (numbers)
                hash = hash_bytes(hash, numbers, member->count * sizeof *numbers);
        }
    }
    return hash;
}
