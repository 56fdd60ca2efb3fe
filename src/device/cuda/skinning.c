#include "device/cuda/skinning.h"

#include "base/hash.h"
#include "device/cuda/cuda_device.h"
#include "device/cuda/skinning_kernels.h"

#define RIG_SHARE_DIVISOR 16 /* Rigs take at most this part of the GPU's memory. */
#define MOST_RIG_AGE ((uint64_t)2 * MOST_RIG_COPIES)

/* Costs in nanoseconds, as measured on an H100 and its host. */
#define HOST_VERTEX_COST 35.0
#define HOST_INFLUENCE_COST 5.0
#define HOST_SHIFT_COST 5.0
#define GPU_ROUND_TRIP_COST 25000.0
#define GPU_LAUNCH_COST 3000.0
#define GPU_BYTE_COST 0.03

/* Where things start in a rig's copy, in bytes. The work buffer has the same attributes, and then
 * which vertices are mirrored. */
typedef struct RigLayout {
    size_t normals, tangents, attribute_bytes; /* The positions come first. */
    size_t shifts;                             /* The influences come before these. */
    size_t size;
} RigLayout;

static size_t padded(size_t size)
{
    return (size + sizeof(Vec4) - 1) / sizeof(Vec4) * sizeof(Vec4);
}

static size_t influence_bytes(const PoseJob *job)
{
    return sizeof(Influence) * job->rig->influences_per_vertex * job->rest->vertex_count;
}

/* Colours and texture coordinates are left to the host. */
static size_t copied_shift_count(const PoseJob *job, const Morph *morph)
{
    const bool is_copied = morph->attribute <= MORPH_TANGENT &&
                           mesh_morphed_values(job->rest, morph->attribute).values;
    return is_copied ? morph->shifts.count : 0;
}

static RigLayout lay_out_rig(const PoseJob *job)
{
    const Mesh *rest = job->rest;
    RigLayout layout = {.normals = padded(rest->vertex_count * sizeof(Vec3))};
    layout.tangents = layout.normals + (rest->normals ? layout.normals : 0);
    layout.attribute_bytes =
        layout.tangents + (rest->tangents ? rest->vertex_count * sizeof(Vec4) : 0);
    layout.size = layout.shifts = layout.attribute_bytes + influence_bytes(job);
    for (size_t i = 0; i < job->rig->morphs.count; i++)
        layout.size += sizeof(Shift) * copied_shift_count(job, &job->rig->morphs.items[i]);
    return layout;
}

/* The vertices in a work buffer, on either side. */
static Skinning vertices_at(char *work, const PoseJob *job, const RigLayout *layout)
{
    return (Skinning){
        .positions = (Vec3 *)work,
        .normals = job->rest->normals ? (Vec3 *)(work + layout->normals) : NULL,
        .tangents = job->rest->tangents ? (Vec4 *)(work + layout->tangents) : NULL,
        .is_mirrored = (bool *)(work + layout->attribute_bytes),
    };
}

static bool is_quicker_here(const PoseJob *job, const RigLayout *layout)
{
    const double vertex_cost =
        HOST_VERTEX_COST + HOST_INFLUENCE_COST * job->rig->influences_per_vertex;
    double on_host = job->joints ? vertex_cost * job->rest->vertex_count : 0.0;
    double here = GPU_ROUND_TRIP_COST + GPU_BYTE_COST * (double)layout->attribute_bytes;
    for (size_t i = 0; i < job->rig->morphs.count; i++) {
        const size_t count = copied_shift_count(job, &job->rig->morphs.items[i]);
        if (job->weights[i] != 0.0 && count > 0) {
            on_host += HOST_SHIFT_COST * (double)count;
            here += GPU_LAUNCH_COST;
        }
    }
    return here * job->host_threads < on_host;
}

/* ---- The copies ---------------------------------------------------------------------------- */

static uint64_t key_of_job(const PoseJob *job)
{
    const Mesh *rest = job->rest;
    const uint64_t facts[] = {job->scene_serial,
                              rest->identity,
                              rest->revision,
                              rest->vertex_count,
                              (uintptr_t)rest->positions,
                              (uintptr_t)rest->normals,
                              (uintptr_t)rest->tangents,
                              (uintptr_t)job->rig->influences,
                              (uintptr_t)job->rig->morphs.items};
    return hash_bytes(0, facts, sizeof facts);
}

/* A single picture would not repay the upload, so a rig that is new is only noted, and gives NULL.
 */
static RigCopy *find_copy(Device *device, RigCopies *rigs, uint64_t key)
{
    RigCopy *found = NULL;
    RigCopy *oldest = rigs->copies;
    rigs->clock++;
    for (RigCopy *copy = rigs->copies; copy < rigs->copies + MOST_RIG_COPIES; copy++) {
        if (copy->last_use > 0 && copy->key == key)
            found = copy;
        else if (rigs->clock - copy->last_use > MOST_RIG_AGE)
            cuda_release(device, &copy->memory);
        oldest = copy->last_use < oldest->last_use ? copy : oldest;
    }
    if (found) {
        found->last_use = rigs->clock;
    } else {
        cuda_release(device, &oldest->memory);
        *oldest = (RigCopy){key, .last_use = rigs->clock};
    }
    return found;
}

