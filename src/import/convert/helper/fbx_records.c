/* A binary record has its end's offset, the count and the size of its values, its name, the values,
 * and its children. A record of zeros ends a list. In text it is `Name: values { children }`. */
#include "import/convert/helper/fbx_records.h"

#include <ctype.h>
#include <inttypes.h>

typedef ARRAY(uint8_t) Output;

FbxRecord *fbx_add(FbxRecord *parent, const char *name)
{
    FbxRecord *record = allocate(0, sizeof *record); /* This gives one more than is asked for. */
    record->name = fbx_text(name).text;
    *(parent->last ? &parent->last->next : &parent->first) = record;
    parent->last = record;
    parent->has_list = true;
    return record;
}

FbxRecord *fbx_child(const FbxRecord *record, const char *name)
{
    FbxRecord *child = record ? record->first : NULL;
    while (child && !fbx_is(child->name, name))
        child = child->next;
    return child;
}

static uint64_t read_number(const uint8_t *bytes, size_t width)
{
    return width == 8 ? read_le64(bytes) : read_le32(bytes);
}

static bool read_binary_list(const FbxFile *file, size_t at, size_t end, FbxRecord *parent,
                             uint32_t depth)
{
    const size_t width = file->width;
    const Bytes room = {file->bytes.data, end};
    for (Bytes head; depth < MAX_NODE_DEPTH && bytes_part(room, at, 3 * width + 1, &head);) {
        const uint64_t record_end = read_number(head.data, width);
        if (record_end == 0)
            return true;
        FbxRecord *record = fbx_add(parent, "");
        const size_t name_size = head.data[3 * width];
        const size_t values_at = at + head.size + name_size;
        const Bytes own = {room.data, record_end};
        if (record_end > end || !bytes_part(own, at + head.size, name_size, &record->name) ||
            !bytes_part(own, values_at, read_number(head.data + 2 * width, width), &record->values))
            return false;
        record->value_count = read_number(head.data + width, width);
        record->size = record_end - at;
        const size_t list_at = values_at + record->values.size;
        record->has_list = list_at < record_end;
        if (record->has_list && !read_binary_list(file, list_at, record_end, record, depth + 1))
            return false;
        at = record_end;
    }
    return false;
}

/* Takes a string with its quotes, a word, or one mark. It is empty at the end of the text. */
static Bytes take_token(uint8_t **cursor)
{
    uint8_t *at = *cursor;
    while (isspace(*at) || *at == ';')
        at += *at == ';' ? strcspn((const char *)at, "\r\n") : 1;
    uint8_t *end = at + (*at != '\0');
    if (*at == '"') {
        end += strcspn((const char *)end, "\"");
        end += *end == '"';
    } else if (!strchr("{},:", *at)) {
        end += strcspn((const char *)end, "{},:;\" \t\r\n");
    }
    *cursor = end;
    return (Bytes){at, (size_t)(end - at)};
}

static bool read_text_list(uint8_t **cursor, FbxRecord *parent, uint32_t depth)
{
    while (depth < MAX_NODE_DEPTH) {
        const Bytes token = take_token(cursor);
        FbxRecord *record = parent->last;
        if (token.size == 0 || *token.data == '}')
            return (token.size == 0) == (depth == 0);
        if (**cursor == ':') {
            record = fbx_add(parent, "");
            record->name = token;
            record->values.data = ++*cursor;
        } else if (!record || record->has_list) {
            return false;
        } else if (*token.data == '{') {
            record->has_list = true;
            if (!read_text_list(cursor, record, depth + 1))
                return false;
        } else {
            record->values.size = (size_t)(*cursor - record->values.data);
        }
        record->size = (size_t)(*cursor - record->name.data);
    }
    return false;
}

bool fbx_parse(Bytes bytes, FbxFile *file)
{
    *file = (FbxFile){.bytes = bytes};
    if (!bytes_start_with(bytes, FBX_BINARY_SIGNATURE))
        return read_text_list(&bytes.data, &file->root, 0);
    if (bytes.size < FBX_HEADER_SIZE)
        return false;
    file->width = read_le32(bytes.data + FBX_HEADER_SIZE - 4) >= FBX_FIRST_WIDE_VERSION ? 8 : 4;
    return read_binary_list(file, FBX_HEADER_SIZE, bytes.size, &file->root, 0);
}

static FbxValue text_value(Bytes values, uint32_t index)
{
    uint8_t *cursor = values.data;
    while (cursor && cursor < values.data + values.size) {
        const Bytes token = take_token(&cursor);
        if (token.size == 0)
            break;
        if (*token.data == ',' || index-- > 0)
            continue;
        const char *text = (const char *)token.data;
        if (*text == '"' && token.size >= 2)
            return (FbxValue){'S', .text = {token.data + 1, token.size - 2}};
        return (FbxValue){'D', .id = strtoull(text, NULL, 10), .number = strtod(text, NULL)};
    }
    return (FbxValue){0};
}

