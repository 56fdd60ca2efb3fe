/* The geometry at a hit, in world space. */
#pragma once

#include "kernel/bsdf/microfacet.h"
#include "kernel/bsdf/texture.h"
#include "kernel/geometry/capsule.h"
#include "kernel/geometry/deformation.h"

/* Vertex normals with a smaller cosine between them are taken for a smoothed box, not a curve. */
#define SMOOTH_EDGE_COSINE 0.4f
/* Scales the shadow terminator offset. 0.5 would suit a sphere; the rest allows for other
 * curves. */
#define BULGE_SCALE 0.625f
/* That offset applies to rays whose elevation over the triangle has a sine below this. */
#define LIFT_SINE 0.1f
/* Interpolation rounds, so an alpha that equals the cutoff can come out just below it. */
#define CUTOFF_SLACK (1.0f - 16.0f * ROUNDOFF)

typedef struct Surface {
    Vec3 position;
    Vec3 geometric_normal; /* Unit, on the side that the ray came from. */
    Vec3 normal;           /* Unit and smooth, on the outside. */
    Vec4 tangent;          /* As in glTF, but not unit. Only with OBJECT_NEEDS_TANGENT. */
    Vec3 outgoing;         /* Back along the ray. */
    SurfacePaint paint;
    /* The distance along `normal` from the flat triangle to the curved surface that its vertex
     * normals imply. It is 0 unless that surface is on the ray's side. */
    float bulge;
    float wavelength; /* In nanometres, once the path has been narrowed to one; otherwise 0. */
    /* On a solid: the far side's index of refraction over the near side's. It is 0 if the face just
     * parts its own material from empty space. */
    float eta;
    uint32_t passage;
    float clearance; /* How far off the surface a ray must start so as not to hit it again. */
    float area;      /* Set only for a triangle. */
    WideBool from_front;
    WideBool normal_faces_away; /* `normal` points away from the side that the ray came from. */
} Surface;

HELIO_KERNEL Vec3 hit_weights(const Hit *hit)
{
    return vec3(1.0f - fabsf(hit->u) - hit->v, fabsf(hit->u), hit->v);
}

HELIO_KERNEL Vec4 interpolate_vec4(const Vec4 *values, KernelTriangle triangle, Vec3 weights)
{
    const Vec4 a = values[triangle.vertices[0]];
    const Vec4 b = values[triangle.vertices[1]];
    const Vec4 c = values[triangle.vertices[2]];
    return vec4(vec3_combine(vec4_xyz(a), vec4_xyz(b), vec4_xyz(c), weights),
                vec3_dot(vec3(a.w, b.w, c.w), weights));
}

HELIO_KERNEL SurfacePaint triangle_paint(const KernelScene *scene, uint32_t object_flags,
                                         const Hit *hit)
{
    const TriangleVertices corners = triangle_vertices(scene, hit->triangle);
    const Vec3 weights = hit_weights(hit);
    const Vec2 uv = vec2(vec3_dot(vec3(corners.a.u, corners.b.u, corners.c.u), weights),
                         vec3_dot(vec3(corners.a.v, corners.b.v, corners.c.v), weights));
    SurfacePaint paint = {uv, vec4(vec3_splat(1.0f), 1.0f), hit->triangle, weights};
    if (KERNEL_HAS(FEATURE_TEXTURES) && (object_flags & OBJECT_HAS_COLORS))
        paint.color = interpolate_vec4(scene->colors, scene->triangles[hit->triangle], weights);
    return paint;
}

HELIO_KERNEL SurfacePaint shape_paint(uint32_t geometry, const ShapePoint *point)
{
    const SurfacePaint paint = {shape_uv(geometry, point), vec4(vec3_splat(1.0f), 1.0f), NO_INDEX,
                                vec3_splat(0.0f)};
    return paint;
}

HELIO_KERNEL ShapePoint shape_point_of_hit(uint32_t geometry, const Ray *local, const Hit *hit)
{
    return shape_point(geometry, hit->triangle,
                       vec3_add_scaled(local->origin, local->direction, hit->distance));
}

