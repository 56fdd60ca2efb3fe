/* heliograph batch --dry-run. */
#pragma once

#include "dataset.h"

/* Prints a line for each asset that the run would render or cannot read, and then the totals. */
void dry_run_print(Dataset *dataset, const AssetList *assets, const AssetList *unsupported);
