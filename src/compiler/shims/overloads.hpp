/* Clang declares a built-in function only where looking its name up finds nothing, so a program's own `sqrt(int)` would
 * hide `sqrt(float)`. This watches the tokens. Where the name may be called, it puts the built-in overloads beside the
 * program's. Where it may be declared, it takes them away again, so that the program's never conflict with them. */
#pragma once

#include <clang/AST/DeclContextInternals.h>
#include <clang/Lex/Token.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Scope.h>

/* The calls that fit no overload best, such as `mix(a, b, 0.5)`. Beside the program's own `mix`, that one is meant.
 * Each run of Clang on one source gives a token the same location. */
using AmbiguousCalls = llvm::DenseSet<clang::SourceLocation>;

class OverloadKeeper {
  public:
    explicit OverloadKeeper(const AmbiguousCalls &ambiguous) : ambiguous(ambiguous) {
    }
    void see(clang::Sema &sema, const clang::Token &token) {
        using namespace clang::tok;
        if (tokens_until_offer == 1)
            offer(sema, hiding_token);
        if (tokens_until_offer > 0)
            tokens_until_offer--;
        bool is_at_file_scope = sema.CurContext->getRedeclContext()->isFileContext();
        if (!is_at_file_scope || token.is(semi))
            is_in_expression = false;
        else if (token.isOneOf(equal, kw_sizeof, kw_decltype, kw_typeof))
            is_in_expression = true;
        if (!token.is(identifier))
            return;
        if (is_at_file_scope && !is_in_expression)
            withdraw(sema, token.getIdentifierInfo());
        else if (ambiguous.contains(token.getLocation()))
            hide_for_one_call(sema, token);
        else
            offer(sema, token);
    }

  private:
    using Declarations = llvm::SmallVector<clang::NamedDecl *, 4>;

    const AmbiguousCalls &ambiguous;
    llvm::DenseMap<clang::IdentifierInfo *, Declarations> offered;
    bool is_in_expression = false; /* at file scope */
    clang::Token hiding_token{};
    unsigned tokens_until_offer = 0;

    static bool is_replaced(clang::Sema &sema, clang::NamedDecl *builtin, const Declarations &own) {
        for (clang::NamedDecl *declaration : own) {
            auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration->getUnderlyingDecl());
            if (function && !sema.IsOverload(function, builtin->getAsFunction(), false))
                return true;
        }
        return false;
    }

    /* The built-in overloads whose parameters differ from those of all the program's. */
    static Declarations other_overloads(clang::Sema &sema, const clang::Token &token, const Declarations &own) {
        clang::IdentifierInfo *name = token.getIdentifierInfo();
        unsigned id = name->getBuiltinID();
        bool is_clangs_own = id && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id);
        clang::LookupResult found(sema, name, token.getLocation(), clang::Sema::LookupOrdinaryName);
        Declarations others;
        if (!is_clangs_own && sema.LookupBuiltin(found))
            for (clang::NamedDecl *builtin : found)
                if (!is_replaced(sema, builtin, own))
                    others.push_back(builtin);
        return others;
    }

    /* For a prototype inside a function. They go away with its block. */
    static void offer_in_block(clang::Sema &sema, const clang::Token &token, clang::NamedDecl *prototype) {
        clang::Scope *scope = sema.getCurScope();
        while (scope && !scope->isDeclScope(prototype))
            scope = scope->getParent();
        if (!scope)
            return;
        for (clang::NamedDecl *builtin : other_overloads(sema, token, {prototype})) {
            scope->AddDecl(builtin);
            sema.IdResolver.AddDecl(builtin);
        }
    }

    /* C++ looks names up in a table too, which this brings up to date. The overloads go there and not into the file's
     * list of declarations, since to take one out of that list means to search it. */
    static bool has_table_with(clang::Sema &sema, clang::IdentifierInfo *name) {
        return sema.getLangOpts().CPlusPlus && !sema.Context.getTranslationUnitDecl()->lookup(name).empty();
    }

    void offer(clang::Sema &sema, const clang::Token &token) {
        clang::IdentifierInfo *name = token.getIdentifierInfo();
        Declarations own;
        for (clang::NamedDecl *declaration : sema.IdResolver.decls(name)) {
            if (llvm::isa<clang::TagDecl, clang::FieldDecl, clang::CXXMethodDecl>(declaration))
                continue;
            bool is_function = declaration->getUnderlyingDecl()->isFunctionOrFunctionTemplate();
            bool was_offered = llvm::isa<clang::FunctionDecl>(declaration) && declaration->isImplicit();
            if (!is_function || was_offered)
                return;
            if (declaration->isLocalExternDecl() && own.empty()) {
                offer_in_block(sema, token, declaration);
                return;
            }
            if (declaration->getDeclContext()->getRedeclContext()->isTranslationUnit())
                own.push_back(declaration);
        }
        if (own.empty())
            return;
        for (clang::NamedDecl *builtin : other_overloads(sema, token, own)) {
            if (has_table_with(sema, name))
                sema.Context.getTranslationUnitDecl()->makeDeclVisibleInContext(builtin);
            sema.TUScope->AddDecl(builtin);
            sema.IdResolver.tryAddTopLevelDecl(builtin, name);
            offered[name].push_back(builtin);
        }
    }

    void withdraw(clang::Sema &sema, clang::IdentifierInfo *name) {
        for (clang::NamedDecl *builtin : offered.lookup(name)) {
            if (has_table_with(sema, name))
                (*sema.Context.getTranslationUnitDecl()->getLookupPtr())[name].remove(builtin);
            sema.TUScope->RemoveDecl(builtin);
            sema.IdResolver.RemoveDecl(builtin);
        }
        offered.erase(name);
    }

    /* The parser has looked the name up by the time that it reads past the bracket. Where it stores tokens for later,
     * as in a class, the call stays ambiguous, and no other changes its meaning. */
    void hide_for_one_call(clang::Sema &sema, const clang::Token &token) {
        withdraw(sema, token.getIdentifierInfo());
        hiding_token = token;
        tokens_until_offer = 2;
    }
};
