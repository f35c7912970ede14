/* Cuts windows into chunks that fit a register, moves those, and shuffles between them and the members' vectors. */
#include "compiler/cpu/vectorize/windows.h"

#include "compiler/analysis/address.h"

#include <string.h>

/* A piece of a window that fits a register. */
typedef struct {
    LLVMValueRef pointer;
    unsigned length;
    int *owners; /* for each element: its member times the width, plus its lane; or -1 in a gap */
} chunk;

/* Buffers in the host's own memory may be less aligned than their vector types promise. */
static unsigned alignment_of(const lw_access *access) {
    unsigned alignment = access->size;
    for (unsigned i = 0; i < access->count; i++)
        alignment = LW_MIN(alignment, LLVMGetAlignment(access->members[i].instruction));
    return alignment;
}

static LLVMValueRef at_element(const lw_part_access *t, LLVMValueRef pointer, int element) {
    return lw_byte_offset(t->e->builder, pointer, lw_int64((int64_t)element * t->access->size));
}

LLVMValueRef lw_spare_like(const lw_emitter *e, LLVMValueRef pointer) {
    return LLVMBuildPointerCast(e->builder, e->spare, lw_element_type(LLVMTypeOf(pointer)), "");
}

LLVMValueRef lw_spare_if_idle(const lw_emitter *e, LLVMValueRef pointer, unsigned part) {
    if (!e->may_be_idle)
        return pointer;
    LLVMValueRef spare = lw_spare_like(e, pointer);
    LLVMValueRef has_active_lane = lw_any(e->builder, e->masks[part]);
    return LLVMBuildSelect(e->builder, has_active_lane, pointer, spare, "");
}

/* With no lane active, the address may be anything. */
static LLVMValueRef blend(const lw_part_access *t, LLVMTypeRef type, LLVMValueRef value, LLVMValueRef pointer,
                          LLVMValueRef mask) {
    const lw_emitter *e = t->e;
    if (e->masks)
        pointer = lw_spare_if_idle(e, pointer, t->part);
    LLVMValueRef old = lw_move(t, type, NULL, pointer, NULL);
    /* Or LLVM would make a masked store of it again. */
    LLVMSetVolatile(old, value != NULL);
    if (!value)
        return old;
    LLVMValueRef blended = LLVMBuildSelect(e->builder, mask, value, old, "");
    return lw_move(t, type, blended, pointer, NULL);
}

LLVMValueRef lw_move(const lw_part_access *t, LLVMTypeRef type, LLVMValueRef value, LLVMValueRef pointer,
                     LLVMValueRef mask) {
    LLVMBuilderRef builder = t->e->builder;
    if (!mask) {
        LLVMValueRef plain =
            value ? LLVMBuildStore(builder, value, pointer) : LLVMBuildLoad2(builder, type, pointer, "");
        LLVMSetAlignment(plain, alignment_of(t->access));
        LLVMSetVolatile(plain, LLVMGetVolatile(t->access->leader));
        return plain;
    }
    bool is_scattered = lw_is_vector(LLVMTypeOf(pointer));
    if (t->access->blends && !is_scattered)
        return blend(t, type, value, pointer, mask);
    LLVMTypeRef pointer_type = LLVMTypeOf(pointer);
    LLVMValueRef call;
    if (value) {
        const char *name = is_scattered ? "llvm.masked.scatter" : "llvm.masked.store";
        call = lw_call_intrinsic(builder, name, LW_TYPES(type, pointer_type), LW_VALUES(value, pointer, mask));
    } else {
        const char *name = is_scattered ? "llvm.masked.gather" : "llvm.masked.load";
        LLVMValueRef inactive = LLVMConstNull(type);
        call = lw_call_intrinsic(builder, name, LW_TYPES(type, pointer_type), LW_VALUES(pointer, mask, inactive));
    }
    unsigned pointer_position = value ? 1 : 0;
    LLVMAddCallSiteAttribute(call, pointer_position + 1, lw_attribute("align", alignment_of(t->access)));
    return call;
}

static lw_shuffler shuffler_of(const lw_part_access *t) {
    return (lw_shuffler){t->e->builder, LW_MAX(t->e->isa->vector_bytes / t->access->size, t->e->width), 1};
}

/* Whether the members fill registers of two blocks, between which elements move only at a price. */
static bool has_two_blocks(const lw_part_access *t) {
    return t->e->isa->vector_bytes == 2 * LW_BLOCK_BYTES && t->e->width * t->access->size == 2 * LW_BLOCK_BYTES;
}

/* The element of its window that a lane's member is. */
static int element_of(const lw_part_access *t, unsigned window_bits, unsigned member, unsigned lane) {
    return lw_lane_offset(&t->shape, lane & window_bits) / (int)t->access->size + t->access->members[member].offset;
}

