#include "render/probe.h"

#include "base/sort.h"
#include "compile/emitters.h"

/* In pixels. Views that are read together are smaller than one that is read alone. */
#define LONE_VIEW_SIDE 24U
#define JOINT_VIEW_SIDE 12U
#define MOST_PIXELS (MOST_PROBE_VIEWS * JOINT_VIEW_SIDE * JOINT_VIEW_SIDE)
#define PROBE_SAMPLES 32U
#define PROBE_BOUNCES 6U
#define LEAST_COVERAGE 0.1f

/* A light tree over more emitters than this takes longer to build than the probe takes to trace. */
#define MOST_EMITTERS_FOR_TREE 20000U

/* A pixel is lit if it reflects this radiance. Where labels fill their share of the view, it must
 * be brighter, so that what they spill does not count. */
#define LIT_RADIANCE 0.002f
#define LABEL_SHARE 0.02f
#define LIT_RADIANCE_BESIDE_LABELS 0.02f

/* The threshold is lower for lights in physical units, since exposure can make up for dim ones. */
#define LIT_SHARE_OF_HIGHLIGHT 0.02f
#define HIGHLIGHT_SHARE 0.9

/* Lamps are left to glare, and only the light that they cast is read. But emitters this bright that
 * are this share of the surfaces in a view are its subject, and are read themselves. */
#define GLARING_RADIANCE 16.0f
#define SUBJECT_SHARE 0.75f

/* ---- Rendering ----------------------------------------------------------------------------- */

/* Scattered rays find faint emitters with little noise, and so they do millions of instanced ones.
 * Those therefore need no tables at all. */
static HelioLightSampling choose_light_sampling(const Probe *probe)
{
    const EmitterCounts counts = count_emitters(probe->compiled);
    if (counts.is_vast || (counts.total > 0 && probe->brightest_emission <= 1.0f))
        return HELIO_LIGHT_SAMPLING_OFF;
    return counts.total > MOST_EMITTERS_FOR_TREE ? HELIO_LIGHT_SAMPLING_POWER
                                                 : HELIO_LIGHT_SAMPLING_TREE;
}

/* These start from the defaults, so that no choice about the picture can change a reading. The
 * picture has the shape of the scene's camera, and at most the pixels of a square of this side. */
static HelioRenderOptions probe_options(const Probe *probe, uint32_t side)
{
    const HelioRenderOptions *given = probe->compiler.options;
    HelioRenderOptions options = helio_render_options_default();
    const Scene *scene = probe->compiler.scene;
    const double own_aspect = scene->cameras.count > 0 ? scene->cameras.items->aspect_ratio : 0.0;
    const double aspect = own_aspect > 0.0 ? fmin(fmax(own_aspect, 0.125), 8.0) : 1.0;
    options.width = (uint32_t)(side * sqrt(aspect));
    options.height = side * side / options.width;
    options.time = given->time;
    options.integrator = given->integrator;
    options.filter = HELIO_FILTER_BOX;
    options.world.up_axis = given->world.up_axis;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    options.techniques.light_sampling = choose_light_sampling(probe);
    options.techniques.culling = probe->culls;
    options.techniques.glass_alpha = false;
    return options;
}

static bool load_views(const Probe *probe, const HelioRenderOptions *options,
                       const HelioCameraOptions *views, size_t count)
{
    Compiler compiler = probe->compiler;
    compiler.options = options;
    CompiledScene *compiled = probe->compiled;
    const uint32_t features = compiled->geometry_features;
    compiled->geometry_features &= ~FEATURE_SHADOW_CATCHER;
    const bool is_compiled = compile_views(&compiler, views, count, probe->worlds, compiled);
    compiled->geometry_features = features;
    Device *device = probe->film->device;
    return is_compiled && device->methods->load(device, compiled, compiler.error);
}

bool probe_load(const Probe *probe, const HelioCameraOptions *view)
{
    const HelioRenderOptions options = probe_options(probe, JOINT_VIEW_SIDE);
    return load_views(probe, &options, view, 1);
}

static bool render_views(const Probe *probe, HelioRenderOptions options,
                         const HelioCameraOptions *views, size_t count, uint32_t max_bounces,
                         Vec4 *pixels)
{
    options.max_bounces = max_bounces;
    options.free_refractions = 0;
    HelioError *error = probe->compiler.error;
    Film *film = probe->film;
    Device *device = film->device;
    return load_views(probe, &options, views, count) && film_start(film, error) &&
           device->methods->render(device, 0, PROBE_SAMPLES, error) &&
           film_develop(film, PROBE_SAMPLES, error) &&
           device->methods->download(device, pixels, film->buffers[FILM_COLOR],
                                     film_buffer_size(film, FILM_COLOR), error);
}

/* ---- Reading ------------------------------------------------------------------------------- */

