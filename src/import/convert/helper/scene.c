/* Running assimp, and settling a model's units and axes. */
#include "base/hash.h"
#include "import/convert/helper/conversion.h"
#include "import/convert/helper/xml.h"

#include <assimp/cimport.h>
#include <assimp/config.h>

static const struct {
    const char *name, *extension;
    Bytes (*mend)(Document *document, Bytes model);
} formats[CONVERTED_FORMAT_COUNT] = {
    [CONVERTED_FBX] = {"FBX", "fbx", mend_fbx},
    [CONVERTED_COLLADA] = {"COLLADA", "dae", mend_collada},
    [CONVERTED_3DS] = {"3DS", "3ds", NULL},
};

const void *metadata_find(const struct aiMetadata *metadata, const char *key, aiMetadataType type)
{
    for (uint32_t i = 0; metadata && i < metadata->mNumProperties; i++) {
        if (metadata->mValues[i].mType == type && strcmp(metadata->mKeys[i].data, key) == 0)
            return metadata->mValues[i].mData;
    }
    return NULL;
}

/* assimp only logs that it skips these. The rest of its log is of no use to a user. */
static void hear_log(const char *message, char *document)
{
    const char *const signs[] = {"Unable to find geometry",
                                 "Unable to resolve reference to instanced"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *sign = strstr(message, signs[i]);
        if (sign)
            document_warn((Document *)document, "a part is left out (%.*s)",
                          (int)strcspn(sign, "\n"), sign);
    }
}

/* No step of assimp's post-processing is used: they are slow, and some refuse sound files. */
static const struct aiScene *run_assimp(Document *document, ConvertedFormat format, Bytes model)
{
    aiAttachLogStream(&(struct aiLogStream){hear_log, (char *)document});
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_EMBEDDED_TEXTURES_LEGACY_NAMING, 1);
    const Bytes mended = formats[format].mend ? formats[format].mend(document, model) : model;
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        (const char *)mended.data, (unsigned)mended.size, 0, formats[format].extension, options);
    if (mended.data != model.data)
        free(mended.data);
    if (scene && scene->mRootNode)
        return scene;
    const char *reason = aiGetErrorString();
    if (strstr(reason, "bad_alloc"))
        fail_for_memory();
    /* assimp does not say where, and says the same of sound XML when memory runs out. */
    if (strstr(reason, "malformed XML")) {
        xml_parse((XmlReader){0}, model);
        fail_for_memory();
    }
    /* Some reasons end with the name that assimp gives to a file in memory. */
    fail("damaged or unsupported %s (%.*s); fetch or export it again", formats[format].name,
         (int)fmin((double)strcspn(reason, "$"), 300), reason);
}

static Point fbx_axis(const Conversion *conversion, const char *key, const char *sign_key)
{
    const int32_t *axis = metadata_find(conversion->scene->mMetaData, key, AI_INT32);
    const int32_t *sign = metadata_find(conversion->scene->mMetaData, sign_key, AI_INT32);
    double direction[3] = {0};
    if (axis && *axis >= 0 && *axis < 3)
        direction[*axis] = sign && *sign < 0 ? -1.0 : 1.0;
    return point_from_array(direction);
}

static HelioUpAxis axis_along(Point up)
{
    if (fabs(up.z) > fabs(up.y))
        return HELIO_UP_Z;
    return fabs(up.x) > fabs(up.y) ? HELIO_UP_X : HELIO_UP_Y;
}

/* An FBX file says which way is right, up and to the front. The turn takes those to where they
 * usually are for that up axis, so most files keep their coordinates. */
static HelioUpAxis find_fbx_axes(const Conversion *conversion, Transform *turn)
{
    const Point right = fbx_axis(conversion, "CoordAxis", "CoordAxisSign");
    const Point up = fbx_axis(conversion, "UpAxis", "UpAxisSign");
    const Point front = fbx_axis(conversion, "FrontAxis", "FrontAxisSign");
    const Transform to_upright = {
        {{right.x, right.y, right.z}, {up.x, up.y, up.z}, {front.x, front.y, front.z}}};
    if (transform_determinant(&to_upright) != 0.0)
        *turn = transform_from_upright(&to_upright, axis_along(up));
    return axis_along(up);
}

