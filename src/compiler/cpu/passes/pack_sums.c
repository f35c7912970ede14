/* In a sum of distances or products of neighbouring bytes or shorts, takes those that fill a word together. The
 * processor has instructions for such words, which the primitives stand for:
 *
 *     |a[0] - b[0]| + ... + |a[7] - b[7]|    =>    sum_of_distances(word(a), word(a + 4), word(b), word(b + 4))
 *     a[0] * b[0] + a[1] * b[1]              =>    dot_of_shorts(word(a), word(b))
 */
#include "compiler/analysis/address.h"
#include "compiler/analysis/instructions.h"
#include "compiler/analysis/small_integers.h"
#include "compiler/cpu/passes/passes.h"
#include "compiler/cpu/vectorize/region.h"

#include <stdlib.h>

enum { WORD = 4, MOST_ADDENDS = 1024 };

/* Loads with the same `stretch` have no store and no branch between them. */
typedef struct {
    unsigned stretch, position;
} place;

typedef struct {
    lw_unit *unit;
    const lw_divergence *analysis;
    lw_map places; /* of the loads */
} packer;

typedef struct {
    lw_small_integer integer;
    lw_address address; /* of a load; the constant is also set for a word's field */
} operand;

typedef struct {
    LLVMValueRef value;
    operand operands[2];
    bool is_distance, is_taken;
} addend;

static void number_loads(packer *p) {
    place next = {0};
    lw_each_in_function (instruction, p->unit->root) {
        lw_role role = lw_role_of(instruction);
        next.position++;
        next.stretch += role != LW_PURE && role != LW_LOAD && role != LW_HINT;
        if (role == LW_LOAD) {
            place *own = lw_new(place, 1);
            *own = next;
            lw_put(&p->places, instruction, own);
        }
    }
}

static const place *place_of(const packer *p, const operand *o) {
    return lw_get(&p->places, o->integer.load);
}

/* Words that overlap from lane to lane would have to be gathered, and private arrays are laid out by element. */
static bool may_load_words(const packer *p, LLVMValueRef load) {
    lw_shape shape = lw_shape_of(p->analysis, lw_address_of(load));
    LLVMValueRef root = lw_split_address(lw_address_of(load), false).root;
    return shape.stride[0] % WORD == 0 && !lw_points_to(root, LW_PRIVATE) && !lw_points_to(root, LW_GENERIC);
}

static bool describe(const packer *p, LLVMValueRef value, addend *a) {
    lw_small_integer integers[2];
    *a = (addend){.value = value, .is_distance = lw_is_byte_distance(value, integers)};
    if (!a->is_distance && !lw_is_small_product(value, integers))
        return false;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef load = integers[i].load;
        if (load && !may_load_words(p, load))
            return false;
        a->operands[i] = (operand){integers[i], {.root = integers[i].word, .constant = integers[i].offset}};
        if (load)
            a->operands[i].address = lw_split_address(lw_address_of(load), p->analysis->small_objects);
    }
    return true;
}

static bool follows(const packer *p, const operand *first, const operand *later, int64_t bytes) {
    const lw_small_integer *a = &first->integer, *b = &later->integer;
    if (a->size != b->size || a->is_signed != b->is_signed || a->word != b->word)
        return false;
    if (a->load && place_of(p, first)->stretch != place_of(p, later)->stretch)
        return false;
    return lw_same_but_for_constant(&first->address, &later->address) &&
           later->address.constant == first->address.constant + bytes;
}

/* Its operands are put in the order of the first's. */
static addend *find_follower(const packer *p, const addend *first, addend *end, int64_t bytes) {
    for (addend *later = (addend *)first + 1; later < end; later++) {
        for (unsigned swap = 0; swap < 2 && !later->is_taken && later->is_distance == first->is_distance; swap++) {
            operand one = later->operands[swap], other = later->operands[!swap];
            if (follows(p, &first->operands[0], &one, bytes) && follows(p, &first->operands[1], &other, bytes)) {
                later->operands[0] = one;
                later->operands[1] = other;
                return later;
            }
        }
    }
    return NULL;
}

