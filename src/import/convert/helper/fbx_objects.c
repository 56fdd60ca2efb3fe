/* Changes to an FBX file's objects and connections, where assimp would lose or confuse them. What
 * it does not read is copied to properties of models and materials, which it hands on. */
#include "import/convert/helper/conversion.h"
#include "import/convert/helper/fbx_records.h"

#define PROPERTY_VALUE 4 /* After its name, type, label and flags. */
#define MAX_NAME 900     /* assimp's strings hold 1024 bytes. */

/* A connection to an object from a part of it, such as a model's geometry. */
typedef struct Link {
    FbxRecord *record;
    struct FbxObject *part;
} Link;

typedef struct FbxObject {
    FbxRecord *record;
    uint64_t id;
    Bytes subclass;
    ARRAY(Link) links;
    bool is_shown;         /* Whether a model has taken this geometry. */
    ARRAY(double) weights; /* At rest, of a geometry's blend shapes. */
} FbxObject;

typedef struct Mender {
    Document *document;
    FbxFile file;
    FbxRecord *object_list, *link_list;
    ARRAY(FbxObject) objects;
    Map indices;     /* From an ID to `objects`. */
    Map model_names; /* A set. */
    Map copies;      /* From the IDs of a geometry and its materials to the ID to show. */
    uint64_t last_new_id;
    size_t copy_budget; /* In bytes. */
} Mender;

static FbxObject *find_object(const Mender *mender, uint64_t id)
{
    const size_t *index = map_find_bytes(&mender->indices, (const char *)&id, sizeof id);
    return index ? &mender->objects.items[*index] : NULL;
}

static void index_objects(Mender *mender)
{
    const FbxFile *file = &mender->file;
    for (FbxRecord *record = mender->object_list->first; record; record = record->next) {
        const uint64_t id = fbx_value(file, record, 0).id;
        require_memory(
            map_set_bytes(&mender->indices, (const char *)&id, sizeof id, mender->objects.count));
        push(&mender->objects,
             (FbxObject){.record = record, .id = id, .subclass = fbx_value(file, record, 2).text});
    }
    for (FbxRecord *record = mender->link_list->first; record; record = record->next) {
        FbxObject *part = find_object(mender, fbx_value(file, record, 1).id);
        FbxObject *owner = find_object(mender, fbx_value(file, record, 2).id);
        if (part && owner)
            push(&owner->links, (Link){record, part});
    }
}

static bool is_a(const FbxObject *object, const char *kind)
{
    return fbx_is(object->record->name, kind);
}

static double property_or(const Mender *mender, const FbxObject *object, const char *name,
                          double fallback)
{
    const FbxRecord *list = fbx_child(object->record, "Properties70");
    for (const FbxRecord *entry = list ? list->first : NULL; entry; entry = entry->next) {
        if (fbx_is(fbx_value(&mender->file, entry, 0).text, name))
            return fbx_value(&mender->file, entry, PROPERTY_VALUE).number;
    }
    return fallback;
}

static void add_property(Mender *mender, const FbxObject *object, const char *name, double number)
{
    if (!isfinite(number))
        return;
    FbxRecord *list = fbx_child(object->record, "Properties70");
    list = list ? list : fbx_add(object->record, "Properties70");
    fbx_set_values(&mender->file, fbx_add(list, "P"),
                   (FbxValue[]){fbx_text(name),
                                fbx_text("double"),
                                fbx_text(""),
                                fbx_text(""),
                                {'D', .number = number},
                                {0}});
}

static void set_link(Mender *mender, FbxRecord *record, uint64_t part, uint64_t owner)
{
    fbx_set_values(&mender->file, record,
                   (FbxValue[]){fbx_text("OO"), {'L', .id = part}, {'L', .id = owner}, {0}});
}

static void remove_link(Mender *mender, const Link *link)
{
    link->record->is_removed = mender->file.is_changed = true;
}

static void set_identity(Mender *mender, FbxRecord *record, uint64_t id, Bytes name, Bytes subclass)
{
    fbx_set_values(
        &mender->file, record,
        (FbxValue[]){{'L', .id = id}, {'S', .text = name}, {'S', .text = subclass}, {0}});
}

