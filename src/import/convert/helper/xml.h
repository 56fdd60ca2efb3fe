/* Reading XML one element at a time. The prefixes of namespaces are left off all names. */
#pragma once

#include "import/convert/helper/helper.h"

typedef struct XmlElement {
    const char *name;
    const char **attributes; /* Names and values in turn, and then NULL. */
    const char *part;
    struct XML_ParserStruct *parser;
} XmlElement;

typedef struct XmlReader {
    const char *part; /* The text's name in a package, or NULL if it is the model itself. */
    void *context;
    /* Either may be NULL. */
    void (*start)(void *context, const XmlElement *element);
    void (*end)(void *context, const char *name);
} XmlReader;

/* Fails, naming the line, if the text is not well formed. */
void xml_parse(XmlReader reader, Bytes text);

/* NULL if it is absent. */
const char *xml_attribute(const XmlElement *element, const char *name);

/* `problem` is what is wrong with the attribute, such as "is not a number". */
_Noreturn void xml_fail(const XmlElement *element, const char *attribute, const char *problem);
