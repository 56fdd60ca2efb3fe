/* The resources and the build of a 3MF file. */
#include "import/convert/helper/three_mf.h"
#include "heliograph.h"

#include <stdio.h>

#define KEY_SIZE 1100

/* An object, as a component or an item of the build places it. */
typedef struct Use {
    const char *part;
    uint32_t id;
    Transform transform;
} Use;

typedef ARRAY(Use) Uses;

/* An object, a texture, or a group of properties. */
typedef struct Resource {
    uint32_t mesh;     /* An object's, or NO_INDEX. */
    uint32_t material; /* That of a texture, or of a group of colours or UVs. */
    Uses components;
    size_t first_property, property_count;
    bool is_unsupported;
} Resource;

typedef struct Reader {
    Document *document;
    Package package;
    const char *root, *part;
    Map read_parts, resource_indices;
    ARRAY(Resource) resources; /* The last is the one being read. */
    ARRAY(Property) properties;
    Uses build;
    double unit;                /* In metres. */
    uint32_t bare_materials[2]; /* Without and with vertex colours, or NO_INDEX. */
    /* Of the object being read. */
    TriangleMesh mesh;
    uint32_t object_group, object_property;
    bool is_modifier;
} Reader;

static double read_number(const XmlElement *element, const char *name)
{
    const char *text = xml_attribute(element, name);
    char *end = NULL;
    const double number = text ? strtod(text, &end) : NAN;
    if (!(fabs(number) < 1e30) || end == text || end[strspn(end, " ")] != '\0')
        xml_fail(element, name, "is not a number");
    return number;
}

static uint32_t index_or(const XmlElement *element, const char *name, uint32_t fallback)
{
    if (!xml_attribute(element, name))
        return fallback;
    const double number = read_number(element, name);
    if (number < 0.0 || number > INT32_MAX || number != floor(number))
        xml_fail(element, name, "is not an index");
    return (uint32_t)number;
}

static Resource *find_resource(const Reader *reader, const char *part, uint32_t id)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%u %s", id, part);
    const size_t *index = map_find(&reader->resource_indices, key);
    return index ? &reader->resources.items[*index] : NULL;
}

static Resource *current(const Reader *reader)
{
    return &reader->resources.items[reader->resources.count - 1];
}

static void start_resource(Reader *reader, const XmlElement *element)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%u %s", index_or(element, "id", NO_INDEX), reader->part);
    require_memory(map_set(&reader->resource_indices, key, reader->resources.count));
    push(&reader->resources, (Resource){.mesh = NO_INDEX,
                                        .material = NO_INDEX,
                                        .first_property = reader->properties.count});
}

static uint32_t bare_material(Reader *reader, bool has_colors)
{
    uint32_t *index = &reader->bare_materials[has_colors];
    if (*index == NO_INDEX)
        *index =
            json_append(reader->document->root, "materials", material_for_bare_faces(has_colors));
    return *index;
}

static void add_property(Reader *reader, Property property)
{
    push(&reader->properties, property);
    current(reader)->property_count++;
}

static void read_unit(Reader *reader, const XmlElement *element)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1.0}};
    const char *name = xml_attribute(element, "unit");
    for (size_t i = 0; name && reader->part == reader->root && i < COUNT_OF(units); i++)
        reader->unit = strcmp(name, units[i].name) == 0 ? units[i].metres : reader->unit;
}

/* "#RRGGBB" or "#RRGGBBAA", in sRGB. */
static Vec4 read_color(const XmlElement *element, const char *name)
{
    const char *text = xml_attribute(element, name);
    const size_t digits = text && *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits != 6 && digits != 8)
        xml_fail(element, name, "is not a colour");
    const unsigned long number = strtoul(text + 1, NULL, 16);
    const unsigned long bytes = digits == 6 ? number << 8 | 0xff : number;
    const Vec3 color = vec3(bytes >> 24, bytes >> 16 & 0xff, bytes >> 8 & 0xff);
    return vec4(vec3_scale(color, 1.0f / 255.0f), (bytes & 0xff) / 255.0f);
}

/* Some programs write an alpha of 0 where they mean none. */
static void read_base_material(Reader *reader, const XmlElement *element)
{
    const Vec4 color = read_color(element, "displaycolor");
    const char *name = xml_attribute(element, "name");
    json_t *material = material_for_bare_faces(false);
    json_put(material, "name", json_name(name ? name : ""));
    json_put(material, "srgb", json_true());
    material_put(material, "Kd", point_from_vec3(vec4_xyz(color)));
    material_put_number(material, "d", color.w > 0.0f ? color.w : 1.0);
    add_property(
        reader, (Property){.material = json_append(reader->document->root, "materials", material)});
}

