#include "metadata.h"

#include "escape.h"
#include "json_output.h"
#include "plain_color.h"
#include "record.h"

#include <errno.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 16,
};

typedef struct FileDigest {
    struct sha256_ctx hash;
    size_t size;
} FileDigest;

static bool digest_member(const char *path, FileDigest *digest, HelioError *error)
{
    uint8_t *bytes = helio_archive_read(path, &digest->size, error);
    if (!bytes)
        return false;
    sha256_update(&digest->hash, digest->size, bytes);
    free(bytes);
    return true;
}

static bool digest_file(const char *path, FileDigest *digest, HelioError *error)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    bool ok = file != NULL;
    uint8_t block[BLOCK_BYTES];
    while (ok && !feof(file)) {
        const size_t size = fread(block, 1, sizeof block, file);
        sha256_update(&digest->hash, size, block);
        digest->size += size;
        ok = !ferror(file);
    }
    if (!ok)
        fail(error, HELIO_BAD_INPUT, "%s: cannot read it again: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return ok;
}

/* These are of the model's own file, which may lie in a zip file. */
static bool add_file_facts(json_t *root, const char *path, HelioError *error)
{
    FileDigest digest = {0};
    sha256_init(&digest.hash);
    if (!(path[helio_path_on_disk(path)] ? digest_member : digest_file)(path, &digest, error))
        return false;
    uint8_t bytes[SHA256_DIGEST_SIZE];
    char text[BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE) + 1] = "";
    sha256_digest(&digest.hash, sizeof bytes, bytes);
    base16_encode_update(text, sizeof bytes, bytes);
    return json_object_update_new(root, json_pack("{ss sI}", "sha256", text, "file_size",
                                                  (json_int_t)digest.size)) == 0 ||
           fail_out_of_memory(error);
}

static uint64_t list_length(const HelioScene *scene, HelioSceneList list)
{
    size_t length = 0;
    while (helio_scene_list(scene, list, length))
        length++;
    return length;
}

static bool add_counts(json_t *root, const HelioScene *scene, HelioError *error)
{
    HelioSceneCounts own;
    if (!helio_scene_count(scene, &own, error))
        return false;
    const HelioSceneInfo info = helio_scene_info(scene);
    const struct {
        const char *key;
        uint64_t count;
    } counts[] = {
        {"poly_count", own.triangles},
        {"vert_count", own.vertices},
        {"edge_count", own.edges},
        {"point_count", own.points},
        {"line_count", own.lines},
        {"mesh_count", own.meshes},
        {"object_count", own.meshes + own.shapes + info.lights},
        {"material_count", own.materials},
        {"image_count", info.images},
        {"lamp_count", info.lights},
        {"animation_count", list_length(scene, HELIO_SCENE_ANIMATIONS)},
        {"armature_count", own.skins},
        {"shape_key_count", own.morph_targets},
    };
    bool ok = json_object_set_new(root, "duration", json_output_real(info.duration)) == 0;
    for (size_t i = 0; ok && i < sizeof counts / sizeof *counts; i++)
        ok = json_object_set_new(root, counts[i].key, json_integer((json_int_t)counts[i].count)) ==
             0;
    return ok || fail_out_of_memory(error);
}

/* Like Blender's, the box has +Z up and the asset's own units. */
static bool add_size(json_t *root, const HelioScene *scene, const Shot *first, HelioError *error)
{
    HelioNormalization turned;
    return helio_scene_normalization_for(scene, &first->options, true, &turned, error) &&
           (json_object_set_new(root, "scene_size",
                                json_pack("{so so}", "bbox_min", json_output_point(turned.box[0]),
                                          "bbox_max", json_output_point(turned.box[1]))) == 0 ||
            fail_out_of_memory(error));
}

static json_t *color_as_json(const Shot *first, const Asset *asset, const HelioScene *scene)
{
    const BatchRequest *drawn = &first->request.batch;
    const double *color = drawn->plain_color;
    /* Asking makes handles in the scene, but changes nothing that it shows. */
    return drawn->has_plain_color && plain_color_suits((HelioScene *)scene, asset->path)
               ? json_pack("[ffff]", color[0], color[1], color[2], 1.0)
               : json_null();
}

bool metadata_write(const Shot *first, const Asset *asset, const HelioScene *scene,
                    const char *path, HelioError *error)
{
    json_t *root = json_pack("{so so so}", "name", escape_text(asset->name), "linked_files",
                             record_list_references(&(Folder){.asset = asset}, scene),
                             "random_color", color_as_json(first, asset, scene));
    bool ok = (root || fail_out_of_memory(error)) && add_file_facts(root, asset->path, error) &&
              add_counts(root, scene, error) && add_size(root, scene, first, error);
    const size_t flags = JSON_INDENT(2) | JSON_SORT_KEYS;
    const size_t length = ok ? json_dumpb(root, NULL, 0, flags) : 0;
    char *text = length > 0 ? malloc(length + 1) : NULL;
    if (text && json_dumpb(root, text, length, flags) == length) {
        text[length] = '\n';
        ok = helio_file_write(path, text, length + 1, error);
    } else if (ok) {
        ok = fail_out_of_memory(error);
    }
    free(text);
    json_decref(root);
    return ok;
}
