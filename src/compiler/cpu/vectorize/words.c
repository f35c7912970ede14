/* Loads neighbouring bytes or shorts, such as a pixel's channels, as a 32-bit word for each lane. The members are then
 * shifts of those words, which merge with the widening that nearly always follows:
 *
 *     r g b r g b r g b r g b    =>    rgb. rgb. rgb. rgb.    =>    r = word & 255, g = word >> 8 & 255, ...
 */
#include "compiler/cpu/vectorize/windows.h"

enum { WORD = 4, LANES_IN_BLOCK = LW_BLOCK_BYTES / WORD };

/* In bytes from a lane's address. */
static int place_of(const lw_access *access, unsigned member) {
    return access->members[member].offset * (int)access->size;
}

static lw_extent bytes_of(const lw_part_access *t, unsigned window_bits) {
    lw_extent extent = lw_window_extent(t->access, &t->shape, window_bits);
    return (lw_extent){extent.first * (int)t->access->size, extent.length * (int)t->access->size};
}

static bool is_in_word(const lw_access *access, unsigned member, int word_place) {
    return place_of(access, member) >= word_place && place_of(access, member) < word_place + WORD;
}

/* Where the next word must begin, or INT32_MAX when all members have their values. */
static int first_missing_place(const lw_part_access *t) {
    int first = INT32_MAX;
    for (unsigned member = 0; member < t->access->count; member++)
        if (!t->values[member])
            first = LW_MIN(first, place_of(t->access, member));
    return first;
}

static void take_members(lw_part_access *t, LLVMValueRef words, int word_place) {
    LLVMBuilderRef builder = t->e->builder;
    for (unsigned member = 0; member < t->access->count; member++) {
        if (t->values[member] || !is_in_word(t->access, member, word_place))
            continue;
        LLVMValueRef count = lw_integer(LLVMTypeOf(words), INT64_C(8) * (place_of(t->access, member) - word_place));
        LLVMValueRef shifted = LLVMBuildLShr(builder, words, count, "");
        t->values[member] = LLVMBuildTrunc(builder, shifted, lw_widen(t->e, t->access->type), "");
    }
}

static LLVMValueRef load_at(const lw_part_access *t, LLVMTypeRef type, LLVMValueRef start, int place) {
    return lw_move(t, type, NULL, lw_byte_offset(t->e->builder, start, lw_int64(place)), NULL);
}

static LLVMValueRef gather_words(const lw_part_access *t, LLVMValueRef *starts, int place) {
    LLVMValueRef words = LLVMGetPoison(lw_widen(t->e, lw_int_type(32)));
    for (unsigned lane = 0; lane < t->e->width; lane++)
        words = lw_with_element(t->e->builder, words, lane, load_at(t, lw_int_type(32), starts[lane], place));
    return words;
}

static LLVMValueRef *starts_of_lanes(const lw_part_access *t) {
    LLVMValueRef *starts = lw_new(LLVMValueRef, t->e->width);
    for (unsigned lane = 0; lane < t->e->width; lane++)
        starts[lane] = lw_window_start(t, lane);
    return starts;
}

/* The last word overlaps the one before, so as not to pass the members' end. */
static void load_each_lane(lw_part_access *t) {
    lw_extent own = bytes_of(t, 0);
    LLVMValueRef *starts = starts_of_lanes(t);
    for (int place; (place = first_missing_place(t)) != INT32_MAX;) {
        place = LW_MIN(place, own.first + own.length - WORD);
        take_members(t, gather_words(t, starts, place), place);
    }
}

static bool are_small_integers(const lw_part_access *t) {
    const lw_access *access = t->access;
    bool is_small = lw_is_kind(access->type, LLVMIntegerTypeKind) && access->size < WORD;
    return is_small && !access->is_store && !LLVMGetVolatile(access->leader) && t->e->width >= LANES_IN_BLOCK;
}

/* The fourth byte comes from before an odd address, and from after an even one. Either way it shares an aligned pair
 * of bytes with one of the three, and so cannot lie in another page. */