/* For a mesh without tangents. The top of an image is in the direction of decreasing v. */
HELIO_KERNEL Vec4 tangent_from_uvs(const KernelVertex *a, const KernelVertex *b,
                                   const KernelVertex *c)
{
    const Vec2 to_b = vec2(b->u - a->u, b->v - a->v);
    const Vec2 to_c = vec2(c->u - a->u, c->v - a->v);
    const float turning = copysignf(1.0f, difference_of_products(to_b.x, to_c.y, to_b.y, to_c.x));
    const Vec3 along_u = vec3_add_scaled(vec3_scale(vec3_sub(b->position, a->position), to_c.y),
                                         vec3_sub(c->position, a->position), -to_b.y);
    return vec4(vec3_scale(along_u, turning), -turning);
}

HELIO_KERNEL Vec4 triangle_tangent(const KernelScene *scene, uint32_t object_flags, const Hit *hit)
{
    if (!KERNEL_HAS(FEATURE_TEXTURES | FEATURE_CLASSIC | FEATURE_LAYERS) ||
        !(object_flags & OBJECT_NEEDS_TANGENT))
        return vec4(vec3_splat(0.0f), 1.0f);
    if (object_flags & OBJECT_HAS_TANGENTS)
        return interpolate_vec4(scene->tangents, scene->triangles[hit->triangle], hit_weights(hit));
    const TriangleVertices vertices = triangle_vertices(scene, hit->triangle);
    return tangent_from_uvs(&vertices.a, &vertices.b, &vertices.c);
}

/* `tangent` is from triangle_tangent, and so from when the shutter opened. It turns with the
 * triangle to where that is `now`. */
HELIO_KERNEL_RARE Vec4 deformed_tangent(const KernelScene *scene, const KernelObject *object,
                                        uint32_t triangle, const TriangleVertices *now,
                                        Vec4 tangent)
{
    const Vec4 from_uvs = tangent_from_uvs(&now->a, &now->b, &now->c);
    if (!(object->flags & OBJECT_HAS_TANGENTS))
        return from_uvs;
    const TrianglePositions opening = deformed_positions(scene, object, triangle, 0.0f);
    const Vec3 carried = carry_direction(&opening, now, vec4_xyz(tangent));
    return points_coincide(carried, vec3_splat(0.0f)) ? from_uvs : vec4(carried, tangent.w);
}

/* `magnitude` bounds the coordinates whose rounding affects the hit point or the next ray's
 * test. */
HELIO_KERNEL float clearance_for_magnitude(Vec3 normal, Vec3 magnitude)
{
    return vec3_dot(vec3_abs(normal), magnitude) * (8.0f * ROUNDOFF);
}

/* The arc through both ends of an edge, with their normals, is off the edge by this value times
 * half the product of the two barycentric weights. It is positive where the surface is convex. */
HELIO_KERNEL float edge_bend(const KernelVertex *from, const KernelVertex *to)
{
    const float bend =
        vec3_dot(vec3_sub(to->normal, from->normal), vec3_sub(to->position, from->position));
    return vec3_dot(from->normal, to->normal) > SMOOTH_EDGE_COSINE ? bend : 0.0f;
}

/* The outward bulge in x and the inward one in y, summed apart so that they do not cancel on a
 * saddle. */
HELIO_KERNEL Vec2 triangle_bulges(const KernelVertex *a, const KernelVertex *b,
                                  const KernelVertex *c, Vec3 weights)
{
    const Vec3 bends = vec3(edge_bend(a, b), edge_bend(a, c), edge_bend(b, c));
    const Vec3 shares = vec3(weights.x * weights.y, weights.x * weights.z, weights.y * weights.z);
    const float outward = vec3_dot(shares, vec3_max(bends, vec3_splat(0.0f)));
    return vec2(outward, outward - vec3_dot(shares, bends));
}

/* This function and the next two give an object-space surface with an outward geometric normal.
 * This one does not fill `paint` or `tangent`. */
