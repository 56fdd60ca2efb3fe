/* The file holds a header for each pose, and then the arrays that the headers point to. A pose
 * points to the last one's array where that has not changed. */
#include "compile/pack.h"

#include "base/clock.h"
#include "base/hash.h"
#include "compile/passes.h"

#include <errno.h>
#include <unistd.h>

#define PACK_MAGIC 0x6b6361706f696c68U /* "hliopack" */
#define MOST_KEPT_TEXEL_BYTES ((size_t)256 << 20)

typedef struct PackHeader {
    uint64_t magic;
    size_t pose_count;
    CompiledScene compiled; /* Its pointers mean nothing. */
    size_t element_sizes[SHARED_ARRAY_COUNT], counts[SHARED_ARRAY_COUNT];
    bool has_ambient;
    Vec3 ambient;
    PackPart parts[PART_COUNT];
} PackHeader;

typedef struct PackFile {
    int descriptor;
    bool is_writing;
    HelioError *error;
} PackFile;

static bool report_failure(const PackFile *file)
{
    const bool is_full = file->is_writing && (errno == ENOMEM || errno == ENOSPC);
    return error_set(file->error, is_full ? HELIO_OUT_OF_MEMORY : HELIO_IO_ERROR,
                     "cannot %s the packed scene: %s", file->is_writing ? "write" : "read",
                     strerror(errno));
}

/* Writes or reads all of `data`. One system call moves at most 2 GB. */
static bool transfer(const PackFile *file, const void *data, PackPart part)
{
    for (size_t done = 0; done < part.size;) {
        const off_t offset = part.offset + (off_t)done;
        char *rest = (char *)data + done;
        errno = ENODATA;
        const ssize_t moved = file->is_writing
                                  ? pwrite(file->descriptor, rest, part.size - done, offset)
                                  : pread(file->descriptor, rest, part.size - done, offset);
        if (moved <= 0)
            return report_failure(file);
        done += (size_t)moved;
    }
    return true;
}

static PackPart header_part(size_t pose)
{
    return (PackPart){(off_t)(pose * sizeof(PackHeader)), sizeof(PackHeader)};
}

/* ---- Writing ------------------------------------------------------------------------------- */

static size_t image_bytes(const TextureImage *image)
{
    return image->pixels ? image_byte_count(image) : 0;
}

static bool append(PackWriter *writer, const PackFile *file, const void *data, size_t size)
{
    writer->end += (off_t)size;
    return transfer(file, data, (PackPart){writer->end - (off_t)size, size});
}

static bool write_part(PackWriter *writer, const PackFile *file, int part, const void *data,
                       size_t size)
{
    const uint64_t hash = writer->pose_count > 1 ? hash_bytes(0, data, size) : 0;
    if (writer->next_pose > 0 && size == writer->parts[part].size && hash == writer->hashes[part])
        return true;
    writer->hashes[part] = hash;
    writer->parts[part] = (PackPart){writer->end, size};
    return append(writer, file, data, size);
}

/* For each texture, where its image starts among the texels; or SIZE_MAX if it has none. */
static bool write_image_starts(PackWriter *writer, const PackFile *file, const Scene *scene,
                               size_t count)
{
    size_t *starts = calloc(scene->images.count + count + 1, sizeof *starts);
    if (!starts)
        return report_failure(file);
    size_t *texture_starts = starts + scene->images.count + 1;
    for (size_t i = 0; i < scene->images.count; i++)
        starts[i + 1] = starts[i] + image_bytes(&scene->images.items[i]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t image = scene->textures.items[i].image;
        texture_starts[i] = scene->images.items[image].pixels ? starts[image] : SIZE_MAX;
    }
    const bool ok =
        write_part(writer, file, PART_IMAGE_STARTS, texture_starts, count * sizeof *starts);
    free(starts);
    return ok;
}

/* The key tells these texels from those of any other file, without the time that hashing takes. */
static bool write_texels(PackWriter *writer, const PackFile *file, const Scene *scene)
{
    const double origin[] = {getpid(), (double)scene->serial, clock_seconds()};
    writer->texels_key = hash_bytes(0, origin, sizeof origin) | 1;
    const off_t start = writer->end;
    bool ok = true;
    for (size_t i = 0; ok && i < scene->images.count; i++)
        ok = append(writer, file, scene->images.items[i].pixels,
                    image_bytes(&scene->images.items[i]));
    writer->parts[PART_TEXELS] = (PackPart){start, (size_t)(writer->end - start)};
    return ok;
}

bool pack_write(PackWriter *writer, const Compiler *compiler, const CompiledScene *compiled)
{
    const Scene *scene = compiler->scene;
    const PackFile file = {writer->descriptor, .is_writing = true, .error = compiler->error};
    if (writer->next_pose == 0)
        writer->end = header_part(writer->pose_count).offset;
    PackHeader header = {
        .magic = PACK_MAGIC,
        .pose_count = writer->pose_count,
        .compiled = *compiled,
        .has_ambient = scene->has_ambient,
        .ambient = scene->ambient,
    };
    bool ok = true;
    for (int i = 0; ok && i < SHARED_ARRAY_COUNT; i++) {
        const SharedArray *array = &compiled->assets->geometry.arrays.of[i];
        header.element_sizes[i] = array->element_size;
        header.counts[i] = array->count;
        ok = write_part(writer, &file, i, array->data, array->count * array->element_size);
    }
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = write_part(writer, &file, PART_FIRST_BUFFER + i, compiled->buffers[i].data,
                        compiled->buffers[i].size);
    const size_t texture_count = compiled_texture_count(compiled);
    ok = ok &&
         write_part(writer, &file, PART_LIGHTS, scene->lights.items,
                    scene->lights.count * sizeof(Light)) &&
         write_image_starts(writer, &file, scene, texture_count) &&
         (texture_count == 0 || writer->texels_key || write_texels(writer, &file, scene));
    header.compiled.texels_key = writer->texels_key;
    memcpy(header.parts, writer->parts, sizeof header.parts);
    return ok && transfer(&file, &header, header_part(writer->next_pose++));
}

