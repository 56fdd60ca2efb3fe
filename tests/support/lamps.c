#include "support/lamps.h"

#include "support/check.h"

static Point random_place(Random *random, const LampPlan *plan)
{
    const Vec3 direction = vec3_normalize(random_in_cube(random, 1.0f));
    const double distance = plan->scale * random_between(random, 1.2f, 3.0f);
    return point_add(plan->centre, point_scale(point_from_vec3(direction), distance));
}

/* Black but for one texel, so that some triangles of a mesh are wholly dark. */
static uint32_t add_glimmer_texture(Scene *scene)
{
    uint8_t texels[8][8][4] = {0};
    memset(texels[3][7], 255, 4);
    return add_texture(scene, 8, 8, &texels[0][0][0], true);
}

void add_emissive_lamps(Scene *scene, const LampPlan *plan)
{
    const GeometryKind shapes[] = {GEOMETRY_SPHERE, GEOMETRY_BOX, GEOMETRY_RECTANGLE,
                                   GEOMETRY_DISC};
    const Vec3 collapsed[9] = {{0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 0, 0}, {0.5f, 0, 0},
                               {1, 0, 0}, {0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    const uint32_t square = add_square_mesh(scene);
    Random random = {plan->seed};
    for (uint32_t i = 0; i < plan->count; i++) {
        Material material =
            material_emitter(vec3_splat(expf(random_between(&random, -1.5f, 1.5f))));
        material.emits_from_back = i % 3 == 0;
        const Point place = random_place(&random, plan);
        const Point turn = point_from_vec3(random_in_cube(&random, 180.0f));
        const Point size = point_scale((Point){0.9, i % 7 < 3 ? -0.6 : 0.6, 0.7}, plan->scale);
        const Transform pose = transform_from_euler(place, turn, size);
        if (i % 10 < 4) {
            add_shape(scene, shapes[i % 10], material, pose);
        } else if (i % 10 == 4) {
            add_instance(scene, add_triangles(scene, collapsed, 3), material, pose);
        } else if (i % 10 == 5) {
            material.textures[SLOT_EMISSION] = add_glimmer_texture(scene);
            add_instance(scene, add_ball_mesh(scene, 4, true), material, pose);
        } else {
            Object *object =
                add_instance(scene, i % 10 == 6 ? add_square_mesh(scene) : square, material, pose);
            if (i % 10 == 9)
                set_in_motion(scene, object, (Point){plan->scale, 0, 0}, (Point){150, 0, 0});
        }
    }
}

void add_punctual_lamps(Scene *scene, const LampPlan *plan)
{
    Random random = {plan->seed + 1};
    for (uint32_t i = 0; i < plan->count; i++) {
        Light light = light_of_kind(i % 4 == 0 ? LIGHT_POINT : LIGHT_SPOT);
        light.position = random_place(&random, plan);
        light.direction = point_sub(random_place(&random, plan), light.position);
        light.intensity = vec3_splat((float)(plan->scale * plan->scale));
        light.outer_cone_degrees = random_between(&random, 3.0f, 90.0f);
        light.inner_cone_degrees = i % 2 ? light.outer_cone_degrees : 0.0f;
        light.radius = i % 3 == 0 ? 0.2f * (float)plan->scale : 0.0f;
        CHECK(array_push(&scene->lights, light));
    }
}

void set_random_rig(HelioRenderOptions *options, HelioLamp lamps[RIG_LAMPS], Random *random)
{
    options->world.lamps = lamps;
    options->world.lamp_count = 1 + random_bits(random) % RIG_LAMPS;
    for (HelioLamp *lamp = lamps; lamp < lamps + RIG_LAMPS; lamp++) {
        const Vec3 place = vec3_add(random_in_cube(random, 2.0f), vec3(0.0f, 2.0f, 0.0f));
        const double size = random_bits(random) % 3;
        *lamp = (HelioLamp){
            .type = random_bits(random) % (HELIO_LAMP_DISC + 1),
            .intensity = {1.0, 2.0, 3.0},
            .position = {place.x, place.y, place.z},
            .direction = {-place.x, -place.y, -place.z},
            .size = {0.1 + size, 0.1 + 9.0 * size},
            .radius = 0.5 * size,
            .angle_degrees = 20.0 * size,
            .outer_degrees = 50.0,
        };
        lamp->casts_no_shadow = random_bits(random) % 4 == 0;
    }
}
