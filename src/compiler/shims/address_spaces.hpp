/* Declarations that leave their address space out, as NVIDIA's compiler lets them. Clang has no hook inside a
 * declaration, so these watch the tokens. The parser acts on a declarator right after it has read the next token. */
#pragma once

#include <clang/Lex/Token.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

/* `const float gain = 3;` at program scope, or `static` in a function, means what it does in OpenCL C 2.0: a constant
 * in global memory. So that version's rules hold while such a declarator is checked, and at no other time. */
class ConstantForgiver {
  public:
    explicit ConstantForgiver(clang::LangOptions &language)
        : language(language), c_version(language.OpenCLVersion), cxx_version(language.OpenCLCPlusPlusVersion) {
    }

    void see(clang::Sema &sema, const clang::Token &token) {
        using namespace clang::tok;
        language.OpenCLVersion = c_version;
        language.OpenCLCPlusPlusVersion = cxx_version;
        if (llvm::isa<clang::TagDecl>(sema.CurContext))
            return;
        if (context != sema.CurContext)
            seen = {};
        context = sema.CurContext;
        seen.is_constant |= token.isOneOf(kw_const, kw_constexpr, kw___constant);
        seen.is_static |= token.is(kw_static);
        seen.is_extern |= token.is(kw_extern);

        bool ends_declarator = token.is(equal) || (seen.is_extern && token.isOneOf(comma, semi));
        bool outlives_calls = seen.is_static || seen.is_extern || context->getRedeclContext()->isFileContext();
        if (ends_declarator && outlives_calls && seen.is_constant) {
            language.OpenCLVersion = 200;
            language.OpenCLCPlusPlusVersion = language.OpenCLCPlusPlus ? 100 : cxx_version;
        }
        if (token.is(semi))
            seen = {};
    }

  private:
    struct Specifiers {
        bool is_constant, is_static, is_extern;
    };

    clang::LangOptions &language;
    unsigned c_version, cxx_version;
    const clang::DeclContext *context = nullptr;
    Specifiers seen = {};
};

/* Clang makes `int data[8]` a pointer to private memory, where `int *data` is a generic one. This mends the parameters
 * of the prototype that is being read. */
inline void make_array_parameters_generic(clang::Sema &sema) {
    clang::Scope *scope = sema.getCurScope();
    if (!scope || !scope->isFunctionPrototypeScope())
        return;
    clang::ASTContext &context = sema.Context;
    for (clang::Decl *declaration : scope->decls()) {
        auto *parameter = llvm::dyn_cast<clang::ParmVarDecl>(declaration);
        if (!parameter || !parameter->getTypeSourceInfo())
            continue;
        clang::QualType written = parameter->getTypeSourceInfo()->getType();
        if (!written->isArrayType() || written.hasAddressSpace())
            continue;
        clang::QualType generic = context.getAddrSpaceQualType(written, clang::LangAS::opencl_generic);
        clang::QualType pointer = context.getArrayDecayedType(generic);
        parameter->setTypeSourceInfo(context.getTrivialTypeSourceInfo(pointer, parameter->getLocation()));
        parameter->setType(context.getAddrSpaceQualType(pointer, clang::LangAS::opencl_private));
    }
}
