#include "frame_record.h"

#include "json_output.h"
#include "paths.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL /* So that libxxhash is not needed at run time. */
#include <xxhash.h>

#define LINE_START "{\"frame"

/* Of a line, which may hold the names of a camera, a scene, an animation and a variant. */
#define LONGEST_LINE (4 << 20)

typedef struct HashText {
    char text[17];
} HashText;

static HashText hash_as_text(uint64_t hash)
{
    HashText out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, hash);
    return out;
}

/* ---- Reading ------------------------------------------------------------------------------- */

bool frame_record_recognises(FILE *file)
{
    char start[sizeof LINE_START - 1];
    const size_t size = fread(start, 1, sizeof start, file);
    return memcmp(start, LINE_START, size) == 0;
}

static void take_line(FrameRecord *record, json_t *line)
{
    json_int_t frame = 0;
    json_int_t samples = 0;
    int is_temporary = 0;
    const char *key = NULL;
    const char *outputs = NULL;
    if (json_unpack(line, "{ss}", "frame_settings", &key) == 0)
        json_object_set(record->settings, key, line);
    else if (json_unpack(line, "{sI sb sI ss ss}", "frame", &frame, "temporary", &is_temporary,
                         "spp", &samples, "settings", &key, "outputs", &outputs) == 0 &&
             frame >= record->frames.first && frame <= record->frames.last && samples >= 0 &&
             samples <= HELIO_MAX_SAMPLES)
        record->entries[frame - record->frames.first] = (FrameEntry){
            is_temporary, (uint32_t)samples, strtoull(key, NULL, 16), strtoull(outputs, NULL, 16)};
}

static bool read_lines(FrameRecord *record, FILE *file, HelioError *error)
{
    char *text = malloc(LONGEST_LINE);
    if (!text)
        return fail_out_of_memory(error);
    while (fgets(text, LONGEST_LINE, file)) {
        json_t *line = json_loads(text, 0, NULL);
        take_line(record, line);
        json_decref(line);
        record->ends_within_line = !strchr(text, '\n');
    }
    free(text);
    return !ferror(file) || fail(error, HELIO_IO_ERROR, "%s: cannot read", record->path.text);
}

bool frame_record_read(FrameRecord *record, const char *path, HelioFrameRange frames,
                       HelioError *error)
{
    *record = (FrameRecord){
        .path = path_format("%s", path),
        .frames = frames,
        .entries = calloc(frames.last - frames.first + 1, sizeof(FrameEntry)),
        .settings = json_object(),
    };
    if (!record->entries || !record->settings)
        return fail_out_of_memory(error);
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ||
               fail(error, HELIO_IO_ERROR, "%s: cannot open: %s", path, strerror(errno));
    const bool ok = read_lines(record, file, error);
    fclose(file);
    return ok;
}

void frame_record_free(FrameRecord *record)
{
    free(record->entries);
    json_decref(record->settings);
}

FrameEntry frame_record_get(const FrameRecord *record, uint32_t frame)
{
    return record->entries[frame - record->frames.first];
}

FrameSettings frame_record_settings(const FrameRecord *record, uint64_t key)
{
    FrameSettings settings;
    json_t *line = json_object_get(record->settings, hash_as_text(key).text);
    return json_unpack(line, "{ss ss}", "picture", &settings.picture, "finish", &settings.finish)
               ? (FrameSettings){0}
               : settings;
}

/* ---- Writing ------------------------------------------------------------------------------- */

/* Takes the line, which is NULL if memory ran out. The stream's buffer makes it one write. */
static void append(FrameRecord *record, json_t *line)
{
    FILE *file = line && !record->has_failed ? fopen(record->path.text, "ae") : NULL;
    bool ok = file && (!record->ends_within_line || fputc('\n', file) != EOF) &&
              json_dumpf(line, file, JSON_COMPACT) == 0 && fputc('\n', file) != EOF;
    ok = file && fclose(file) == 0 && ok;
    if (!ok && !record->has_failed)
        report_line(REPORT_WARNING, "%s: cannot write: %s; further checkpoints are all kept",
                    record->path.text, strerror(errno));
    record->has_failed = !ok;
    record->ends_within_line = false;
    json_decref(line);
}

void frame_record_set(FrameRecord *record, uint32_t frame, FrameEntry entry)
{
    FrameEntry *known = &record->entries[frame - record->frames.first];
    if (known->is_temporary != entry.is_temporary || known->samples != entry.samples ||
        known->settings != entry.settings || known->outputs != entry.outputs)
        append(record, json_pack("{sI sb sI ss ss}", "frame", (json_int_t)frame, "temporary",
                                 entry.is_temporary, "spp", (json_int_t)entry.samples, "settings",
                                 hash_as_text(entry.settings).text, "outputs",
                                 hash_as_text(entry.outputs).text));
    *known = entry;
}

uint64_t frame_record_add_settings(FrameRecord *record, FrameSettings settings)
{
    const uint64_t key =
        XXH3_64bits_withSeed(settings.finish, strlen(settings.finish),
                             XXH3_64bits(settings.picture, strlen(settings.picture)));
    if (frame_record_settings(record, key).picture)
        return key;
    json_t *line = json_pack("{ss ss ss}", "frame_settings", hash_as_text(key).text, "picture",
                             settings.picture, "finish", settings.finish);
    take_line(record, line);
    append(record, line);
    return key;
}
