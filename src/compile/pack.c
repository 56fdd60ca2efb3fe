/* The file holds a header, the shared arrays and the geometry's buffers in order,
 * the lights, and then the images. */
#include "compile/pack.h"

#include "base/hash.h"
#include "compile/passes.h"

#include <errno.h>
#include <unistd.h>

#define PACK_MAGIC 0x6b6361706f696c68U /* "hliopack" */
#define MOST_KEPT_TEXEL_BYTES ((size_t)256 << 20)

typedef struct PackHeader {
    uint64_t magic;
    CompiledScene compiled; /* Its pointers mean nothing. */
    size_t element_sizes[SHARED_ARRAY_COUNT], counts[SHARED_ARRAY_COUNT];
    bool has_ambient;
    Vec3 ambient;
    size_t light_count, texel_bytes;
} PackHeader;

typedef struct PackFile {
    int descriptor;
    off_t offset;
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
static bool transfer(PackFile *file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        errno = ENODATA;
        const ssize_t moved = file->is_writing
                                  ? pwrite(file->descriptor, rest, size - done, file->offset)
                                  : pread(file->descriptor, rest, size - done, file->offset);
        if (moved <= 0)
            return report_failure(file);
        done += (size_t)moved;
        file->offset += moved;
    }
    return true;
}

/* ---- Writing ------------------------------------------------------------------------------- */

static size_t image_bytes(const TextureImage *image)
{
    return image->pixels ? image_byte_count(image) : 0;
}

/* For each texture, where its image starts among the texels; or SIZE_MAX if it has none. */
static bool write_image_starts(PackFile *file, const Scene *scene, size_t count)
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
    const bool ok = transfer(file, texture_starts, count * sizeof *starts);
    free(starts);
    return ok;
}

bool pack_write(const Compiler *compiler, const CompiledScene *compiled, int descriptor)
{
    const Scene *scene = compiler->scene;
    const size_t image_count = compiled_texture_count(compiled) > 0 ? scene->images.count : 0;
    PackHeader header = {
        .magic = PACK_MAGIC,
        .compiled = *compiled,
        .has_ambient = scene->has_ambient,
        .ambient = scene->ambient,
        .light_count = scene->lights.count,
    };
    for (size_t i = 0; i < image_count; i++)
        header.texel_bytes += image_bytes(&scene->images.items[i]);

    const SharedArrays *shared = &compiled->assets->geometry.arrays;
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++) {
        header.element_sizes[i] = shared->of[i].element_size;
        header.counts[i] = shared->of[i].count;
    }

    PackFile file = {descriptor, .is_writing = true, .error = compiler->error};
    bool ok = transfer(&file, &header, sizeof header);
    for (int i = 0; ok && i < SHARED_ARRAY_COUNT; i++)
        ok = transfer(&file, shared->of[i].data, header.counts[i] * header.element_sizes[i]);
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = transfer(&file, compiled->buffers[i].data, compiled->buffers[i].size);
    ok = ok && transfer(&file, scene->lights.items, scene->lights.count * sizeof(Light));
    for (size_t i = 0; ok && i < image_count; i++)
        ok = transfer(&file, scene->images.items[i].pixels, image_bytes(&scene->images.items[i]));
    return ok && write_image_starts(&file, scene, compiled_texture_count(compiled));
}

/* ---- Reading ------------------------------------------------------------------------------- */

/* An empty one stays NULL, which the kernel takes to mean that the scene has no such array. */
static bool read_buffer(PackFile *file, Buffer *buffer, size_t size)
{
    if (size > 0 && !buffer_allocate(buffer, size, 1))
        return error_out_of_memory(file->error);
    return transfer(file, buffer->data, size);
}

/* The arrays must be empty. No item holds what is read, so it stays until the store is cleared. */
static bool read_shared_arrays(PackFile *file, const PackHeader *header, SharedArrays *arrays)
{
    bool ok = true;
    for (int i = SHARED_ARRAY_COUNT; ok && i-- > 0;) {
        const size_t size = header->element_sizes[i];
        ok = i < FIRST_ATTRIBUTE
                 ? shared_take(arrays, i, size, header->counts[i], &(Span){0}, file->error)
                 : shared_add_attribute(arrays, i, size, file->error);
    }
    for (int i = 0; ok && i < SHARED_ARRAY_COUNT; i++)
        ok = transfer(file, arrays->of[i].data, header->counts[i] * header->element_sizes[i]);
    return ok;
}

static bool read_lights(PackFile *file, const PackHeader *header, Scene *scene)
{
    Buffer lights = {0};
    const bool ok = read_buffer(file, &lights, header->light_count * sizeof(Light));
    scene->lights.items = lights.data;
    scene->lights.count = scene->lights.capacity = ok ? header->light_count : 0;
    scene->has_ambient = header->has_ambient;
    scene->ambient = header->ambient;
    return ok;
}

/* Faulting in new pages costs more than the copy does, so the last scene's memory is reused. */
static bool read_texels(PackFile *file, Buffer *texels, size_t size)
{
    if (size <= texels->size && texels->size <= MOST_KEPT_TEXEL_BYTES)
        return transfer(file, texels->data, size);
    buffer_free(texels);
    return read_buffer(file, texels, size);
}

/* The keys of another process mean nothing here, so the images are known as those of `scene`. */
static bool read_images(PackFile *file, size_t texel_bytes, const Scene *scene, CompiledScene *out)
{
    Buffer starts = {0};
    const bool ok = read_texels(file, &out->texels, texel_bytes) &&
                    read_buffer(file, &starts, compiled_texture_count(out) * sizeof(size_t));
    KernelTexture *textures = out->buffers[BUFFER_TEXTURES].data;
    uint64_t *keys = out->buffers[BUFFER_IMAGE_KEYS].data;
    for (size_t i = 0; ok && i < starts.size / sizeof(size_t); i++) {
        const size_t start = ((const size_t *)starts.data)[i];
        textures[i].texels.memory = start == SIZE_MAX ? NULL : (char *)out->texels.data + start;
        keys[i] = hash_bytes(0, (uint64_t[]){scene->serial, start}, 2 * sizeof(uint64_t));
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
}

bool pack_read(int descriptor, HelioDeviceKind kind, CompiledScene *out, Scene *scene,
               HelioError *error)
{
    PackFile file = {descriptor, .error = error};
    PackHeader header = {0};
    if (!transfer(&file, &header, sizeof header))
        return false;
    if (header.magic != PACK_MAGIC)
        return error_set(error, HELIO_BAD_ARGUMENT, "the file is not a packed scene");
    if (header.compiled.options.device.kind != kind)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the scene was packed for another kind of device");
    copy_plain_members(out, &header.compiled);
    bool ok = read_shared_arrays(&file, &header, &out->assets->geometry.arrays);
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = read_buffer(&file, &out->buffers[i], header.compiled.buffers[i].size);
    compiled_scene_bind_to_host(out);
    return ok && read_lights(&file, &header, scene) &&
           read_images(&file, header.texel_bytes, scene, out);
}
