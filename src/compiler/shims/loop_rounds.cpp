/* LLVM's analysis of how often loops go round, which its C interface lacks. */
#include "shims.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

using namespace llvm;

/* As LLVM's unroller has it: the least count that any way out is known to have. */
static unsigned fixed_rounds(ScalarEvolution &evolution, const Loop *loop) {
    SmallVector<BasicBlock *> exits;
    loop->getExitingBlocks(exits);
    unsigned least = 0;
    for (const BasicBlock *exit : exits)
        if (unsigned count = evolution.getSmallConstantTripCount(loop, exit); count && (!least || count < least))
            least = count;
    return least;
}

void lw_count_rounds(LLVMValueRef function, lw_rounds_listener *listener, void *context) {
    Function &own = *unwrap<Function>(function);
    static TargetLibraryInfoImpl library(own.getParent()->getTargetTriple());
    TargetLibraryInfo known(library);
    DominatorTree dominators(own);
    LoopInfo loops(dominators);
    AssumptionCache assumptions(own);
    ScalarEvolution evolution(own, known, assumptions, dominators, loops);
    for (const Loop *loop : loops.getLoopsInPreorder())
        listener(context, wrap(loop->getHeader()), fixed_rounds(evolution, loop),
                 evolution.getSmallConstantMaxTripCount(loop));
}
