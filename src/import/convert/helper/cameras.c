/* Cameras. Their clipping planes are left out, since these formats give every camera some. */
#include "import/convert/helper/conversion.h"

#include <stdio.h>

#define USUAL_ASPECT_RATIO (16.0 / 9.0)
/* A 3DS file gives the focal length in millimetres, and the field of view in degrees is this over
 * that. assimp takes the length for an angle. */
#define STUDIO_LENS_DEGREES 2400.0

/* Of the picture's height, for the sphere round the model. Blender's first cube fills about 0.7. */
#define SMALL_SHARE 0.4
#define SPECK_SHARE 0.1

static double aspect_ratio(const struct aiCamera *camera)
{
    return camera->mAspect > 0.0f && isfinite(camera->mAspect) ? camera->mAspect
                                                               : USUAL_ASPECT_RATIO;
}

/* The vertical field of view in radians. For a COLLADA camera that has only that, as SketchUp's do,
 * assimp leaves its default, takes that for degrees, and so loses the angle. */
static double vertical_angle(const Conversion *conversion, const struct aiCamera *camera)
{
    double across = camera->mHorizontalFOV;
    if (conversion->format == CONVERTED_3DS)
        across = STUDIO_LENS_DEGREES / (across / RADIANS_PER_DEGREE) * RADIANS_PER_DEGREE;
    if (conversion->format == CONVERTED_COLLADA &&
        fabs(across - M_PI_4 * RADIANS_PER_DEGREE) < 1e-6) {
        const char *element = strstr((const char *)conversion->model.data, "<yfov");
        const char *end = element ? strchr(element, '>') : NULL;
        return end ? strtod(end + 1, NULL) * RADIANS_PER_DEGREE : 0.0;
    }
    /* Under two degrees is assimp's default for FBX, rather than a lens. */
    const bool is_lens = across > 2.0 * RADIANS_PER_DEGREE && across < M_PI;
    /* Blender writes the angle along the picture's longer side, and calls that horizontal. */
    const double ratio =
        fmax(aspect_ratio(camera), strstr(conversion->program, "Blender") ? 1.0 : 0.0);
    return is_lens ? 2.0 * atan(tan(across / 2.0) / ratio) : 0.0;
}

/* Half the width and height of an orthographic camera's view, in metres, or zeros. An FBX zoom is
 * the longer side: in metres from Blender, and otherwise in steps of 30 units, as Maya has it. */
static Point orthographic_size(const Conversion *conversion, const struct aiCamera *camera,
                               const Node *node)
{
    const double aspect = aspect_ratio(camera);
    const float *zoom = metadata_find(node->source->mMetaData, FBX_ZOOM, AI_FLOAT);
    if (zoom) {
        const double half =
            *zoom * (strstr(conversion->program, "Blender") ? 0.5 : 15.0 * conversion->unit);
        return (Point){half * fmin(aspect, 1.0), half / fmax(aspect, 1.0), 0.0};
    }
    if (conversion->format != CONVERTED_COLLADA || camera->mHorizontalFOV >= 0.0f)
        return (Point){0};
    const double x = camera->mClipPlaneNear * conversion->unit; /* As mend_collada wrote them. */
    const double y = camera->mClipPlaneFar * conversion->unit;
    return (Point){x > 0.0 ? x : y * aspect, y > 0.0 ? y : x / aspect, 0.0};
}

/* 3ds Max and Maya may aim a camera at another node, and then its own rotation means nothing.
 * assimp drops that link, but the other node is named after the camera. */
static const Node *find_target(const Conversion *conversion, const char *name)
{
    const char *const suffixes[] = {".Target", "_aim"};
    const Node *target = NULL;
    for (size_t i = 0; !target && conversion->format == CONVERTED_FBX && i < COUNT_OF(suffixes);
         i++) {
        char target_name[sizeof(struct aiString) + 16];
        snprintf(target_name, sizeof target_name, "%s%s", name, suffixes[i]);
        target = find_node(conversion, target_name);
    }
    return target;
}

/* A camera as glTF has it: at a node's origin, looking down its -Z. */
typedef struct View {
    json_t *parent; /* NULL for the world. */
    Transform local, world;
    double angle, aspect_ratio;
    Point half_size; /* Of an orthographic view, whose angle is 0. */
} View;

