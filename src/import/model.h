/* The readers of model formats, and what they have in common. */
#pragma once

#include "import/diagnostic.h"

bool glb_recognises(Bytes bytes);
bool glb_read(const Import *import);
bool gltf_recognises(const struct json_t *root);
bool gltf_read(const Import *import, struct json_t *root);
bool gltf_read_with_buffer(const Import *import, struct json_t *root, Bytes buffer); /* As a GLB. */
/* Parses text that is not quite JSON, if it is glTF and its meaning is plain. Otherwise NULL. */
struct json_t *gltf_parse_mended(const Import *import, Bytes text, bool *lacked_memory);
bool ply_recognises(Bytes bytes);
bool ply_read(const Import *import);
bool stl_recognises(Bytes bytes);
bool stl_read(const Import *import);
bool fbx_recognises(Bytes bytes);
bool fbx_read(const Import *import);
bool collada_recognises(Bytes bytes);
bool collada_read(const Import *import);
bool studio_recognises(Bytes bytes); /* The 3DS files of 3D Studio. */
bool studio_read(const Import *import);
bool three_mf_recognises(Bytes bytes);
bool three_mf_read(const Import *import);
bool off_recognises(Bytes bytes);
bool off_read(const Import *import);
bool obj_recognises(Bytes bytes);
bool obj_read(const Import *import);

/* Has any lights or emitters metered, since a model cannot state the exposure that they need. */
void import_meter_lights(const Import *import);

/* Records the hash of the bytes that were read from a file of the scene's. Every reading must,
 * unless it only measures the file. A NULL path or a hash of 0 stands for no reading. */
void import_note_content(const Import *import, const char *path, uint64_t hash);

/* 100 million triangles take about 25 GiB in the wordiest format, which is STL as text. */
#define MODEL_FILE_LIMIT ((FileLimit){32, "split it"})

/* The one way to the bytes of a file from import_find_file, which may be compressed or lie in an
 * archive. A zero byte follows them. Safe to call from several threads at once. */
bool import_fetch(const Import *import, const char *path, FileLimit limit, Bytes *out,
                  HelioError *error);
bool import_fetch_start(const Import *import, const char *path, FileStart *out, HelioError *error);

/* Fetches and decodes a texture, from any thread. Messages name the file. `hash` is for
 * import_note_content, and is set even if decoding fails. */
bool import_read_texture(const Import *import, const char *path, TextureImage *out, uint64_t *hash,
                         HelioError *error);

/* As image_measure, from any thread. */
TextureImage import_measure_texture(const Import *import, const char *path);

/* Whether a file's name ends with `extension`, such as ".obj", in any case and before any ".gz". */
bool import_has_extension(const char *path, const char *extension);

/* Reads a model, a scene file or a buffer whole, unless it is past the limit. */
bool import_read_bytes(const Import *import, const char *path, Bytes *out, HelioError *error);

bool text_is_utf16(Bytes text);

/* The part after any UTF-8 byte-order mark. */
Bytes text_after_mark(Bytes text);

/* Reads a file as Import.bytes holds it: text is UTF-8 with no byte-order mark. */
bool import_read_file(const Import *import, const char *path, Bytes *out, HelioError *error);

/* Jansson's json_loadb, which also tells whether memory ran out. */
struct json_error_t;
struct json_t *import_try_json(Bytes text, size_t flags, struct json_error_t *failure,
                               bool *lacked_memory);

/* Parses part of the file, and may replace stray bytes in it. NULL on failure. */
struct json_t *import_parse_json(const Import *import, Bytes text);

/* Takes `encoded`, even on failure, and decodes it later. `name` is for messages. */
bool import_embedded_image(const Import *import, Bytes encoded, const char *name, uint32_t *image);

/* Finds a texture's file, or gives NULL and a warning. False only if memory runs out. */
bool import_find_texture(const Import *import, const char *reference, const char **path);

/* Turns a failure to read an image, if any, into a warning. False only if memory ran out. */
bool import_note_image_failure(Scene *scene, const HelioError *failure, HelioError *error);

/* Puts a texture on a material. If its image is NO_INDEX, the material gets the fallback. */
bool import_set_texture(const Import *import, Material *material, TextureSlot slot,
                        Texture texture);

/* Adjusts a material for a texture that it names but that is missing. */
void material_use_fallback(Material *material, TextureSlot slot);

/* For a mesh that names no material: grey plastic, or white where colours will multiply it. */
Material material_for_bare_mesh(bool has_colors);
/* The same for points and lines. They are matte, as a highlight on each would pale their colours.
 */
Material material_for_bare_points(bool has_colors);

/* Takes ownership of `mesh`, even on failure, and repairs numbers that are not finite. `index` is
 * NO_INDEX when no triangle is left. Points and lines get their radii later. */
bool import_add_mesh(const Import *import, Mesh *mesh, uint32_t *index);
