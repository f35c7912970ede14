/* Times and sizes for people: about three digits and a unit. */
#pragma once

#include "base/text.h"

void lw_format_time(lw_text *text, double nanoseconds);
void lw_format_size(lw_text *text, double bytes);
