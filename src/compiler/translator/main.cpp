/* lanework-spirv FILE: Khronos's translator, from SPIR-V to LLVM 15's bitcode on standard output. It does what
 * `llvm-spirv-15 -r --spirv-target-env=CL2.0 --spirv-gen-kernel-arg-name-md -o - FILE` does, and may be given those
 * words too. That program needs 190 MB of shared libraries; this one has the parts of them that it calls. */
#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <fstream>

int main(int count, char **arguments) {
    std::ifstream input(arguments[count - 1], std::ios::binary);
    if (count < 2 || !input) {
        llvm::errs() << "lanework-spirv: the last argument must be a SPIR-V file that can be read\n";
        return 1;
    }
    SPIRV::TranslatorOpts options;
    options.enableAllExtensions();
    options.enableGenArgNameMD();
    options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
    llvm::LLVMContext context;
    context.setOpaquePointers(false);
    llvm::Module *module = nullptr;
    std::string reason;
    if (!llvm::readSpirv(context, options, input, module, reason) || llvm::verifyModule(*module, &llvm::errs())) {
        llvm::errs() << reason << "\n";
        return 1;
    }
    llvm::WriteBitcodeToFile(*module, llvm::outs());
    return 0;
}
