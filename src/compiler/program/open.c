/* From a program binary to a module. Bitcode is opened lazily, so the linker reads only the functions that it takes. */
#include "compiler/ir/ir.h"
#include "compiler/ir/reply.h"
#include "compiler/program/program.h"
#include "compiler/shims/shims.h"

#include <llvm-c/BitReader.h>
#include <string.h>

LLVMModuleRef lw_empty_module(void) {
    return LLVMModuleCreateWithNameInContext("program", lw_context());
}

lw_binary lw_open_binary(const lw_input *input) {
    lw_binary binary;
    const char *flaw = lw_binary_read(input->bytes, &binary);
    if (flaw)
        lw_fatal("cannot open %s: %s", input->name, flaw);
    return binary;
}

static LLVMModuleRef open_piece(const lw_input *input, lw_bytes bitcode) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, input->name, false);
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(lw_context(), buffer, &module))
        lw_fatal("cannot read the IR of %s", input->name);
    return module;
}

static void offer_other_kernels_on_demand(LLVMModuleRef piece, const char *kernel) {
    lw_each_function (function, piece)
        if (lw_is_kernel(function) && !LLVMIsDeclaration(function) && strcmp(lw_name(function), kernel) != 0)
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}

static void stop_sharing(LLVMValueRef global) {
    bool was_private = LLVMGetVisibility(global) == LW_VISIBILITY_OF_PRIVATE;
    if (LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage)
        LLVMSetLinkage(global, was_private ? LLVMPrivateLinkage : LLVMInternalLinkage);
}

LLVMModuleRef lw_read_executable(const lw_input *input, const lw_binary *binary, const char *kernel) {
    const lw_kernel_info *info = kernel ? lw_binary_find_kernel(binary, kernel) : NULL;
    uint32_t count = lw_binary_count_pieces(binary, info);
    LLVMModuleRef module = lw_empty_module(), *pieces = lw_new(LLVMModuleRef, count);
    for (uint32_t i = 0; i < count; i++) {
        /* The last goes first, since it declares what it needs of those before it. */
        pieces[i] = open_piece(input, lw_binary_piece(binary, info, count - 1 - i));
        if (kernel)
            offer_other_kernels_on_demand(pieces[i], kernel);
    }
    if (!lw_link_modules(module, pieces, count))
        lw_fatal("cannot read the IR of %s", input->name);
    lw_each_function (function, module)
        stop_sharing(function);
    lw_each_global (global, module)
        stop_sharing(global);
    return module;
}

LLVMModuleRef lw_read_for_link(const lw_input *input, const lw_binary *binary) {
    if (binary->piece_count == 1)
        return open_piece(input, binary->bitcode);
    LLVMModuleRef module = lw_read_executable(input, binary, NULL);
    /* The kernels get their order back. */
    for (uint32_t i = 0; i < binary->kernel_count; i++) {
        LLVMValueRef kernel = LLVMGetNamedFunction(module, binary->kernels[i].name);
        if (kernel)
            lw_move_global(kernel, module);
    }
    return module;
}
