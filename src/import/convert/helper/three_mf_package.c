/* The parts of a 3MF file, by the Open Packaging Conventions. */
#include "import/convert/helper/three_mf.h"

#include <ctype.h>
#include <stdio.h>

static _Noreturn void refuse_container(const HelioError *error)
{
    require_memory(error->status != HELIO_OUT_OF_MEMORY);
    fail("%s", error->message);
}

char *package_tidy_name(const char *name)
{
    char *tidy = allocate(strlen(name), 1);
    name += *name == '/';
    for (char *to = tidy; *name; name++) {
        int letter = (unsigned char)*name;
        if (letter == '%' && isxdigit((unsigned char)name[1]) && isxdigit((unsigned char)name[2])) {
            letter = (int)strtol((char[]){name[1], name[2], '\0'}, NULL, 16);
            name += 2;
        }
        *to++ = (char)(letter == '\\' ? '/' : tolower(letter));
    }
    return tidy;
}

Package package_open(FILE *stream)
{
    Package package = {.stream = stream};
    ZipDirectory directory;
    HelioError error;
    fseeko(stream, 0, SEEK_END);
    if (!zip_find_directory(stream, (uint64_t)ftello(stream), &directory, &error))
        refuse_container(&error);
    while (directory.size > 0) {
        ZipMember member;
        char name[ZIP_NAME_BYTES];
        if (!zip_read_entry(stream, &directory, &member, name, &error))
            refuse_container(&error);
        char *tidy = package_tidy_name(name);
        require_memory(map_set(&package.indices, tidy, package.members.count));
        push(&package.members, member);
        free(tidy);
    }
    return package;
}

Bytes package_read(Package *package, const char *name)
{
    const size_t *index = map_find(&package->indices, name);
    if (!index)
        return (Bytes){0};
    const ZipMember *member = &package->members.items[*index];
    HelioError error;
    if (!zip_check_member(member, &error))
        refuse_container(&error);
    const Bytes content = {allocate(member->size, 1), member->size};
    if (!zip_read_member(package->stream, member, content, &error))
        refuse_container(&error);
    return content;
}

static void read_relationship(void *root, const XmlElement *element)
{
    const char *type = xml_attribute(element, "Type");
    const char *kind = type ? strrchr(type, '/') : NULL;
    const char *target = xml_attribute(element, "Target");
    if (kind && target && strcmp(kind, "/3dmodel") == 0)
        *(const char **)root = package_tidy_name(target);
}

const char *package_find_root(Package *package)
{
    const char *root = "3d/3dmodel.model";
    const XmlReader reader = {"_rels/.rels", (void *)&root, read_relationship, NULL};
    const Bytes relationships = package_read(package, reader.part);
    if (relationships.data)
        xml_parse(reader, relationships);
    free(relationships.data);
    return root;
}
