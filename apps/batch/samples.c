#include "samples.h"

#include "escape.h"
#include "json_output.h"
#include "ledger.h"
#include "record.h"
#include "tar.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 256 << 10, /* A checksum is of pieces of this size, so it must never change. */
    WRITE_BACK_BYTES = 8 << 20,
};

/* ---- Keys ---------------------------------------------------------------------------------- */

/* WebDataset ends a key at its first dot, cannot match a line break, and skips what starts with two
 * underscores. Those are written as in a URL, and so is all that would not be UTF-8. */
static char *write_key(const char *name, char *out)
{
    const bool is_utf8 = json_output_is_utf8(name, strlen(name));
    for (const char *at = name; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte == '.' || byte == '%' || byte < ' ' || (byte >= 0x80 && !is_utf8) ||
            (at == name && strncmp(name, "__", 2) == 0))
            out += sprintf(out, "%%%02X", byte);
        else
            *out++ = *at;
    }
    return out;
}

static HelioPath name_in(const char *path)
{
    HelioPath name = {0};
    for (size_t i = 0; *path && *path != '.' && i + 1 < sizeof name.text; i++) {
        if (path[0] == '%' && path[1] && path[2]) {
            name.text[i] = (char)strtoul((char[]){path[1], path[2], '\0'}, NULL, 16);
            path += strlen("%00");
        } else {
            name.text[i] = *path++;
        }
    }
    return name;
}

/* What follows the key may have no slash. */
static void name_member(TarMember *member, const Asset *asset, const char *file)
{
    char *ending = write_key(asset->name, member->path);
    snprintf(ending, (size_t)(member->path + sizeof member->path - ending), ".%s", file);
    for (char *slash = ending; (slash = strchr(slash, '/'));)
        *slash = '.';
}

/* ---- What writing and reading share -------------------------------------------------------- */

static uint64_t hash_piece(uint64_t checksum, const char *piece, size_t size)
{
    return fnv_text(checksum, fingerprint_bytes(piece, size).text);
}

/* Adds the member to the checksum, and copies its bytes unless `to` is NULL. */
static bool pass_member(const TarMember *member, FILE *from, FILE *to, uint64_t *checksum)
{
    static char piece[PIECE_BYTES];
    *checksum = fnv_text(*checksum, member->path);
    for (uint64_t left = member->size; left > 0;) {
        const size_t size = left < PIECE_BYTES ? left : PIECE_BYTES;
        if (fread(piece, 1, size, from) != size || (to && fwrite(piece, 1, size, to) != size))
            return false;
        *checksum = hash_piece(*checksum, piece, size);
        left -= size;
    }
    return true;
}

static bool list_sample(json_t *samples, const char *name, json_t *record, const char *thumbnails,
                        uint64_t start, uint64_t end)
{
    json_object_del(record, "files");
    json_object_del(record, "sizes");
    json_object_set_new(record, "thumbnails", json_string(thumbnails));
    return ledger_set(samples, name,
                      json_pack("{sI sI sO}", "offset", (json_int_t)start, "size",
                                (json_int_t)(end - start), "record", record));
}

json_t *samples_get_record(const json_t *samples, const char *key)
{
    json_t *line = ledger_get(samples, key);
    json_t *record = json_incref(json_object_get(line, "record"));
    json_decref(line);
    return record;
}

/* ---- Writing ------------------------------------------------------------------------------- */

typedef struct Appending {
    const SampleWriter *writer;
    const Asset *asset;
    const char *folder;
    Fingerprint thumbnails;
    FILE *tar;
    uint64_t checksum;
} Appending;

static bool fail_to_append(const SampleWriter *writer, HelioError *error)
{
    return fail(error, HELIO_IO_ERROR, "%s: cannot write: %s", writer->path.text, strerror(errno));
}

/* The checksum comes before the last member's bytes, which are therefore read twice. */
static bool write_comment(const Appending *appending, TarMember *member, FILE *file)
{
    uint64_t checksum = appending->checksum;
    const bool ok = pass_member(member, file, NULL, &checksum) && fseeko(file, 0, SEEK_SET) == 0;
    snprintf(member->comment, sizeof member->comment, "%s %s", fingerprint_of(checksum).text,
             appending->thumbnails.text);
    return ok;
}

static bool append_file(Appending *appending, const char *name, HelioError *error)
{
    const HelioPath path = path_join(appending->folder, name);
    struct stat status;
    FILE *file = path_open_regular(path.text, &status);
    if (!file)
        return fail(error, HELIO_BAD_INPUT, "%s: cannot read it back", path.text);
    TarMember member = {.size = (uint64_t)status.st_size};
    name_member(&member, appending->asset, name);
    bool ok = member.size <= TAR_LARGEST_FILE ||
              fail(error, HELIO_BAD_INPUT, "its %s has 8 GiB or more; leave out --pack", name);
    ok = ok && (((strcmp(name, FOLDER_MARKER) != 0 || write_comment(appending, &member, file)) &&
                 tar_write_header(appending->tar, &member) &&
                 pass_member(&member, file, appending->tar, &appending->checksum) &&
                 tar_write_zeroes(appending->tar, tar_padded(member.size) - member.size)) ||
                fail_to_append(appending->writer, error));
    fclose(file);
    return ok;
}

