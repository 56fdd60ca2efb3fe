#include "shared_options.h"

const Option model_options[] = {
    {"--scene", "INDEX|NAME", &value_text, FIELD(load.scene),
     .help = "One of a glTF file's scenes, in place of its default."},
    {"--animation", "INDEX|NAME|none", &value_text, FIELD(load.animation),
     .help =
         "The one glTF animation to play. Without it, the first plays, and any others that move "
         "other things."},
    {"--variant", "INDEX|NAME", &value_text, FIELD(load.variant),
     .help = "One of a glTF file's material variants."},
    {0},
};

const Option picture_options[] = {
    {"--resolution", "WxH", &value_size, FIELD(settings.render), .preset = "1280x720",
     RANGE(1, HELIO_MAX_IMAGE_SIDE), .help = "The size in pixels."},
    {"-d", "W H", &value_size_words, FIELD(settings.render), RANGE(1, HELIO_MAX_IMAGE_SIDE),
     .help = "The same as --resolution."},
    {"--spp", "N", &value_count, RENDER(samples), .preset = "128", RANGE(1, HELIO_MAX_SAMPLES),
     .help = "Samples for each pixel."},
    {"--time-limit", "SECONDS", &value_double, RENDER(time_limit), RANGE(0.001, 1e9),
     .help = "Stop sampling after this long, if --spp is not reached first. It is for each frame."},
    {"--noise", "T", &value_float, RENDER(cleaning.noise), RANGE(0, 1000),
     .help = "Stop a pixel before --spp once its standard error is under T x (its value + 0.1). "
             "Try 0.02."},
    {"--max-bounces", "N", &value_count, RENDER(max_bounces), .preset = "64",
     RANGE(0, HELIO_MAX_BOUNCES),
     .help = "Scattering events in a path: 0 shows emitters, 1 is direct light."},
    {"--seed", "N", &value_seed, RENDER(seed), .preset = "0",
     .help = "Chooses the random numbers. One seed always gives one picture."},
    {"--filter", "blackman-harris|box", &value_choice, RENDER(filter), .preset = "blackman-harris",
     .help = "The pixel filter."},
    {"--integrator", "path|whitted|normals", &value_choice, RENDER(integrator), .preset = "path",
     .help = "Global illumination, Phong shading with reflections, or normals as colours."},
    {0},
};

const Option device_options[] = {
    {"--device", "auto|cpu|cuda[:N]", &value_device, RENDER(device), .preset = "auto",
     .help = "Where to render. auto takes the first GPU that works, or else the CPU."},
    {"--threads", "N", &value_count, RENDER(device.thread_count), RANGE(1, HELIO_MAX_THREADS),
     .help = "CPU threads. Without it, one for each core that the process may use."},
    {"-b", "X Y", &value_block, RENDER(device.block), RANGE(1, HELIO_MAX_BLOCK_THREADS),
     .help = "The CUDA block: X times Y threads, rounded up to whole warps."},
    {"-u", NULL, &value_flag, RENDER(device.unified_film),
     .help = "Keep the film in CUDA unified memory."},
    {0},
};

const Option pose_options[] = {
    {"--camera", "INDEX|NAME", &value_text, RENDER(camera.name),
     .help = "One of the scene's cameras, counted from 0. A scene with none is framed whole."},
    {"--eye", "X,Y,Z", &value_point, RENDER(camera.eye), RANGE(-HUGE_VALUE, HUGE_VALUE),
     .flag = RENDER(camera.has_eye), .help = "The camera's position."},
    {"--look-at", "X,Y,Z", &value_point, RENDER(camera.look_at), RANGE(-HUGE_VALUE, HUGE_VALUE),
     .flag = RENDER(camera.has_look_at), .help = "The point in the middle of the picture."},
    {"--up", "X,Y,Z", &value_point, RENDER(camera.up), RANGE(-HUGE_VALUE, HUGE_VALUE),
     .flag = RENDER(camera.has_up), .help = "The direction that is up in the picture."},
    {"--ortho-height", "H", &value_double, RENDER(camera.orthographic_height),
     RANGE(1 / HUGE_VALUE, HUGE_VALUE),
     .help = "In place of --fov: a parallel view, this tall in scene units."},
    {0},
};

const Option lens_options[] = {
    {"--fov", "DEG", &value_double, RENDER(camera.fov_degrees), RANGE(0.001, 179.9),
     .help = "The full vertical field of view."},
    {"--aperture", "RADIUS", &value_double, RENDER(camera.aperture), RANGE(0, HUGE_VALUE),
     .help = "The lens radius in scene units. 0 is a pinhole."},
    {"--focus-distance", "D", &value_double, RENDER(camera.focus_distance),
     RANGE(1 / HUGE_VALUE, HUGE_VALUE), .help = "To the sharp plane, along the view axis."},
    {"--time", "SECONDS", &value_double, RENDER(time), RANGE(-HUGE_VALUE, HUGE_VALUE),
     .flag = FIELD(time_given), .help = "When the shutter opens."},
    {"--shutter", "SECONDS", &value_double, RENDER(shutter), .preset = "0", RANGE(0, HUGE_VALUE),
     .help = "How long it stays open. Whatever moves meanwhile is blurred."},
    {0},
};

