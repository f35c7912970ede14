/* Cuts a large executable's IR into pieces, each a module of its own, and tells each kernel which of them it needs.
 *
 * Functions and variables are dealt out in an order that has each after all that it uses. So a piece refers only to
 * earlier ones, and a kernel's own functions lie together. What another piece uses gets the linkage `linkonce_odr`, by
 * which the linker takes it only on demand; open.c makes it internal again. */
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"
#include "compiler/shims/shims.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

/* In instructions, and bytes of tables. To open a piece takes as long as to read about 200 of those. */
enum { PIECE_WEIGHT = 4096 };

typedef struct {
    uint32_t number;
    uint64_t weight;
    lw_list members, imports;  /* the symbols that it defines, and the others that those use */
    const void *latest_reader; /* the kernel that has listed it last */
} piece;

/* A function or a variable. */
typedef struct {
    LLVMValueRef value;
    lw_list used; /* the symbols that its body or initializer names */
    piece *home;  /* NULL for a declaration */
    bool is_open; /* what it uses is being dealt out */
    bool closes_circle, is_shared;
    const void *latest_visitor;
} symbol;

typedef struct {
    lw_map symbols;
    lw_list pieces;
    unsigned open_circles; /* of variables that point to each other, which must stay in one piece */
} partition;

static symbol *symbol_of(partition *parts, LLVMValueRef global) {
    symbol *found = lw_get(&parts->symbols, global);
    if (!found) {
        found = lw_new(symbol, 1);
        found->value = global;
        lw_put(&parts->symbols, global, found);
    }
    return found;
}

static bool is_first_visit(symbol *visited, const void *visitor) {
    bool is_first = visited->latest_visitor != visitor;
    visited->latest_visitor = visitor;
    return is_first;
}

static void list_used(partition *parts, symbol *user, LLVMValueRef value) {
    for (int i = 0, count = LLVMGetNumOperands(value); i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (!LLVMIsAConstant(operand))
            continue;
        if (!LLVMIsAGlobalValue(operand))
            list_used(parts, user, operand);
        else if (is_first_visit(symbol_of(parts, operand), user))
            lw_push(&user->used, symbol_of(parts, operand));
    }
}

/* Fills `used`, and returns the weight. */
static uint64_t examine(partition *parts, symbol *defined) {
    LLVMValueRef global = defined->value;
    uint64_t weight = 1;
    if (LLVMIsAFunction(global)) {
        lw_each_in_function (instruction, global) {
            list_used(parts, defined, instruction);
            weight++;
        }
        return weight;
    }
    list_used(parts, defined, global);
    LLVMValueRef initializer = LLVMGetInitializer(global);
    bool is_blank = LLVMIsNull(initializer) || LLVMIsUndef(initializer);
    return is_blank ? weight : weight + lw_size_of(LLVMGetGlobalParent(global), LLVMTypeOf(initializer));
}

static piece *piece_with_room(partition *parts, uint64_t weight, bool must_stay) {
    piece *last = parts->pieces.count ? parts->pieces.items[parts->pieces.count - 1] : NULL;
    if (last && (must_stay || last->weight + weight <= PIECE_WEIGHT))
        return last;
    piece *added = lw_new(piece, 1);
    added->number = parts->pieces.count;
    lw_push(&parts->pieces, added);
    return added;
}

static void deal_out(partition *parts, symbol *dealt) {
    if (dealt->is_open && !dealt->closes_circle) {
        dealt->closes_circle = true;
        parts->open_circles++;
    }
    if (dealt->is_open || dealt->home || LLVMIsDeclaration(dealt->value))
        return;
    uint64_t weight = examine(parts, dealt);
    dealt->is_open = true;
    lw_each (symbol *, used, &dealt->used)
        deal_out(parts, used);
    dealt->is_open = false;
    dealt->home = piece_with_room(parts, weight, parts->open_circles > 0);
    dealt->home->weight += weight;
    lw_push(&dealt->home->members, dealt);
    parts->open_circles -= dealt->closes_circle;
}

static void gather_pieces(symbol *needed, lw_kernel_info *kernel, lw_text *numbers) {
    if (!needed->home || !is_first_visit(needed, kernel))
        return;
    if (needed->home->latest_reader != kernel)
        lw_text_append(numbers, &needed->home->number, sizeof needed->home->number);
    needed->home->latest_reader = kernel;
    lw_each (symbol *, used, &needed->used)
        gather_pieces(used, kernel, numbers);
}

static int compare_numbers(const void *one, const void *other) {
    return *(const int *)one - *(const int *)other;
}

static void list_pieces(partition *parts, LLVMModuleRef module, lw_kernel_info *kernel) {
    lw_text numbers = {0};
    gather_pieces(symbol_of(parts, LLVMGetNamedFunction(module, kernel->name)), kernel, &numbers);
    kernel->piece_count = lw_whole_text(numbers).size / sizeof *kernel->pieces;
    kernel->pieces = (uint32_t *)numbers.data;
    qsort(kernel->pieces, kernel->piece_count, sizeof *kernel->pieces, compare_numbers);
}