HELIO_KERNEL Surface surface_of_triangle(const TriangleVertices *vertices, const Hit *hit,
                                         Vec3 *magnitude, Vec2 *bulges)
{
    const KernelVertex a = vertices->a;
    const KernelVertex b = vertices->b;
    const KernelVertex c = vertices->c;
    const Vec3 to_b = vec3_sub(b.position, a.position);
    const Vec3 to_c = vec3_sub(c.position, a.position);
    const Vec3 across = vec3_cross(to_b, to_c);
    const Vec3 weights = hit_weights(hit);

    Surface surface = {0};
    surface.position =
        vec3_add(a.position, vec3_add_scaled(vec3_scale(to_b, weights.y), to_c, weights.z));
    surface.geometric_normal = vec3_normalize_or(across, vec3(0.0f, 1.0f, 0.0f));
    surface.area = 0.5f * vec3_dot(across, surface.geometric_normal);
    surface.normal = surface.geometric_normal;
    if (KERNEL_HAS(FEATURE_VERTEX_NORMALS)) {
        const Vec3 blend = vec3_combine(a.normal, b.normal, c.normal, weights);
        surface.normal = vec3_normalize_or(blend, surface.geometric_normal);
        /* Skip flat triangles: equal normals blend to a length of 1, and absent ones to 0. */
        if (fabsf(vec3_dot(blend, blend) - 0.5f) < 0.4999f)
            *bulges = triangle_bulges(&a, &b, &c, weights);
    }
    const float size = vec3_max_component(vec3_max(vec3_abs(to_b), vec3_abs(to_c)));
    *magnitude = vec3_add_scaled(vec3_splat(size), vec3_abs(surface.position), 0.5f);
    return surface;
}

HELIO_KERNEL Surface surface_of_shape(uint32_t geometry, const Ray *local, const Hit *hit,
                                      Vec3 *magnitude)
{
    const ShapePoint point = shape_point_of_hit(geometry, local, hit);
    Surface surface = {0};
    surface.position = point.position;
    surface.geometric_normal = surface.normal = point.normal;
    surface.area = 0.0f;
    surface.paint = shape_paint(geometry, &point);
    surface.tangent = vec4(point.tangent, 1.0f);
    *magnitude = vec3_add(vec3_abs(point.position), vec3_splat(0.5f));
    return surface;
}

HELIO_KERNEL_RARE Surface surface_of_capsule(const KernelScene *scene, uint32_t object_flags,
                                             const Ray *local, const Hit *hit, Vec3 *magnitude)
{
    const Capsule capsule = capsule_at(scene, hit->triangle);
    const Vec3 along = vec3_scale(capsule.axis, fabsf(hit->u));
    const Vec3 offset =
        vec3_add_scaled(vec3_sub(local->origin, capsule.start), local->direction, hit->distance);
    Surface surface = {0};
    surface.geometric_normal = surface.normal =
        vec3_normalize_or(vec3_sub(offset, along), vec3(0.0f, 1.0f, 0.0f));
    surface.position =
        vec3_add(capsule.start, vec3_add_scaled(along, surface.normal, capsule.radius));
    surface.paint = triangle_paint(scene, object_flags, hit);
    surface.tangent = vec4(capsule.axis, 1.0f);
    const float size = capsule.radius + vec3_max_component(vec3_abs(capsule.axis));
    *magnitude = vec3_add_scaled(vec3_splat(size), vec3_abs(surface.position), 0.5f);
    return surface;
}

HELIO_KERNEL void surface_to_world(Surface *surface, const Affine *to_world, const Affine *to_local,
                                   Vec3 *magnitude, Vec2 *bulges)
{
    const float determinant = affine_determinant(to_world);
    const Vec3 across = affine_normal_to_world(to_local, surface->geometric_normal);
    surface->position = affine_point_to_world(to_world, surface->position);
    surface->geometric_normal = vec3_normalize_or(across, surface->geometric_normal);
    const float thinning = vec3_dot(across, surface->geometric_normal);
    const float thickening = 1.0f / max_float(thinning, 1e-30f);
    surface->area *= fabsf(determinant) * thinning;
    *bulges = vec2(bulges->x * thickening, bulges->y * thickening);
    surface->normal = vec3_normalize_or(affine_normal_to_world(to_local, surface->normal),
                                        surface->geometric_normal);
    surface->tangent = vec4(affine_direction(to_world, vec4_xyz(surface->tangent)),
                            determinant < 0.0f ? -surface->tangent.w : surface->tangent.w);
    /* The point is rounded on its way to world space, and the next ray on its way back. */
    *magnitude = vec3_add_scaled(vec3_scale(affine_reach(to_world, *magnitude), 3.0f),
                                 vec3_abs(surface->position), 0.5f);
}