static LLVMValueRef word_of(const packer *p, addend *const *group, unsigned count, unsigned side) {
    const operand *first = &group[0]->operands[side], *latest = first;
    if (first->integer.word)
        return first->integer.word;
    for (unsigned i = 1; i < count; i++)
        if (place_of(p, &group[i]->operands[side])->position > place_of(p, latest)->position)
            latest = &group[i]->operands[side];
    LLVMBuilderRef builder = lw_builder_after(latest->integer.load);
    LLVMValueRef word = LLVMBuildLoad2(builder, lw_int_type(32), lw_address_of(first->integer.load), "");
    LLVMSetAlignment(word, 1);
    return word;
}

/* Takes the addends that make whole words with the first, if there are such. */
static bool take_words(const packer *p, addend *first, addend *end, LLVMValueRef words[2]) {
    unsigned size = first->operands[0].integer.size, count = WORD / size;
    addend *group[WORD] = {first};
    for (unsigned i = 1; i < count; i++)
        if (!(group[i] = find_follower(p, first, end, (int64_t)i * size)))
            return false;
    for (unsigned i = 0; i < count; i++)
        group[i]->is_taken = true;
    for (unsigned side = 0; side < 2; side++)
        words[side] = word_of(p, group, count, side);
    return true;
}

static LLVMValueRef call_primitive(LLVMBuilderRef builder, const char *name, LLVMValueRef *words, unsigned count) {
    LLVMTypeRef word = lw_int_type(32),
                type = LLVMFunctionType(word, (LLVMTypeRef[]){word, word, word, word}, count, 0);
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef primitive = lw_declare(module, name, type);
    static const char *const promises[] = {"memory", "nounwind", "willreturn", "speculatable"}; /* no memory at all */
    for (size_t i = 0; i < LW_COUNT(promises); i++)
        lw_add_attribute(primitive, LLVMAttributeFunctionIndex, promises[i]);
    return lw_call(builder, primitive, words, count);
}

/* The word's even or odd bytes, as two shorts. */
static LLVMValueRef as_shorts(LLVMBuilderRef builder, LLVMValueRef word, bool is_signed, bool odd) {
    if (is_signed)
        return call_primitive(builder, LW_HIGH_BYTES,
                              LW_VALUES(odd ? word : LLVMBuildShl(builder, word, lw_int32(8), "")));
    return LLVMBuildAnd(builder, odd ? LLVMBuildLShr(builder, word, lw_int32(8), "") : word, lw_int32(0x00ff00ff), "");
}

static void push_products(LLVMBuilderRef builder, const addend *first, LLVMValueRef words[2], lw_list *results) {
    if (first->operands[0].integer.size == 2) {
        lw_push(results, call_primitive(builder, LW_DOT_OF_SHORTS, words, 2));
        return;
    }
    for (int odd = 0; odd < 2; odd++) {
        LLVMValueRef left = as_shorts(builder, words[0], first->operands[0].integer.is_signed, odd);
        LLVMValueRef right = as_shorts(builder, words[1], first->operands[1].integer.is_signed, odd);
        lw_push(results, call_primitive(builder, LW_DOT_OF_SHORTS, LW_VALUES(left, right)));
    }
}

/* `words` has a left and a right one in turn. */
static void push_distances(LLVMBuilderRef builder, lw_list *words, lw_list *results) {
    while (words->count % 4)
        lw_push(words, lw_int32(0));
    for (LLVMValueRef *four = (LLVMValueRef *)words->items; four < (LLVMValueRef *)words->items + words->count;
         four += 4)
        lw_push(results, call_primitive(builder, LW_SUM_OF_DISTANCES, LW_VALUES(four[0], four[2], four[1], four[3])));
}