static void share(symbol *shared) {
    static const char some_name[] = "lw.unnamed";
    LLVMLinkage linkage = LLVMGetLinkage(shared->value);
    shared->is_shared = true;
    if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
        return;
    if (!*lw_name(shared->value))
        LLVMSetValueName2(shared->value, some_name, strlen(some_name));
    LLVMSetLinkage(shared->value, LLVMLinkOnceODRLinkage);
    if (linkage == LLVMPrivateLinkage)
        LLVMSetVisibility(shared->value, LW_VISIBILITY_OF_PRIVATE);
}

static void list_imports(piece *user) {
    lw_each (const symbol *, member, &user->members)
        lw_each (symbol *, used, &member->used)
            if (used->home != user && is_first_visit(used, user))
                lw_push(&user->imports, used);
    lw_each (symbol *, imported, &user->imports)
        share(imported);
}

static void copy_named_metadata(LLVMModuleRef from, LLVMModuleRef to, const char *name) {
    unsigned count = LLVMGetNamedMetadataNumOperands(from, name);
    LLVMValueRef *nodes = lw_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(from, name, nodes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddNamedMetadataOperand(to, name, nodes[i]);
}

/* An empty module that is otherwise like this one. */
static LLVMModuleRef frame_like(LLVMModuleRef module) {
    LLVMModuleRef frame = lw_empty_module();
    size_t length;
    const char *source_name = LLVMGetSourceFileName(module, &length);
    LLVMSetSourceFileName(frame, source_name, length);
    LLVMSetTarget(frame, LLVMGetTarget(module));
    LLVMSetDataLayout(frame, LLVMGetDataLayoutStr(module));
    copy_named_metadata(module, frame, "llvm.module.flags");
    copy_named_metadata(module, frame, "llvm.dbg.cu");
    return frame;
}

static void move_all(const lw_list *symbols, LLVMModuleRef module) {
    lw_each (const symbol *, moved, symbols)
        lw_move_global(moved->value, module);
}

/* Returns where it ends. */
static uint64_t append_bitcode(LLVMModuleRef module, lw_text *bitcode) {
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
    lw_text_append(bitcode, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return bitcode->size;
}

/* Nothing is copied. A definition that has been written becomes a declaration, and visits the pieces that use it. */
static uint64_t write_piece(const piece *written, LLVMModuleRef module, LLVMModuleRef frame, lw_text *bitcode) {
    move_all(&written->members, frame);
    move_all(&written->imports, frame);
    uint64_t end = append_bitcode(frame, bitcode);
    move_all(&written->members, module);
    move_all(&written->imports, module);
    lw_each (const symbol *, member, &written->members)
        if (member->is_shared)
            lw_drop_definition(member->value);
    return end;
}

static void write_pieces(partition *parts, LLVMModuleRef module, lw_binary *binary, lw_text *bitcode) {
    for (uint32_t i = 0; i < binary->kernel_count; i++)
        list_pieces(parts, module, &binary->kernels[i]);
    lw_each (piece *, user, &parts->pieces)
        list_imports(user);
    LLVMModuleRef frame = frame_like(module);
    lw_each (const piece *, written, &parts->pieces)
        binary->piece_ends[written->number] = write_piece(written, module, frame, bitcode);
}

/* Assembly and full debugging information may name any function or variable, without being among its users. */
static bool can_be_split(LLVMModuleRef module, const lw_binary *binary) {
    size_t assembly_size;
    LLVMGetModuleInlineAsm(module, &assembly_size);
    return binary->kernel_count > 1 && !assembly_size && !lw_has_full_debugging_information(module);
}

static void deal_out_all(partition *parts, LLVMModuleRef module) {
    lw_each_function (function, module) {
        if (!lw_is_kernel(function))
            continue;
        LLVMSetComdat(function, NULL);
        LLVMSetLinkage(function, LLVMExternalLinkage);
        deal_out(parts, symbol_of(parts, function));
    }
    lw_each_global (global, module)
        deal_out(parts, symbol_of(parts, global));
}

void lw_write_ir(LLVMModuleRef module, lw_binary *binary) {
    partition parts = {0};
    lw_text bitcode = {0};
    if (can_be_split(module, binary))
        deal_out_all(&parts, module);
    binary->piece_count = LW_MAX(parts.pieces.count, 1);
    binary->piece_ends = lw_new(uint64_t, binary->piece_count);
    if (binary->piece_count > 1)
        write_pieces(&parts, module, binary, &bitcode);
    else
        binary->piece_ends[0] = append_bitcode(module, &bitcode);
    binary->bitcode = lw_whole_text(bitcode);
}
