/* To add a target, write its function, give it a row here, and put files in seeds/NAME/. */
#include "fuzz/fuzz.h"

const FuzzTarget fuzz_targets[] = {
    {"gltf", "input.gltf", fuzz_scene, "src/import/gltf/*", .is_json = true},
    {"obj", "input.obj", fuzz_scene, "src/import/mesh/obj*"},
    {"mtl", "input.mtl", fuzz_material_library, "src/import/mesh/mtl*"},
    {"ply", "input.ply", fuzz_scene, "src/import/mesh/ply*"},
    {"stl", "input.stl", fuzz_scene, "src/import/mesh/stl*"},
    {"scene", "input.json", fuzz_scene, "src/import/native/* docs/scene.schema.json",
     .is_json = true},
    {"course_text", "input.txt", fuzz_scene, "src/import/course/*"},
    {"course_json", "input.json", fuzz_scene, "src/import/course/*", .is_json = true},
    {"spheres", "input.txt", fuzz_scene, "src/import/course/sphere_list.c"},
    {"hdr", "input.hdr", fuzz_image, "src/image/hdr.c"},
    {"pfm", "input.pfm", fuzz_image, "src/image/pfm.c"},
    {"ppm", "input.ppm", fuzz_image, "src/image/ppm.c"},
    {"image", "input", fuzz_image, "src/image/*"},
    {"poses", "input.json", fuzz_poses, "src/dataset/pose_reader.c", .is_json = true},
    {"batch", "input.json", fuzz_batch_folder, "apps/batch/[fjr]*.c", .is_json = true},
    {"dataset", "input.json", fuzz_dataset, "apps/batch/[dglms]*.c", .is_json = true},
    {"list", "input.txt", fuzz_asset_list, "apps/batch/assets.c apps/batch/names.c"},
    {"viewer", "input.json", fuzz_viewer, "apps/viewer/[ars]*.c src/settings/table.c",
     .is_json = true},
    {"options", "input", fuzz_options, "src/settings/*.c apps/common/*command*.c"},
    {"checkpoint", "input", fuzz_checkpoint, "src/*/checkpoint*.c src/*/identity.c"},
    {"frames", "input", fuzz_frame_record, "apps/common/frame_record.c"},
    {0},
};
