/* The scales of PNG passes. Each pass of lengths has one for all of an asset's views. */
#pragma once

#include "shoot.h"

/* Call it whenever the views or the placement have changed. */
void pass_ranges_measure(Shoot *shoot);

/* For helio_pass_write_in_range. It is 0 where each file may choose its own. */
double pass_range(const Shoot *shoot, HelioPass pass);

/* Fails if a PNG cannot hold the values. */
bool pass_fits_its_file(const Shoot *shoot, const HelioPassImage *image, HelioError *error);

/* With PNG passes, adds how they are coded to transforms.json. False without memory. */
bool pass_ranges_record(const Shoot *shoot, json_t *poses);