/* assimp knows bones and the targets of curves only by name. A name is "Model::Arm" in text, and
 * "Arm\0\1Model" in binary. */
static void make_name_unique(Mender *mender, const FbxObject *model)
{
    const Bytes name = fbx_value(&mender->file, model->record, 1).text;
    const char *text = (const char *)name.data;
    if (!text || name.size > MAX_NAME)
        return;
    if (!map_find_bytes(&mender->model_names, text, name.size)) {
        require_memory(map_set_bytes(&mender->model_names, text, name.size, 0));
        return;
    }
    char unique[MAX_NAME + 32];
    const size_t stem = strnlen(text, name.size);
    const size_t size =
        (size_t)snprintf(unique, sizeof unique, "%.*s#%zu", (int)stem, text, (size_t)model->id);
    memcpy(unique + size, text + stem, name.size - stem);
    set_identity(mender, model->record, model->id,
                 (Bytes){(uint8_t *)unique, size + name.size - stem}, model->subclass);
}

/* Keeps only a channel's last shape, which is the one at its full weight. False if it has none. */
static bool keep_full_shape(Mender *mender, const FbxObject *channel)
{
    const Link *kept = NULL;
    for (size_t i = 0; i < channel->links.count; i++) {
        const FbxObject *shape = channel->links.items[i].part;
        const FbxRecord *steps = fbx_child(shape->record, "Vertices");
        if (!fbx_is(shape->subclass, "Shape") || !steps)
            continue;
        if (!fbx_child(shape->record, "Normals")) /* assimp would drop the shape. */
            fbx_add_zeros(&mender->file, shape->record, "Normals", steps);
        if (kept) {
            remove_link(mender, kept);
            document_warn(mender->document, "skipped the in-between shapes of its blend shapes");
        }
        kept = &channel->links.items[i];
    }
    return kept != NULL;
}

/* assimp numbers a mesh's shapes, but its curves number the channels of one deformer. The two agree
 * once there is one deformer, and each channel has one shape. */
static void merge_blend_shapes(Mender *mender, FbxObject *geometry)
{
    const FbxObject *first = NULL;
    for (size_t i = 0; i < geometry->links.count; i++) {
        const FbxObject *deformer = geometry->links.items[i].part;
        if (!fbx_is(deformer->subclass, "BlendShape"))
            continue;
        first = first ? first : deformer;
        for (size_t which = 0; which < deformer->links.count; which++) {
            const Link *link = &deformer->links.items[which];
            const bool has_shape = keep_full_shape(mender, link->part);
            if (!has_shape || deformer != first)
                remove_link(mender, link);
            if (!has_shape)
                continue;
            if (deformer != first)
                set_link(mender, fbx_add(mender->link_list, "C"), link->part->id, first->id);
            const FbxRecord *percent = fbx_child(link->part->record, "DeformPercent");
            push(&geometry->weights, property_or(mender, link->part, "DeformPercent",
                                                 fbx_value(&mender->file, percent, 0).number) /
                                         100.0);
        }
    }
}

/* Gives the copy's ID, or the geometry's own if the copies would take too long to read. */
static uint64_t copy_geometry(Mender *mender, const FbxObject *geometry)
{
    if (geometry->record->size > mender->copy_budget) {
        document_warn(mender->document,
                      "too many instances have materials of their own, so some take those of the "
                      "first; export it without instances");
        return geometry->id;
    }
    mender->copy_budget -= geometry->record->size;
    while (find_object(mender, ++mender->last_new_id))
        continue;
    FbxRecord *copy = fbx_add(mender->object_list, "Geometry");
    copy->first = geometry->record->first;
    copy->has_list = true;
    set_identity(mender, copy, mender->last_new_id,
                 fbx_value(&mender->file, geometry->record, 1).text, geometry->subclass);
    for (size_t i = 0; i < geometry->links.count; i++)
        set_link(mender, fbx_add(mender->link_list, "C"), geometry->links.items[i].part->id,
                 mender->last_new_id);
    return mender->last_new_id;
}