static bool upload_rig(CudaDevice *gpu, const PoseJob *job, const RigLayout *layout, RigCopy *copy)
{
    Device *device = &gpu->base;
    size_t total = layout->size;
    for (int i = 0; i < MOST_RIG_COPIES; i++)
        total += gpu->rigs.copies[i].memory.size;
    if (total > device->info.memory_bytes / RIG_SHARE_DIVISOR ||
        !cuda_reserve(device, &copy->memory, layout->size, 0, NULL))
        return false;
    char *start = copy->memory.address;
    const size_t starts[] = {0, layout->normals, layout->tangents};
    bool ok = cuda_clear(device, start, layout->attribute_bytes, NULL) &&
              cuda_upload(device, start + layout->attribute_bytes, job->rig->influences,
                          influence_bytes(job), NULL);
    for (MorphAttribute attribute = 0; ok && attribute <= MORPH_TANGENT; attribute++) {
        const MorphedValues rest = mesh_morphed_values(job->rest, attribute);
        ok =
            !rest.values || cuda_upload(device, start + starts[attribute], rest.values,
                                        sizeof(float) * rest.width * job->rest->vertex_count, NULL);
    }
    Shift *shifts = (Shift *)(start + layout->shifts);
    for (size_t i = 0; ok && i < job->rig->morphs.count; i++) {
        const Morph *morph = &job->rig->morphs.items[i];
        const size_t count = copied_shift_count(job, morph);
        ok = cuda_upload(device, shifts, morph->shifts.items, count * sizeof *shifts, NULL);
        shifts += count;
    }
    if (!ok)
        cuda_release(device, &copy->memory);
    return ok;
}

/* ---- Posing -------------------------------------------------------------------------------- */

static bool reserve_pinned(RigCopies *rigs, size_t size)
{
    if (size <= rigs->pinned_size)
        return true;
    if (rigs->pinned)
        cudaFreeHost(rigs->pinned);
    const bool ok = cuda_check(cudaMallocHost((void **)&rigs->pinned, size), "skinning", NULL);
    rigs->pinned = ok ? rigs->pinned : NULL;
    rigs->pinned_size = ok ? size : 0;
    return ok;
}

/* Each morph is a launch of its own, since the order of the additions matters. */
static bool launch_morphs(CudaDevice *gpu, const PoseJob *job, const Skinning *work,
                          const Shift *shifts)
{
    const Mesh mesh = {
        .positions = work->positions, .normals = work->normals, .tangents = work->tangents};
    bool ok = true;
    for (size_t i = 0; ok && i < job->rig->morphs.count; i++) {
        const Morph *morph = &job->rig->morphs.items[i];
        MorphedValues attribute = mesh_morphed_values(&mesh, morph->attribute);
        uint32_t count = (uint32_t)copied_shift_count(job, morph);
        double weight = job->weights[i];
        void *arguments[] = {&attribute, (void *)&shifts, &count, &weight};
        ok = weight == 0.0 ||
             cuda_launch(gpu, gpu_skinning.morph, count, DEFAULT_BLOCK_THREADS, arguments, NULL);
        shifts += count;
    }
    return ok;
}

static bool launch_skin(CudaDevice *gpu, const PoseJob *job, Skinning work,
                        const Influence *influences)
{
    DeviceMemory *joints = &gpu->rigs.joints;
    if (!cuda_store(&gpu->base, joints, job->joints, job->rig->joint_count * sizeof(Transform),
                    NULL))
        return false;
    work.influences = influences;
    work.joints = joints->address;
    work.influences_per_vertex = job->rig->influences_per_vertex;
    work.origin = job->origin;
    uint32_t count = job->rest->vertex_count;
    void *arguments[] = {&work, &count};
    return cuda_launch(gpu, gpu_skinning.skin, count, DEFAULT_BLOCK_THREADS, arguments, NULL);
}

static bool copy_bytes_on_stream(const CudaDevice *gpu, void *to, const void *from, size_t size,
                                 enum cudaMemcpyKind kind)
{
    return cuda_check(cudaMemcpyAsync(to, from, size, kind, gpu->stream), "skinning", NULL);
}

static bool pose(CudaDevice *gpu, const PoseJob *job, const RigLayout *layout, Skinning *out)
{
    RigCopies *rigs = &gpu->rigs;
    RigCopy *copy = find_copy(&gpu->base, rigs, key_of_job(job));
    const size_t size = layout->attribute_bytes + (job->joints ? job->rest->vertex_count : 0);
    if (!copy || (!copy->memory.address && !upload_rig(gpu, job, layout, copy)) ||
        !cuda_reserve(&gpu->base, &rigs->work, size, 0, NULL) || !reserve_pinned(rigs, size))
        return false;
    const char *rest = copy->memory.address;
    const Skinning work = vertices_at(rigs->work.address, job, layout);
    *out = vertices_at(rigs->pinned, job, layout);
    return copy_bytes_on_stream(gpu, rigs->work.address, rest, layout->attribute_bytes,
                                cudaMemcpyDeviceToDevice) &&
           launch_morphs(gpu, job, &work, (const Shift *)(rest + layout->shifts)) &&
           (!job->joints ||
            launch_skin(gpu, job, work, (const Influence *)(rest + layout->attribute_bytes))) &&
           copy_bytes_on_stream(gpu, rigs->pinned, rigs->work.address, size,
                                cudaMemcpyDeviceToHost) &&
           cuda_wait(gpu, "skinning", NULL);
}

/* A GPU that is short of memory leaves the work to the host. One that has failed says so when it is
 * next used. */
bool cuda_pose(Device *device, const PoseJob *job, Skinning *out)
{
    const RigLayout layout = lay_out_rig(job);
    return is_quicker_here(job, &layout) && cuda_enter(device, NULL) &&
           cuda_leave(pose((CudaDevice *)device, job, &layout, out));
}

void cuda_release_rigs(Device *device, RigCopies *rigs)
{
    for (int i = 0; i < MOST_RIG_COPIES; i++)
        cuda_release(device, &rigs->copies[i].memory);
    cuda_release(device, &rigs->work);
    cuda_release(device, &rigs->joints);
    if (rigs->pinned)
        cudaFreeHost(rigs->pinned);
}
