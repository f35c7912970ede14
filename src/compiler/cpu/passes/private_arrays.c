/* Moves private arrays into the frames, laid out by lane: first every lane's element 0, then every lane's element 1.
 * An index that is the same in all lanes then costs one plain vector access.
 *
 *     a[i]   =>   frame[i * lanes + lane]
 *
 * The element is a *unit* of one to eight bytes. An access that may straddle two units is made in smaller pieces.
 * A family (families.h) that escapes or is mixed stays in one piece for each lane. */
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/trailing_zeros.h"
#include "compiler/cpu/passes/offsets.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/ir/rewrite.h"

/* A family that goes by lane. */
typedef struct {
    lw_unit *unit;
    lw_offsets offsets;
    unsigned unit_size;
    uint64_t place; /* in the frame */
    lw_map bases;   /* for each function: the address of the work-item's first unit */
} array;

static bool is_plain_scalar(const lw_unit *unit, LLVMTypeRef type) {
    uint64_t size = lw_size_of(unit->module, type);
    bool has_padding = 8 * size != LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(unit->module), type);
    return size <= LW_LARGEST_UNIT && lw_is_scalar(type) && !has_padding;
}

static bool can_go_by_lane(const lw_unit *unit, const lw_private_family *family) {
    enum { LARGEST_BY_LANE = 1 << 24 };
    uint64_t size = 0;
    lw_each (LLVMValueRef, alloca, &family->allocas)
        size += lw_alloca_size(alloca);
    if (lw_cpu(unit)->frame_lanes == 1 || size > LARGEST_BY_LANE || family->escapes || family->is_mixed)
        return false;
    lw_each (LLVMValueRef, access, &family->accesses)
        if (!is_plain_scalar(unit, lw_accessed_type(access)))
            return false;
    return true;
}

static LLVMValueRef convert(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type) {
    if (lw_is_kind(type, LLVMPointerTypeKind))
        return LLVMBuildIntToPtr(builder, value, type, "");
    if (lw_is_kind(LLVMTypeOf(value), LLVMPointerTypeKind))
        return LLVMBuildPtrToInt(builder, value, type, "");
    return LLVMBuildBitCast(builder, value, type, "");
}

/* The bytes of the access that are sure to be aligned. What its type promises does not count: programs break that. */
static unsigned aligned_size(array *a, LLVMValueRef access) {
    unsigned size = lw_size_of(a->unit->module, lw_accessed_type(access));
    unsigned zeros = lw_trailing_zeros(lw_offset_of(&a->offsets, lw_address_of(access)));
    return LW_MIN(size, 1U << LW_MIN(zeros, 3));
}

static unsigned commonest_size(array *a) {
    unsigned votes[LW_LARGEST_UNIT + 1] = {0}, best = 1;
    lw_each (LLVMValueRef, access, &a->offsets.family->accesses) {
        unsigned size = aligned_size(a, access);
        if (++votes[size] > votes[best])
            best = size;
    }
    return best;
}

static LLVMValueRef base_in(array *a, LLVMValueRef function) {
    if (!lw_get(&a->bases, function)) {
        LLVMBuilderRef builder = lw_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
        lw_put(&a->bases, function, lw_frame_address(builder, lw_cpu(a->unit), a->place, a->unit_size));
    }
    return lw_get(&a->bases, function);
}

/* Takes the whole units that are added last out of the offset, so that a struct's fields share one address. */
static int64_t take_constant(const array *a, LLVMValueRef *offset) {
    enum { NEAR = 1 << 20 };
    int64_t sum = 0, added;
    while (lw_opcode(*offset) == LLVMAdd && lw_is_constant(LLVMGetOperand(*offset, 1), &added) &&
           added % a->unit_size == 0 && added > -NEAR && added < NEAR) {
        sum += added;
        *offset = LLVMGetOperand(*offset, 0);
    }
    return sum;
}