/* assimp gives every instance of a geometry the materials of the first, so each list of materials
 * gets a geometry of its own. */
static void separate_instance(Mender *mender, const FbxObject *model, const Link *link)
{
    FbxObject *geometry = link->part;
    ARRAY(uint64_t) ids = {0};
    push(&ids, geometry->id);
    for (size_t i = 0; i < model->links.count; i++) {
        if (is_a(model->links.items[i].part, "Material"))
            push(&ids, model->links.items[i].part->id);
    }
    const size_t size = ids.count * sizeof *ids.items;
    const size_t *known = map_find_bytes(&mender->copies, (const char *)ids.items, size);
    uint64_t id = known ? *known : geometry->id;
    if (!known && geometry->is_shown)
        id = copy_geometry(mender, geometry);
    geometry->is_shown = true;
    require_memory(map_set_bytes(&mender->copies, (const char *)ids.items, size, id));
    if (id != geometry->id)
        set_link(mender, link->record, id, model->id);
    array_free(&ids);
}

static void mend_model(Mender *mender, const FbxObject *model)
{
    make_name_unique(mender, model);
    for (size_t i = 0; i < model->links.count; i++) {
        const FbxObject *part = model->links.items[i].part;
        if (is_a(part, "Geometry"))
            separate_instance(mender, model, &model->links.items[i]);
        for (size_t shape = 0; shape < part->weights.count; shape++) {
            char name[64];
            snprintf(name, sizeof name, FBX_WEIGHT_FORMAT, shape);
            if (part->weights.items[shape] != 0.0)
                add_property(mender, model, name, part->weights.items[shape]);
        }
        if (is_a(part, "NodeAttribute") &&
            property_or(mender, part, "CameraProjectionType", 0.0) == 1.0)
            add_property(mender, model, FBX_ZOOM, property_or(mender, part, "OrthoZoom", 1.0));
    }
}

static void mend_material(Mender *mender, const FbxObject *material)
{
    for (size_t i = 0; i < material->links.count; i++) {
        const FbxObject *texture = material->links.items[i].part;
        if (is_a(texture, "LayeredTexture") && texture->links.count > 1)
            document_warn(mender->document, "only the first layer of a layered texture is drawn");
        const FbxRecord *record = fbx_child(texture->record, "RelativeFilename");
        const Bytes path = fbx_value(&mender->file, record, 0).text;
        for (int axis = 0; path.data && path.size <= MAX_NAME && axis < 2; axis++) {
            char name[MAX_NAME + 32];
            snprintf(name, sizeof name, FBX_CLAMP_FORMAT, axis, (int)path.size,
                     (const char *)path.data);
            if (property_or(mender, texture, axis == 0 ? "WrapModeU" : "WrapModeV", 0.0) == 1.0)
                add_property(mender, material, name, 1.0);
        }
    }
}

/* Damage is left for assimp to report. */
Bytes fbx_mend_objects(Document *document, Bytes model)
{
    /* The helper's limits on time and memory follow from the size of the file as it was. */
    Mender mender = {.document = document, .copy_budget = (1U << 20) + 4 * model.size};
    if (!fbx_parse(model, &mender.file))
        return model;
    mender.object_list = fbx_child(&mender.file.root, "Objects");
    mender.link_list = fbx_child(&mender.file.root, "Connections");
    if (!mender.object_list || !mender.link_list)
        return model;
    index_objects(&mender);
    for (size_t i = 0; i < mender.objects.count; i++) {
        if (is_a(&mender.objects.items[i], "Geometry"))
            merge_blend_shapes(&mender, &mender.objects.items[i]);
    }
    for (size_t i = 0; i < mender.objects.count; i++) {
        const FbxObject *object = &mender.objects.items[i];
        if (is_a(object, "Model"))
            mend_model(&mender, object);
        else if (is_a(object, "Material"))
            mend_material(&mender, object);
    }
    return mender.file.is_changed ? fbx_write(&mender.file) : model;
}