typedef struct Tally {
    float radiances[MOST_PIXELS];
    size_t count, labels;
    float emitted, reflected;
} Tally;

static float surface_radiance(Vec3 color, float coverage)
{
    return max_float(vec3_max_component(color), 0.0f) / coverage;
}

static bool shows_mostly_glare(const Vec4 *emitted, size_t count)
{
    float surfaces = 0.0f;
    float glaring = 0.0f;
    for (const Vec4 *pixel = emitted; pixel < emitted + count; pixel++) {
        surfaces += pixel->w;
        if (pixel->w > 0.0f && surface_radiance(vec4_xyz(*pixel), pixel->w) > GLARING_RADIANCE)
            glaring += pixel->w;
    }
    return glaring > SUBJECT_SHARE * surfaces;
}

static void tally_view(const Probe *probe, const Vec4 *emitted, const Vec4 *all, size_t count,
                       Tally *tally)
{
    const bool reads_emitters = shows_mostly_glare(emitted, count);
    for (size_t i = 0; i < count; i++) {
        const float coverage = all[i].w;
        if (coverage < LEAST_COVERAGE)
            continue;
        const float glow = surface_radiance(vec4_xyz(emitted[i]), coverage);
        const float reflected =
            surface_radiance(vec3_sub(vec4_xyz(all[i]), vec4_xyz(emitted[i])), coverage);
        const bool is_faint = glow > 0.0f && vec3_max_component(vec4_xyz(emitted[i])) <= 1.0f;
        /* An unlit surface looks like a label that reflects nothing. */
        if (is_faint && probe->compiled->has_unlit_material && reflected <= 1e-4f * glow)
            continue;
        tally->labels += is_faint && probe->has_labels;
        tally->radiances[tally->count++] = reads_emitters ? reflected + glow : reflected;
        tally->emitted += glow;
        tally->reflected += reflected;
    }
}

static size_t count_above(const Tally *tally, float radiance)
{
    size_t count = 0;
    for (size_t i = 0; i < tally->count; i++)
        count += tally->radiances[i] > radiance;
    return count;
}

/* Pixels in deep shade, such as those round a spot light's pool, are left out of the highlight. */
static float find_highlight(Tally *tally)
{
    sort_floats(tally->radiances, tally->count);
    const size_t last = tally->count - 1;
    const size_t lit = count_above(tally, 0.01f * tally->radiances[last - last / 100]);
    return tally->radiances[last - (size_t)((1.0 - HIGHLIGHT_SHARE) * (double)lit)];
}

static Reading read_tally(const Probe *probe, Tally *tally)
{
    const float count = (float)tally->count;
    const float highlight = find_highlight(tally);
    const bool shows_labels = (float)tally->labels > LABEL_SHARE * count;
    float lit_radiance = shows_labels ? LIT_RADIANCE_BESIDE_LABELS : LIT_RADIANCE;
    if (probe->compiler.scene->settings.render.meters_exposure && !shows_labels)
        lit_radiance = min_float(LIT_SHARE_OF_HIGHLIGHT * highlight, lit_radiance);
    return (Reading){
        .surface_pixels = tally->count,
        .highlight = highlight,
        .lit_share = (float)count_above(tally, lit_radiance) / count,
        .white_share = (float)count_above(tally, WHITE_RADIANCE) / count,
        .shows_labels = shows_labels,
        .mean_emitted = tally->emitted / count,
        .mean_reflected = tally->reflected / count,
    };
}

bool probe_read_split(const Probe *probe, const HelioCameraOptions *views, size_t split,
                      size_t count, Reading out[2])
{
    const uint32_t side = count == 1 ? LONE_VIEW_SIDE : JOINT_VIEW_SIDE;
    const HelioRenderOptions options = probe_options(probe, side);
    const bool may_glow = probe->brightest_emission > 0.0f || probe->compiled->has_unlit_material;
    Vec4 emitted[MOST_PIXELS] = {0};
    Vec4 all[MOST_PIXELS];
    if ((may_glow && !render_views(probe, options, views, count, 0, emitted)) ||
        !render_views(probe, options, views, count, PROBE_BOUNCES, all))
        return false;
    const size_t pixels = (size_t)options.width * options.height;
    for (int half = 0; half < 2; half++) {
        Tally tally = {.count = 0};
        for (size_t i = half ? split : 0; i < (half ? count : split); i++)
            tally_view(probe, emitted + i * pixels, all + i * pixels, pixels, &tally);
        out[half] = tally.count > 0 ? read_tally(probe, &tally) : (Reading){0};
    }
    return true;
}

bool probe_read(const Probe *probe, const HelioCameraOptions *views, size_t count, Reading *out)
{
    Reading readings[2] = {0};
    const bool ok = probe_read_split(probe, views, count, count, readings);
    *out = readings[0];
    return ok;
}
