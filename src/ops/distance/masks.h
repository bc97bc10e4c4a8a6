// Makes a field's masks on the CPU.
#pragma once

#include "image/backends.h"
#include "ops/distance/field.h"

// All but the stops, from the masks that labelling packs.
skerry_status sk_pack_field(const sk_host_task *task, sk_field *field, bool *several);

skerry_status sk_find_stops(const sk_host_task *task, const sk_field *field);
