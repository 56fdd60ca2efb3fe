#include "encoders.h"

#include "pass_ranges.h"
#include "stats.h"
#include "thumbnails.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_QUEUE_LENGTH = 16,
    QUEUE_SIZE = MAX_DEVICES * ENCODERS_A_DEVICE,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_room, has_output;
    Output outputs[QUEUE_SIZE];
    size_t added, taken, most_waiting;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER,
           .has_room = PTHREAD_COND_INITIALIZER,
           .has_output = PTHREAD_COND_INITIALIZER};

void work_release(Work *work)
{
    if (atomic_fetch_sub(&work->holders, 1) > 1)
        return;
    work->result.write_seconds = 1e-6 * (double)work->write_microseconds;
    message_send(&work->result);
    shoot_free(&work->shoot);
    free(work);
}

void encoders_add(Output output)
{
    output.work->holders++;
    pthread_mutex_lock(&queue.lock);
    while (queue.added - queue.taken == queue.most_waiting)
        pthread_cond_wait(&queue.has_room, &queue.lock);
    queue.outputs[queue.added++ % QUEUE_SIZE] = output;
    pthread_cond_signal(&queue.has_output);
    pthread_mutex_unlock(&queue.lock);
}

static Output take_output(void)
{
    pthread_mutex_lock(&queue.lock);
    while (queue.added == queue.taken)
        pthread_cond_wait(&queue.has_output, &queue.lock);
    const Output output = queue.outputs[queue.taken++ % QUEUE_SIZE];
    pthread_cond_signal(&queue.has_room);
    pthread_mutex_unlock(&queue.lock);
    return output;
}

static bool write_picture(const Output *output, const char *path, HelioError *error)
{
    Shot shot;
    if (!shoot_take(&output->work->shoot, output->view, &shot, error))
        return false;
    HelioFinishOptions finish = shot.request.settings.finish;
    finish.keeps_alpha = true; /* Loaders of datasets expect every picture to have four channels. */
    return helio_image_write(&output->picture, path, &finish, error) &&
           thumbnail_write(&output->work->shoot, output->view, &output->picture, &finish,
                           output->work->order.folder.text, error);
}

static bool write_output(const Output *output, HelioError *error)
{
    const Work *work = output->work;
    const HelioPath path = path_join(
        work->order.folder.text, helio_views_picture_name(&work->shoot.views, output->view).text);
    if (output->picture.pixels)
        return write_picture(output, path.text, error);
    const HelioPass pass = output->pass.pass;
    const HelioPassFormat format = work->shoot.plan->request->settings.pass_files.format;
    return helio_pass_write_in_range(&output->pass,
                                     helio_pass_path_as(path.text, pass, format).text,
                                     pass_range(&work->shoot, pass), error);
}

static void *run_encoder(void *unused)
{
    (void)unused;
    for (;;) {
        Output output = take_output();
        const double start = stats_seconds();
        /* The loader has written to this folder already, so a failure here is the disk's fault and
         * ends the run. */
        Message message = {MESSAGE_PROGRESS, .job = output.work->order.job};
        if (!write_output(&output, &message.error))
            message.kind = MESSAGE_FATAL;
        message_send(&message);
        helio_image_free(&output.picture);
        helio_pass_free(&output.pass);
        output.work->write_microseconds += (uint64_t)(1e6 * (stats_seconds() - start));
        work_release(output.work);
    }
    return NULL;
}

bool encoders_start(uint32_t count, HelioError *error)
{
    queue.most_waiting = count > LEAST_QUEUE_LENGTH ? count : LEAST_QUEUE_LENGTH;
    for (uint32_t i = 0; i < count; i++) {
        pthread_t thread;
        const int failure = pthread_create(&thread, NULL, run_encoder, NULL);
        if (failure)
            return fail(error, HELIO_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(failure));
    }
    return true;
}
