/* Slips that exporters make anywhere in a document. They are mended before anything is read, so
 * that the estimate and the readers see the same values. */
#include "import/gltf/gltf.h"

/* Exporters write -1 in these for "none", or for "the default". */
static const char *const index_fields[] = {
    "bufferView", "byteStride", "camera",   "index",  "indices",  "inverseBindMatrices",
    "light",      "magFilter",  "material", "mesh",   "mode",     "node",
    "sampler",    "scene",      "skin",     "source", "texCoord", "wrapS",
    "wrapT",
};

static const char *const text_fields[] = {"name", "uri"};

/* These hold whatever their authors like, or nothing that is read. */
static const char *const unread_fields[] = {"asset", "extras", "max", "min"};

bool gltf_is_minus_one(const json_t *value)
{
    return json_number_value(value) == -1.0 || json_number_value(value) == UINT32_MAX;
}

static bool is_quoted_number(const json_t *value, double *number)
{
    const char *text = json_string_value(value);
    if (!text || !*text || !strchr("-.0123456789", *text))
        return false;
    char *end = NULL;
    *number = strtod(text, &end);
    return *end == '\0' && isfinite(*number);
}

static void mend_value(Gltf *gltf, json_t *value, const char *key, bool is_extensions);

static void mend_array(Gltf *gltf, json_t *array, const char *key)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        double number = 0.0;
        if (is_quoted_number(json_array_get(array, i), &number)) {
            gltf_warn(gltf, array, NULL, "has numbers in quotation marks");
            import_check_memory(gltf->import, json_array_set_new(array, i, json_real(number)) == 0);
        }
        mend_value(gltf, json_array_get(array, i), key, false);
    }
}

static void mend_field(Gltf *gltf, json_t *owner, void *at, bool is_attribute)
{
    const char *key = json_object_iter_key(at);
    double number = 0.0;
    if (is_quoted_number(json_object_iter_value(at), &number) &&
        text_index(key, text_fields, COUNT_OF(text_fields)) < 0) {
        gltf_warn(gltf, owner, key, "is a number in quotation marks");
        import_check_memory(gltf->import,
                            json_object_iter_set_new(owner, at, json_real(number)) == 0);
    }
    json_t *value = json_object_iter_value(at);
    if (gltf_is_minus_one(value) &&
        (is_attribute || text_index(key, index_fields, COUNT_OF(index_fields)) >= 0)) {
        gltf_warn(gltf, owner, key, "is -1, which is read as none");
        json_object_iter_set_new(owner, at, json_null());
    } else if ((json_is_object(value) || json_is_array(value)) &&
               text_index(key, unread_fields, COUNT_OF(unread_fields)) < 0) {
        mend_value(gltf, value, key, strcmp(key, "extensions") == 0);
    }
}

/* `key` is that of the nearest field that holds the value. */
static void mend_value(Gltf *gltf, json_t *value, const char *key, bool is_extensions)
{
    mend_array(gltf, value, key);
    void *at = json_object_iter(value);
    const bool holds_attributes =
        at && (strcmp(key, "attributes") == 0 || strcmp(key, "targets") == 0);
    for (; at; at = json_object_iter_next(value, at)) {
        if (!is_extensions || gltf_reads_extension(json_object_iter_key(at)))
            mend_field(gltf, value, at, holds_attributes);
    }
}

void gltf_mend_slips(Gltf *gltf)
{
    mend_value(gltf, gltf->root, "", false);
}