LLVMValueRef lw_window_start(const lw_part_access *t, unsigned lane) {
    if (t->starts)
        return t->starts[lane];
    lw_spread one = t->spilled;
    one.offsets = lw_spilled_lane(t->e->builder, one.offsets, lw_int32(lane));
    return lw_spread_pointers(t->e, &one);
}

/* For a chunk that begins at the element `first` of the window that begins in `first_lane`. */
static int *find_owners(const lw_part_access *t, unsigned window_bits, unsigned first_lane, int first, int length) {
    int *owners = lw_new(int, length);
    memset(owners, -1, length * sizeof *owners);
    for (unsigned owner = 0; owner < t->access->count * t->e->width; owner++) {
        unsigned member = owner / t->e->width, lane = owner % t->e->width;
        int element = element_of(t, window_bits, member, lane) - first;
        bool is_in_window = (lane & ~window_bits) == first_lane;
        if (is_in_window && element >= 0 && element < length)
            owners[element] = owner;
    }
    return owners;
}

/* With `overlap` no chunk passes its window's end; otherwise the last may, and owns nothing there. */
static lw_list cut_into_chunks(const lw_part_access *t, unsigned window_bits, unsigned chunk_bytes, bool overlap) {
    lw_extent extent = lw_window_extent(t->access, &t->shape, window_bits);
    int length = LW_MIN((unsigned)extent.length, chunk_bytes / t->access->size);
    if (overlap && length > 4)
        length = 1 << (31 - __builtin_clz(length));
    lw_list chunks = {0};
    for (unsigned first_lane = 0; first_lane < t->e->width; first_lane++) {
        if (first_lane & window_bits)
            continue;
        LLVMValueRef start = lw_window_start(t, first_lane);
        for (int at = 0; at < extent.length; at += length) {
            int first = extent.first + (overlap ? LW_MIN(at, extent.length - length) : at);
            chunk *piece = lw_new(chunk, 1);
            piece->pointer = at_element(t, start, first);
            piece->length = length;
            piece->owners = find_owners(t, window_bits, first_lane, first, length);
            lw_push(&chunks, piece);
        }
    }
    return chunks;
}

/* NULL if all of the chunk is wanted. */
static LLVMValueRef mask_of_chunk(const lw_part_access *t, const chunk *piece, bool masked) {
    int *lanes = lw_new(int, piece->length), width = t->e->width;
    for (unsigned i = 0; i < piece->length; i++)
        lanes[i] = piece->owners[i] < 0 ? width : piece->owners[i] % width;
    LLVMTypeRef type = lw_widen(t->e, lw_int_type(1));
    LLVMValueRef active = masked ? t->e->masks[t->part] : LLVMConstAllOnes(type);
    LLVMValueRef mask = lw_shuffle(t->e->builder, active, LLVMConstNull(type), lanes, piece->length);
    return mask == LLVMConstAllOnes(LLVMTypeOf(mask)) ? NULL : mask;
}

/* An element has one owner, but without a mask other lanes of its window may read it too. Both are numbered alike. */
static bool reads_same_element(const lw_part_access *t, unsigned window_bits, unsigned reader, unsigned owner) {
    unsigned width = t->e->width, reader_lane = reader % width, owner_lane = owner % width;
    if ((reader_lane & ~window_bits) != (owner_lane & ~window_bits))
        return false;
    int read = element_of(t, window_bits, reader / width, reader_lane);
    int owned = element_of(t, window_bits, owner / width, owner_lane);
    return read == owned;
}

/* Gives the lanes of the second block windows of their own, if each block has at least one whole chunk then. */
static bool split_at_blocks(lw_part_access *t, unsigned *window_bits) {
    unsigned upper = t->e->width / 2, size = t->access->size;
    unsigned whole_bytes = lw_window_extent(t->access, &t->shape, *window_bits).length * size;
    unsigned half_bytes = lw_window_extent(t->access, &t->shape, *window_bits & ~upper).length * size;
    bool is_one_register = *window_bits == t->e->width - 1 && whole_bytes <= t->e->isa->vector_bytes;
    if (!has_two_blocks(t) || is_one_register || half_bytes < LW_BLOCK_BYTES)
        return false;
    for (unsigned lane = 0; lane < upper && *window_bits & upper; lane++)
        if (!(lane & *window_bits))
            t->starts[upper | lane] = at_element(t, t->starts[lane], lw_lane_offset(&t->shape, upper) / (int)size);
    *window_bits &= ~upper;
    return true;
}

