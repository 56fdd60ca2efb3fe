/* Animations of nodes and of morph weights. assimp gives only keys, which are joined linearly. */
#include "import/convert/helper/conversion.h"

#include <assimp/cimport.h>

#define STUDIO_FRAMES_PER_SECOND 30.0 /* A 3DS file states no rate. */

/* One channel's keys, as they are gathered. */
typedef struct Keys {
    Document *document;
    json_t *animation;
    double ticks_per_second;
    ARRAY(float) times;
    ARRAY(float) values;
} Keys;

/* A key that is out of order or not finite is dropped. */
static void add_key(Keys *keys, double ticks, const float *values, uint32_t width)
{
    const float time = (float)(ticks / keys->ticks_per_second);
    bool is_sound = isfinite(time) &&
                    (keys->times.count == 0 || time >= keys->times.items[keys->times.count - 1]);
    for (uint32_t i = 0; i < width; i++)
        is_sound = is_sound && isfinite(values[i]);
    if (!is_sound)
        return;
    push(&keys->times, time);
    for (uint32_t i = 0; i < width; i++)
        push(&keys->values, values[i]);
}

/* `width` is that of an element of the output. */
static void end_channel(Keys *keys, uint32_t node, const char *path, uint32_t width)
{
    if (keys->times.count == 0)
        return;
    const uint32_t input =
        document_add_floats(keys->document, keys->times.items, keys->times.count, 1);
    const uint32_t output =
        document_add_floats(keys->document, keys->values.items, keys->values.count / width, width);
    const uint32_t sampler = json_append(keys->animation, "samplers",
                                         json_pack("{si si}", "input", input, "output", output));
    json_append(
        keys->animation, "channels",
        json_pack("{si s{si ss}}", "sampler", sampler, "target", "node", node, "path", path));
    keys->times.count = keys->values.count = 0;
}

static void add_vector_keys(Keys *keys, const struct aiVectorKey *list, uint32_t count,
                            float factor)
{
    for (const struct aiVectorKey *key = list; key < list + count; key++) {
        const AiVector v = key->mValue;
        add_key(keys, key->mTime, (float[]){v.x * factor, v.y * factor, v.z * factor}, 3);
    }
}

static void add_motion(Keys *keys, const Node *node, const struct aiNodeAnim *motion)
{
    add_vector_keys(keys, motion->mPositionKeys, motion->mNumPositionKeys, 1.0f);
    end_channel(keys, node->index, "translation", 3);
    add_vector_keys(keys, motion->mScalingKeys, motion->mNumScalingKeys, (float)node->scale_mend);
    end_channel(keys, node->index, "scale", 3);
    for (uint32_t i = 0; i < motion->mNumRotationKeys; i++) {
        struct aiQuaternion turn = motion->mRotationKeys[i].mValue;
        aiQuaternionMultiply(&turn, &node->rotation_mend);
        add_key(keys, motion->mRotationKeys[i].mTime, (float[]){turn.x, turn.y, turn.z, turn.w}, 4);
    }
    end_channel(keys, node->index, "rotation", 4);
}

/* Fills in one target's column of `rows`. A key names only the targets whose own curves have a key
 * at that time, so the rest lie between their neighbours. */
static void fill_weights(const struct aiMeshMorphAnim *morph, uint32_t target, uint32_t width,
                         float *rows)
{
    const struct aiMeshMorphKey *keys = morph->mKeys;
    size_t filled = 0;
    for (size_t key = 0; key < morph->mNumKeys; key++) {
        for (uint32_t i = 0; i < keys[key].mNumValuesAndWeights; i++) {
            if (keys[key].mValues[i] != target || filled > key)
                continue;
            const double weight = keys[key].mWeights[i];
            const size_t last = filled > 0 ? filled - 1 : key;
            const double before = filled > 0 ? rows[last * width + target] : weight;
            const double span = keys[key].mTime - keys[last].mTime;
            for (; filled <= key; filled++) {
                const double share = span > 0 ? (keys[filled].mTime - keys[last].mTime) / span : 1;
                rows[filled * width + target] = (float)(before + (weight - before) * share);
            }
        }
    }
    for (; filled > 0 && filled < morph->mNumKeys; filled++)
        rows[filled * width + target] = rows[(filled - 1) * width + target];
}

static void add_morphing(const Conversion *conversion, Keys *keys, struct aiMeshMorphAnim *morph)
{
    char *suffix = strrchr(morph->mName.data, '*'); /* FBX's are named as "Face*0". */
    if (suffix && conversion->format == CONVERTED_FBX)
        *suffix = '\0';
    /* In a take that states no span and moves no node, assimp counts from 1e10 ticks. */
    const double start = morph->mNumKeys > 0 && morph->mKeys->mTime < -1e9 ? -1e10 : 0.0;
    const Node *node = find_node(conversion, morph->mName.data);
    for (uint32_t i = 0; node && i < node->mesh_node_count; i++) {
        const AiMesh *mesh = conversion->scene->mMeshes[node->source->mMeshes[i]];
        const uint32_t width = mesh->mNumAnimMeshes;
        float *rows = allocate((size_t)morph->mNumKeys * width, sizeof *rows);
        for (uint32_t target = 0; target < width; target++) {
            const float rest = resting_weight(node, mesh, target);
            for (size_t key = 0; key < morph->mNumKeys; key++)
                rows[key * width + target] = rest;
            fill_weights(morph, target, width, rows);
        }
        for (size_t key = 0; width > 0 && key < morph->mNumKeys; key++)
            add_key(keys, morph->mKeys[key].mTime - start, rows + key * width, width);
        end_channel(keys, node->first_mesh_node + i, "weights", 1);
        free(rows);
    }
}

void convert_animations(Conversion *conversion)
{
    Keys keys = {.document = conversion->document};
    for (uint32_t i = 0; i < conversion->scene->mNumAnimations; i++) {
        const struct aiAnimation *source = conversion->scene->mAnimations[i];
        keys.animation = json_object();
        keys.ticks_per_second =
            source->mTicksPerSecond > 0.0 ? source->mTicksPerSecond : STUDIO_FRAMES_PER_SECOND;
        if (source->mName.length > 0)
            json_put(keys.animation, "name", json_name(source->mName.data));
        Map moved = {0}; /* assimp repeats a channel for each instance of a node. */
        for (uint32_t channel = 0; channel < source->mNumChannels; channel++) {
            const char *name = source->mChannels[channel]->mNodeName.data;
            const Node *node = map_find(&moved, name) ? NULL : find_node(conversion, name);
            require_memory(map_set(&moved, name, 0));
            for (; node; node = next_namesake(conversion, node)) {
                if (node->is_animated)
                    add_motion(&keys, node, source->mChannels[channel]);
            }
        }
        map_free(&moved);
        for (uint32_t channel = 0; channel < source->mNumMorphMeshChannels; channel++)
            add_morphing(conversion, &keys, source->mMorphMeshChannels[channel]);
        if (json_object_get(keys.animation, "channels"))
            json_append(conversion->document->root, "animations", keys.animation);
    }
    array_free(&keys.times);
    array_free(&keys.values);
}
