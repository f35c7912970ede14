/* The disk cache, which many processes share without locks. It is optional: whatever fails here is only a miss. */
#pragma once

#include "base/hash.h"
#include "base/wire.h"

/* `value` points into `entry`, which the caller frees in any case. */
bool lw_cache_get(lw_hash key, lw_text *entry, lw_bytes *value);
void lw_cache_put(lw_hash key, lw_bytes value);

/* The entry, apart from its file. */
void lw_cache_write_entry(lw_hash key, lw_bytes value, lw_text *entry);
bool lw_cache_read_entry(lw_hash key, lw_bytes entry, lw_bytes *value);