HELIO_KERNEL bool object_is_shape(const KernelObject *object)
{
    return KERNEL_HAS(FEATURE_SHAPES) && (object->flags & OBJECT_SHAPE);
}

HELIO_KERNEL bool object_has_triangles(const KernelObject *object)
{
    return !object_is_shape(object) && !object_has_capsules(object->flags);
}

HELIO_KERNEL bool object_is_posed(const KernelObject *object)
{
    return KERNEL_HAS(FEATURE_SHAPES | FEATURE_INSTANCES) &&
           (object->flags & (OBJECT_SHAPE | OBJECT_INSTANCE));
}

/* Fills the fields of a world-space surface that depend on the incoming ray. */
HELIO_KERNEL void surface_meet_ray(Surface *surface, const Ray *ray, uint32_t passage,
                                   Vec3 magnitude, Vec2 bulges)
{
    surface->clearance = clearance_for_magnitude(surface->geometric_normal, magnitude);
    surface->from_front = vec3_dot(surface->geometric_normal, ray->direction) < 0.0f;
    if (!surface->from_front)
        surface->geometric_normal = vec3_negate(surface->geometric_normal);
    surface->outgoing = vec3_negate(ray->direction);
    surface->passage = passage;
    surface->normal_faces_away = vec3_dot(surface->normal, surface->geometric_normal) < 0.0f;
    if (passage != PASSAGE_SOLID)
        surface->bulge = surface->normal_faces_away ? -bulges.y : bulges.x;
}

/* For a mesh whose vertices are in world space. It fills neither `paint` nor `tangent`. */
HELIO_KERNEL Surface surface_of_opaque_triangle(const TriangleVertices *vertices, const Ray *ray,
                                                const Hit *hit)
{
    Vec3 magnitude;
    Vec2 bulges = vec2(0.0f, 0.0f);
    Surface surface = surface_of_triangle(vertices, hit, &magnitude, &bulges);
    surface_meet_ray(&surface, ray, PASSAGE_NONE, magnitude, bulges);
    return surface;
}

/* From the tangent space of the mesh to that of its material's maps; see `tangent_turn`. */
HELIO_KERNEL Vec4 surface_turned_tangent(const Surface *surface, Vec3 turn)
{
    const Frame frame = frame_with_tangent(surface->normal, vec4_xyz(surface->tangent));
    const float handedness = copysignf(1.0f, surface->tangent.w);
    return vec4(frame_to_world(&frame, vec3(turn.x, turn.y * handedness, 0.0f)),
                handedness * turn.z);
}

HELIO_KERNEL Surface surface_at(const KernelScene *scene, const KernelObject *object,
                                const Ray *ray, const Hit *hit)
{
    Surface surface = {0};
    Vec3 magnitude = vec3_splat(0.0f);
    Vec2 bulges = vec2(0.0f, 0.0f);
    if (object_has_triangles(object)) {
        const TriangleVertices vertices =
            triangle_vertices_at(scene, object, hit->triangle, ray->time);
        surface = surface_of_triangle(&vertices, hit, &magnitude, &bulges);
        surface.paint = triangle_paint(scene, object->flags, hit);
        surface.tangent = triangle_tangent(scene, object->flags, hit);
        if (object_deforms(object->flags) && (object->flags & OBJECT_NEEDS_TANGENT))
            surface.tangent =
                deformed_tangent(scene, object, hit->triangle, &vertices, surface.tangent);
    }
    if (object_is_posed(object)) {
        const Affine to_world = object_to_world(scene, object, ray->time);
        const Affine to_local = object_to_local(scene, object, ray->time);
        if (!object_has_triangles(object)) {
            const Ray local = ray_to_local(ray, &to_local);
            surface = object_has_capsules(object->flags)
                          ? surface_of_capsule(scene, object->flags, &local, hit, &magnitude)
                          : surface_of_shape(object->geometry, &local, hit, &magnitude);
        }
        surface_to_world(&surface, &to_world, &to_local, &magnitude, &bulges);
    }
    if (KERNEL_HAS(FEATURE_LAYERS) && (object->flags & OBJECT_TURNS_TANGENTS))
        surface.tangent =
            surface_turned_tangent(&surface, scene->materials[object->material].tangent_turn);
    const uint32_t passage = KERNEL_HAS(FEATURE_TRANSMISSION)
                                 ? scene->materials[object->material].passage
                                 : (uint32_t)PASSAGE_NONE;
    surface_meet_ray(&surface, ray, passage, magnitude, bulges);
    return surface;
}

