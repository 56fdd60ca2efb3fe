/* Cameras. Their clipping planes are left out, since these formats give every camera some. */
#include "import/convert/helper/conversion.h"

#include <stdio.h>

#define USUAL_ASPECT_RATIO (16.0 / 9.0)
/* A 3DS file gives the focal length in millimetres, and the field of view in degrees is this over
 * that. assimp takes the length for an angle. */
#define STUDIO_LENS_DEGREES 2400.0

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
    const double aspect = camera->mAspect > 0.0f ? camera->mAspect : USUAL_ASPECT_RATIO;
    /* Under two degrees is assimp's default for FBX, rather than a lens. */
    const bool is_lens = across > 2.0 * RADIANS_PER_DEGREE && across < M_PI;
    return is_lens ? 2.0 * atan(tan(across / 2.0) / aspect) : 0.0;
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

/* A node that looks down its -Z as the camera does, or NULL if that has no direction. */
static json_t *add_viewpoint(Conversion *conversion, const struct aiCamera *camera,
                             const Node *node)
{
    Document *document = conversion->document;
    Point eye = point_from_assimp(camera->mPosition);
    Point forward = point_from_assimp(camera->mLookAt);
    Point up = point_from_assimp(camera->mUp);
    json_t *parent = node->json;
    const Node *target = find_target(conversion, camera->mName.data);
    if (target) {
        eye = transform_column(&node->world, 3);
        forward = point_sub(transform_column(&target->world, 3), eye);
    }
    if (target || conversion->format == CONVERTED_3DS) { /* These are in the world's coordinates. */
        parent = NULL;
        up = up_direction(conversion->up);
    }
    /* This is what assimp leaves of the direction of a 3DS camera that moves. */
    const bool is_lost = conversion->format == CONVERTED_3DS && node->is_animated;
    if (is_lost || !(point_length(forward) > 0.0))
        return NULL;
    const Transform pose = transform_look_along(eye, forward, up);
    return transform_is_finite(&pose) ? document_add_node(document, parent, &pose, NULL) : NULL;
}

void convert_cameras(Conversion *conversion)
{
    Document *document = conversion->document;
    if (conversion->format == CONVERTED_COLLADA && model_holds(conversion, "<orthographic")) {
        document_warn(document, "skipped its cameras, since an orthographic one cannot be read");
        return;
    }
    Map taken = {0};
    for (uint32_t i = 0; i < conversion->scene->mNumCameras; i++) {
        const struct aiCamera *camera = conversion->scene->mCameras[i];
        const char *name = camera->mName.data;
        const Node *node = take_node(conversion, &taken, name);
        const double angle = vertical_angle(conversion, camera);
        json_t *viewpoint =
            node && angle > 0.0 && angle < M_PI ? add_viewpoint(conversion, camera, node) : NULL;
        if (!viewpoint) {
            document_warn(document, "skipped the camera \"%.100s\", whose view cannot be read",
                          name);
            continue;
        }
        json_t *lens = json_pack("{sf}", "yfov", angle);
        if (camera->mAspect > 0.0f && isfinite(camera->mAspect))
            json_put(lens, "aspectRatio", json_real(camera->mAspect));
        json_t *json = json_pack("{so ss so}", "name", json_name(name), "type", "perspective",
                                 "perspective", lens);
        json_put(viewpoint, "camera", json_integer(json_append(document->root, "cameras", json)));
    }
    map_free(&taken);
}