/* Sets the unit, and gives the transform to metres. The model is not turned to have Y up, as assimp
 * turns some formats, since --up-axis names an axis of the file's own. */
static Transform settle_axes(Conversion *conversion)
{
    Transform turn = transform_identity();
    HelioUpAxis up = HELIO_UP_Z;
    double unit = 1.0;
    if (conversion->format == CONVERTED_FBX) {
        const float *centimetres =
            metadata_find(conversion->scene->mMetaData, "UnitScaleFactor", AI_FLOAT);
        unit = (centimetres ? *centimetres : 1.0) / 100.0;
        up = find_fbx_axes(conversion, &turn);
    } else if (conversion->format == CONVERTED_COLLADA) {
        const struct aiMatrix4x4 *root = &conversion->scene->mRootNode->mTransformation;
        const Point scaled_up = {root->b1, root->b2, root->b3};
        unit = point_length(scaled_up);
        up = axis_along(scaled_up);
    }
    conversion->unit = unit > 0.0 && isfinite(unit) ? unit : 1.0;
    conversion->up = up;
    json_put(conversion->document->root, "upAxis", json_integer(up));
    const Transform scale = transform_from_scale(conversion->unit);
    return transform_multiply(&scale, &turn);
}

static bool has_surfaces(const struct aiScene *scene)
{
    for (uint32_t i = 0; i < scene->mNumMeshes; i++) {
        if (scene->mMeshes[i]->mPrimitiveTypes &
            (aiPrimitiveType_TRIANGLE | aiPrimitiveType_POLYGON))
            return true;
    }
    return false;
}

/* Adding zero makes a negative zero positive. */
static uint64_t hash_corner(AiVector at, AiVector normal, float sign)
{
    const float numbers[] = {
        at.x, at.y, at.z, sign * normal.x + 0.0f, sign * normal.y + 0.0f, sign * normal.z + 0.0f};
    return hash_bytes(0, numbers, sizeof numbers);
}

/* SketchUp may write each face twice, back to back, with the materials of its two sides. Then each
 * corner has a twin with the opposite normal, so their hashes cancel. */
static bool are_faces_doubled(const struct aiScene *scene)
{
    uint64_t balance = 0;
    bool has_normals = false;
    for (uint32_t index = 0; index < scene->mNumMeshes; index++) {
        const AiMesh *mesh = scene->mMeshes[index];
        for (uint32_t i = 0; mesh->mNormals && i < mesh->mNumVertices; i++) {
            const uint64_t front = hash_corner(mesh->mVertices[i], mesh->mNormals[i], 1.0f);
            const uint64_t back = hash_corner(mesh->mVertices[i], mesh->mNormals[i], -1.0f);
            has_normals = has_normals || front != back;
            balance += front - back;
        }
    }
    return has_normals && balance == 0;
}

void assimp_convert(Document *document, ConvertedFormat format, Bytes model)
{
    const struct aiScene *scene = run_assimp(document, format, model);
    if (format == CONVERTED_FBX && memmem(model.data, model.size, "NurbsSurfaceVersion", 19))
        document_warn(document, "skipped its NURBS surfaces; convert them to polygons");
    const struct aiString *program =
        metadata_find(scene->mMetaData, "SourceAsset_Generator", AI_AISTRING);
    Conversion conversion = {
        .document = document,
        .format = format,
        .model = model,
        .scene = scene,
        .program = program ? program->data : "",
        .has_surfaces = has_surfaces(scene),
        .meshes = allocate(scene->mNumMeshes, sizeof(Cached)),
        .materials = allocate(2 * (size_t)scene->mNumMaterials, sizeof(Cached)),
        .images = allocate(scene->mNumTextures, sizeof(Cached)),
        .bounds = bounds_empty(),
    };
    if (strstr(conversion.program, "SketchUp"))
        json_put(document->root, "singleSided", json_boolean(are_faces_doubled(scene)));
    const Transform root = settle_axes(&conversion);
    convert_nodes(&conversion, &root);
    if (!bounds_are_empty(&conversion.bounds)) {
        convert_cameras(&conversion);
        convert_lights(&conversion);
    }
    convert_animations(&conversion);
    free(conversion.meshes);
    free(conversion.materials);
    free(conversion.images);
}