/* For each member and lane, where its element is among the first `chunk_count` chunks. */
static int *find_picks(const lw_part_access *t, unsigned window_bits, const lw_list *chunks, unsigned chunk_count) {
    unsigned readers = t->access->count * t->e->width;
    int *picks = lw_new(int, readers);
    for (unsigned at = 0; at < chunk_count; at++) {
        const chunk *piece = chunks->items[at];
        for (unsigned i = 0; i < piece->length; i++)
            for (unsigned reader = 0; piece->owners[i] >= 0 && reader < readers; reader++)
                if (reads_same_element(t, window_bits, reader, piece->owners[i]))
                    picks[reader] = at * piece->length + i;
    }
    return picks;
}

/* With two blocks, each source joins a chunk of the lower lanes to its counterpart of the upper ones. */
static void load_windows(lw_part_access *t, unsigned window_bits, bool masked) {
    lw_shuffler shuffler = shuffler_of(t);
    if (!masked && split_at_blocks(t, &window_bits))
        shuffler = (lw_shuffler){t->e->builder, LW_BLOCK_BYTES / t->access->size, 2};
    lw_list chunks = cut_into_chunks(t, window_bits, t->e->isa->vector_bytes / shuffler.blocks, !masked);
    unsigned source_count = chunks.count / shuffler.blocks, width = t->e->width;
    LLVMValueRef *sources = lw_new(LLVMValueRef, source_count);
    for (unsigned at = 0; at < source_count; at++) {
        LLVMValueRef pieces[2];
        for (unsigned block = 0; block < shuffler.blocks; block++) {
            const chunk *piece = chunks.items[block * source_count + at];
            LLVMValueRef mask = masked ? mask_of_chunk(t, piece, true) : NULL;
            pieces[block] = lw_move(t, LLVMVectorType(t->access->type, piece->length), NULL, piece->pointer, mask);
        }
        sources[at] = lw_concatenate(t->e->builder, pieces, shuffler.blocks);
    }
    int *picks = find_picks(t, window_bits, &chunks, source_count);
    lw_selection outputs[LW_MAX_MEMBERS];
    for (unsigned member = 0; member < t->access->count; member++)
        outputs[member] = (lw_selection){picks + member * width, width / shuffler.blocks, NULL};
    lw_permute(&shuffler, sources, source_count, outputs, t->access->count);
    for (unsigned member = 0; member < t->access->count; member++)
        t->values[member] = outputs[member].result;
}

/* A cache line that is written whole need not be read first. Its address is known to be aligned only at run time. */
static void store_past_caches(const lw_part_access *t, const lw_list *chunks, const lw_selection *values) {
    LLVMBuilderRef builder = t->e->builder;
    LLVMBasicBlockRef plain = lw_next_block(builder, "unaligned"), done = lw_next_block(builder, "");
    LLVMValueRef address = LLVMBuildPtrToInt(builder, ((chunk *)chunks->items[0])->pointer, lw_int_type(64), "");
    LLVMValueRef misalignment = LLVMBuildAnd(builder, address, lw_int64(t->e->isa->vector_bytes - 1), "");
    LLVMMetadataRef one = LLVMValueAsMetadata(lw_int32(1));
    lw_continue_if(builder, LLVMBuildIsNull(builder, misalignment, ""), plain, true);
    for (int is_aligned = 1; is_aligned >= 0; is_aligned--) {
        for (size_t at = 0; at < chunks->count; at++) {
            LLVMValueRef store = lw_move(t, NULL, values[at].result, ((chunk *)chunks->items[at])->pointer, NULL);
            if (is_aligned) {
                LLVMSetAlignment(store, t->e->isa->vector_bytes);
                lw_set_metadata(store, "nontemporal", LLVMMDNodeInContext2(lw_context(), &one, 1));
            }
        }
        LLVMBuildBr(builder, done);
        LLVMPositionBuilderAtEnd(builder, is_aligned ? plain : done);
    }
}

/* Whether the tile's stores, part after part, fill whole cache lines of an object that the kernel never reads. */
static bool can_stream(const lw_part_access *t, unsigned window_bits) {
    const lw_emitter *e = t->e;
    unsigned line_bytes = (unsigned)e->isa->costs->line_bytes;
    unsigned bytes = e->width * t->access->count * t->access->size;
    bool is_one_window = window_bits == e->width - 1, fills_registers = bytes % e->isa->vector_bytes == 0;
    if (!e->streams || e->masks || !is_one_window || !fills_registers)
        return false;
    unsigned window_length = lw_window_extent(t->access, &t->shape, window_bits).length;
    bool has_gaps = window_length * t->access->size != bytes;
    if (has_gaps)
        return false;
    /* A line that waits for the next part's shuffles may be sent off half full. */
    if (t->access->count == 1)
        for (unsigned bit = e->vector_bits; bit < LW_MAX_LANE_BITS && t->shape.stride[bit] == bytes; bit++)
            bytes *= 2;
    return bytes % line_bytes == 0 && lw_is_output(lw_object_of(t->access->address));
}

