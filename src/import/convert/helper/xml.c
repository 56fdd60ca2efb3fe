/* Parsing XML, with Expat. */
#include "import/convert/helper/xml.h"

#include <expat.h>

#define STEP_BYTES (1U << 20) /* Expat copies what it is given. */

typedef struct Parse {
    XmlReader *reader;
    XML_Parser parser;
} Parse;

static const char *without_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *xml_attribute(const XmlElement *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (strcmp(without_prefix(pair[0]), name) == 0)
            return pair[1];
    }
    return NULL;
}

void xml_fail(const XmlElement *element, const char *attribute, const char *problem)
{
    const char *value = xml_attribute(element, attribute);
    fail("%.200s, line %lu: %s=\"%.60s\" of a <%.60s> %s; export it again", element->part,
         (unsigned long)XML_GetCurrentLineNumber(element->parser), attribute, value ? value : "",
         element->name, problem);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    const Parse *parse = context;
    XmlReader *reader = parse->reader;
    const XmlElement element = {without_prefix(name), attributes, reader->part, parse->parser};
    if (reader->start)
        reader->start(reader->context, &element);
}

static void end_element(void *context, const char *name)
{
    const XmlReader *reader = ((Parse *)context)->reader;
    if (reader->end)
        reader->end(reader->context, without_prefix(name));
}

void xml_parse(XmlReader reader, Bytes text)
{
    /* The library has turned a UTF-16 model into UTF-8, which its declaration does not know. */
    Parse parse = {&reader, XML_ParserCreate(reader.part ? NULL : "UTF-8")};
    require_memory(parse.parser);
    XML_SetUserData(parse.parser, &parse);
    XML_SetElementHandler(parse.parser, start_element, end_element);
    for (size_t done = 0; done <= text.size; done += STEP_BYTES) {
        const bool is_last = text.size - done < STEP_BYTES;
        const size_t size = is_last ? text.size - done : STEP_BYTES;
        if (XML_Parse(parse.parser, (const char *)text.data + done, (int)size, is_last))
            continue;
        const enum XML_Error code = XML_GetErrorCode(parse.parser);
        require_memory(code != XML_ERROR_NO_MEMORY);
        const bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
        fail("%.200s%sline %lu: not valid XML: %s; fetch or export it again",
             reader.part ? reader.part : "", reader.part ? ", " : "",
             (unsigned long)XML_GetCurrentLineNumber(parse.parser),
             is_cut ? "the file is cut short" : XML_ErrorString(code));
    }
    XML_ParserFree(parse.parser);
}
