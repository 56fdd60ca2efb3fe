/* The tar shards of heliograph batch, and their indexes. */
#include "batch/ledger.h"
#include "batch/samples.h"
#include "batch/tar.h"
#include "batch/tar_shard.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHECKSUM_PLACE = 148,
    CHECKSUM_SIZE = 8,
    MAGIC_PLACE = 257,
};

static struct {
    const char *shard, *scratch, *poses;
} paths;

/* No fuzzer would keep the headers' checksums right. */
static void write_with_checksums(FuzzInput input)
{
    uint8_t *copy = malloc(input.size + 1);
    REQUIRE(copy);
    memcpy(copy, input.data, input.size);
    for (size_t start = 0; start + TAR_BLOCK <= input.size; start += TAR_BLOCK) {
        uint8_t *block = copy + start;
        if (memcmp(block + MAGIC_PLACE, "ustar", strlen("ustar")) != 0)
            continue;
        memset(block + CHECKSUM_PLACE, ' ', CHECKSUM_SIZE);
        unsigned sum = 0;
        for (size_t i = 0; i < TAR_BLOCK; i++)
            sum += block[i];
        snprintf((char *)block + CHECKSUM_PLACE, CHECKSUM_SIZE, "%07o", sum & 07777777U);
    }
    fuzz_write(paths.shard, copy, input.size);
    free(copy);
}

static void check_scan(const json_t *expected)
{
    json_t *samples = json_object();
    SampleScan scan;
    REQUIRE(samples_scan(paths.shard, samples, &scan) && scan.is_sound && !scan.is_foreign);
    REQUIRE(json_equal(samples, expected));
    json_decref(samples);
}

/* Whatever a file holds, mending it leaves just the samples that were found. */
static void read_as_shard(FuzzInput input)
{
    write_with_checksums(input);
    TarShard shard;
    if (tar_shard_read(&shard, paths.shard, fuzz_folder()) && json_object_size(shard.samples) > 0) {
        REQUIRE(tar_shard_close(&shard, paths.shard, paths.scratch));
        check_scan(shard.samples);
    }
    tar_shard_free(&shard);
}

/* No index changes what a shard is found to hold. */
static void read_as_index(FuzzInput input, TarShard *written)
{
    tar_shard_write_index(written, paths.shard, fuzz_folder());
    const HelioPath index = path_format("%s/%s" INDEX_ENDING, fuzz_folder(), written->index.text);
    fuzz_write(index.text, input.data, input.size);
    TarShard shard;
    REQUIRE(tar_shard_read(&shard, paths.shard, fuzz_folder()));
    REQUIRE(json_equal(shard.samples, written->samples));
    tar_shard_free(&shard);
    remove(index.text);
}

/* Any name comes back from its key. */
static void read_as_name(FuzzInput input)
{
    HelioPath name =
        path_format("%.*s", (int)input.size, input.size ? (const char *)input.data : "");
    if (!asset_name_is_safe(name.text))
        name = path_format("asset");
    TarShard written = {json_object(), .settings = fingerprint_of(1)};
    SampleWriter writer = {.path = path_format("%s", paths.shard)};
    HelioError error;
    REQUIRE(sample_append(&writer, &(Asset){.name = name.text}, fuzz_folder(), fingerprint_of(2),
                          written.samples, &error));
    check_scan(written.samples);
    read_as_index(input, &written);
    tar_shard_free(&written);
}

void fuzz_shard(FuzzInput input)
{
    if (!paths.shard) {
        static const char poses[] =
            "{\"heliograph\": {\"format\": 2, \"settings\": \"0000000000000001\"}}";
        paths.shard = fuzz_path("shard-000000.tar");
        paths.scratch = fuzz_path("copy.part");
        paths.poses = fuzz_path("transforms.json");
        fuzz_write(paths.poses, poses, strlen(poses));
    }
    read_as_shard(input);
    read_as_name(input);
}
