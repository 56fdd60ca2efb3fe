/* Every setting, declared once. After changing a row, run scripts/sync_settings.py.
 *
 * A setting that is missing from a stored identity is taken to have its default. So a new row's
 * default must keep the old picture, unless PICTURE_REVISION is raised with it, as it was for
 * culling and others. A SAMPLES or OUTPUT row's default must never change. */
#include "settings/settings.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#define LARGEST_COORDINATE 1e15 /* Its square fits a float. */
#define LARGEST_RADIANCE 1e30
#define LAST_FRAME 99999

#define AT(member) offsetof(HelioSceneSettings, member)
#define MEMBERS(first, count) HELIO_SETTING_MEMBER(HelioSceneSettings, first, count)
#define MEMBER(member) MEMBERS(member, 1)
#define RANGE(least, most) .low = (least), .high = (most)
#define ANY_COORDINATE RANGE(-LARGEST_COORDINATE, LARGEST_COORDINATE)

/* Short names for the flags. */
enum {
    SAMPLES = HELIO_SETTING_SAMPLES,
    OUTPUT = HELIO_SETTING_OUTPUT,
    MACHINE = HELIO_SETTING_MACHINE,
    PATH = HELIO_SETTING_PATH,
    ABOVE = HELIO_SETTING_ABOVE,
    BELOW = HELIO_SETTING_BELOW,
    BARE = HELIO_SETTING_BARE,
    POSE = HELIO_SETTING_POSE,
    SLIDER = HELIO_SETTING_SLIDER,
};

static bool is_ascending(const double *numbers)
{
    return numbers[0] <= numbers[1];
}

