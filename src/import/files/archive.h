/* The models in zip files. */
#pragma once

#include "import/import.h"

/* Makes `path` the load's first file, and sets up its boundary. If it leads into a zip file, that
 * file comes first, and `import->path` becomes the member's. */
bool archive_start_load(Import *import, const char *path);

/* If the import's file is a zip file of models, and not itself a model as 3MF is, this moves
 * `import->path` on to the one model in it. `start` gets the first bytes of the file to read. */
bool archive_choose_model(Import *import, FileStart *start);

/* As helio_archive_list, for the import's file. */
bool archive_visit_models(const Import *import, HelioModelVisitor visit, void *context);