/* It reads no further than the first value that is not text or a number of 32 or 64 bits. */
static FbxValue binary_value(Bytes values, uint32_t index)
{
    for (size_t at = 0; at < values.size; index--) {
        const uint8_t type = values.data[at++];
        Bytes bytes;
        if (!type || !strchr("SILFD", type) ||
            !bytes_part(values, at, type == 'L' || type == 'D' ? 8 : 4, &bytes))
            break;
        const uint64_t bits = read_number(bytes.data, bytes.size);
        FbxValue value = {type == 'S' ? 'S' : 'D', .id = bits, .number = (int32_t)bits};
        at += bytes.size;
        if (type == 'S' && !bytes_part(values, at, bits, &value.text))
            break;
        at += value.text.size;
        float single = 0.0f;
        if (type == 'F' || type == 'D')
            memcpy(type == 'F' ? (void *)&single : &value.number, bytes.data, bytes.size);
        value.number = type == 'F' ? single : value.number;
        if (index == 0)
            return value;
    }
    return (FbxValue){0};
}

FbxValue fbx_value(const FbxFile *file, const FbxRecord *record, uint32_t index)
{
    if (!record)
        return (FbxValue){0};
    return (file->width > 0 ? binary_value : text_value)(record->values, index);
}

static void write_bytes(Output *out, const void *data, size_t size)
{
    require_memory(array_reserve(out, out->count + size + 1) && out->items);
    if (size > 0)
        memcpy(out->items + out->count, data, size);
    out->count += size;
    out->items[out->count] = '\0';
}

static void write_string(Output *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

static void write_binary_value(Output *out, const FbxValue *value)
{
    write_bytes(out, &value->type, 1);
    if (value->type == 'S') {
        write_bytes(out, &value->text.size, 4);
        write_bytes(out, value->text.data, value->text.size);
    } else {
        write_bytes(out, value->type == 'L' ? (const void *)&value->id : &value->number, 8);
    }
}

static void write_text_value(Output *out, const FbxValue *value)
{
    char number[32] = "\"";
    if (value->type == 'L')
        snprintf(number, sizeof number, "%" PRIu64, value->id);
    else if (value->type == 'D')
        snprintf(number, sizeof number, "%.9g", value->number);
    write_string(out, out->count > 0 ? ", " : " ");
    write_string(out, number);
    if (value->type == 'S') {
        write_bytes(out, value->text.data, value->text.size);
        write_string(out, "\"");
    }
}

void fbx_set_values(FbxFile *file, FbxRecord *record, const FbxValue *values)
{
    Output out = {0};
    for (record->value_count = 0; values->type; values++, record->value_count++)
        (file->width > 0 ? write_binary_value : write_text_value)(&out, values);
    record->values = (Bytes){out.items, out.count};
    file->is_changed = true;
}

/* A binary array has a type, a count, a flag for compression and a size. In text it is
 * `*3 { a: 0,0,0 }`. */
void fbx_add_zeros(FbxFile *file, FbxRecord *parent, const char *name, const FbxRecord *like)
{
    FbxRecord *record = fbx_add(parent, name);
    file->is_changed = true;
    if (file->width > 0) {
        const uint32_t count = like->values.size > 4 ? read_le32(like->values.data + 1) : 0;
        const size_t size = 13 + 4 * (size_t)count;
        record->values = (Bytes){allocate(size, 1), size};
        record->values.data[0] = 'f';
        memcpy(record->values.data + 1, (uint32_t[]){count, 0, 4 * count}, 12);
        record->value_count = 1;
        return;
    }
    const FbxRecord *numbers = fbx_child(like, "a");
    Output out = {0};
    write_string(&out, " 0");
    for (size_t i = 0; numbers && i < numbers->values.size; i++)
        write_string(&out, numbers->values.data[i] == ',' ? ",0" : "");
    record->values = like->values;
    fbx_add(record, "a")->values = (Bytes){out.items, out.count};
}

static void write_binary_list(Output *out, const FbxRecord *parent, size_t width)
{
    static const uint8_t zeros[25];
    for (const FbxRecord *record = parent->first; record; record = record->next) {
        if (record->is_removed)
            continue;
        const size_t start = out->count;
        write_bytes(out, zeros, width);
        write_bytes(out, &record->value_count, width);
        write_bytes(out, &record->values.size, width);
        write_bytes(out, &record->name.size, 1);
        write_bytes(out, record->name.data, record->name.size);
        write_bytes(out, record->values.data, record->values.size);
        if (record->has_list)
            write_binary_list(out, record, width);
        memcpy(out->items + start, &out->count, width);
    }
    write_bytes(out, zeros, 3 * width + 1);
}

static void write_text_list(Output *out, const FbxRecord *parent)
{
    for (const FbxRecord *record = parent->first; record; record = record->next) {
        if (record->is_removed)
            continue;
        write_bytes(out, record->name.data, record->name.size);
        write_string(out, ":");
        write_bytes(out, record->values.data, record->values.size);
        if (record->has_list) {
            write_string(out, " {\n");
            write_text_list(out, record);
        }
        write_string(out, record->has_list ? "}\n" : "\n");
    }
}

Bytes fbx_write(const FbxFile *file)
{
    Output out = {0};
    if (file->width > 0) {
        write_bytes(&out, file->bytes.data, FBX_HEADER_SIZE);
        write_binary_list(&out, &file->root, file->width);
    } else {
        write_string(&out, "; FBX\n");
        write_text_list(&out, &file->root);
    }
    return (Bytes){out.items, out.count};
}
