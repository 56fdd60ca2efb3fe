#include "scene/tangents.h"

#include "scene/weld.h"

/* Vertices that agree in these share a tangent, however the file numbers them. */
typedef struct WeldKey {
    Vec3 position, normal;
    Vec2 uv;
} WeldKey;

/* A vertex where the UVs are mirrored has one tangent for the faces of each handedness. */
typedef enum Hand {
    HAND_RIGHT,
    HAND_LEFT,
    HAND_COUNT,
} Hand;

typedef struct FaceTangent {
    Vec3 direction; /* Of rising u. Zero when the triangle or its UVs are collapsed. */
    Hand hand;
} FaceTangent;

typedef struct Generator {
    const Mesh *mesh;
    WeldKey *keys;
    uint32_t *welded;
    Vec3 (*sums)[HAND_COUNT];        /* For each welded vertex. */
    uint32_t (*numbers)[HAND_COUNT]; /* For each vertex: one more than its new index, or 0. */
    ARRAY(uint32_t) sources;
    ARRAY(Vec4) tangents;
} Generator;

static const Vec3 zero = {0.0f, 0.0f, 0.0f};

static bool is_zero(Vec3 v)
{
    return v.x == 0.0f && v.y == 0.0f && v.z == 0.0f;
}

static Vec3 unit_in_plane(Vec3 v, Vec3 normal)
{
    return vec3_normalize_or(vec3_add_scaled(v, normal, -vec3_dot(v, normal)), zero);
}

/* Adding zero turns -0 into 0, so that equal numbers have equal bytes. */
static void fill_keys(Generator *generator, const Vec2 *uvs)
{
    const Mesh *mesh = generator->mesh;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 normal = mesh->normals ? vec3_normalize_or(mesh->normals[i], zero) : zero;
        generator->keys[i] = (WeldKey){vec3_add(mesh->positions[i], zero), vec3_add(normal, zero),
                                       vec2(uvs[i].x + 0.0f, uvs[i].y + 0.0f)};
    }
}

/* In double, since the products of tiny edges and tiny UVs would vanish in floats. */
static FaceTangent face_tangent(const WeldKey *keys, const uint32_t corners[3])
{
    const WeldKey *a = &keys[corners[0]];
    const WeldKey *b = &keys[corners[1]];
    const WeldKey *c = &keys[corners[2]];
    const Point to_b = point_from_vec3(vec3_sub(b->position, a->position));
    const Point to_c = point_from_vec3(vec3_sub(c->position, a->position));
    const Point across = point_cross(to_b, to_c);
    const double v_to_b = b->uv.y - a->uv.y;
    const double v_to_c = c->uv.y - a->uv.y;
    const double uv_area = (b->uv.x - a->uv.x) * v_to_c - (c->uv.x - a->uv.x) * v_to_b;
    if (uv_area == 0.0 || point_dot(across, across) == 0.0)
        return (FaceTangent){zero, HAND_RIGHT};
    const Point along = point_sub(point_scale(to_b, v_to_c), point_scale(to_c, v_to_b));
    const Vec3 normal = vec3_add(a->normal, vec3_add(b->normal, c->normal));
    const bool winds_backward = point_dot(across, point_from_vec3(normal)) < 0.0;
    /* V runs down the image, so a texture that is not mirrored has a negative area. */
    return (FaceTangent){
        .direction = point_to_vec3(point_normalize(point_scale(along, copysign(1.0, uv_area)))),
        .hand = (uv_area < 0.0) != winds_backward ? HAND_RIGHT : HAND_LEFT,
    };
}

