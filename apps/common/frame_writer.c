#include "frame_writer.h"

#include "report.h"

static void *write_frame(void *argument)
{
    PendingFrame *frame = argument;
    render_files_write(&frame->request, &frame->images, &frame->error);
    return NULL;
}

/* Reports each frame that has been written, and waits until at most `most` are still pending. */
static bool collect(FrameWriter *writer, uint32_t most)
{
    const double start = stats_seconds();
    for (; writer->finished < writer->started; writer->finished++) {
        PendingFrame *frame = &writer->frames[writer->finished % MAX_PENDING_FRAMES];
        const bool must_wait = writer->started - writer->finished > most;
        if ((must_wait ? pthread_join : pthread_tryjoin_np)(frame->thread, NULL) != 0)
            break;
        if (frame->error.status == HELIO_OK)
            render_files_report(&frame->request, &frame->images);
        else if (writer->error.status == HELIO_OK)
            writer->error = frame->error;
        frame_images_free(&frame->images);
    }
    writer->waited_seconds += stats_seconds() - start;
    return writer->error.status == HELIO_OK;
}

bool frame_writer_add(FrameWriter *writer, const Request *request, FrameImages images)
{
    const uint32_t asked = request->settings.render.device.thread_count;
    const uint32_t threads = ((asked ? asked : helio_available_cores()) + 1) / 2;
    bool ok = collect(writer, (threads < MAX_PENDING_FRAMES ? threads : MAX_PENDING_FRAMES) - 1);
    PendingFrame *frame = &writer->frames[writer->started % MAX_PENDING_FRAMES];
    *frame = (PendingFrame){.request = *request, .images = images};
    ok = ok && (pthread_create(&frame->thread, NULL, write_frame, frame) == 0 ||
                fail(&writer->error, HELIO_OUT_OF_MEMORY, "cannot start a thread to write files"));
    writer->started += ok;
    if (!ok)
        frame_images_free(&frame->images);
    return ok;
}

bool frame_writer_poll(FrameWriter *writer)
{
    return collect(writer, MAX_PENDING_FRAMES);
}

bool frame_writer_finish(FrameWriter *writer)
{
    return collect(writer, 0);
}
