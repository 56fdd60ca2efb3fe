#include "compile/meshes.h"

#include "base/hash.h"
#include "compile/baking.h"
#include "compile/vertex_steps.h"

/* What a copy replaces is looked for among this many of the scene's unused ones, in their order. */
#define LOOK_AHEAD 8U

typedef struct MeshPass {
    const Compiler *compiler;
    MeshList *meshes;
    Assets *assets;
    Retained *retained;
    size_t next_old; /* In the retained meshes. */
} MeshPass;

static MeshForm *form_of(const MeshPass *pass, const MeshCopy *copy)
{
    return &pass->meshes->forms.items[copy->form];
}

/* A hash of all that a copy is made from, but for where its vertices are. */
static uint64_t topology_of(const MeshPass *pass, const MeshCopy *copy)
{
    const MeshForm *form = form_of(pass, copy);
    const uint64_t facts[] = {form->mesh->is_rewound ? form->key : form->identity,
                              form->mesh->triangle_count,
                              form->tangent_set,
                              form->has_tangents,
                              form->has_colors,
                              form->step_count,
                              mesh_is_smooth(pass->compiler, form->mesh),
                              transform_determinant(&copy->transform) < 0.0,
                              copy->darkness};
    return hash_bytes(0, facts, sizeof facts);
}

static uint64_t key_of(const MeshPass *pass, const MeshCopy *copy)
{
    const uint64_t topology = topology_of(pass, copy);
    return hash_bytes(hash_bytes(form_of(pass, copy)->key, &topology, sizeof topology),
                      &copy->transform, sizeof copy->transform);
}

/* ---- Tangents ------------------------------------------------------------------------------ */

static uint64_t tangents_key(const MeshForm *form)
{
    return hash_bytes(form->key, &form->tangent_set, sizeof form->tangent_set);
}

static bool needs_new_tangents(const MeshForm *form)
{
    return form->is_needed && form->tangent_set != NO_NEW_TANGENTS;
}

static void prepare_form_task(void *context, size_t index)
{
    MeshForm *form = (MeshForm *)context + index;
    if (needs_new_tangents(form) && !form->generated.sources)
        tangents_generate(form->mesh, form->tangent_set, &form->generated);
    form->vertex_count =
        needs_new_tangents(form) ? form->generated.vertex_count : form->mesh->vertex_count;
}

/* New tangents split vertices, so the vertices are counted only once the tangents are made. */
static bool prepare_forms(const MeshPass *pass)
{
    MeshForm *forms = pass->meshes->forms.items;
    const size_t count = pass->meshes->forms.count;
    KeptTangentsList *kept = &pass->retained->tangents;
    size_t to_make = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = needs_new_tangents(&forms[i]) ? tangents_key(&forms[i]) : 0;
        for (size_t k = 0; key && k < kept->count && !forms[i].generated.sources; k++) {
            if (kept->items[k].key == key) {
                forms[i].generated = kept->items[k].mesh;
                kept->items[k] = (KeptTangents){0};
            }
        }
        to_make += key && !forms[i].generated.sources;
    }
    kept_tangents_free(kept);
    pool_for_small(pass->compiler->pool, count, to_make > 1 ? 1 : count, prepare_form_task, forms);
    bool ok = true;
    for (size_t i = 0; i < count; i++)
        ok &= forms[i].vertex_count > 0; /* A mesh with triangles has vertices. */
    return ok || error_out_of_memory(pass->compiler->error);
}

/* Without the memory to list them, they are only made again. */
static void keep_tangents(const MeshPass *pass)
{
    for (size_t i = 0; i < pass->meshes->forms.count; i++) {
        MeshForm *form = &pass->meshes->forms.items[i];
        if (form->generated.sources &&
            array_push(&pass->retained->tangents,
                       (KeptTangents){tangents_key(form), form->generated}))
            form->generated = (TangentMesh){0};
    }
}

void kept_tangents_free(KeptTangentsList *tangents)
{
    for (size_t i = 0; i < tangents->count; i++)
        tangent_mesh_free(&tangents->items[i].mesh);
    array_free(tangents);
}

/* ---- Room for new copies ------------------------------------------------------------------- */

static bool add_attributes(const MeshPass *pass, const MeshForm *form)
{
    size_t more_uv_sets = MAX_UV_SETS - 1;
    while (more_uv_sets > 0 && !form->mesh->uvs[more_uv_sets])
        more_uv_sets--;
    SharedArrays *arrays = &pass->assets->geometry.arrays;
    HelioError *error = pass->compiler->error;
    return shared_add_attribute(arrays, SHARED_TANGENTS, form->has_tangents * sizeof(Vec4),
                                error) &&
           shared_add_attribute(arrays, SHARED_COLORS, form->has_colors * sizeof(Vec4), error) &&
           shared_add_attribute(arrays, SHARED_MORE_UVS, more_uv_sets * sizeof(Vec2), error);
}

/* The copy that the scene last had of this mesh, if nothing uses it now. Writing the new one in its
 * place lets a BVH be refitted. */