const Option world_options[] = {
    {"--env", "auto|studio|none|FILE|R,G,B", &value_environment, RENDER(world), .preset = "auto",
     RANGE(0, HUGE_VALUE),
     .help = "The light all around. FILE is an equirectangular image. auto is the studio, unless "
             "the scene's own lights light its camera's view."},
    {"--env-strength", "K", &value_float, RENDER(world.environment_strength), .preset = "1",
     RANGE(0, HUGE_VALUE), .help = "Multiplies that light."},
    {"--env-rotation", "DEG", &value_float, RENDER(world.environment_rotation_degrees),
     .preset = "0", RANGE(-1e6, 1e6), .help = "Turns it about +Y, anticlockwise from above."},
    {"--background", "env|transparent|R,G,B", &value_background, RENDER(world), .preset = "env",
     RANGE(0, HUGE_VALUE), .help = "What the camera sees where it sees no surface."},
    {"--ground", NULL, &value_flag, RENDER(world.ground),
     .help = "Stand the scene on an unseen floor that catches its shadow."},
    {"--clay", "R,G,B", &value_color, RENDER(world.clay_color), RANGE(0, 1),
     .flag = RENDER(world.clay), .help = "Make every surface opaque, flat-shaded Lambert."},
    {0},
};

const Option finish_options[] = {
    {"--tonemap", "neutral|agx|aces|reinhard|none", &value_choice,
     FIELD(settings.finish.tone_mapper), .preset = "neutral",
     .help = "The tone curve. neutral is Khronos PBR Neutral."},
    {"--exposure", "EV", &value_float, FIELD(settings.finish.exposure), .preset = "0",
     RANGE(-100, 100), .flag = FIELD(exposure_given),
     .help = "Brighten by this many stops, before the tone curve. Without it, a glTF file whose "
             "lights would leave the picture white or black is metered."},
    {"--gamma", "srgb|G", &value_gamma, FIELD(settings.finish.gamma), .preset = "srgb",
     RANGE(0.1, 10), .help = "The transfer curve, after the tone curve. 1 is linear."},
    {"--denoise", "[=oidn|builtin]", &value_denoiser, RENDER(cleaning.denoiser),
     .help = "Denoise with Open Image Denoise or the built-in filter. Alone, it takes the first "
             "that is present."},
    {"--radiance-cache", NULL, &value_flag, RENDER(cleaning.radiance_cache),
     .help = "End paths early in a cache of light: quicker and less noisy, but slightly biased."},
    {"--clamp", "X", &value_float, RENDER(cleaning.clamp), RANGE(0, HUGE_VALUE),
     .help = "Against fireflies: no scattered light adds more than X to a sample. It darkens."},
    {0},
};

const Option pass_options[] = {
    {"--passes", "LIST", &value_passes, FIELD(passes),
     .help = "Also write these, with commas between: albedo, normal, camera-normal, depth, "
             "distance, position, id."},
    {0},
};

const Option checkpoint_options[] = {
    {"--checkpoint", "FILE", &value_text, RENDER(checkpoint.path),
     .help = "Keep the samples in this file, and go on from it if it exists."},
    {"--checkpoint-interval", "SECONDS", &value_double, RENDER(checkpoint.interval_seconds),
     .preset = "60", RANGE(0.001, 1e9), .help = "How often the checkpoint is written."},
    {0},
};

const Option technique_keys[] = {
    {"accel", "bvh|aabb|none", &value_choice, RENDER(techniques.accel), .preset = "bvh",
     .help = "Find hits with a tree, with one box for each object, or by testing everything."},
    {"spatial-splits", "auto|on|off", &value_choice, RENDER(techniques.spatial_splits),
     .preset = "auto", .help = "A slower tree build for faster rays. auto weighs the samples."},
    {"isa", "auto|portable|avx2|avx512", &value_choice, RENDER(device.instruction_set),
     .preset = "auto", .help = "The CPU's vector instructions. auto takes the widest."},
    {"schedule", "auto|megakernel|wavefront", &value_choice, RENDER(techniques.schedule),
     .preset = "auto",
     .help = "On a GPU, one kernel for whole paths or one for each stage. auto is wavefront if "
             "either of the next two is set."},
    {"compaction", "auto|on|off", &value_choice, RENDER(techniques.compaction), .preset = "auto",
     .help = "Drop finished paths between the wavefront's bounces."},
    {"material-sort", "auto|on|off", &value_choice, RENDER(techniques.material_sort),
     .preset = "auto", .help = "Group the wavefront's hits by material before shading them."},
    {"first-bounce-cache", "on|off", &value_on_off, RENDER(techniques.first_bounce_cache),
     .preset = "off",
     .help = "Trace each camera ray once. Needs antialias=off, a pinhole and no motion."},
    {"light-sampling", "tree|power|off", &value_choice, RENDER(techniques.light_sampling),
     .preset = "tree",
     .help = "Aim rays at the lights that matter most nearby, at lights by their power, or only at "
             "those that no ray could hit."},
    {"light-samples", "N", &value_count, RENDER(techniques.light_samples), .preset = "8",
     RANGE(1, HELIO_MAX_LIGHT_SAMPLES),
     .help = "The Whitted integrator's shadow rays to each light that has a radius, and to the "
             "emissive objects together."},
    {"lobe", "phong|blinn|microfacet", &value_choice, RENDER(techniques.lobe), .preset = "phong",
     .help = "The model of glossy materials in course scenes."},
    {"roulette", "on|off", &value_on_off, RENDER(techniques.roulette), .preset = "on",
     .help = "End dim paths at random, without bias."},
    {"antialias", "on|off", &value_on_off, RENDER(techniques.antialias), .preset = "on",
     .help = "Spread a pixel's samples over its filter."},
    {0},
};
