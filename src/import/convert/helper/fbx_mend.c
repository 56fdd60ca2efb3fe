/* Sound FBX files that assimp would refuse or misread are changed a little before it sees them. */
#include "import/convert/helper/conversion.h"
#include "import/convert/helper/fbx_records.h"

#include <stdio.h>

typedef struct Pattern {
    char text[128];
    size_t size;
} Pattern;

static void add_binary_string(Pattern *pattern, const char *text, size_t length)
{
    char *to = pattern->text + pattern->size;
    to[0] = 'S';
    to[1] = (char)length;
    snprintf(to + 5, length + 1, "%-*s", (int)length, text);
    pattern->size += 5 + length;
}

/* The start of an FBX property: its name, its type, and a label, padded to a fixed size. */
static Pattern describe_property(bool is_binary, const char *name, const char *type)
{
    Pattern pattern = {0};
    const size_t padding = strlen(name) - strlen(type);
    if (is_binary) {
        add_binary_string(&pattern, name, strlen(name));
        add_binary_string(&pattern, type, strlen(type));
        add_binary_string(&pattern, "", padding);
    } else {
        pattern.size = (size_t)snprintf(pattern.text, sizeof pattern.text, "\"%s\", \"%s\"%*s,",
                                        name, type, (int)padding, "");
    }
    return pattern;
}

/* assimp drops a property whose type it does not know. These have a type of their own name. */
static void retype_property(Bytes model, const char *name, const char *type)
{
    const bool is_binary = bytes_start_with(model, FBX_BINARY_SIGNATURE);
    const Pattern old = describe_property(is_binary, name, name);
    const Pattern new = describe_property(is_binary, name, type);
    const uint8_t *end = model.data + model.size;
    for (uint8_t *at = model.data; (at = memmem(at, (size_t)(end - at), old.text, old.size));)
        memcpy(at, new.text, new.size);
}

Bytes mend_fbx(Document *document, Bytes model)
{
    if (bytes_start_with(model, FBX_BINARY_SIGNATURE)) {
        if (model.size > 20 && model.data[20] != '\0')
            fail("a binary FBX file that was saved as text, which ruined it; fetch it again");
        model = fbx_make_little_endian(model);
    }
    retype_property(model, "Visibility", "double");
    retype_property(model, "Visibility Inheritance", "int");
    return fbx_mend_objects(document, model);
}