/* Without mask registers a masked store is very slow on some CPUs, and most masks are full. */
static void store_chunk(const lw_part_access *t, LLVMValueRef value, LLVMValueRef pointer, LLVMValueRef mask) {
    LLVMBuilderRef builder = t->e->builder;
    if (!mask || LLVMIsAConstant(mask) || t->e->isa->has_mask_registers || t->access->blends) {
        lw_move(t, LLVMTypeOf(value), value, pointer, mask);
        return;
    }
    LLVMBasicBlockRef partial = lw_next_block(builder, "partial"), done = lw_next_block(builder, "");
    lw_continue_if(builder, lw_all(builder, mask), partial, false);
    lw_move(t, LLVMTypeOf(value), value, pointer, NULL);
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, partial);
    if (t->e->part_count > 1)
        lw_continue_if(builder, lw_any(builder, mask), done, false);
    lw_move(t, LLVMTypeOf(value), value, pointer, mask);
    lw_continue_in(builder, done);
}

static void store_windows(lw_part_access *t, unsigned window_bits, bool masked) {
    lw_list chunks = cut_into_chunks(t, window_bits, t->e->isa->vector_bytes, false);
    lw_selection *outputs = lw_new(lw_selection, chunks.count);
    LLVMValueRef *masks = lw_new(LLVMValueRef, chunks.count);
    bool is_whole = true;
    for (unsigned at = 0; at < chunks.count; at++) {
        chunk *piece = chunks.items[at];
        masks[at] = mask_of_chunk(t, piece, masked);
        is_whole &= !masks[at];
        outputs[at] = (lw_selection){piece->owners, piece->length, NULL};
    }
    lw_shuffler shuffler = shuffler_of(t);
    bool tries_blocks = has_two_blocks(t) && t->access->count > 1;
    if (!tries_blocks || !lw_permute_by_blocks(t->e->builder, t->values, t->access->count, outputs, chunks.count))
        lw_permute(&shuffler, t->values, t->access->count, outputs, chunks.count);
    if (is_whole && can_stream(t, window_bits)) {
        store_past_caches(t, &chunks, outputs);
        return;
    }
    for (unsigned at = 0; at < chunks.count; at++)
        store_chunk(t, outputs[at].result, ((chunk *)chunks.items[at])->pointer, masks[at]);
}

/* Windows of one element, or of a few with gaps, go through scalar instructions. */
static void move_elements(lw_part_access *t) {
    LLVMBuilderRef builder = t->e->builder;
    for (unsigned member = 0; !t->access->is_store && member < t->access->count; member++)
        t->values[member] = LLVMGetPoison(lw_widen(t->e, t->access->type));
    for (unsigned lane = 0; lane < t->e->width; lane++) {
        LLVMValueRef start = lw_window_start(t, lane);
        for (unsigned member = 0; member < t->access->count; member++) {
            LLVMValueRef pointer = at_element(t, start, t->access->members[member].offset);
            if (t->access->is_store) {
                LLVMValueRef element = LLVMBuildExtractElement(builder, t->values[member], lw_int32(lane), "");
                lw_move(t, t->access->type, element, pointer, NULL);
            } else {
                LLVMValueRef element = lw_move(t, t->access->type, NULL, pointer, NULL);
                t->values[member] = LLVMBuildInsertElement(builder, t->values[member], element, lw_int32(lane), "");
            }
        }
    }
}

/* Strided loads from memory with slack need no mask, and can then take the quicker ways. Says if this is one. */
static bool drop_mask(lw_part_access *t, unsigned window_bits) {
    bool is_strided = lw_window_extent(t->access, &t->shape, window_bits).length > (int)t->e->width;
    if (!t->access->blends || t->access->is_store || !is_strided)
        return false;
    for (unsigned lane = 0; lane < t->e->width; lane++)
        if (!(lane & window_bits))
            t->starts[lane] = lw_spare_if_idle(t->e, t->starts[lane], t->part);
    return true;
}

void lw_move_windows(lw_part_access *t, unsigned window_bits, bool masked) {
    unsigned length = lw_window_extent(t->access, &t->shape, 0).length;
    bool stores_with_gaps = t->access->is_store && length > t->access->count;
    masked = masked && !drop_mask(t, window_bits);
    if (!window_bits && !masked && (length == 1 || stores_with_gaps))
        move_elements(t);
    else if (t->access->is_store)
        store_windows(t, window_bits, masked);
    else if (masked || !lw_load_as_words(t, window_bits))
        load_windows(t, window_bits, masked);
}