static bool append_files(Appending *appending, const json_t *files, uint64_t *end,
                         HelioError *error)
{
    const SampleWriter *writer = appending->writer;
    FILE *tar = appending->tar = fopen(writer->path.text, writer->end > 0 ? "r+e" : "we");
    if (!tar)
        return fail_to_append(writer, error);
    bool ok = fseeko(tar, (off_t)writer->end, SEEK_SET) == 0 || fail_to_append(writer, error);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = append_file(appending, text_at(files, i), error);
    ok = ok && append_file(appending, FOLDER_MARKER, error);
    *end = (uint64_t)ftello(tar);
    ok = ok && (tar_write_zeroes(tar, TAR_END) || fail_to_append(writer, error));
    /* The disk starts on it now, so that syncing the full shard is a short wait. */
    if (*end / WRITE_BACK_BYTES > writer->end / WRITE_BACK_BYTES)
        sync_file_range(fileno(tar), 0, (off_t)(*end / WRITE_BACK_BYTES * WRITE_BACK_BYTES),
                        SYNC_FILE_RANGE_WRITE);
    const bool is_closed = fclose(tar) == 0;
    return ok && (is_closed || fail_to_append(writer, error));
}

bool sample_append(SampleWriter *writer, const Asset *asset, const char *folder,
                   Fingerprint thumbnails, json_t *samples, HelioError *error)
{
    const HelioPath marker = path_join(folder, FOLDER_MARKER);
    json_t *record = record_read(marker.text);
    Appending appending = {writer, asset, folder, thumbnails, .checksum = FNV_START};
    uint64_t end = 0;
    const bool ok =
        (record || fail(error, HELIO_BAD_INPUT, "%s: cannot read it back", marker.text)) &&
        append_files(&appending, json_object_get(record, "files"), &end, error) &&
        (list_sample(samples, asset->name, record, thumbnails.text, writer->end, end) ||
         fail_out_of_memory(error));
    if (ok)
        writer->end = end;
    json_decref(record);
    return ok;
}

/* ---- Reading ------------------------------------------------------------------------------- */

typedef struct Scanning {
    FILE *tar;
    json_t *samples;
    SampleScan *scan;
    HelioPath name; /* Of the sample that is being read, or empty between two. */
    uint64_t start, checksum;
    uint64_t whole_bytes; /* In whole samples. */
    size_t whole_count;
} Scanning;

/* The file is just past the bytes of the sample's last member. False only without memory. */
static bool take_sample(Scanning *scanning, const TarMember *marker, uint64_t end)
{
    const Fingerprint checksum = fingerprint_of(scanning->checksum);
    const size_t length = strlen(checksum.text);
    if (strncmp(marker->comment, checksum.text, length) != 0 || marker->comment[length] != ' ' ||
        !asset_name_is_safe(scanning->name.text) ||
        fseeko(scanning->tar, -(off_t)marker->size, SEEK_CUR) != 0)
        return true;
    json_t *record = record_read_from(scanning->tar, marker->size);
    SampleScan *scan = scanning->scan;
    if (!scan->settings.text[0])
        snprintf(scan->settings.text, sizeof scan->settings.text, "%s",
                 text_of(record, "settings"));
    /* The sample is as it was written, so a record that is not known is a later release's. */
    scan->is_foreign |= !fingerprint_is_at(record, "settings", scan->settings);
    const bool ok = !record || list_sample(scanning->samples, scanning->name.text, record,
                                           marker->comment + length + 1, scanning->start, end);
    scanning->whole_bytes += end - scanning->start;
    scanning->whole_count++;
    json_decref(record);
    return ok;
}

/* `start` is where its header began. */
static bool scan_member(Scanning *scanning, const TarMember *member, uint64_t start)
{
    const HelioPath name = name_in(member->path);
    if (strcmp(name.text, scanning->name.text) != 0) {
        scanning->name = name;
        scanning->start = start;
        scanning->checksum = FNV_START;
    }
    const uint64_t end = (uint64_t)ftello(scanning->tar) + tar_padded(member->size);
    if (!pass_member(member, scanning->tar, NULL, &scanning->checksum))
        return true;
    const bool ok = !member->comment[0] || take_sample(scanning, member, end);
    if (member->comment[0])
        scanning->name.text[0] = '\0';
    fseeko(scanning->tar, (off_t)end, SEEK_SET);
    return ok;
}

/* After damage it tries each block in turn, until one is a header. */
bool samples_scan(const char *path, json_t *samples, SampleScan *out)
{
    *out = (SampleScan){0};
    struct stat status;
    Scanning scanning = {path_open_regular(path, &status), samples, .scan = out};
    if (!scanning.tar)
        return refuse("%s: cannot read: %s", path, strerror(errno));
    bool ok = true, has_member = false, has_damage = false;
    uint64_t last_zeroes = 0;
    for (TarFinding finding = TAR_ZEROES; ok && finding != TAR_NOTHING && !out->is_foreign;) {
        const uint64_t start = (uint64_t)ftello(scanning.tar);
        TarMember member;
        finding = tar_read_header(scanning.tar, &member);
        if (finding == TAR_MEMBER)
            ok = scan_member(&scanning, &member, start);
        else
            scanning.name.text[0] = '\0';
        if (finding != TAR_NOTHING)
            last_zeroes = finding == TAR_ZEROES ? last_zeroes + TAR_BLOCK : 0;
        has_member |= finding == TAR_MEMBER;
        has_damage |= finding == TAR_DAMAGE || (start == 0 && finding == TAR_NOTHING);
        out->is_foreign |= finding == TAR_FOREIGN;
    }
    ok = ok && (!ferror(scanning.tar) || refuse("%s: cannot read: %s", path, strerror(errno)));
    fclose(scanning.tar);
    /* A power cut can leave a file empty, or full of zeroes. */
    out->is_foreign |= !has_member && has_damage && status.st_size > 0;
    out->is_sound = last_zeroes == TAR_END && scanning.whole_count == json_object_size(samples) &&
                    scanning.whole_bytes + TAR_END == (uint64_t)status.st_size;
    return ok;
}