HELIO_KERNEL bool surface_is_opaque(const Surface *surface)
{
    return !KERNEL_HAS(FEATURE_TRANSMISSION) || surface->passage == PASSAGE_NONE;
}

HELIO_KERNEL Vec3 surface_facing_normal(const Surface *surface)
{
    return surface->normal_faces_away ? vec3_negate(surface->normal) : surface->normal;
}

/* Positive when a ray in `direction` starts on the incoming ray's side. On an opaque surface all
 * rays do: one that points below the triangle clears the mesh or hits it again, so light is neither
 * lost nor leaked. A solid uses the geometric normal, since only that tells which medium a ray is
 * in. */
HELIO_KERNEL float surface_side(const Surface *surface, Vec3 direction)
{
    if (surface_is_opaque(surface))
        return 1.0f;
    const bool is_thin = surface->passage == PASSAGE_THIN;
    return vec3_dot(is_thin ? surface_facing_normal(surface) : surface->geometric_normal,
                    direction);
}

/* The origin of a ray that leaves in `direction`, of any length. A grazing ray starts on the
 * implied curved surface, which avoids a jagged shadow terminator (Hanika 2021). Steeper rays are
 * not moved, so that contact shadows are kept. */
HELIO_KERNEL Vec3 surface_ray_origin(const Surface *surface, Vec3 direction)
{
    const float side = surface_side(surface, direction);
    const Vec3 origin = vec3_add_scaled(surface->position, surface->geometric_normal,
                                        copysignf(surface->clearance, side));
    if (!KERNEL_HAS(FEATURE_VERTEX_NORMALS) || surface->bulge == 0.0f || side < 0.0f)
        return origin;
    const float sine = vec3_dot(surface->geometric_normal, direction) *
                       inverse_sqrt(vec3_dot(direction, direction));
    const float share =
        clamp_float(fmaf(sine, -BULGE_SCALE / LIFT_SINE, BULGE_SCALE), 0.0f, BULGE_SCALE);
    return vec3_add_scaled(origin, surface->normal, share * surface->bulge);
}

/* The origin of a ray that goes straight on through the surface. */
HELIO_KERNEL Vec3 surface_far_side(const Surface *surface)
{
    return vec3_add_scaled(surface->position, surface->geometric_normal, -surface->clearance);
}

HELIO_KERNEL Vec3 surface_emission(const KernelScene *scene, const KernelMaterial *material,
                                   const Surface *surface)
{
    if (!surface->from_front && !material->emits_from_back)
        return vec3_splat(0.0f);
    const Vec4 texel = material_texture(scene, material, SLOT_EMISSION, &surface->paint);
    const Vec3 emission = vec3_mul(material->emission, vec4_xyz(texel));
    if (!material_has_layer(material, LAYER_CLEARCOAT))
        return emission;
    const float coat = material->layers.clearcoat *
                       material_texture(scene, material, SLOT_CLEARCOAT, &surface->paint).x;
    const float cosine = fabsf(vec3_dot(surface->normal, surface->outgoing));
    return vec3_scale(emission, 1.0f - coat * fresnel_dielectric(cosine, CLEARCOAT_IOR));
}

/* The chance that a ray stops here. */
HELIO_KERNEL float surface_opacity(const KernelScene *scene, const KernelMaterial *material,
                                   const SurfacePaint *paint)
{
    const float alpha =
        material->alpha * paint->color.w * material_texture(scene, material, SLOT_COLOR, paint).w;
    if (material->alpha_mode == ALPHA_MASK)
        return alpha >= material->alpha_cutoff * CUTOFF_SLACK ? 1.0f : 0.0f;
    return alpha;
}
