/* Groups interleaved accesses, and chooses a method for each group. */
#include "compiler/cpu/vectorize/access.h"

#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/cpu/state/state.h"
#include "compiler/cpu/vectorize/tables.h"

#include <stdlib.h>

enum {
    LONGEST_STRIDE = 256, /* in bytes; it bounds the length of a window */
    MOST_OPEN = 32,       /* groups that may still take members; it bounds the search */
    CROWDED = 128,        /* accesses in a function, beyond which short code comes first */
};

lw_extent lw_window_extent(const lw_access *access, const lw_shape *shape, unsigned window_bits) {
    int low = 0, high = 0, size = access->size;
    for (unsigned i = 0; i < access->count; i++) {
        low = LW_MIN(low, access->members[i].offset);
        high = LW_MAX(high, access->members[i].offset);
    }
    low += lw_lane_offset(shape, lw_lowest_lane(shape) & window_bits) / size;
    high += lw_lane_offset(shape, lw_highest_lane(shape) & window_bits) / size;
    return (lw_extent){low, high - low + 1};
}

static uint64_t distance(int64_t stride) {
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* Whether a vector of the type lies in memory as an array does. */
static bool is_regular(const lw_access *access) {
    bool has_padding =
        lw_is_kind(access->type, LLVMIntegerTypeKind) && lw_shape_width(access->type) != 8 * access->size;
    return !has_padding && access->size <= 8;
}

/* Whether another thread may be waiting on this memory, or waited for. Masked moves and gathers cannot be volatile. */
static bool is_shared_volatile(const lw_access *access) {
    return LLVMGetVolatile(access->leader) &&
           (lw_points_to(access->address, LW_GLOBAL) || lw_points_to(access->address, LW_GENERIC));
}

static bool can_mask(const lw_isa *isa, const lw_access *access) {
    bool has_masked_move = isa->smallest_masked && access->size >= isa->smallest_masked;
    return access->blends || (has_masked_move && !is_shared_volatile(access));
}

/* Whether the window may grow by one more lane bit. */
static bool fits(const lw_access *access, const lw_shape *shape, unsigned bit, bool masked, const lw_isa *isa) {
    uint64_t stride = distance(shape->stride[bit]);
    bool is_unknown = shape->unknown >> bit & 1;
    if (is_unknown || stride % access->size || stride > LONGEST_STRIDE)
        return false;
    unsigned bits = access->window_bits | 1U << bit;
    unsigned wanted = access->count << __builtin_popcount(bits & lw_strided_bits(shape));
    unsigned length = lw_window_extent(access, shape, bits).length;
    unsigned present_length = lw_window_extent(access, shape, access->window_bits).length;
    bool lanes_may_overlap = stride / access->size < present_length;
    /* Under a mask, each element must belong to one lane. */
    if (masked && lanes_may_overlap)
        return false;
    bool has_gaps = length > wanted, is_dense_enough = length <= isa->costs->sparsest_window * wanted;
    if (access->is_store)
        return !has_gaps || (can_mask(isa, access) && is_dense_enough);
    return is_dense_enough || stride <= isa->costs->near_bytes;
}

/* Short strides first, so that each step at most doubles the window. */
static void grow_window(lw_access *access, const lw_shape *shape, unsigned within, bool masked, const lw_isa *isa) {
    for (unsigned left = within; left;) {
        unsigned nearest = __builtin_ctz(left);
        for (unsigned bit = nearest; left >> bit; bit++)
            if (left >> bit & 1 && distance(shape->stride[bit]) < distance(shape->stride[nearest]))
                nearest = bit;
        if (fits(access, shape, nearest, masked, isa))
            access->window_bits |= 1U << nearest;
        left &= ~(1U << nearest);
    }
}

/* Plain moves beat the instructions on most CPUs, but they are much more code, and a mask costs them more. */
static lw_method scattered_method(const lw_access *access, const lw_isa *isa, bool masked, bool is_crowded) {
    bool has_instruction = access->is_store ? isa->has_scatter : isa->has_gather;
    bool suits_instruction = access->size >= 4 && access->count == 1 && !is_shared_volatile(access);
    bool is_guarded_load = !access->is_store && (masked || access->check_addresses);
    bool is_preferred = is_crowded || is_guarded_load;
    return has_instruction && suits_instruction && is_preferred ? LW_GATHER : LW_EACH_LANE;
}

/* An inactive leader's address may be off by a multiple of 2^32, which only an exact, near root lets us mend. So may
 * strides that reach further than a small object does. */
static bool needs_check(const lw_divergence *analysis, const lw_access *access, const lw_shape *shape, bool masked) {
    if (shape->trust != LW_LOW_32_BITS)
        return shape->trust == LW_LIKELY;
    if (!analysis->small_objects)
        return true;
    if (!masked)
        return lw_lane_span(shape) > INT32_MAX;
    LLVMValueRef root = lw_split_address(access->address, true).root;
    bool can_mend = lw_shape_of(analysis, root).trust == LW_EXACT && lw_is_near_root(analysis, access->address);
    return !can_mend;
}

/* There must be one short window, so that any active lane vouches for all of it. */
static bool can_blend(const lw_access *access, const lw_shape *shape, unsigned within) {
    LLVMValueRef root = lw_split_address(access->address, false).root;
    LLVMValueRef scratch = LLVMGetParam(lw_function_of(access->leader), LW_INPUT_SCRATCH);
    bool is_own = LLVMTypeOf(root) == lw_pointer_type(LW_LOCAL) || root == scratch;
    uint64_t span = LW_MAX_MEMBERS * access->size;
    for (unsigned bit = 0; within >> bit; bit++)
        span += LW_MIN(distance(shape->stride[bit]), LW_CPU_SCRATCH_SLACK);
    bool is_one_window = !(shape->unknown & within), is_short = span + 64 <= LW_CPU_SCRATCH_SLACK / 2;
    return is_own && is_one_window && is_short;
}

/* From the address's terms, as its own shape may have lost the strides between parts. */
static unsigned find_part_run(const lw_divergence *analysis, const lw_access *access) {
    lw_address address = lw_split_address(access->address, true);
    lw_shape shape = lw_shape_of(analysis, address.root);
    for (const lw_term *term = address.terms; term < address.terms + address.count; term++) {
        lw_shape own = lw_shape_of(analysis, term->value);
        own = lw_resize_shape(own, true, lw_shape_width(LLVMTypeOf(term->value)), 32);
        shape = lw_add_shapes(shape, lw_scale_shape(own, term->scale, 32), 32);
    }
    unsigned run = 0, bit = lw_vector_bits(&analysis->lanes);
    while (bit < LW_MAX_LANE_BITS && shape.stride[bit] != access->size)
        bit++;
    for (unsigned length = 1; bit < LW_MAX_LANE_BITS && length < LW_MAX_MEMBERS; bit++, length *= 2) {
        bool continues_run = shape.stride[bit] == length * access->size;
        if (!continues_run)
            break;
        run |= 1U << bit;
    }
    bool can_trust_strides = analysis->small_objects && shape.trust != LW_LIKELY;
    return can_trust_strides ? run : 0;
}

/* An object that has room for an active lane's members has it at its start too. */
static bool can_idle_at_root(const lw_divergence *analysis, const lw_access *access, const lw_shape *shape) {
    LLVMValueRef root = lw_split_address(access->address, false).root;
    bool is_start = lw_starts_object(root) && !lw_shape_of(analysis, root).strays && lw_is_uniform(analysis, root);
    return is_start && !access->is_store && !LLVMGetVolatile(access->leader) &&
           lw_is_near_root(analysis, access->address) && lw_window_extent(access, shape, 0).first == 0;
}

static void refine_load(const lw_divergence *analysis, const lw_isa *isa, lw_access *access, const lw_shape *shape,
                        bool masked) {
    if (access->method != LW_WINDOWS) {
        access->table = lw_find_table(analysis, isa, access);
        if (access->table.length) {
            access->fallback = access->method;
            access->method = LW_LOOK_UP;
        }
        return;
    }
    bool is_one_rising_window = access->window_bits == lw_within_vector(&analysis->lanes) && !lw_lowest_lane(shape);
    access->has_two_runs = shape->has_seams && !access->is_store && is_one_rising_window &&
                           lw_is_near_root(analysis, access->address) && !LLVMGetVolatile(access->leader);
    access->check_all_active |= access->has_two_runs && masked;
}

static void choose_method(const lw_divergence *analysis, const lw_isa *isa, lw_access *access, bool masked,
                          bool is_crowded) {
    lw_shape shape = lw_shape_of(analysis, access->address);
    unsigned within = lw_within_vector(&analysis->lanes);
    if (!(shape.varies & within)) {
        access->method = LW_ONE_ADDRESS;
        return;
    }
    if (!is_regular(access)) {
        access->method = LW_IRREGULAR;
        return;
    }

    access->idles_at_root = masked && can_idle_at_root(analysis, access, &shape);
    access->check_addresses = needs_check(analysis, access, &shape, masked);
    access->blends = !isa->has_mask_registers && can_blend(access, &shape, within);
    access->check_all_active = masked && !can_mask(isa, access);
    grow_window(access, &shape, within, masked && !access->check_all_active, isa);
    unsigned windows = 1U << __builtin_popcount(within & ~access->window_bits);
    bool is_cheap = !masked && !access->check_addresses;
    bool has_gaps = lw_window_extent(access, &shape, 0).length != (int)access->count;
    bool has_too_many_windows = windows > isa->costs->most_masked_windows && !is_cheap;
    bool would_overwrite_gaps = access->is_store && has_gaps && !can_mask(isa, access);
    if (!lw_has_few_leaders(&shape, within) || has_too_many_windows || would_overwrite_gaps) {
        access->check_addresses = access->check_all_active = false;
        access->window_bits = 0;
        access->method = scattered_method(access, isa, masked, is_crowded);
    } else {
        access->method = LW_WINDOWS;
        access->fallback = scattered_method(access, isa, masked, is_crowded);
        /* The check passes over inactive lanes, so a window that has no others may lie anywhere. */
        access->blends &= !masked || !access->check_addresses || access->window_bits == within;
    }
    if (is_cheap && access->count == 1 && !access->window_bits)
        access->part_run = find_part_run(analysis, access);
    if (access->part_run && access->method == LW_GATHER)
        access->method = LW_EACH_LANE;
    if (!access->part_run)
        refine_load(analysis, isa, access, &shape, masked);
}

/* A group that may still take members. */
typedef struct {
    lw_access *access;
    lw_address address;
    LLVMValueRef object;
    int64_t low, high; /* the least and the greatest constant among its members' addresses */
    int64_t constants[LW_MAX_MEMBERS];
    uint64_t reach; /* members must fit this many bytes, or they would meet the next lane's */
} open_group;

static uint64_t reach_of(const lw_divergence *analysis, const lw_access *access) {
    lw_shape shape = lw_shape_of(analysis, access->address);
    unsigned within = lw_within_vector(&analysis->lanes);
    uint64_t reach = shape.varies & within ? LW_MAX_MEMBERS * access->size : 0;
    for (unsigned bit = 0; within >> bit; bit++)
        if (shape.stride[bit])
            reach = LW_MIN(reach, distance(shape.stride[bit]));
    return (shape.unknown | lw_strided_bits(&shape)) & within ? reach : 0;
}

/* As a pixel's channels may be, where some are computed as reals and others only copied as integers. */
static bool can_stand_for(const lw_access *access, const lw_access *other) {
    bool has_pointer = lw_is_kind(access->type, LLVMPointerTypeKind) || lw_is_kind(other->type, LLVMPointerTypeKind);
    bool are_numbers = !has_pointer && lw_is_scalar(access->type) && lw_is_scalar(other->type);
    return access->type == other->type || (are_numbers && access->size == other->size);
}

static bool try_to_join(open_group *group, const open_group *single) {
    lw_access *access = group->access;
    int64_t constant = single->low, low = LW_MIN(group->low, constant), high = LW_MAX(group->high, constant);
    bool is_alike = access->is_store == single->access->is_store && can_stand_for(access, single->access);
    if (!is_alike || !lw_same_but_for_constant(&group->address, &single->address))
        return false;
    bool is_within_reach = (uint64_t)high - low < LW_MIN(group->reach, single->reach);
    if (!is_within_reach || (constant - group->low) % access->size)
        return false;
    for (unsigned i = 0; i < access->count; i++)
        if (group->constants[i] == constant)
            return false;
    group->low = low;
    group->high = high;
    group->constants[access->count] = constant;
    int offset = (constant - group->constants[0]) / (int)access->size;
    access->members[access->count++] = (lw_member){single->access->leader, offset};
    if (access->is_store)
        access->leader = single->access->leader;
    return true;
}

/* Whether the group's members may no longer move past `other`, which is NULL for a call or a fence. */
static bool is_blocked_by(const open_group *group, const open_group *other) {
    if (!other)
        return true;
    if (group->access == other->access || !(group->access->is_store || other->access->is_store))
        return false;
    if (!lw_same_but_for_constant(&group->address, &other->address))
        return lw_may_overlap(group->object, other->object);
    uint64_t apart = distance(other->low - group->low);
    if (apart < LW_ROUND_UP(group->reach, group->access->size) + other->access->size)
        return true;
    /* Later loads may move up to this one, and must find the stores before it done. */
    if (other->access->is_store)
        return false;
    if (other->low < group->low)
        return apart < other->reach + other->access->size;
    uint64_t group_size = group->high - group->low + group->access->size;
    return apart < group_size + other->reach;
}

static void close_groups(lw_list *open, const open_group *other) {
    size_t kept = 0;
    bool drops_oldest = open->count > MOST_OPEN;
    for (size_t i = drops_oldest ? 1 : 0; i < open->count; i++)
        if (!is_blocked_by(open->items[i], other))
            open->items[kept++] = open->items[i];
    open->count = kept;
}

static open_group *describe(const lw_divergence *analysis, LLVMValueRef instruction) {
    lw_access *access = lw_new(lw_access, 1);
    *access = (lw_access){
        .leader = instruction,
        .address = lw_address_of(instruction),
        .type = lw_accessed_type(instruction),
        .size = lw_size_of(LLVMGetGlobalParent(lw_function_of(instruction)), lw_accessed_type(instruction)),
        .is_store = lw_opcode(instruction) == LLVMStore,
        .members = {{instruction, 0}},
        .count = 1,
    };
    open_group *group = lw_new(open_group, 1);
    group->access = access;
    group->address = lw_split_address(access->address, analysis->small_objects);
    if (analysis->small_objects)
        group->address.constant = (int32_t)group->address.constant;
    group->object = lw_object_of(group->address.root);
    group->low = group->high = group->constants[0] = group->address.constant;
    group->reach = is_regular(access) && !is_shared_volatile(access) ? reach_of(analysis, access) : 0;
    return group;
}

static void group_in_block(const lw_divergence *analysis, LLVMBasicBlockRef block, lw_map *plans) {
    lw_list open = {0};
    lw_each_instruction (instruction, block) {
        lw_role role = lw_role_of(instruction);
        if (role != LW_LOAD && role != LW_STORE) {
            if (role == LW_SERIAL || role == LW_ONCE)
                close_groups(&open, NULL);
            continue;
        }
        open_group *single = describe(analysis, instruction);
        lw_access *own = single->access;
        lw_each (open_group *, group, &open) {
            if (try_to_join(group, single)) {
                single->access = group->access;
                break;
            }
        }
        close_groups(&open, single);
        if (single->access == own && single->reach > own->size)
            lw_push(&open, single);
        lw_put(plans, instruction, single->access);
    }
}

lw_map *lw_plan_accesses(const lw_divergence *analysis, const lw_isa *isa) {
    lw_map *plans = lw_new(lw_map, 1);
    lw_each_node (node, analysis->cfg) {
        group_in_block(analysis, node->block, plans);
        lw_each_instruction (instruction, node->block) {
            lw_access *access = lw_get(plans, instruction);
            if (access && access->leader == instruction)
                choose_method(analysis, isa, access, lw_is_masked(analysis, node), plans->count > CROWDED);
        }
    }
    return plans;
}

unsigned lw_access_varies(const lw_divergence *analysis, const lw_access *access, bool masked) {
    unsigned varies = lw_shape_of(analysis, access->address).varies;
    for (unsigned i = 0; i < access->count; i++) {
        LLVMValueRef member = access->members[i].instruction;
        LLVMValueRef moved = access->is_store ? LLVMGetOperand(member, 0) : member;
        varies |= lw_shape_of(analysis, moved).varies;
    }
    return varies && masked ? lw_whole_tile(&analysis->lanes) : varies;
}