/* Of the `size` bytes that lie `at` bytes past `offset`, all in one unit. */
static LLVMValueRef address_of_piece(array *a, LLVMBuilderRef builder, LLVMValueRef offset, unsigned at,
                                     unsigned size) {
    unsigned lanes = lw_cpu(a->unit)->frame_lanes;
    LLVMValueRef base = base_in(a, LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    if (size == a->unit_size) {
        int64_t constant = take_constant(a, &offset) + at;
        LLVMValueRef first = lw_byte_offset(builder, base, LLVMBuildMul(builder, offset, lw_int32(lanes), ""));
        return lw_byte_offset(builder, first, lw_int64(constant * lanes));
    }
    offset = LLVMBuildAdd(builder, offset, lw_int32(at), "");
    LLVMValueRef within = LLVMBuildAnd(builder, offset, lw_int32(a->unit_size - 1), "");
    LLVMValueRef start_of_unit = LLVMBuildSub(builder, offset, within, "");
    LLVMValueRef row = LLVMBuildMul(builder, start_of_unit, lw_int32(lanes), "");
    return lw_byte_offset(builder, base, LLVMBuildAdd(builder, row, within, ""));
}

static void split_access(array *a, LLVMValueRef access, LLVMValueRef offset, unsigned piece_size) {
    LLVMBuilderRef builder = lw_builder_before(access);
    unsigned size = lw_size_of(a->unit->module, lw_accessed_type(access));
    LLVMTypeRef whole = lw_int_type(8 * size), piece = lw_int_type(8 * piece_size);
    bool is_store = lw_opcode(access) == LLVMStore;
    LLVMValueRef value = is_store ? convert(builder, LLVMGetOperand(access, 0), whole) : LLVMConstNull(whole);
    for (unsigned at = 0; at < size; at += piece_size) {
        LLVMValueRef pointer = address_of_piece(a, builder, offset, at, piece_size);
        LLVMValueRef shift = lw_integer(whole, 8 * at);
        if (is_store) {
            LLVMValueRef shifted = LLVMBuildLShr(builder, value, shift, "");
            LLVMBuildStore(builder, LLVMBuildTrunc(builder, shifted, piece, ""), pointer);
        } else {
            LLVMValueRef loaded = LLVMBuildLoad2(builder, piece, pointer, "");
            LLVMValueRef widened = LLVMBuildZExt(builder, loaded, whole, "");
            LLVMValueRef shifted = LLVMBuildShl(builder, widened, shift, "");
            value = LLVMBuildOr(builder, value, shifted, "");
        }
    }
    if (!is_store)
        LLVMReplaceAllUsesWith(access, convert(builder, value, LLVMTypeOf(access)));
}

static void redirect_accesses(array *a) {
    lw_list replaced = {0};
    lw_each (LLVMValueRef, access, &a->offsets.family->accesses) {
        LLVMValueRef offset = lw_offset_of(&a->offsets, lw_address_of(access));
        unsigned piece_size = LW_MIN(aligned_size(a, access), a->unit_size);
        if (piece_size < lw_size_of(a->unit->module, lw_accessed_type(access))) {
            split_access(a, access, offset, piece_size);
            lw_push(&replaced, access);
            continue;
        }
        LLVMValueRef pointer = address_of_piece(a, lw_builder_before(access), offset, 0, piece_size);
        LLVMSetOperand(access, lw_opcode(access) == LLVMStore, pointer);
        LLVMSetAlignment(access, piece_size);
        /* Or it would now look like a way to wait for another work-item. */
        LLVMSetVolatile(access, false);
    }
    lw_each (LLVMValueRef, access, &replaced)
        LLVMInstructionEraseFromParent(access);
}

static void lay_out_by_lane(lw_unit *unit, const lw_private_family *family) {
    array a = {.unit = unit, .offsets = lw_mirror_pointers(family)};
    a.unit_size = commonest_size(&a);
    uint64_t alignment = a.unit_size;
    lw_each (LLVMValueRef, alloca, &family->allocas)
        alignment = LW_MIN(LW_MAX(LLVMGetAlignment(alloca), alignment), LW_CPU_SCRATCH_ALIGNMENT);
    a.place = lw_reserve_in_frame(lw_cpu(unit), LW_ROUND_UP(a.offsets.size, alignment), alignment);
    redirect_accesses(&a);
    lw_each (LLVMValueRef, alloca, &family->allocas)
        lw_replace(alloca, LLVMGetPoison(LLVMTypeOf(alloca)));
}

static void lay_out_in_one_piece(lw_unit *unit, LLVMValueRef alloca) {
    uint64_t alignment = LW_MIN(LLVMGetAlignment(alloca), LW_CPU_SCRATCH_ALIGNMENT);
    uint64_t size = LW_ROUND_UP(lw_alloca_size(alloca), alignment) + lw_alignment_slack(alloca);
    uint64_t place = lw_reserve_in_frame(lw_cpu(unit), size, alignment);
    LLVMBuilderRef builder = lw_builder_before(alloca);
    lw_replace(alloca, lw_align_within_slack(builder, alloca, lw_frame_address(builder, lw_cpu(unit), place, size)));
}

/* The root is made canonical again by whoever goes on with it. */
static void tidy(lw_unit *unit, LLVMValueRef function) {
    lw_run_llvm_on(unit, function, function == unit->root ? "adce" : "adce,early-cse");
    if (function != unit->root)
        lw_canonicalize(unit, function);
}

void lw_lay_out_private_arrays(lw_unit *unit) {
    /* A function that has lost its calls would still draw its variables into its callees' families. */
    lw_empty_inlined_functions(unit);
    lw_list families = lw_find_families(unit), functions = lw_call_tree(unit->root);
    lw_each (const lw_private_family *, family, &families) {
        if (can_go_by_lane(unit, family))
            lay_out_by_lane(unit, family);
        else
            lw_each (LLVMValueRef, alloca, &family->allocas)
                lay_out_in_one_piece(unit, alloca);
    }
    lw_each (LLVMValueRef, function, &functions)
        if (families.count)
            tidy(unit, function);
}

/* Without barriers the frames serve one tile at a time, so they wait for its size to be chosen. A lone work-item keeps
 * its arrays on the stack unless they are large, or the kernel asks where its pointers point. */
void lw_lay_out_tile_frames(lw_unit *unit) {
    enum { MOST_ON_STACK = 1 << 18 };
    lw_cpu_state *cpu = lw_cpu(unit);
    if (cpu->has_barriers)
        return;
    const lw_region *region = cpu->regions.items[0];
    lw_begin_frames(unit, 1U << lw_vector_bits(&region->lanes));
    cpu->slot_count = 1U << lw_lane_bits(&region->lanes);
    bool asks_for_spaces = lw_calls_of(unit, "__lw_is_private").count > 0;
    if (cpu->slot_count > 1 || lw_private_size(unit->root) > MOST_ON_STACK || asks_for_spaces)
        lw_lay_out_private_arrays(unit);
    lw_end_frames(unit);
}
