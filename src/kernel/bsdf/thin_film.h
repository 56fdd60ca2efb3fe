/* Interference in a thin film, after Belcour and Barla (2017), in the form that
 * KHR_materials_iridescence gives: Schlick's terms at both faces, and two orders of fringes. */
#pragma once

#include "kernel/bsdf/microfacet.h"
#include "kernel/util/tables.h"

/* The terms that do not depend on the material under the film. */
typedef struct ThinFilm {
    float ior;
    float top_reflectance;
    float inner_cosine;
    Vec3 first_fringes, second_fringes;
} ThinFilm;

HELIO_KERNEL Vec3 thin_film_fringes(const KernelTables *tables, float path_difference)
{
    const TableStep step = table_step(path_difference * (1.0f / FRINGE_RANGE), FRINGE_STEPS);
    return vec3(table_read(tables->fringes[0], step), table_read(tables->fringes[1], step),
                table_read(tables->fringes[2], step));
}

/* `ior` is at least 1, `thickness` is in nanometres, and `cosine` is the view's, in air. */
HELIO_KERNEL ThinFilm thin_film_create(const KernelTables *tables, float ior, float thickness,
                                       float cosine)
{
    const float inner_cosine = safe_sqrt(refracted_cosine_squared(cosine, ior));
    const float path_difference = 2.0f * ior * thickness * inner_cosine;
    const ThinFilm film = {ior, fresnel_schlick(vec3_splat(fresnel_f0(ior)), cosine).x,
                           inner_cosine, thin_film_fringes(tables, path_difference),
                           thin_film_fringes(tables, 2.0f * path_difference)};
    return film;
}

HELIO_KERNEL float thin_film_channel(const ThinFilm *film, float f0, float first_fringe,
                                     float second_fringe)
{
    /* Treat the base as the dielectric that has the same F0. */
    const float amplitude = sqrtf(min_float(f0, 0.9999f));
    const float base_eta = (1.0f + amplitude) / ((1.0f - amplitude) * film->ior);
    const float top = film->top_reflectance;
    const float bottom = fresnel_schlick(vec3_splat(fresnel_f0(base_eta)), film->inner_cosine).x;
    const float round_trip = min_float(top * bottom, 0.9999f);
    const float returned = square(1.0f - top) * bottom / (1.0f - round_trip);
    /* Reflection from a base of higher IOR shifts the phase by pi. */
    const float round_trip_amplitude = copysignf(sqrtf(round_trip), 1.0f - base_eta);
    const float fringes =
        round_trip_amplitude * fmaf(round_trip_amplitude, second_fringe, first_fringe);
    return clamp_float(top + returned + 2.0f * (returned - (1.0f - top)) * fringes, 0.0f, 1.0f);
}

/* `f0` is the reflectance of the base at normal incidence. */
HELIO_KERNEL Vec3 thin_film_reflectance(const ThinFilm *film, Vec3 f0)
{
    const Vec3 first = film->first_fringes;
    const Vec3 second = film->second_fringes;
    return vec3(thin_film_channel(film, f0.x, first.x, second.x),
                thin_film_channel(film, f0.y, first.y, second.y),
                thin_film_channel(film, f0.z, first.z, second.z));
}
