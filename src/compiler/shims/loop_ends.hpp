/* Makes the jump back to a loop's start the last block of the loop statement, so that the order of the blocks tells
 * what stands in the statement (passes/hold_votes.c). Only a `continue` can jump back from elsewhere, and not in a
 * `for` with a step:
 *
 *     while (c) { ... continue; ... }   =>   for (; c; 0) { ... continue; ... }
 */
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

struct LoopCloser final : clang::ASTConsumer {
    clang::ASTContext *context = nullptr;

    void Initialize(clang::ASTContext &given) override {
        context = &given;
    }
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        for (clang::Decl *declaration : group)
            close_loops_in(declaration);
        return true;
    }

    void close_loops_in(clang::Decl *declaration) {
        auto *scope = llvm::dyn_cast<clang::DeclContext>(declaration);
        if (!scope || scope->isDependentContext())
            return;
        if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
            if (function->doesThisDeclarationHaveABody())
                close_loops_below(function->getBody());
            return;
        }
        for (clang::Decl *member : scope->decls())
            close_loops_in(member);
    }
    /* Returns whether a `continue` stands there. */
    bool close_loops_below(clang::Stmt *statement) {
        if (!statement)
            return false;
        bool continues = llvm::isa<clang::ContinueStmt>(statement);
        for (clang::Stmt *&child : statement->children()) {
            if (close_loops_below(child)) {
                child = with_step(child);
                continues = true;
            }
        }
        return continues;
    }
    clang::Stmt *with_step(clang::Stmt *statement) const {
        if (auto *loop = llvm::dyn_cast<clang::WhileStmt>(statement))
            return new (*context)
                clang::ForStmt(*context, nullptr, loop->getCond(), loop->getConditionVariable(), idle_step(loop),
                               loop->getBody(), loop->getWhileLoc(), loop->getLParenLoc(), loop->getRParenLoc());
        if (auto *loop = llvm::dyn_cast<clang::ForStmt>(statement); loop && !loop->getInc())
            loop->setInc(idle_step(loop));
        return statement;
    }
    clang::Expr *idle_step(const clang::Stmt *loop) const {
        return clang::IntegerLiteral::Create(*context, llvm::APInt(32, 0), context->IntTy, loop->getBeginLoc());
    }
};
