/* What all parts of the helper program share. It converts one model and ends, so it frees only what
 * is large, and a failure ends it at once. */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "base/error.h"
#include "import/convert/protocol.h"
#include "scene/transform.h"

#include <jansson.h>
#include <stdio.h>

/* ---- main.c ---- */

/* These answer with a failure. The library puts the file's name before the message. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_for_memory(void);

static inline void require_memory(bool is_allocated)
{
    if (!is_allocated)
        fail_for_memory();
}

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t item_size);

#define push(array, ...) require_memory(array_push(array, __VA_ARGS__))

/* ---- confine.c ---- */

typedef struct Allowance {
    uint64_t bytes, seconds;
    bool is_set_by_host; /* Whether an inherited limit on memory is lower than the model's own. */
} Allowance;

/* Limits memory and time, and gives up everything but computing and using standard input. */
Allowance confine(Request request);

/* ---- document.c ---- */

/* The answer, as protocol.h describes it. */
typedef struct Document {
    json_t *root;
    ARRAY(uint8_t) binary;
} Document;

Document document_create(void);

/* Takes `entry`, appends it to the list `key` of `owner`, which is made if need be, and gives its
 * index. A NULL entry, which Jansson makes of a number that is not finite, is a failure. */
uint32_t json_append(json_t *owner, const char *key, json_t *entry);
/* Takes `value` likewise. */
void json_put(json_t *owner, const char *key, json_t *value);

/* A string with any stray bytes replaced. */
json_t *json_name(const char *text);
json_t *json_numbers(const double *numbers, size_t count);

void document_warn(Document *document, const char *format, ...) PRINTF_LIKE(2);

/* Each copies the data, and gives the index of a buffer view or of an accessor. */
uint32_t document_add_view(Document *document, const void *data, size_t size);
uint32_t document_add_floats(Document *document, const float *values, size_t count, uint32_t width);
uint32_t document_add_indices(Document *document, const uint32_t *indices, size_t count);

/* Adds a node below `parent`, which is NULL for a root. `transform` may be NULL. */
json_t *document_add_node(Document *document, json_t *parent, const Transform *transform,
                          uint32_t *index);

/* As glTF stores a matrix. */
void transform_to_columns(const Transform *transform, double columns[16]);
Transform transform_from_scale(double factor);

/* A material's value under one of MTL's keywords. */
void material_put(json_t *material, const char *keyword, Point value);
void material_put_number(json_t *material, const char *keyword, double value);

/* For a mesh that names no material. It is white if vertex colours will multiply it. */
json_t *material_for_bare_faces(bool has_colors);

/* ---- The readers ---- */

/* Within the glTF reader's limit, with room for the nodes that hold meshes. */
#define MAX_NODE_DEPTH 1000

/* A zero byte follows the model. */
void assimp_convert(Document *document, ConvertedFormat format, Bytes model);
void three_mf_convert(Document *document, FILE *model);
