// Just enough XML for OME's and GDAL's descriptions: start tags and their attributes.
#pragma once

// Finds the next start tag with that name, in any namespace, and gives what follows the name.
const char *next_element(const char *at, const char *end, const char *name);

// The start of the attribute's value, which ends at a quotation mark; or "".
const char *attribute(const char *element, const char *name);
