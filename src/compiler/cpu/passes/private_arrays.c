/* Moves private arrays into the frames, laid out by lane: first every lane's element 0, then every lane's element 1.
 * An index that is the same in all lanes then costs one plain vector access.
 *
 *     a[i]   =>   frame[i * lanes + lane]
 *
 * The element is a *unit* of one to eight bytes. An access that may straddle two units is made in smaller pieces.
 * An array whose address goes anywhere but into loads and stores stays in one piece for each lane. */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/trailing_zeros.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/state/frames.h"
#include "compiler/ir/rewrite.h"

enum { LARGEST_UNIT = 8 };

typedef struct {
    lw_unit *unit;
    LLVMValueRef alloca;
    lw_list pointers, accesses; /* all that is derived from it */
    lw_map offsets;             /* for each pointer: its 32-bit offset into the array */
    unsigned unit_size;         /* 0 if it stays in one piece */
    LLVMValueRef base;          /* the work-item's first unit */
} array;

/* Returns false if the address escapes, or mixes with another object's. */
static bool find_uses(array *a) {
    lw_map seen = {0};
    lw_push(&a->pointers, a->alloca);
    lw_each (LLVMValueRef, pointer, &a->pointers) {
        lw_each_use (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            LLVMOpcode opcode = lw_opcode(user);
            bool is_stored_to = lw_role_of(user) == LW_STORE && LLVMGetOperand(user, 0) != pointer;
            bool is_access = lw_role_of(user) == LW_LOAD || is_stored_to;
            bool is_choice = (opcode == LLVMPHI || opcode == LLVMSelect) && lw_object_of(user) == a->alloca;
            bool is_step = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast;
            if (!is_access && !is_choice && !is_step)
                return false;
            if (!lw_get(&seen, user))
                lw_push(is_access ? &a->accesses : &a->pointers, user);
            lw_put(&seen, user, user);
        }
    }
    return true;
}

static bool is_plain_scalar(const array *a, LLVMTypeRef type) {
    uint64_t size = lw_size_of(a->unit->module, type);
    bool has_elements =
        lw_is_vector(type) || lw_is_kind(type, LLVMStructTypeKind) || lw_is_kind(type, LLVMArrayTypeKind);
    bool has_padding = 8 * size != LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(a->unit->module), type);
    return size <= LARGEST_UNIT && !has_elements && !has_padding;
}

static bool can_go_by_lane(array *a) {
    enum { LARGEST_BY_LANE = 1 << 24 };
    if (lw_cpu(a->unit)->frame_lanes == 1 || lw_alloca_size(a->alloca) > LARGEST_BY_LANE || !find_uses(a))
        return false;
    lw_each (LLVMValueRef, access, &a->accesses)
        if (!is_plain_scalar(a, lw_accessed_type(access)))
            return false;
    return true;
}

static LLVMValueRef offset_of(array *a, LLVMValueRef pointer);

static LLVMValueRef build_offset(array *a, LLVMValueRef pointer) {
    LLVMTypeRef word = lw_int_type(32);
    LLVMBuilderRef builder = lw_builder_before(pointer);
    if (lw_opcode(pointer) == LLVMSelect) {
        LLVMValueRef if_false = offset_of(a, LLVMGetOperand(pointer, 2));
        LLVMValueRef if_true = offset_of(a, LLVMGetOperand(pointer, 1));
        return LLVMBuildSelect(builder, LLVMGetOperand(pointer, 0), if_true, if_false, "");
    }
    LLVMValueRef offset = offset_of(a, LLVMGetOperand(pointer, 0));
    if (lw_opcode(pointer) == LLVMAddrSpaceCast)
        return offset;
    lw_address step = lw_split_gep(pointer);
    for (const lw_term *term = step.terms; term < step.terms + step.count; term++) {
        LLVMValueRef index = LLVMBuildIntCast2(builder, term->value, word, true, "");
        LLVMValueRef bytes = LLVMBuildMul(builder, index, lw_int32(term->scale), "");
        offset = LLVMBuildAdd(builder, offset, bytes, "");
    }
    return LLVMBuildAdd(builder, offset, lw_int32(step.constant), "");
}

static LLVMValueRef offset_of(array *a, LLVMValueRef pointer) {
    if (pointer == a->alloca || LLVMIsUndef(pointer))
        return lw_int32(0);
    if (!lw_get(&a->offsets, pointer))
        lw_put(&a->offsets, pointer, build_offset(a, pointer));
    return lw_get(&a->offsets, pointer);
}

