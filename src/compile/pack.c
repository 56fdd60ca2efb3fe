/* The file holds a header, the geometry's buffers in order, the lights, and then the images. */
#include "compile/pack.h"

#include <errno.h>
#include <unistd.h>

#define PACK_MAGIC 0x6b6361706f696c68U /* "hliopack" */
#define BYTES_A_TEXEL 4
#define MOST_KEPT_TEXEL_BYTES ((size_t)256 << 20)

typedef struct PackHeader {
    uint64_t magic;
    CompiledScene compiled; /* Its pointers mean nothing. */
    bool has_ambient;
    Vec3 ambient;
    size_t light_count, texel_bytes;
} PackHeader;

typedef struct PackFile {
    int descriptor;
    off_t offset;
    bool is_writing;
} PackFile;

/* One call moves 2 GB at most. */
static bool transfer(PackFile *file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)data + done;
        errno = ENODATA;
        const ssize_t moved = file->is_writing
                                  ? pwrite(file->descriptor, rest, size - done, file->offset)
                                  : pread(file->descriptor, rest, size - done, file->offset);
        if (moved <= 0)
            return false;
        done += (size_t)moved;
        file->offset += moved;
    }
    return true;
}

static size_t texture_count(const CompiledScene *compiled)
{
    return compiled->buffers[BUFFER_TEXTURES].size / sizeof(KernelTexture);
}

/* ---- Writing ------------------------------------------------------------------------------- */

static size_t image_bytes(const ByteImage *image)
{
    return image->pixels ? (size_t)image->width * image->height * BYTES_A_TEXEL : 0;
}

/* For each texture, where its image starts among the texels; or SIZE_MAX if it has none. */
static bool write_image_starts(PackFile *file, const Scene *scene, size_t count)
{
    size_t *starts = calloc(scene->images.count + count + 1, sizeof *starts);
    if (!starts)
        return false;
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
    const size_t image_count = texture_count(compiled) > 0 ? scene->images.count : 0;
    PackHeader header = {
        .magic = PACK_MAGIC,
        .compiled = *compiled,
        .has_ambient = scene->has_ambient,
        .ambient = scene->ambient,
        .light_count = scene->lights.count,
    };
    for (size_t i = 0; i < image_count; i++)
        header.texel_bytes += image_bytes(&scene->images.items[i]);

    PackFile file = {descriptor, .is_writing = true};
    bool ok = transfer(&file, &header, sizeof header);
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = transfer(&file, compiled->buffers[i].data, compiled->buffers[i].size);
    ok = ok && transfer(&file, scene->lights.items, scene->lights.count * sizeof(Light));
    for (size_t i = 0; ok && i < image_count; i++)
        ok = transfer(&file, scene->images.items[i].pixels, image_bytes(&scene->images.items[i]));
    ok = ok && write_image_starts(&file, scene, texture_count(compiled));
    const bool is_full = errno == ENOMEM || errno == ENOSPC;
    return ok || error_set(compiler->error, is_full ? HELIO_OUT_OF_MEMORY : HELIO_IO_ERROR,
                           "cannot write the packed scene: %s", strerror(errno));
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool read_part(PackFile *file, void *data, size_t size, HelioError *error)
{
    return transfer(file, data, size) ||
           error_set(error, HELIO_IO_ERROR, "cannot read the packed scene: %s", strerror(errno));
}

/* An empty one stays NULL, which the kernel takes to mean that the scene has no such array. */
static bool read_buffer(PackFile *file, Buffer *buffer, size_t size, HelioError *error)
{
    if (size > 0 && !buffer_allocate(buffer, size, 1))
        return error_out_of_memory(error);
    return read_part(file, buffer->data, size, error);
}

static bool read_lights(PackFile *file, const PackHeader *header, Scene *scene, HelioError *error)
{
    Buffer lights = {0};
    const bool ok = read_buffer(file, &lights, header->light_count * sizeof(Light), error);
    scene->lights.items = lights.data;
    scene->lights.count = scene->lights.capacity = ok ? header->light_count : 0;
    scene->has_ambient = header->has_ambient;
    scene->ambient = header->ambient;
    return ok;
}

/* Fresh pages would cost more than the copy does, so the last scene's are used if they suit. */
static bool read_texels(PackFile *file, Buffer *texels, size_t size, HelioError *error)
{
    if (size <= texels->size && texels->size <= MOST_KEPT_TEXEL_BYTES)
        return read_part(file, texels->data, size, error);
    buffer_free(texels);
    return read_buffer(file, texels, size, error);
}

static bool read_images(PackFile *file, size_t texel_bytes, CompiledScene *out, HelioError *error)
{
    Buffer starts = {0};
    const bool ok = read_texels(file, &out->texels, texel_bytes, error) &&
                    read_buffer(file, &starts, texture_count(out) * sizeof(size_t), error);
    KernelTexture *textures = out->buffers[BUFFER_TEXTURES].data;
    for (size_t i = 0; ok && i < starts.size / sizeof(size_t); i++) {
        const size_t start = ((const size_t *)starts.data)[i];
        textures[i].texels.memory = start == SIZE_MAX ? NULL : (char *)out->texels.data + start;
    }
    buffer_free(&starts);
    return ok;
}

/* Takes all of `packed` but its memory. */
static void take_figures(CompiledScene *out, const CompiledScene *packed)
{
    const Buffer texels = out->texels;
    out->texels = (Buffer){0};
    compiled_scene_clear(out);
    const CompiledScene cleared = *out;
    *out = *packed;
    memcpy(out->buffers, cleared.buffers, sizeof out->buffers);
    out->environment = cleared.environment;
    out->retained = (Retained){0};
    out->texels = texels;
}

bool pack_read(int descriptor, HelioDeviceKind kind, CompiledScene *out, Scene *scene,
               HelioError *error)
{
    PackFile file = {.descriptor = descriptor};
    PackHeader header = {0};
    if (!read_part(&file, &header, sizeof header, error))
        return false;
    if (header.magic != PACK_MAGIC)
        return error_set(error, HELIO_BAD_ARGUMENT, "the file is not a packed scene");
    if (header.compiled.options.device.kind != kind)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the scene was packed for another kind of device");
    take_figures(out, &header.compiled);
    bool ok = true;
    for (int i = 0; ok && i < FIRST_VIEW_BUFFER; i++)
        ok = read_buffer(&file, &out->buffers[i], header.compiled.buffers[i].size, error);
    compiled_scene_bind_to_host(out);
    return ok && read_lights(&file, &header, scene, error) &&
           read_images(&file, header.texel_bytes, out, error);
}
