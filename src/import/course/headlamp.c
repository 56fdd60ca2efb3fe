/* Some scenes put a light around the eye, to light the view from the front. Seen from inside, that
 * light would fill the picture, so it is moved behind the camera. */
#include "import/course/course.h"

#include "scene/pose.h"

/* Course transforms have perpendicular axes, so a projection onto each gives the shape's space. */
static bool shape_holds(const Object *shape, Point point)
{
    const Point offset = point_sub(point, transform_column(&shape->transform, 3));
    double squares = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        const Point edge = transform_column(&shape->transform, axis);
        const double along = point_dot(offset, edge) / point_dot(edge, edge);
        if (!(fabs(along) < 0.5))
            return false;
        squares += along * along;
    }
    return shape->geometry == GEOMETRY_BOX || squares < 0.25;
}

/* A light that encloses other objects as well as the eye is a sky, and is meant to be seen. */
static bool holds_another(const Scene *scene, const Object *light)
{
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *other = &scene->objects.items[i];
        const Transform pose = object_pose(scene, other, 0.0);
        if (other != light && shape_holds(light, transform_column(&pose, 3)))
            return true;
    }
    return false;
}

static void move_behind(Object *light, const CameraKey *view)
{
    const Point forward = point_normalize(point_sub(view->look_at, view->eye));
    Transform *transform = &light->transform;
    double reach = point_dot(point_sub(transform_column(transform, 3), view->eye), forward);
    for (int axis = 0; axis < 3; axis++)
        reach += 0.5 * fabs(point_dot(transform_column(transform, axis), forward));
    const double clearance = 1.01;
    const Point shift = point_scale(forward, -reach * clearance);
    const Transform move = transform_from_translation(shift);
    *transform = transform_multiply(&move, transform);
}

void course_move_headlamps(const Import *import)
{
    Scene *scene = import->scene;
    if (scene->cameras.count == 0)
        return;
    const CameraKey *view = &scene->cameras.items[0].keys.items[0];
    for (size_t i = 0; i < scene->objects.count; i++) {
        Object *light = &scene->objects.items[i];
        if (light->geometry == GEOMETRY_MESH || light->track != NO_INDEX ||
            !material_emits(&scene->materials.items[light->material]) ||
            !shape_holds(light, view->eye) || holds_another(scene, light))
            continue;
        move_behind(light, view);
        import_warn(import, "the camera is inside a light, which is moved to just behind it");
    }
}