/* False if the camera has no direction or no lens. */
static bool find_view(const Conversion *conversion, const struct aiCamera *camera, const Node *node,
                      View *view)
{
    Point eye = point_from_assimp(camera->mPosition);
    Point forward = point_from_assimp(camera->mLookAt);
    const Node *target = find_target(conversion, camera->mName.data);
    if (target) {
        eye = transform_column(&node->world, 3);
        forward = point_sub(transform_column(&target->world, 3), eye);
    }
    const bool is_studio = conversion->format == CONVERTED_3DS;
    /* assimp keeps no direction for a 3DS camera that moves. */
    if ((is_studio && node->is_animated) || !(point_length(forward) > 0.0))
        return false;
    const bool is_in_world = target || is_studio;
    const Point up = is_in_world ? up_direction(conversion->up) : point_from_assimp(camera->mUp);
    view->parent = is_in_world ? NULL : node->json;
    view->local = transform_look_along(eye, forward, up);
    view->world = is_in_world ? view->local : transform_multiply(&node->world, &view->local);
    view->half_size = orthographic_size(conversion, camera, node);
    const bool is_orthographic = view->half_size.y > 0.0 && point_is_finite(view->half_size);
    view->angle = is_orthographic ? 0.0 : vertical_angle(conversion, camera);
    view->aspect_ratio = aspect_ratio(camera);
    return transform_is_finite(&view->world) &&
           (is_orthographic || (view->angle > 0.0 && view->angle < M_PI));
}

/* The most corners of the model's box that lie beyond any one side of the picture. */
static int count_corners_out_of_view(const View *view, const Bounds *bounds)
{
    const double slopes[2] = {tan(view->angle / 2.0) * view->aspect_ratio, tan(view->angle / 2.0)};
    const Point backward = point_normalize(transform_column(&view->world, 2));
    int most = 0;
    for (int side = 0; side < 4; side++) {
        const Point axis = point_normalize(transform_column(&view->world, side / 2));
        const Point outward = point_add(point_scale(axis, side % 2 ? 1.0 : -1.0),
                                        point_scale(backward, slopes[side / 2]));
        int count = 0;
        for (int corner = 0; corner < 8; corner++) {
            const Point offset =
                point_sub(bounds_corner(bounds, corner), transform_column(&view->world, 3));
            count +=
                point_dot(offset, outward) > (side < 2 ? view->half_size.x : view->half_size.y);
        }
        most = count > most ? count : most;
    }
    return most;
}

bool points_along(const Conversion *conversion, Point direction, Point upright, double tolerance)
{
    const Point own = point_normalize(point_to_upright(direction, conversion->up));
    return point_length(point_sub(own, point_normalize(upright))) < tolerance;
}

/* Exporters write every camera unless they are told not to, and the first becomes the picture's. So
 * this gives the reason to leave out one that the author plainly never used, or else NULL. */
static const char *find_sign_of_neglect(const Conversion *conversion, const View *view)
{
    const int hidden_corners = count_corners_out_of_view(view, &conversion->bounds);
    const bool is_at_start =
        points_along(conversion, transform_column(&view->world, 3), (Point){7.4, 5.15, 6.7},
                     0.05) &&
        points_along(conversion, transform_column(&view->world, 2), (Point){652, 445, 614}, 0.005);
    if (is_at_start && hidden_corners > 0)
        return "is where Blender first puts it, and cuts off the model";
    const Point to_model =
        point_sub(bounds_centre(&conversion->bounds), transform_column(&view->world, 3));
    const double share = bounds_radius(&conversion->bounds) /
                         (point_length(to_model) * tan(view->angle / 2.0) + view->half_size.y);
    if (is_at_start && share < SMALL_SHARE)
        return "is where Blender first puts it, and too far from the model";
    if (share < SPECK_SHARE && conversion->scene->mNumAnimations == 0)
        return "shows the model as a speck";
    if (hidden_corners == 8 && conversion->scene->mNumAnimations == 0)
        return "looks away from the model";
    return NULL;
}

static void add_camera(Document *document, const char *name, const View *view)
{
    const char *type = view->angle > 0.0 ? "perspective" : "orthographic";
    json_t *lens =
        view->angle > 0.0
            ? json_pack("{sf sf}", "yfov", view->angle, "aspectRatio", view->aspect_ratio)
            : json_pack("{sf sf}", "xmag", view->half_size.x, "ymag", view->half_size.y);
    json_t *json = json_pack("{so ss so}", "name", json_name(name), "type", type, type, lens);
    json_put(document_add_node(document, view->parent, &view->local, NULL), "camera",
             json_integer(json_append(document->root, "cameras", json)));
}

void convert_cameras(Conversion *conversion)
{
    Document *document = conversion->document;
    Map taken = {0};
    for (uint32_t i = 0; i < conversion->scene->mNumCameras; i++) {
        const struct aiCamera *camera = conversion->scene->mCameras[i];
        const char *name = camera->mName.data;
        const Node *node = take_node(conversion, &taken, name);
        View view;
        const char *fault = node && find_view(conversion, camera, node, &view)
                                ? find_sign_of_neglect(conversion, &view)
                                : "has a view that cannot be read";
        if (fault)
            document_warn(document, "skipped the camera \"%.100s\", which %s", name, fault);
        else
            add_camera(document, name, &view);
    }
    map_free(&taken);
}
