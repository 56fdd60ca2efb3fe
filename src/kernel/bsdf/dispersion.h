/* Dispersion. A path has one wavelength, which matters from its first dispersive hit on. */
#pragma once

#include "kernel/sample/sampler.h"
#include "kernel/util/tables.h"

typedef struct Wavelength {
    Vec3 weight; /* The wavelength's colour. The mean over all wavelengths is white. */
    float nanometres;
} Wavelength;

HELIO_KERNEL Wavelength wavelength_of_path(const KernelTables *tables, Sampler sampler)
{
    const TableStep step = table_step(sampler_1d(sampler, 0, SAMPLE_WAVELENGTH), SPECTRUM_STEPS);
    const Wavelength wavelength = {vec3(table_read(tables->spectrum[0], step),
                                        table_read(tables->spectrum[1], step),
                                        table_read(tables->spectrum[2], step)),
                                   table_read(tables->wavelengths, step)};
    return wavelength;
}

/* Cauchy's law, as in KHR_materials_dispersion: `dispersion` is 20 over the Abbe number. */
HELIO_KERNEL float dispersed_ior(float ior, float dispersion, float nanometres)
{
    const float shift = 523655.0f / square(nanometres) - 1.5168f;
    return max_float(fmaf((ior - 1.0f) * dispersion * 0.05f, shift, ior), min_float(ior, 1.0f));
}