static void read_vertex_color(Reader *reader, const XmlElement *element)
{
    const Vec4 color = read_color(element, "color");
    add_property(reader, (Property){bare_material(reader, true), 3, {color.x, color.y, color.z}});
}

static WrapMode read_tiling(const XmlElement *element, const char *name)
{
    const char *style = xml_attribute(element, name);
    if (!style || strcmp(style, "wrap") == 0)
        return WRAP_REPEAT;
    return strcmp(style, "mirror") == 0 ? WRAP_MIRROR : WRAP_CLAMP;
}

static void read_texture(Reader *reader, const XmlElement *element)
{
    start_resource(reader, element);
    const char *path = xml_attribute(element, "path");
    char *name = package_tidy_name(path ? path : "");
    const Bytes image = package_read(&reader->package, name);
    json_t *material = material_for_bare_faces(false);
    json_put(material, "name", json_name(name));
    if (image.data)
        json_put(material, "map_Kd",
                 json_pack("{sb so si s[ii] s[iiiiii]}", "embedded", true, "name", json_name(name),
                           "bufferView",
                           document_add_view(reader->document, image.data, image.size), "wrap",
                           read_tiling(element, "tilestyleu"), read_tiling(element, "tilestylev"),
                           "transform", 1, 0, 0, 0, 1, 0));
    else
        document_warn(reader->document, "a texture is left out: it has no part \"%.200s\"", name);
    current(reader)->material = json_append(reader->document->root, "materials", material);
    free(image.data);
    free(name);
}

static void start_uv_group(Reader *reader, const XmlElement *element)
{
    const Resource *texture =
        find_resource(reader, reader->part, index_or(element, "texid", NO_INDEX));
    if (!texture || texture->material == NO_INDEX)
        xml_fail(element, "texid", "names no texture");
    const uint32_t material = texture->material;
    start_resource(reader, element);
    current(reader)->material = material;
}

static void read_uv(Reader *reader, const XmlElement *element)
{
    const float u = (float)read_number(element, "u");
    const float v = (float)read_number(element, "v");
    if (current(reader)->material != NO_INDEX)
        add_property(reader, (Property){current(reader)->material, 2, {u, 1.0f - v}});
}

static void skip_group(Reader *reader, const XmlElement *element)
{
    start_resource(reader, element);
    current(reader)->is_unsupported = true;
    document_warn(reader->document, "<%s> is not supported, so those faces are grey",
                  element->name);
}

static void skip_beams(Reader *reader, const XmlElement *element)
{
    document_warn(reader->document, "<%s> is not supported, and is left out", element->name);
}

/* Slicers give the type "other" to shapes that only change how another is printed. */
static void start_object(Reader *reader, const XmlElement *element)
{
    start_resource(reader, element);
    const char *type = xml_attribute(element, "type");
    reader->is_modifier = type && strcmp(type, "other") == 0;
    reader->object_group = index_or(element, "pid", NO_INDEX);
    reader->object_property = index_or(element, "pindex", 0);
}

static void read_vertex(Reader *reader, const XmlElement *element)
{
    push(&reader->mesh.positions,
         vec3((float)read_number(element, "x"), (float)read_number(element, "y"),
              (float)read_number(element, "z")));
}

static void read_triangle(Reader *reader, const XmlElement *element)
{
    static const char *const names[3][2] = {{"v1", "p1"}, {"v2", "p2"}, {"v3", "p3"}};
    const uint32_t id = index_or(element, "pid", reader->object_group);
    const Resource *group = id == NO_INDEX ? NULL : find_resource(reader, reader->part, id);
    const uint32_t first = index_or(element, "p1", reader->object_property);
    TriangleCorner corners[3];
    uint32_t material = NO_INDEX;
    for (int i = 0; i < 3; i++) {
        corners[i] = (TriangleCorner){index_or(element, names[i][0], NO_INDEX), NO_INDEX};
        if (corners[i].vertex >= reader->mesh.positions.count)
            xml_fail(element, names[i][0], "names no vertex");
        if (!group || group->is_unsupported)
            continue;
        const uint32_t choice = index_or(element, names[i][1], first);
        if (choice >= group->property_count)
            xml_fail(element, names[i][1], "names no material, colour or texture coordinate");
        const uint32_t index = (uint32_t)group->first_property + choice;
        material = i == 0 ? reader->properties.items[index].material : material;
        corners[i].property = reader->properties.items[index].width > 0 ? index : NO_INDEX;
    }
    if (!reader->is_modifier)
        triangle_mesh_add(&reader->mesh,
                          material == NO_INDEX ? bare_material(reader, false) : material, corners);
}

