/* The cost model, and the factorizations that it picks. Costs are roughly instructions for each point. */
#pragma once

#include "libraries/fft/plan/recipe.h"

enum { LW_FFT_SECTOR_BYTES = 32 }; /* the least that a GPU moves */
enum { LW_FFT_LONGEST_PASS = 16384 };

typedef struct {
    int count; /* 0 if there is no way */
    size_t factors[LW_FFT_MAX_FACTORS];
    double cost;
} lw_fft_factors;

/* What bears on the best way to transform lines, besides their length. */
typedef struct {
    size_t lanes;       /* how many lines could share a tile */
    bool columns;       /* the lines are closer to each other than their points are */
    bool reads_rows;    /* but only in the target */
    bool plain_columns; /* as lw_fft_has_plain_columns says, and they fill whole tiles */
    bool is_split;      /* the pass is one of several */
    bool convolves;
    size_t largest_radix;
    int maps;        /* the extra passes that the layers need if a line takes more than one */
    bool whole_tile; /* a single pass must hold all of its tile in local memory at once */
    bool single_pass;
} lw_fft_situation;

/* The radices of one pass, of which only primes exceed `largest`. Every smooth length up to the longest pass has some,
 * and length 1 has the radix 1. */
lw_fft_factors lw_fft_choose_radices(const lw_fft_machine *machine, size_t length, size_t largest);

/* The lengths of the passes of one line. */
lw_fft_factors lw_fft_choose_split(const lw_fft_machine *machine, size_t length, lw_fft_situation situation);

/* The cheapest length from `least` on, or 0 if none suits the situation. */
size_t lw_fft_choose_padding(const lw_fft_machine *machine, size_t least, lw_fft_situation situation);

/* Whether butterflies alone can transform this length: on any device, and on this one. */
bool lw_fft_is_smooth(size_t length);
bool lw_fft_has_butterflies(const lw_fft_machine *machine, size_t length);

/* The most points that a group can hold in its registers. */
size_t lw_fft_tile_capacity(const lw_fft_machine *machine);

/* How many lines of this length a group should take, where they are columns. */
size_t lw_fft_column_lanes(const lw_fft_machine *machine, size_t length);

/* The local memory that a group may fill, less a margin for padding. */
size_t lw_fft_exchange_room(const lw_fft_machine *machine);
