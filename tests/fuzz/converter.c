/* The parsers of heliograph-importer that are our own, run in this process. This file stands in for
 * that program's main.c. Since they count on the program's end to free their memory, each
 * allocation is noted, and those that are left are freed after each input. */
#define fail importer_fail /* As those parsers are compiled. */

#include "base/text.h"
#include "fuzz/fuzz.h"
#include "import/convert/helper/conversion.h"

#include <minizip/zip.h>
#include <sanitizer/allocator_interface.h>
#include <setjmp.h>

/* These stand in for the program's limit on memory, which a sound file of instances can reach. */
#define MAX_ALLOCATIONS 200000
#define MAX_ALLOCATION_BYTES (1U << 26)

static jmp_buf failure;
static _Thread_local bool is_noting;
static void *noted[4 * MAX_ALLOCATIONS];
static size_t noted_count;

void fail(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vsnprintf(message, sizeof message, format, arguments) > 0);
    va_end(arguments);
    longjmp(failure, 1);
}

void fail_for_memory(void)
{
    longjmp(failure, 1);
}

void *allocate(size_t count, size_t item_size)
{
    require_memory(noted_count < MAX_ALLOCATIONS && count < MAX_ALLOCATION_BYTES / item_size);
    return calloc(count + 1, item_size);
}

static void *allocate_for_json(size_t size)
{
    return allocate(size, 1);
}

static void note_allocation(const volatile void *memory, size_t size)
{
    (void)size;
    if (!is_noting)
        return;
    REQUIRE(noted_count < COUNT_OF(noted));
    noted[noted_count++] = (void *)memory;
}

static void ignore_release(const volatile void *memory)
{
    (void)memory;
}

static void run_parser(void (*parse)(FuzzInput input), FuzzInput input)
{
    static bool is_hooked;
    if (!is_hooked) {
        text_make_printable((char[]){"a"}); /* Its first call allocates a locale that must last. */
        is_hooked = __sanitizer_install_malloc_and_free_hooks(note_allocation, ignore_release);
    }
    json_set_alloc_funcs(allocate_for_json, free);
    is_noting = true;
    if (setjmp(failure) == 0)
        parse(input);
    is_noting = false;
    for (; noted_count > 0; noted_count--) {
        if (__sanitizer_get_ownership(noted[noted_count - 1]))
            free(noted[noted_count - 1]);
    }
}

/* A zero byte follows the copy, as it does in the program. */
static Bytes copy_model(FuzzInput input)
{
    return (Bytes){memcpy(allocate(input.size, 1), input.data, input.size), input.size};
}

static void check_mended(Bytes mended)
{
    REQUIRE(mended.size == 0 || __sanitizer_get_allocated_size(mended.data) >= mended.size);
}

static void parse_fbx(FuzzInput input)
{
    Document document = document_create();
    check_mended(mend_fbx(&document, copy_model(input)));
}

void fuzz_fbx(FuzzInput input)
{
    run_parser(parse_fbx, input);
}

static void parse_collada(FuzzInput input)
{
    Document document = document_create();
    check_mended(mend_collada(&document, copy_model(input)));
}

void fuzz_collada(FuzzInput input)
{
    run_parser(parse_collada, input);
}

/* A zip's checksums would stop nearly every mutation. So an input that is not a zip is the parts of
 * one, with form feeds between them. */
static void write_package(FuzzInput input)
{
    const char *const names[] = {"3D/3dmodel.model", "3D/other.model", "_rels/.rels", "image.png"};
    remove(input.path);
    zipFile zip = zipOpen(input.path, APPEND_STATUS_CREATE);
    REQUIRE(zip);
    for (size_t i = 0, at = 0; i < COUNT_OF(names) && at < input.size; i++) {
        const uint8_t *end = memchr(input.data + at, '\f', input.size - at);
        const size_t size = (end ? (size_t)(end - input.data) : input.size) - at;
        REQUIRE(zipOpenNewFileInZip(zip, names[i], NULL, NULL, 0, NULL, 0, NULL, 0, 0) == ZIP_OK);
        REQUIRE(zipWriteInFileInZip(zip, input.data + at, (unsigned)size) == ZIP_OK);
        at += size + 1;
    }
    REQUIRE(zipClose(zip, NULL) == ZIP_OK);
}

static FILE *package;

static void parse_three_mf(FuzzInput input)
{
    (void)input;
    Document document = document_create();
    three_mf_convert(&document, package);
    REQUIRE(json_dumps(document.root, JSON_COMPACT));
}

void fuzz_three_mf(FuzzInput input)
{
    static char buffer[BUFSIZ]; /* Otherwise the stream would allocate one that is then freed. */
    if (input.size < 2 || memcmp(input.data, "PK", 2) != 0)
        write_package(input);
    package = fopen(input.path, "rb");
    REQUIRE(package && setvbuf(package, buffer, _IOFBF, sizeof buffer) == 0);
    run_parser(parse_three_mf, input);
    fclose(package);
}
