/* What the fuzz targets share. scripts/fuzz builds and runs them; targets.c lists them. A crash,
 * a leak, a failed REQUIRE, ten seconds on one input or an allocation of over 2 GiB is a finding.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct FuzzInput {
    const uint8_t *data;
    size_t size;
    const char *path; /* A file that holds the same bytes. */
} FuzzInput;

typedef struct FuzzTarget {
    const char *name; /* Also that of its folders under seeds/ and findings/. */
    const char *file_name;
    void (*run)(FuzzInput input);
    /* Shell patterns for the parser's sources, whose strings are the fuzzer's dictionary. */
    const char *sources;
    bool is_json;
} FuzzTarget;

extern const FuzzTarget fuzz_targets[]; /* The last has no name. */

/* Makes a finding of a broken promise. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The folder that holds the input. */
const char *fuzz_folder(void);
/* A path in it. Ask for each name once, and keep the answer: it is never freed. */
const char *fuzz_path(const char *name);
void fuzz_write(const char *path, const void *data, size_t size);

void fuzz_scene(FuzzInput input);
void fuzz_material_library(FuzzInput input);
void fuzz_archive(FuzzInput input);
void fuzz_reference(FuzzInput input);
void fuzz_fbx(FuzzInput input);
void fuzz_collada(FuzzInput input);
void fuzz_three_mf(FuzzInput input);
void fuzz_image(FuzzInput input);
void fuzz_options(FuzzInput input);
void fuzz_poses(FuzzInput input);
void fuzz_colmap(FuzzInput input);
void fuzz_batch_folder(FuzzInput input);
void fuzz_dataset(FuzzInput input);
void fuzz_shard(FuzzInput input);
void fuzz_asset_list(FuzzInput input);
void fuzz_recipe(FuzzInput input);
void fuzz_viewer(FuzzInput input);
void fuzz_checkpoint(FuzzInput input);
void fuzz_frame_record(FuzzInput input);