static const HelioSetting table[] = {
    {"resolution", "WxH", HELIO_GROUP_PICTURE, MEMBERS(render.width, 2), .preset = "1280x720",
     RANGE(1, HELIO_MAX_IMAGE_SIDE), .clears = AT(takes_camera_shape), .flags = SAMPLES,
     .alias = "-d",
     .help =
         "The size in pixels. Without it, a glTF camera's own shape is fitted within the default."},
    {"spp", "N", HELIO_GROUP_PICTURE, MEMBER(render.samples), .preset = "128",
     RANGE(1, HELIO_MAX_SAMPLES), .flags = OUTPUT, .help = "Samples for each pixel."},
    {"time-limit", "SECONDS", HELIO_GROUP_PICTURE, MEMBER(render.time_limit), RANGE(0, INFINITY),
     .flags = OUTPUT | ABOVE,
     .help = "Stop sampling after this long, if --spp is not reached first. It is for each frame."},
    {"noise", "T", HELIO_GROUP_PICTURE, MEMBER(render.cleaning.noise), RANGE(0, LARGEST_RADIANCE),
     .flags = SAMPLES,
     .help = "Stop a pixel before --spp once its standard error is under T x (its value + 0.1). "
             "Try 0.02."},
    {"max-bounces", "N", HELIO_GROUP_PICTURE, MEMBER(render.max_bounces), .preset = "64",
     RANGE(0, HELIO_MAX_BOUNCES), .flags = SAMPLES,
     .help = "Scattering events in a path: 0 shows emitters, 1 is direct light."},
    {"free-refractions", "N", HELIO_GROUP_PICTURE, MEMBER(render.free_refractions), .preset = "0",
     RANGE(0, 16), .flags = SAMPLES,
     .help = "A path's first N passages through glass do not count toward --max-bounces, so that "
             "glass stays clear with few bounces."},
    {"seed", "N", HELIO_GROUP_PICTURE, MEMBER(render.seed), .preset = "0", .flags = SAMPLES,
     .help = "Chooses the random numbers. One seed always gives one picture."},
    {"filter", "blackman-harris|box", HELIO_GROUP_PICTURE, MEMBER(render.filter),
     .preset = "blackman-harris", .flags = SAMPLES, .help = "The pixel filter."},
    {"integrator", "path|whitted|normals", HELIO_GROUP_PICTURE, MEMBER(render.integrator),
     .preset = "path", .flags = SAMPLES, .changes = CHANGE_LIGHTS,
     .help = "Global illumination, Phong shading with reflections, or normals as colours."},

    {"scene", "INDEX|NAME", HELIO_GROUP_MODEL, MEMBER(load.scene), .flags = OUTPUT,
     .help = "One of a glTF file's scenes, in place of its default."},
    {"animation", "INDEX|NAME|none", HELIO_GROUP_MODEL, MEMBER(load.animation), .flags = OUTPUT,
     .help = "The one glTF animation to play. Without it, the first plays, and any others that "
             "move other things."},
    {"variant", "INDEX|NAME", HELIO_GROUP_MODEL, MEMBER(load.variant), .flags = OUTPUT,
     .help = "One of a glTF file's material variants."},
    {"point-radius", "R", HELIO_GROUP_MODEL, MEMBER(load.point_radius),
     RANGE(0, LARGEST_COORDINATE), .flags = OUTPUT,
     .help = "The radius of points and lines, in the model's units. Without it, or with 0, points "
             "are sized from their neighbours."},
    {"asset-root", "DIR", HELIO_GROUP_MODEL, MEMBER(load.asset_root), .flags = PATH,
     .help = "Let the scene read any file under this folder, and no other."},

    {"device", "auto|cpu|cuda[:N]", HELIO_GROUP_DEVICE, HELIO_TYPE_DEVICE, AT(render.device.index),
     .count = 1, .kind = AT(render.device.kind), .preset = "auto", .flags = MACHINE,
     .help = "Where to render. auto takes the first GPU that works, or else the CPU. A batch takes "
             "every GPU, unless cuda:N names one."},
    {"threads", "N", HELIO_GROUP_DEVICE, MEMBER(render.device.thread_count),
     RANGE(1, HELIO_MAX_THREADS), .flags = MACHINE,
     .help = "CPU threads. Without it, one for each core that the process may use."},
    {"block", "XxY", HELIO_GROUP_DEVICE, MEMBERS(render.device.block[0], 2),
     RANGE(1, HELIO_MAX_BLOCK_THREADS), .flags = MACHINE, .alias = "-b",
     .help = "The CUDA block: X times Y threads, rounded up to whole warps, and down to "
             "the most that a kernel can run."},
    {"unified-film", NULL, HELIO_GROUP_DEVICE, MEMBER(render.device.unified_film), .preset = "off",
     .flags = MACHINE, .alias = "-u", .help = "Keep the film in CUDA unified memory."},

    {"camera", "INDEX|NAME", HELIO_GROUP_VIEWPOINT, MEMBER(render.camera.name), .flags = SAMPLES,
     .help = "One of the scene's cameras, counted from 0. A scene with none is framed whole."},
    {"eye", "X,Y,Z", HELIO_GROUP_VIEWPOINT, MEMBERS(render.camera.eye[0], 3), ANY_COORDINATE,
     .given = AT(render.camera.has_eye), .flags = SAMPLES | POSE, .help = "The camera's position."},
    {"look-at", "X,Y,Z", HELIO_GROUP_VIEWPOINT, MEMBERS(render.camera.look_at[0], 3),
     ANY_COORDINATE, .given = AT(render.camera.has_look_at), .flags = SAMPLES | POSE,
     .help = "The point in the middle of the picture."},
    {"up", "X,Y,Z", HELIO_GROUP_VIEWPOINT, MEMBERS(render.camera.up[0], 3), ANY_COORDINATE,
     .given = AT(render.camera.has_up), .flags = SAMPLES | POSE,
     .help = "The direction that is up in the picture."},
    {"ortho-height", "H", HELIO_GROUP_VIEWPOINT, MEMBER(render.camera.orthographic_height),
     RANGE(0, LARGEST_COORDINATE), .flags = SAMPLES | POSE | ABOVE,
     .help = "In place of --fov: a parallel view, this tall in scene units."},

    {"fov", "DEG", HELIO_GROUP_LENS, MEMBER(render.camera.fov_degrees), RANGE(0, 180),
     .flags = SAMPLES | POSE | ABOVE | BELOW, .help = "The full vertical field of view."},
    {"aperture", "RADIUS", HELIO_GROUP_LENS, MEMBER(render.camera.aperture), .unset = -1,
     RANGE(0, LARGEST_COORDINATE), .flags = SAMPLES | SLIDER,
     .help = "The lens radius in scene units. 0 is a pinhole."},
    {"focus-distance", "D", HELIO_GROUP_LENS, MEMBER(render.camera.focus_distance),
     RANGE(0, LARGEST_COORDINATE), .flags = SAMPLES | SLIDER | ABOVE,
     .help = "To the plane in focus, along the view axis."},
    {"time", "SECONDS", HELIO_GROUP_LENS, MEMBER(render.time), .preset = "0", ANY_COORDINATE,
     .clears = AT(frames.given), .flags = SAMPLES, .changes = CHANGE_TIME,
     .help = "When the shutter opens."},
    {"shutter", "SECONDS", HELIO_GROUP_LENS, MEMBER(render.shutter), .preset = "0",
     RANGE(0, LARGEST_COORDINATE), .flags = SAMPLES, .changes = CHANGE_TIME,
     .help = "How long the shutter stays open. Whatever moves meanwhile is blurred."},

    {"frames", "A:B", HELIO_GROUP_SEQUENCE, MEMBERS(frames.first, 2), .given = AT(frames.given),
     RANGE(0, LAST_FRAME), .accepts = is_ascending, .flags = OUTPUT,
     .noun = "A:B, with A no more than B and both",
     .help = "Render frames A to B inclusive. Frame 7 of out.png is out.0007.png."},
    {"fps", "N", HELIO_GROUP_SEQUENCE, MEMBER(frames_per_second), .preset = "24", RANGE(0, 1e12),
     .flags = OUTPUT | ABOVE, .help = "Frames a second: frame N is at time N / fps."},
    {"temporal", NULL, HELIO_GROUP_SEQUENCE, MEMBER(temporal), .preset = "off", .flags = OUTPUT,
     .help = "Average each of --frames with what the frames before showed of the same surfaces."},

    {"up-axis", "auto|x|y|z", HELIO_GROUP_WORLD, MEMBER(render.world.up_axis), .preset = "auto",
     .flags = SAMPLES, .changes = CHANGE_OBJECTS | CHANGE_LIGHTS,
     .help = "The scene's axis that points up. Its coordinates stay as they are, and the framing, "
             "the environment and the ground turn. auto is z for STL, 3DS and 3MF, the file's own "
             "for FBX and COLLADA, and otherwise y."},
    {"env", "auto|studio|none|R,G,B|FILE", HELIO_GROUP_WORLD,
     MEMBERS(render.world.environment_color[0], 3), .kind = AT(render.world.environment),
     .path = AT(render.world.environment_path), .preset = "auto", RANGE(0, LARGEST_RADIANCE),
     .flags = SAMPLES | PATH,
     .noun = "auto, studio, none, a file, '#rrggbb' or R,G,B, three numbers",
     .help = "The light all around. FILE is an equirectangular image or a cube map. auto is the "
             "studio, unless the scene's own lights light it."},
    {"env-strength", "K", HELIO_GROUP_WORLD, MEMBER(render.world.environment_strength),
     .preset = "1", RANGE(0, LARGEST_RADIANCE), .flags = SAMPLES | SLIDER,
     .help = "Multiplies the environment's light."},
    {"env-rotation", "DEG", HELIO_GROUP_WORLD, MEMBER(render.world.environment_rotation_degrees),
     .preset = "0", RANGE(-1e12, 1e12), .flags = SAMPLES | SLIDER,
     .help = "Turns the environment about the up axis, anticlockwise from above."},
    {"background", "env|transparent|R,G,B", HELIO_GROUP_WORLD,
     MEMBERS(render.world.background_color[0], 3), .kind = AT(render.world.background),
     .preset = "env", RANGE(0, LARGEST_RADIANCE), .flags = SAMPLES,
     .noun = "'#rrggbb', env, transparent or R,G,B, three numbers",
     .help = "What the camera sees where it sees no surface. An 8-bit picture shows a colour "
             "exactly. Any colour may be linear R,G,B, or '#rrggbb' or '#rgb' in sRGB."},
    {"ground", NULL, HELIO_GROUP_WORLD, MEMBER(render.world.ground), .preset = "off",
     .flags = SAMPLES, .changes = CHANGE_POSES,
     .help = "Stand the scene on an unseen floor that catches its shadow."},
    {"clay", "R,G,B", HELIO_GROUP_WORLD, MEMBERS(render.world.clay_color[0], 3), RANGE(0, 1),
     .given = AT(render.world.clay), .flags = SAMPLES, .changes = CHANGE_MATERIALS | CHANGE_OBJECTS,
     .noun = "'#rrggbb' or R,G,B, three numbers",
     .help = "Make every surface flat-shaded Lambert, except glass, which stays clear."},

    {"tonemap", "neutral|agx|aces|reinhard|none|filmic", HELIO_GROUP_FINISH,
     MEMBER(finish.tone_mapper), .preset = "neutral", .flags = OUTPUT,
     .help =
         "The tone curve. neutral is Khronos PBR Neutral, and filmic is like Blender's Filmic."},
    {"exposure", "EV", HELIO_GROUP_FINISH, MEMBER(finish.exposure), .preset = "0", RANGE(-100, 100),
     .clears = AT(render.meters_exposure), .flags = OUTPUT,
     .help = "Brighten by this many stops, before the tone curve. Without it, a model whose own "
             "lights would leave the picture white or black is metered."},
    {"gamma", "srgb|G", HELIO_GROUP_FINISH, MEMBER(finish.gamma), .preset = "srgb", RANGE(0.1, 10),
     .flags = OUTPUT, .noun = "srgb or a number",
     .help = "The transfer curve, after the tone curve. 1 is linear."},
    {"denoise", "off|oidn|builtin|on", HELIO_GROUP_FINISH, MEMBER(render.cleaning.denoiser),
     .preset = "off", .flags = OUTPUT | BARE, .noun = "oidn or builtin, or else on or off",
     .help = "Denoise with Open Image Denoise or the built-in network. Alone or on, it means the "
             "built-in one."},
    {"radiance-cache", NULL, HELIO_GROUP_FINISH, MEMBER(render.cleaning.radiance_cache),
     .preset = "off", .flags = SAMPLES,
     .help = "End paths early in a cache of light: quicker and less noisy, but slightly biased."},
    {"clamp", "X", HELIO_GROUP_FINISH, MEMBER(render.cleaning.clamp), RANGE(0, LARGEST_RADIANCE),
     .flags = SAMPLES,
     .help = "Against fireflies: no scattered light adds more than X to a sample. It darkens."},
    {"passes", "LIST", HELIO_GROUP_FINISH, HELIO_TYPE_PASSES, AT(passes), .count = 1,
     .flags = OUTPUT, .help = "Also write these passes."},
    {"pass-format", "exr|png|npy", HELIO_GROUP_FINISH, MEMBER(pass_files.format), .preset = "exr",
     .flags = OUTPUT,
     .help = "The files that passes go in. exr and npy are exact. png is the smallest, and "
             "records the scale of its whole numbers."},
    {"max-depth", "D", HELIO_GROUP_FINISH, MEMBER(pass_files.max_depth),
     RANGE(0, LARGEST_COORDINATE), .flags = OUTPUT | ABOVE,
     .help = "The depth or distance that 65535 stands for in a PNG pass. A greater one is an "
             "error. Without it, a scale that fits is chosen."},
    {"flow-interval", "SECONDS", HELIO_GROUP_FINISH, MEMBER(render.flow_interval), .unset = -1,
     RANGE(0, LARGEST_COORDINATE), .flags = OUTPUT, .changes = CHANGE_TIME,
     .help = "How far ahead the flow pass looks. Without it, one frame, which is 1 / fps."},

    {"checkpoint", "FILE", HELIO_GROUP_CHECKPOINT, MEMBER(render.checkpoint.path), .flags = PATH,
     .help = "Keep the samples in this file, and go on from it if it exists."},
    {"checkpoint-interval", "SECONDS", HELIO_GROUP_CHECKPOINT,
     MEMBER(render.checkpoint.interval_seconds), RANGE(0, INFINITY), .flags = ABOVE,
     .help = "How often the checkpoint is written. Without it, once a minute."},

    {"accel", "bvh|aabb|none", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.accel),
     .preset = "bvh", .changes = CHANGE_BVH,
     .help = "Find hits with a BVH, with one box for each object, or by testing everything."},
    {"spatial-splits", "auto|on|off", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.spatial_splits), .preset = "auto", .changes = CHANGE_BVH,
     .help = "A slower BVH build for faster rays. auto weighs the samples."},
    {"bvh-builder", "auto|host|device", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.bvh_builder), .preset = "auto", .changes = CHANGE_BVH,
     .help =
         "Where a GPU's BVHs are built. The GPU builds sooner, and the host's trees are quicker "
         "to trace. auto weighs the work ahead."},
    {"isa", "auto|portable|avx2|avx512", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.device.instruction_set), .preset = "auto", .flags = MACHINE,
     .help = "The CPU's vector instructions. auto takes the widest."},
    {"schedule", "auto|megakernel|wavefront", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.schedule), .preset = "auto",
     .help = "On a GPU, one kernel for whole paths or one for each stage. auto is wavefront if "
             "compaction or material-sort is set."},
    {"compaction", "auto|on|off", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.compaction),
     .preset = "auto", .help = "Drop finished paths between the wavefront's bounces."},
    {"material-sort", "auto|on|off", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.material_sort), .preset = "auto",
     .help = "Group the wavefront's hits by material before shading them."},
    {"first-bounce-cache", "on|off", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.first_bounce_cache), .preset = "off",
     .help = "Trace each camera ray once. Needs antialias=off, a pinhole and no motion."},
    {"light-sampling", "tree|power|off", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.light_sampling), .preset = "tree", .flags = SAMPLES,
     .changes = CHANGE_LIGHTS,
     .help = "Aim rays at the lights that matter most nearby, at lights by their power, or only at "
             "those that no ray could hit."},
    {"light-samples", "N", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.light_samples),
     .preset = "8", RANGE(1, HELIO_MAX_LIGHT_SAMPLES), .flags = SAMPLES, .changes = CHANGE_LIGHTS,
     .help = "The Whitted integrator's shadow rays to each light that has a radius, and to the "
             "emissive objects together."},
    {"lobe", "phong|blinn|microfacet", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.lobe),
     .preset = "phong", .flags = SAMPLES, .changes = CHANGE_MATERIALS,
     .help = "The model of glossy materials in course scenes."},
    {"roulette", "on|off", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.roulette),
     .preset = "on", .flags = SAMPLES, .help = "End dim paths at random, without bias."},
    {"antialias", "on|off", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.antialias),
     .preset = "on", .flags = SAMPLES, .help = "Spread a pixel's samples over its filter."},
    {"culling", "on|off", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.culling), .preset = "on",
     .flags = SAMPLES, .help = "Let the camera see through the backs of single-sided materials."},
    {"glass-alpha", "on|off", HELIO_GROUP_TECHNIQUES, MEMBER(render.techniques.glass_alpha),
     .preset = "on", .flags = SAMPLES,
     .help = "Show --background through glass. With off, glass is opaque, shows the environment "
             "and casts a full shadow on the ground."},
    {"deformation-blur", "on|off", HELIO_GROUP_TECHNIQUES,
     MEMBER(render.techniques.deformation_blur), .preset = "on", .flags = SAMPLES,
     .changes = CHANGE_TIME,
     .help = "Let --shutter blur skins, morphs and point, spot and directional lights. With off, "
             "they stay as they are when it opens, which is quicker."},

    {"fx", "F", MEMBER(render.camera.focal[0]), RANGE(1e-3, 1e12), .flags = SAMPLES,
     .help = "The horizontal focal length, in pixels."},
    {"fy", "F", MEMBER(render.camera.focal[1]), RANGE(1e-3, 1e12), .flags = SAMPLES,
     .help = "The vertical focal length, in pixels."},
    {"cx", "C", MEMBER(render.camera.centre[0]), RANGE(-1e9, 1e9), .flags = SAMPLES,
     .help = "The principal point, in pixels from the left."},
    {"cy", "C", MEMBER(render.camera.centre[1]), RANGE(-1e9, 1e9), .flags = SAMPLES,
     .help = "The principal point, in pixels from the top."},
    {"frames-whole-animation", NULL, MEMBER(render.camera.frames_whole_animation), .preset = "off",
     .flags = SAMPLES, .help = "An automatic camera holds a model's whole animation."},
    {"fades-shadow", NULL, MEMBER(render.camera.fades_shadow), .preset = "off", .flags = OUTPUT,
     .help = "Fade the ground's shadow out before the picture's edges."},
    {"ignores-punctual-lights", NULL, MEMBER(render.world.ignores_punctual_lights), .preset = "off",
     .flags = SAMPLES, .changes = CHANGE_LIGHTS,
     .help = "Leave out point, spot and directional lights."},
    {"meters-exposure", NULL, MEMBER(render.meters_exposure), .preset = "off", .flags = OUTPUT,
     .help = "Find the exposure that keeps the picture from being white or black."},
    {"keeps-alpha", NULL, MEMBER(finish.keeps_alpha), .preset = "off", .flags = OUTPUT,
     .help = "Give a PNG an alpha channel even when it is opaque all over."},
    {0},
};

const HelioSetting *helio_settings(void)
{
    return table;
}

const HelioSetting *helio_setting_find(const char *name)
{
    for (const HelioSetting *setting = table; name && setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

static HelioSceneSettings defaults;

static void parse_defaults(void)
{
    for (const HelioSetting *setting = table; setting->name; setting++)
        if (setting->type != HELIO_TYPE_TEXT || setting->preset)
            helio_setting_parse(setting, &defaults, setting->preset ? setting->preset : "unset",
                                NULL);
}

HelioSceneSettings helio_settings_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_defaults);
    return defaults;
}

double helio_flow_interval(const HelioSceneSettings *settings)
{
    if (!settings)
        return 0.0;
    const double own = settings->render.flow_interval;
    const bool wants_flow = settings->passes >> HELIO_PASS_FLOW & 1U;
    return wants_flow && own < 0.0 ? 1.0 / settings->frames_per_second : own;
}

HelioRenderOptions helio_render_options_default(void)
{
    return helio_settings_default().render;
}
