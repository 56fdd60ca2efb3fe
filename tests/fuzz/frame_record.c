/* Any record of frames must read, and give each frame a possible count and whole settings. */
#include "frame_record.h"
#include "fuzz/fuzz.h"

void fuzz_frame_record(FuzzInput input)
{
    const HelioFrameRange frames = {.first = 1, .last = 3};
    FrameRecord record;
    HelioError error;
    REQUIRE(frame_record_read(&record, input.path, frames, &error));
    for (uint32_t frame = frames.first; frame <= frames.last; frame++) {
        const FrameEntry entry = frame_record_get(&record, frame);
        const FrameSettings settings = frame_record_settings(&record, entry.settings);
        REQUIRE(entry.samples <= HELIO_MAX_SAMPLES && !settings.picture == !settings.finish);
        HelioSettingText name;
        helio_identities_differ(settings.picture, settings.finish, &name);
    }
    frame_record_free(&record);
}