/* A transform is the images of the three axes, and then of the origin. */
static Use read_use(const Reader *reader, const XmlElement *element)
{
    const char *path = xml_attribute(element, "path");
    Use use = {path ? package_tidy_name(path) : reader->part,
               index_or(element, "objectid", NO_INDEX), transform_identity()};
    const char *text = xml_attribute(element, "transform");
    for (int i = 0; text && i < 12; i++) {
        char *end = NULL;
        use.transform.rows[i % 3][i / 3] = strtod(text, &end);
        if (end == text || !transform_is_finite(&use.transform))
            xml_fail(element, "transform", "is not twelve numbers");
        text = end;
    }
    return use;
}

static void read_component(Reader *reader, const XmlElement *element)
{
    push(&current(reader)->components, read_use(reader, element));
}

static void read_item(Reader *reader, const XmlElement *element)
{
    if (reader->part == reader->root)
        push(&reader->build, read_use(reader, element));
}

static void start_element(void *reader, const XmlElement *element)
{
    static const struct {
        const char *name;
        void (*read)(Reader *reader, const XmlElement *element);
    } readers[] = {
        {"triangle", read_triangle},
        {"vertex", read_vertex},
        {"color", read_vertex_color},
        {"tex2coord", read_uv},
        {"base", read_base_material},
        {"basematerials", start_resource},
        {"colorgroup", start_resource},
        {"texture2d", read_texture},
        {"texture2dgroup", start_uv_group},
        {"multiproperties", skip_group},
        {"compositematerials", skip_group},
        {"beamlattice", skip_beams},
        {"object", start_object},
        {"component", read_component},
        {"item", read_item},
        {"model", read_unit},
    };
    size_t i = 0;
    while (i < COUNT_OF(readers) && strcmp(element->name, readers[i].name) != 0)
        i++;
    if (i < COUNT_OF(readers))
        readers[i].read(reader, element);
}

static void end_element(void *context, const char *name)
{
    Reader *reader = context;
    if (strcmp(name, "mesh") == 0)
        current(reader)->mesh =
            triangle_mesh_write(&reader->mesh, reader->properties.items, reader->document);
}

static void read_part(Reader *reader, const char *part)
{
    if (map_find(&reader->read_parts, part))
        return;
    require_memory(map_set(&reader->read_parts, part, 0));
    const Bytes text = package_read(&reader->package, part);
    if (!text.data)
        fail("it has no part \"%.200s\"; export it again", part);
    reader->part = part;
    xml_parse((XmlReader){part, reader, start_element, end_element}, text);
    free(text.data);
}

static void place_object(Reader *reader, const Use *use, json_t *parent, uint32_t depth)
{
    if (depth >= MAX_NODE_DEPTH)
        fail("object %u contains itself, or is nested more than %d deep", use->id, MAX_NODE_DEPTH);
    read_part(reader, use->part);
    const Resource *found = find_resource(reader, use->part, use->id);
    if (!found)
        fail("object %u is used, but \"%.200s\" has no such object; export it again", use->id,
             use->part);
    const Resource object = *found; /* Reading another part may move the list. */
    json_t *node = document_add_node(reader->document, parent, &use->transform, NULL);
    if (object.mesh != NO_INDEX)
        json_put(node, "mesh", json_integer(object.mesh));
    for (size_t i = 0; i < object.components.count; i++)
        place_object(reader, &object.components.items[i], node, depth + 1);
}

void three_mf_convert(Document *document, FILE *model)
{
    Reader reader = {.document = document,
                     .package = package_open(model),
                     .unit = 1e-3,
                     .bare_materials = {NO_INDEX, NO_INDEX},
                     .object_group = NO_INDEX};
    /* This takes whatever comes before any resource. */
    push(&reader.resources, (Resource){.material = NO_INDEX});
    reader.root = package_find_root(&reader.package);
    read_part(&reader, reader.root);
    const Transform to_metres = transform_from_scale(reader.unit);
    json_t *top = document_add_node(document, NULL, &to_metres, NULL);
    for (size_t i = 0; i < reader.build.count; i++)
        place_object(&reader, &reader.build.items[i], top, 1);
    json_put(document->root, "upAxis", json_integer(HELIO_UP_Z));
}