/* ---- Reading ------------------------------------------------------------------------------- */

/* An empty one stays NULL, which the kernel takes to mean that the scene has no such array. */
static bool read_buffer(const PackFile *file, Buffer *buffer, PackPart part)
{
    if (part.size > 0 && !buffer_allocate(buffer, part.size, 1))
        return error_out_of_memory(file->error);
    return transfer(file, buffer->data, part);
}

/* The arrays must be empty. No item holds what is read, so it stays until the store is cleared. */
static bool read_shared_arrays(const PackFile *file, const PackHeader *header, SharedArrays *arrays)
{
    bool ok = true;
    for (int i = SHARED_ARRAY_COUNT; ok && i-- > 0;) {
        const size_t size = header->element_sizes[i];
        ok = i < FIRST_ATTRIBUTE
                 ? shared_take(arrays, i, size, header->counts[i], &(Span){0}, file->error)
                 : shared_add_attribute(arrays, i, size, file->error);
    }
    for (int i = 0; ok && i < SHARED_ARRAY_COUNT; i++)
        ok = transfer(file, arrays->of[i].data, header->parts[i]);
    return ok;
}

static bool read_lights(const PackFile *file, const PackHeader *header, Scene *scene)
{
    Buffer lights = {0};
    const bool ok = read_buffer(file, &lights, header->parts[PART_LIGHTS]);
    scene->lights.items = lights.data;
    scene->lights.count = scene->lights.capacity =
        ok ? header->parts[PART_LIGHTS].size / sizeof(Light) : 0;
    scene->has_ambient = header->has_ambient;
    scene->ambient = header->ambient;
    return ok;
}

/* Faulting in new pages costs more than the copy does, so the last scene's memory is reused. */
static bool read_texels(const PackFile *file, Buffer *texels, PackPart part)
{
    if (part.size <= texels->size && texels->size <= MOST_KEPT_TEXEL_BYTES)
        return transfer(file, texels->data, part);
    buffer_free(texels);
    return read_buffer(file, texels, part);
}

/* The keys of another process mean nothing here, so the images are known by their file. */
static bool read_images(const PackFile *file, const PackHeader *header, uint64_t held_key,
                        CompiledScene *out)
{
    const uint64_t key = header->compiled.texels_key;
    Buffer starts = {0};
    const bool ok =
        ((key && key == held_key) || read_texels(file, &out->texels, header->parts[PART_TEXELS])) &&
        read_buffer(file, &starts, header->parts[PART_IMAGE_STARTS]);
    out->texels_key = ok ? key : 0;
    KernelTexture *textures = out->buffers[BUFFER_TEXTURES].data;
    uint64_t *keys = out->buffers[BUFFER_IMAGE_KEYS].data;
    for (size_t i = 0; ok && i < starts.size / sizeof(size_t); i++) {
        const size_t start = ((const size_t *)starts.data)[i];
        textures[i].texels.memory = start == SIZE_MAX ? NULL : (char *)out->texels.data + start;
        keys[i] = hash_bytes(0, (uint64_t[]){key, start}, 2 * sizeof(uint64_t));
    }
    compile_textures_key(out);
    buffer_free(&starts);
    return ok;
}

/* Copies the plain members of `packed`. Its pointers belong to another process. */
static void copy_plain_members(CompiledScene *out, const CompiledScene *packed)
{
    const Buffer texels = out->texels;
    out->texels = (Buffer){0};
    compiled_scene_free(out);
    const CompiledScene cleared = *out;
    *out = *packed;
    memcpy(out->buffers, cleared.buffers, sizeof out->buffers);
    out->assets = cleared.assets;
    out->retained = (Retained){0};
    out->texels = texels;
    out->texels_key = 0;
}

bool pack_read(int descriptor, size_t pose, HelioDeviceKind kind, CompiledScene *out, Scene *scene,
               HelioError *error)
{
    const PackFile file = {descriptor, .error = error};
    PackHeader header = {0};
    if (!transfer(&file, &header, header_part(0)))
        return false;
    if (header.magic != PACK_MAGIC)
        return error_set(error, HELIO_BAD_ARGUMENT, "the file is not a packed scene");
    if (header.compiled.options.device.kind != kind)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the scene was packed for another kind of device");
    if (pose >= header.pose_count)
        return error_set(error, HELIO_BAD_ARGUMENT, "the packed scene has no pose %zu", pose);
    if (pose > 0 && !transfer(&file, &header, header_part(pose)))
        return false;
    const uint64_t held_key = out->texels_key;
    copy_plain_members(out, &header.compiled);
    bool ok = read_shared_arrays(&file, &header, &out->assets->geometry.arrays);
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = read_buffer(&file, &out->buffers[i], header.parts[PART_FIRST_BUFFER + i]);
    compiled_scene_bind_to_host(out);
    return ok && read_lights(&file, &header, scene) && read_images(&file, &header, held_key, out);
}