static StoreItem *find_replaced(MeshPass *pass, const MeshCopy *copy)
{
    const StoreLinks *old = &pass->retained->meshes;
    const uint64_t topology = topology_of(pass, copy);
    uint32_t unused = 0;
    for (size_t i = pass->next_old; i < old->count && unused < LOOK_AHEAD; i++) {
        StoreItem *item = store_follow(pass->assets, old->items[i]);
        if (!item || store_is_in_use(pass->assets, item)) {
            pass->next_old += i == pass->next_old;
        } else if (item->mesh.topology == topology &&
                   item->spans[SHARED_VERTICES].count == form_of(pass, copy)->vertex_count) {
            return item;
        } else {
            unused++;
        }
    }
    return NULL;
}

/* Gives the copy the room of the one that it replaces, if there is one. */
static bool add_item(MeshPass *pass, MeshCopy *copy)
{
    const uint64_t key = key_of(pass, copy);
    if ((copy->item = store_find(pass->assets, key))) /* An earlier copy is the same. */
        return true;
    HelioError *error = pass->compiler->error;
    StoreItem *old = find_replaced(pass, copy);
    copy->item =
        old ? store_succeed(pass->assets, old, key, error) : store_add(pass->assets, key, error);
    if (!copy->item)
        return false;
    copy->item->mesh = (StoredMesh){.topology = topology_of(pass, copy)};
    copy->needs_vertices = true;
    copy->needs_triangles = !old || copy->darkness || needs_new_tangents(form_of(pass, copy));
    return true;
}

static bool take_room(const MeshPass *pass)
{
    static const size_t sizes[] = {
        [SHARED_VERTICES] = sizeof(KernelVertex),
        [SHARED_TRIANGLES] = sizeof(KernelTriangle),
        [SHARED_VERTEX_STEPS] = sizeof(KernelStep),
    };
    SharedArrays *arrays = &pass->assets->geometry.arrays;
    HelioError *error = pass->compiler->error;
    bool ok = true;
    for (SharedArrayName name = 0; ok && name < COUNT_OF(sizes); name++) {
        /* The first round only counts, so that the array moves once. */
        size_t total = 0;
        for (int takes = 0; ok && takes < 2; takes++) {
            for (size_t i = 0; ok && i < pass->meshes->copies.count; i++) {
                const MeshCopy *copy = &pass->meshes->copies.items[i];
                const MeshForm *form = form_of(pass, copy);
                Span *span = &copy->item->spans[name];
                if (!copy->needs_vertices || span->count > 0)
                    continue;
                const size_t counts[] = {
                    form->vertex_count, form->mesh->triangle_count,
                    form->at_rest ? (size_t)form->vertex_count * form->step_count : 0};
                total += counts[name];
                ok = !takes || shared_take(arrays, name, sizes[name], counts[name], span, error);
            }
            ok = ok && (takes || shared_reserve(arrays, name, sizes[name], total, error));
        }
    }
    return ok;
}

static bool add_missing_copies(MeshPass *pass)
{
    MeshList *meshes = pass->meshes;
    bool ok = store_check_thawed(pass->assets, pass->compiler->error) && prepare_forms(pass);
    for (size_t i = 0; ok && i < meshes->forms.count; i++)
        ok = !meshes->forms.items[i].is_needed || add_attributes(pass, &meshes->forms.items[i]);
    for (size_t i = 0; ok && i < meshes->copies.count; i++)
        ok = meshes->copies.items[i].item || add_item(pass, &meshes->copies.items[i]);
    SharedArrays *arrays = &pass->assets->geometry.arrays;
    ok = ok && take_room(pass) && bake_copies(pass->compiler, meshes, arrays) &&
         vertex_steps_write(pass->compiler, meshes, arrays);
    for (size_t i = 0; !ok && i < meshes->copies.count; i++) {
        if (meshes->copies.items[i].needs_vertices)
            store_drop(&pass->assets->geometry, meshes->copies.items[i].item);
    }
    if (ok && pass->retained->meshes.count > 0)
        keep_tangents(pass);
    return ok;
}

bool meshes_store(const Compiler *compiler, MeshList *meshes, CompiledScene *out)
{
    MeshPass pass = {compiler, meshes, out->assets, .retained = &out->retained};
    vertex_steps_limit(meshes);
    bool lacks_any = false;
    for (size_t i = 0; i < meshes->copies.count; i++) {
        MeshCopy *copy = &meshes->copies.items[i];
        copy->item = store_use(out->assets, store_find(out->assets, key_of(&pass, copy)));
        form_of(&pass, copy)->is_needed |= !copy->item;
        lacks_any |= !copy->item;
        copy->triangles_before = (uint32_t)meshes->triangle_count;
        meshes->triangle_count += form_of(&pass, copy)->mesh->triangle_count;
    }
    StoreLinks *links = &out->retained.meshes;
    if (!array_reserve(links, meshes->copies.count))
        return error_out_of_memory(compiler->error);
    if (lacks_any && !add_missing_copies(&pass))
        return false;
    for (links->count = 0; links->count < meshes->copies.count; links->count++)
        links->items[links->count] = store_link(meshes->copies.items[links->count].item);
    return true;
}

void meshes_free(MeshList *meshes)
{
    for (size_t i = 0; i < meshes->forms.count; i++)
        tangent_mesh_free(&meshes->forms.items[i].generated);
    array_free(&meshes->forms);
    array_free(&meshes->copies);
}
