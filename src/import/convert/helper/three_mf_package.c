/* The parts of a 3MF file, by the Open Packaging Conventions. */
#include "import/convert/helper/three_mf.h"

#include <ctype.h>
#include <minizip/unzip.h>
#include <stdio.h>

#define STEP_BYTES (1U << 24)

static _Noreturn void refuse_damage(void)
{
    fail("its zip container is damaged, encrypted or cut short; fetch or export it again");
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

static void *lend_stream(void *stream, const void *name, int mode)
{
    (void)name, (void)mode;
    return stream;
}

static int keep_stream(void *stream, void *lent)
{
    (void)stream, (void)lent;
    return 0;
}

Package package_open(FILE *stream)
{
    zlib_filefunc64_def functions;
    fill_fopen64_filefunc(&functions);
    functions.zopen64_file = lend_stream;
    functions.zclose_file = keep_stream;
    functions.opaque = stream;
    Package package = {.zip = unzOpen2_64("", &functions)};
    if (!package.zip)
        refuse_damage();
    for (int step = unzGoToFirstFile(package.zip); step == UNZ_OK;
         step = unzGoToNextFile(package.zip)) {
        char name[1024] = {0};
        unzGetCurrentFileInfo64(package.zip, NULL, name, sizeof name - 1, NULL, 0, NULL, 0);
        char *tidy = package_tidy_name(name);
        require_memory(map_set(&package.positions, tidy, unzGetOffset64(package.zip)));
        free(tidy);
    }
    return package;
}

Bytes package_read(Package *package, const char *name)
{
    const size_t *position = map_find(&package->positions, name);
    if (!position)
        return (Bytes){0};
    unz_file_info64 entry;
    if (unzSetOffset64(package->zip, *position) != UNZ_OK ||
        unzGetCurrentFileInfo64(package->zip, &entry, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK ||
        entry.uncompressed_size > PTRDIFF_MAX || unzOpenCurrentFile(package->zip) != UNZ_OK)
        refuse_damage();
    const Bytes content = {allocate(entry.uncompressed_size, 1), entry.uncompressed_size};
    for (size_t done = 0; done < content.size; done += STEP_BYTES) {
        const unsigned size = content.size - done < STEP_BYTES ? content.size - done : STEP_BYTES;
        if (unzReadCurrentFile(package->zip, content.data + done, size) != (int)size)
            refuse_damage();
    }
    if (unzCloseCurrentFile(package->zip) != UNZ_OK)
        refuse_damage();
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
