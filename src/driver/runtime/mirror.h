/* A *mirror* is the host's side of some room in a store: pages of the host's own, at the very addresses that the device
 * has for that room. So a pointer means the same on both sides, though the bytes must be moved. Any thread may call. */
#pragma once

#include "driver/runtime/spares.h"

/* Until then, no pointer of the host's can be taken for an address in a store. */
extern atomic_bool lw_has_opened_mirror;

/* For room in a store that `allows_mirrors`. False if the system refuses. */
bool lw_mirror_open(lw_room room);
/* Before the room is freed. */
void lw_mirror_close(lw_room room);