/* Each face counts by its angle at the vertex, so the sum does not depend on the triangulation. */
static void add_face(Generator *generator, const uint32_t corners[3])
{
    const WeldKey *keys = generator->keys;
    const FaceTangent face = face_tangent(keys, corners);
    for (int i = 0; i < 3; i++) {
        const WeldKey *at = &keys[corners[i]];
        const Vec3 to_next = vec3_sub(keys[corners[(i + 1) % 3]].position, at->position);
        const Vec3 to_last = vec3_sub(keys[corners[(i + 2) % 3]].position, at->position);
        const float cosine =
            vec3_dot(unit_in_plane(to_next, at->normal), unit_in_plane(to_last, at->normal));
        Vec3 *sum = &generator->sums[generator->welded[corners[i]]][face.hand];
        *sum = vec3_add_scaled(*sum, unit_in_plane(face.direction, at->normal),
                               acosf(clamp_float(cosine, -1.0f, 1.0f)));
    }
}

static bool add_vertex(Generator *generator, uint32_t source, Vec3 direction, Hand hand)
{
    const Vec4 tangent = vec4(vec3_normalize_or(direction, zero), hand == HAND_LEFT ? -1.0f : 1.0f);
    return generator->sources.count < NO_INDEX && array_push(&generator->sources, source) &&
           array_push(&generator->tangents, tangent);
}

/* A corner with no normal is shaded flat, so it has its face's tangent to itself. */
static bool number_corner(Generator *generator, FaceTangent face, uint32_t source, uint32_t *index)
{
    *index = (uint32_t)generator->sources.count;
    if (is_zero(generator->keys[source].normal))
        return add_vertex(generator, source, face.direction, face.hand);
    const Vec3 *sums = generator->sums[generator->welded[source]];
    /* A collapsed face has no handedness of its own, and takes that of its neighbours. */
    const Hand hand = is_zero(face.direction) && is_zero(sums[face.hand]) ? HAND_LEFT : face.hand;
    uint32_t *number = &generator->numbers[source][hand];
    if (*number > 0) {
        *index = *number - 1;
        return true;
    }
    *number = *index + 1;
    return add_vertex(generator, source, sums[hand], hand);
}

static bool fill_indices(Generator *generator, uint32_t *indices)
{
    const Mesh *mesh = generator->mesh;
    const size_t corner_count = 3 * (size_t)mesh->triangle_count;
    for (size_t first = 0; first < corner_count; first += 3)
        add_face(generator, &mesh->indices[first]);
    for (size_t first = 0; first < corner_count; first += 3) {
        const FaceTangent face = face_tangent(generator->keys, &mesh->indices[first]);
        for (size_t i = first; i < first + 3; i++) {
            if (!number_corner(generator, face, mesh->indices[i], &indices[i]))
                return false;
        }
    }
    return true;
}

bool tangents_generate(const Mesh *mesh, uint32_t uv_set, TangentMesh *out)
{
    Generator generator = {
        .mesh = mesh,
        .keys = memory_zeroed(mesh->vertex_count, sizeof *generator.keys),
        .sums = memory_zeroed(mesh->vertex_count, sizeof *generator.sums),
        .numbers = memory_zeroed(mesh->vertex_count, sizeof *generator.numbers),
    };
    uint32_t *indices = memory_zeroed(mesh->triangle_count, 3 * sizeof *indices);
    if (generator.keys && generator.sums && generator.numbers && indices) {
        fill_keys(&generator, mesh->uvs[uv_set]);
        generator.welded = weld_equal_items(generator.keys, mesh->vertex_count, sizeof(WeldKey));
    }
    const bool ok = generator.welded && fill_indices(&generator, indices);
    TangentMesh made = {(uint32_t)generator.sources.count, indices, generator.sources.items,
                        generator.tangents.items};
    if (ok)
        *out = made;
    else
        tangent_mesh_free(&made);
    free(generator.keys);
    free(generator.welded);
    free(generator.sums);
    free(generator.numbers);
    return ok;
}

void tangent_mesh_free(TangentMesh *mesh)
{
    free(mesh->indices);
    free(mesh->sources);
    free(mesh->tangents);
    *mesh = (TangentMesh){0};
}
