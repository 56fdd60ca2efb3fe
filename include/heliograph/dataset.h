/* Datasets: the parts that heliograph batch is made of. */
#ifndef HELIOGRAPH_DATASET_H
#define HELIOGRAPH_DATASET_H

#include "exports.h"
#include "poses.h"
#include "views.h"

#endif