static void mirror_phis(array *a) {
    lw_each (LLVMValueRef, pointer, &a->pointers)
        if (lw_opcode(pointer) == LLVMPHI)
            lw_put(&a->offsets, pointer, LLVMBuildPhi(lw_builder_before(pointer), lw_int_type(32), ""));
    lw_each (LLVMValueRef, pointer, &a->pointers) {
        if (lw_opcode(pointer) != LLVMPHI)
            continue;
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
            LLVMValueRef incoming = offset_of(a, LLVMGetIncomingValue(pointer, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(pointer, i);
            LLVMAddIncoming(offset_of(a, pointer), &incoming, &from, 1);
        }
    }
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
    unsigned zeros = lw_trailing_zeros(offset_of(a, lw_address_of(access)));
    return LW_MIN(size, 1U << LW_MIN(zeros, 3));
}

static unsigned commonest_size(array *a) {
    unsigned votes[LARGEST_UNIT + 1] = {0}, best = 1;
    lw_each (LLVMValueRef, access, &a->accesses) {
        unsigned size = aligned_size(a, access);
        if (++votes[size] > votes[best])
            best = size;
    }
    return best;
}

/* Of the `size` bytes that lie `at` bytes past `offset`, all in one unit. */
static LLVMValueRef address_of_piece(const array *a, LLVMBuilderRef builder, LLVMValueRef offset, unsigned at,
                                     unsigned size) {
    unsigned lanes = lw_cpu(a->unit)->frame_lanes;
    if (size == a->unit_size) {
        LLVMValueRef first = lw_byte_offset(builder, a->base, LLVMBuildMul(builder, offset, lw_int32(lanes), ""));
        return lw_byte_offset(builder, first, lw_int64((int64_t)at * lanes));
    }
    offset = LLVMBuildAdd(builder, offset, lw_int32(at), "");
    LLVMValueRef within = LLVMBuildAnd(builder, offset, lw_int32(a->unit_size - 1), "");
    LLVMValueRef start_of_unit = LLVMBuildSub(builder, offset, within, "");
    LLVMValueRef row = LLVMBuildMul(builder, start_of_unit, lw_int32(lanes), "");
    return lw_byte_offset(builder, a->base, LLVMBuildAdd(builder, row, within, ""));
}

static void split_access(const array *a, LLVMValueRef access, LLVMValueRef offset, unsigned piece_size) {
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
    lw_each (LLVMValueRef, access, &a->accesses) {
        LLVMValueRef offset = offset_of(a, lw_address_of(access));
        unsigned piece_size = LW_MIN(aligned_size(a, access), a->unit_size);
        if (piece_size < lw_size_of(a->unit->module, lw_accessed_type(access))) {
            split_access(a, access, offset, piece_size);
            lw_push(&replaced, access);
            continue;
        }
        LLVMValueRef pointer = address_of_piece(a, lw_builder_before(access), offset, 0, piece_size);
        LLVMSetOperand(access, lw_opcode(access) == LLVMStore, pointer);
        LLVMSetAlignment(access, piece_size);
    }
    lw_each (LLVMValueRef, access, &replaced)
        LLVMInstructionEraseFromParent(access);
}

static void lay_out(lw_unit *unit, LLVMValueRef alloca) {
    array a = {.unit = unit, .alloca = alloca};
    if (can_go_by_lane(&a)) {
        mirror_phis(&a);
        a.unit_size = commonest_size(&a);
    }
    uint64_t alignment = LW_MIN(LW_MAX(LLVMGetAlignment(alloca), a.unit_size), LW_CPU_SCRATCH_ALIGNMENT);
    uint64_t size = LW_ROUND_UP(lw_alloca_size(alloca), alignment) + (a.unit_size ? 0 : lw_alignment_slack(alloca));
    uint64_t offset = lw_reserve_in_frame(lw_cpu(unit), size, alignment);
    LLVMBuilderRef builder = lw_builder_before(alloca);
    a.base = lw_frame_address(builder, lw_cpu(unit), offset, a.unit_size ? a.unit_size : size);
    if (a.unit_size)
        redirect_accesses(&a);
    lw_replace(alloca, a.unit_size ? a.base : lw_align_within_slack(builder, alloca, a.base));
}

void lw_lay_out_private_arrays(lw_unit *unit) {
    lw_list allocas = lw_allocas_of(lw_cpu(unit)->function);
    lw_each (LLVMValueRef, alloca, &allocas)
        lay_out(unit, alloca);
    if (allocas.count)
        lw_run_llvm_on(unit, lw_cpu(unit)->function, "adce");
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
    if (cpu->slot_count > 1 || lw_private_size(cpu->function) > MOST_ON_STACK || asks_for_spaces)
        lw_lay_out_private_arrays(unit);
    lw_end_frames(unit);
}