static int by_offsets(const void *one, const void *other) {
    const operand *a = ((const addend *)one)->operands, *b = ((const addend *)other)->operands;
    int32_t lead = (int32_t)((uint64_t)a[0].address.constant + a[1].address.constant - b[0].address.constant -
                             b[1].address.constant);
    return (lead > 0) - (lead < 0);
}

static bool is_inner_sum(LLVMValueRef value) {
    LLVMUseRef use = lw_opcode(value) == LLVMAdd ? LLVMGetFirstUse(value) : NULL;
    return use && !LLVMGetNextUse(use) && lw_opcode(LLVMGetUser(use)) == LLVMAdd &&
           LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(value);
}

static lw_list addends_of(LLVMValueRef sum) {
    lw_list pending = {0}, found = {0};
    for (LLVMValueRef value = sum; value; value = lw_pop(&pending)) {
        bool is_opened = value == sum || (is_inner_sum(value) && found.count + pending.count < MOST_ADDENDS);
        for (unsigned i = 0; is_opened && i < 2; i++)
            lw_push(&pending, LLVMGetOperand(value, i));
        if (!is_opened)
            lw_push(&found, value);
    }
    return found;
}

static bool pack(const packer *p, LLVMValueRef sum) {
    lw_list values = addends_of(sum), results = {0}, distance_words = {0};
    addend *addends = lw_new(addend, values.count), *end = addends;
    lw_each (LLVMValueRef, value, &values) {
        if (describe(p, value, end))
            end++;
        else
            lw_push(&results, value);
    }
    qsort(addends, end - addends, sizeof *addends, by_offsets);
    LLVMBuilderRef builder = lw_builder_before(sum);
    bool has_packed = false;
    for (addend *first = addends; first < end; first++) {
        LLVMValueRef words[2];
        if (first->is_taken)
            continue;
        if (!take_words(p, first, end, words)) {
            lw_push(&results, first->value);
            continue;
        }
        has_packed = true;
        for (unsigned side = 0; first->is_distance && side < 2; side++)
            lw_push(&distance_words, words[side]);
        if (!first->is_distance)
            push_products(builder, first, words, &results);
    }
    if (!has_packed)
        return false;
    push_distances(builder, &distance_words, &results);
    /* The first is added last, as it may be a loop's running sum. */
    LLVMValueRef total = lw_pop(&results);
    for (LLVMValueRef next; (next = lw_pop(&results));)
        total = LLVMBuildAdd(builder, total, next, "");
    LLVMReplaceAllUsesWith(sum, total);
    return true;
}

static bool has_small_addend(LLVMValueRef sum) {
    lw_small_integer integers[2];
    lw_list values = addends_of(sum);
    lw_each (LLVMValueRef, value, &values)
        if (lw_is_byte_distance(value, integers) || lw_is_small_product(value, integers))
            return true;
    return false;
}

static lw_list find_sums(LLVMValueRef function) {
    lw_list sums = {0};
    lw_each_in_function (sum, function) {
        bool is_whole_sum = lw_opcode(sum) == LLVMAdd && LLVMTypeOf(sum) == lw_int_type(32) && !is_inner_sum(sum);
        if (is_whole_sum && has_small_addend(sum))
            lw_push(&sums, sum);
    }
    return sums;
}

void lw_pack_sums(lw_unit *unit) {
    if (lw_usual_width(unit) == 1 || !find_sums(unit->root).count)
        return;
    lw_canonicalize(unit, unit->root);
    packer p = {.unit = unit, .analysis = lw_analyze_in_usual_vector(unit, lw_build_cfg(unit->root))};
    number_loads(&p);
    lw_list sums = find_sums(unit->root);
    bool has_packed = false;
    lw_each (LLVMValueRef, sum, &sums)
        has_packed |= pack(&p, sum);
    if (has_packed)
        lw_run_llvm_on(unit, unit->root, "adce,early-cse,loop-mssa(licm)");
}