bool lw_gather_triples(lw_part_access *t, lw_spread spread) {
    const lw_emitter *e = t->e;
    lw_extent own = bytes_of(t, 0);
    if (!are_small_integers(t) || own.length != 3 || !spread.base || spread.scale != 1)
        return false;
    LLVMBuilderRef builder = e->builder;
    LLVMTypeRef type = lw_widen(e, lw_int_type(32));
    spread.base = lw_byte_offset(builder, spread.base, lw_int64(own.first));
    LLVMValueRef base_bits = lw_splat(builder, LLVMBuildPtrToInt(builder, spread.base, lw_int_type(32), ""), e->width);
    LLVMValueRef low_bits = LLVMBuildXor(builder, spread.offsets, base_bits, "");
    LLVMValueRef is_odd = LLVMBuildAnd(builder, low_bits, lw_integer(type, 1), "");
    spread.offsets = LLVMBuildSub(builder, spread.offsets, is_odd, "");
    lw_spill_spread(t, spread);
    LLVMValueRef words = gather_words(t, starts_of_lanes(t), 0);
    LLVMValueRef surplus_bits = LLVMBuildShl(builder, is_odd, lw_integer(type, 3), "");
    take_members(t, LLVMBuildLShr(builder, words, surplus_bits, ""), own.first);
    return true;
}

/* One or two registers, in each of whose blocks lie the bytes of four lanes. */
typedef struct {
    LLVMValueRef registers[2];
    int *places[2]; /* for each block: where it was loaded, from the start of its window */
} blocks;

static blocks load_blocks(const lw_part_access *t, unsigned window_bits) {
    unsigned count = t->e->width / LANES_IN_BLOCK;
    lw_extent window = bytes_of(t, window_bits), four = bytes_of(t, LANES_IN_BLOCK - 1);
    blocks loaded = {0};
    for (int half = 0; half * LW_BLOCK_BYTES < four.length; half++) {
        LLVMValueRef *pieces = lw_new(LLVMValueRef, count);
        loaded.places[half] = lw_new(int, count);
        for (unsigned block = 0; block < count; block++) {
            unsigned lane = block * LANES_IN_BLOCK;
            int place = (int)lw_lane_offset(&t->shape, lane & window_bits) + four.first + half * LW_BLOCK_BYTES;
            loaded.places[half][block] = place = LW_MIN(place, window.first + window.length - LW_BLOCK_BYTES);
            LLVMValueRef start = lw_window_start(t, lane & ~window_bits);
            pieces[block] = load_at(t, LLVMVectorType(lw_int_type(8), LW_BLOCK_BYTES), start, place);
        }
        loaded.registers[half] = lw_concatenate(t->e->builder, pieces, count);
    }
    return loaded;
}

/* Bytes past the lane's last member repeat it, since an undefined one would spoil the word. */
static LLVMValueRef shuffle_into_words(const lw_part_access *t, unsigned window_bits, const blocks *from, int place) {
    lw_extent own = bytes_of(t, 0);
    int length = (int)t->e->width * WORD, *picks = lw_new(int, length);
    for (int byte = 0; byte < length; byte++) {
        int lane = byte / WORD, block = lane / LANES_IN_BLOCK;
        int in_lane = LW_MIN(place + byte % WORD, own.first + own.length - 1);
        int wanted = (int)lw_lane_offset(&t->shape, lane & window_bits) + in_lane;
        int half = wanted >= from->places[0][block] + LW_BLOCK_BYTES;
        picks[byte] = half * length + block * LW_BLOCK_BYTES + wanted - from->places[half][block];
    }
    LLVMValueRef bytes = lw_shuffle(t->e->builder, from->registers[0], from->registers[1], picks, length);
    return LLVMBuildBitCast(t->e->builder, bytes, lw_widen(t->e, lw_int_type(32)), "");
}

static bool suits_blocks(const lw_part_access *t, unsigned window_bits) {
    const unsigned four_lanes = LANES_IN_BLOCK - 1;
    bool words_fit_register = t->e->width * WORD <= t->e->isa->vector_bytes;
    bool is_strided = t->access->count > 1 || bytes_of(t, four_lanes).length > LANES_IN_BLOCK * (int)t->access->size;
    if (!words_fit_register || !is_strided || (window_bits & four_lanes) != four_lanes)
        return false;
    return bytes_of(t, four_lanes).length <= 2 * LW_BLOCK_BYTES && bytes_of(t, window_bits).length >= LW_BLOCK_BYTES;
}

bool lw_load_as_words(lw_part_access *t, unsigned window_bits) {
    if (!are_small_integers(t))
        return false;
    lw_extent own = bytes_of(t, 0);
    if (!window_bits && own.length >= WORD && own.length <= 2 * WORD) {
        load_each_lane(t);
        return true;
    }
    if (!t->e->isa->shuffles_bytes || !suits_blocks(t, window_bits))
        return false;
    blocks loaded = load_blocks(t, window_bits);
    for (int place; (place = first_missing_place(t)) != INT32_MAX;)
        take_members(t, shuffle_into_words(t, window_bits, &loaded, place), place);
    return true;
}
