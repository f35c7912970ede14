/* Clang's front end, behind one C function. */
#include "address_spaces.hpp"
#include "loop_ends.hpp"
#include "overloads.hpp"
#include "shims.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace {

vfs::Status status_of(const Twine &path, const lw_source_file &file) {
    auto type = file.is_folder ? sys::fs::file_type::directory_file : sys::fs::file_type::regular_file;
    return {path, sys::fs::UniqueID(file.device, file.inode), {}, 0, 0, file.size, type, sys::fs::all_read};
}

struct File final : vfs::File {
    std::string path;
    const lw_source_file &file;

    File(const Twine &path, const lw_source_file &file) : path(path.str()), file(file) {
    }
    ErrorOr<vfs::Status> status() override {
        return status_of(path, file);
    }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool, bool) override {
        return MemoryBuffer::getMemBuffer(StringRef(file.text, file.size), name.str());
    }
    std::error_code close() override {
        return {};
    }
};

struct FileSystem final : vfs::ProxyFileSystem {
    const lw_source_file *(*find)(const char *path);

    explicit FileSystem(decltype(find) find) : ProxyFileSystem(vfs::getRealFileSystem()), find(find) {
    }
    ErrorOr<vfs::Status> status(const Twine &path) override {
        const lw_source_file &file = *find(path.str().c_str());
        if (file.error)
            return std::error_code(file.error, std::generic_category());
        return status_of(path, file);
    }
    bool exists(const Twine &path) override {
        return !find(path.str().c_str())->error;
    }
    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        const lw_source_file &file = *find(path.str().c_str());
        if (file.error)
            return std::error_code(file.error, std::generic_category());
        return std::unique_ptr<vfs::File>(new File(path, file));
    }
};

/* Clang makes IR for an inline function only if something calls it, and never if it is also `noinline`. */
struct Inliner final : clang::ASTConsumer {
    bool is_whole_program;

    explicit Inliner(bool is_whole_program) : is_whole_program(is_whole_program) {
    }
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        for (clang::Decl *declaration : group) {
            auto *function = dyn_cast<clang::FunctionDecl>(declaration);
            if (!function || !function->doesThisDeclarationHaveABody() || function->hasAttr<clang::DeviceKernelAttr>())
                continue;
            if (function->isInlined())
                function->dropAttr<clang::NoInlineAttr>();
            if (is_whole_program && function->isExternallyVisible() && !function->hasAttr<clang::NoInlineAttr>())
                for (clang::FunctionDecl *each : function->redecls())
                    each->setInlineSpecified(true);
        }
        return true;
    }
};

/* Why a run is to end with the declaration that is being read. */
struct Stop {
    bool lacks_declarations = false, has_lasting_error = false;

    bool is_due() const {
        return lacks_declarations || has_lasting_error;
    }
};

struct Stopper final : clang::ASTConsumer {
    const Stop &stop;

    explicit Stopper(const Stop &stop) : stop(stop) {
    }
    bool HandleTopLevelDecl(clang::DeclGroupRef) override {
        return !stop.is_due();
    }
};

struct TokenWatcher {
    clang::CompilerInstance &compiler;
    const lw_clang_job &job;
    Stop &stop;
    OverloadKeeper overloads;
    ConstantForgiver constants;
    size_t count = 0;

    void operator()(const clang::Token &token) {
        clang::Sema &sema = compiler.getSema();
        constants.see(sema, token);
        overloads.see(sema, token);
        if (job.has_generic_pointers)
            make_array_parameters_generic(sema);
        if (++count == job.most_tokens_with_columns)
            compiler.getCodeGenOpts().DebugColumnInfo = false;
        if (job.undeclared_prefix && token.is(clang::tok::identifier))
            stop.lacks_declarations |= token.getIdentifierInfo()->getName().starts_with(job.undeclared_prefix);
    }
};

struct Action final : clang::EmitLLVMOnlyAction {
    const lw_clang_job &job;
    const AmbiguousCalls &ambiguous;
    Stop stop;

    Action(LLVMContext *context, const lw_clang_job &job, const AmbiguousCalls &ambiguous)
        : EmitLLVMOnlyAction(context), job(job), ambiguous(ambiguous) {
    }
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler, StringRef file) override {
        compiler.getLangOpts().OpenCLGenericAddressSpace |= job.has_generic_pointers;
        compiler.getPreprocessor().setTokenWatcher(
            TokenWatcher{compiler, job, stop, OverloadKeeper(ambiguous), ConstantForgiver(compiler.getLangOpts())});
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Stopper>(stop));
        consumers.push_back(std::make_unique<Inliner>(job.is_whole_program));
        consumers.push_back(std::make_unique<LoopCloser>());
        consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(compiler, file));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }
};

struct Printer final : clang::TextDiagnosticPrinter {
    clang::CompilerInstance &compiler;
    AmbiguousCalls &ambiguous;
    Action &action;

    Printer(raw_ostream &stream, clang::CompilerInstance &compiler, AmbiguousCalls &ambiguous, Action &action)
        : TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()), compiler(compiler), ambiguous(ambiguous),
          action(action) {
    }
    /* A new ambiguous call does not count against the limit on errors, so that one run finds them all. */
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &found) override {
        TextDiagnosticPrinter::HandleDiagnostic(level, found);
        if (found.getID() == clang::diag::err_ovl_ambiguous_call && ambiguous.insert(found.getLocation()).second)
            compiler.getDiagnostics().setErrorLimit(++compiler.getDiagnosticOpts().ErrorLimit);
        else if (level >= clang::DiagnosticsEngine::Error && action.job.stops_at_first_error)
            action.stop.has_lasting_error = true;
    }
};

/* Never destroyed: the process ends soon, and tearing the syntax tree down takes time. */
struct Run {
    std::string log;
    raw_string_ostream stream{log};
    clang::CompilerInstance compiler;
    Action action;

    Run(LLVMContext *context, const lw_clang_job &job, const AmbiguousCalls &ambiguous)
        : action(context, job, ambiguous) {
    }
};

lw_clang_result run_once(Run *run, const lw_clang_job *job, AmbiguousCalls &ambiguous) {
    clang::CompilerInstance &compiler = run->compiler;
    clang::DiagnosticOptions options;
    clang::TextDiagnosticPrinter printer(run->stream, options);
    clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &printer, false);
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), ArrayRef(job->arguments, job->count),
                                                   engine))
        return {nullptr, run->log.c_str(), printer.getNumErrors(), false};

    compiler.setVerboseOutputStream(run->stream);
    compiler.createVirtualFileSystem(makeIntrusiveRefCnt<FileSystem>(job->find));
    compiler.createDiagnostics(new Printer(run->stream, compiler, ambiguous, run->action));
    Module *module = compiler.ExecuteAction(run->action) ? run->action.takeModule().release() : nullptr;
    if (run->action.stop.lacks_declarations)
        return {nullptr, "", 0, true};
    return {wrap(module), run->log.c_str(), compiler.getDiagnosticClient().getNumErrors(), false};
}

} // namespace

/* A call whose argument is an ambiguous call shows only in the next run whether it is one too. */
lw_clang_result lw_run_clang(LLVMContextRef context, const lw_clang_job *job) {
    AmbiguousCalls ambiguous;
    for (;;) {
        size_t known = ambiguous.size();
        auto *run = new Run(unwrap(context), *job, ambiguous);
        BuryPointer(run);
        lw_clang_result result = run_once(run, job, ambiguous);
        if (result.module || run->action.stop.is_due() || ambiguous.size() == known)
            return result;
    }
}
