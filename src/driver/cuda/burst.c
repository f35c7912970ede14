/* A launch costs the host about four times as much as setting a node of a graph. Launches are held back only while they
 * follow each other closely, so a program that works between them never leaves the card waiting. */
#include "driver/cuda/burst.h"

#include "base/os/clock.h"
#include "driver/cuda/launch.h"

enum {
    HURRIED_NS = 5 * 1000, /* from the end of one launch to the start of the next */
    SHORTEST_STREAK = 4,   /* these go straight to the card, which then has work while the others gather */
    WORTH_A_GRAPH = 128,   /* hurried launches, since making it takes as long as that many */
};

void lw_burst_open(lw_burst *self, lw_cu_stream stream) {
    *self = (lw_burst){.stream = stream};
    lw_mutex_init(&self->lock, LW_MUTEX_SPINNING);
}

static void keep_module(lw_module **slot, lw_module *module) {
    lw_module *former = *slot;
    if (former == module)
        return;
    *slot = lw_module_retain(module);
    lw_module_release(former);
}

void lw_burst_close(lw_burst *self, bool is_entered) {
    if (is_entered && self->executable)
        lw_cu.GraphExecDestroy(self->executable);
    if (is_entered && self->graph)
        lw_cu.GraphDestroy(self->graph);
    for (unsigned i = 0; i < LW_BURST_LENGTH; i++) {
        keep_module(&self->graph_modules[i], NULL);
        keep_module(&self->executable_modules[i], NULL);
    }
}

typedef struct {
    lw_burst *burst;
    unsigned index;
} place;

static lw_cu_result add_node(void *state, const lw_cu_grid *grid) {
    const place *at = state;
    lw_cu_node *node = &at->burst->nodes[at->index];
    return lw_cu.GraphAddKernelNode(node, at->burst->graph, at->index ? node - 1 : NULL, at->index > 0, grid);
}

static lw_cu_result set_node(void *state, const lw_cu_grid *grid) {
    const place *at = state;
    return lw_cu.GraphExecKernelNodeSetParams(at->burst->executable, at->burst->nodes[at->index], grid);
}

/* A graph does not keep its functions loaded. */
static lw_cu_result fill_nodes(lw_burst *self, lw_grid_taker *fill, lw_module **modules) {
    lw_cu_result result = 0;
    for (unsigned i = 0; i < LW_BURST_LENGTH && !result; i++) {
        const lw_work *work = self->held[i].work;
        result = lw_cuda_cut_into_grids(work, 0, fill, &(place){self, i});
        if (!result)
            keep_module(&modules[i], work->launch.module);
    }
    return result;
}

static lw_cu_result make_graph(lw_burst *self) {
    lw_cu_result result = lw_cu.GraphCreate(&self->graph, 0);
    if (!result)
        result = fill_nodes(self, add_node, self->graph_modules);
    return result ? result : lw_cu.GraphInstantiateWithFlags(&self->executable, self->graph, 0);
}

static lw_cu_result launch_as_graph(lw_burst *self) {
    lw_cu_result result = self->executable ? fill_nodes(self, set_node, self->executable_modules) : make_graph(self);
    return result ? result : lw_cu.GraphLaunch(self->executable, self->stream);
}

static void launch_one_by_one(lw_burst *self) {
    for (unsigned i = 0; i < self->held_count; i++)
        *self->held[i].refusal = lw_cuda_launch_grids(self->held[i].work, 0, self->stream);
    self->held_count = 0;
}

static void hold(lw_burst *self, lw_held_launch launch) {
    self->held[self->held_count++] = launch;
    if (self->held_count < LW_BURST_LENGTH)
        return;
    self->graph_failed = launch_as_graph(self) != 0;
    if (self->graph_failed)
        launch_one_by_one(self);
    self->held_count = 0;
}

lw_cu_result lw_burst_launch(lw_burst *self, const lw_work *work, lw_cu_result *refusal) {
    lw_cu_result result = 0;
    lw_mutex_lock(&self->lock);
    self->streak = lw_nanoseconds() - self->last_time < HURRIED_NS ? self->streak + 1 : 0;
    bool is_hurried = self->streak >= SHORTEST_STREAK;
    self->hurried_count += is_hurried;
    bool has_use_for_graph = self->hurried_count >= WORTH_A_GRAPH && !self->graph_failed;
    if (is_hurried && has_use_for_graph && lw_cuda_is_one_grid(&work->launch.range) && !lw_cuda_reads_textures(work)) {
        hold(self, (lw_held_launch){work, refusal});
    } else {
        launch_one_by_one(self);
        result = lw_cuda_launch_grids(work, 0, self->stream);
    }
    self->last_time = lw_nanoseconds();
    lw_mutex_unlock(&self->lock);
    return result;
}

void lw_burst_release(lw_burst *self) {
    lw_mutex_lock(&self->lock);
    launch_one_by_one(self);
    self->streak = 0;
    lw_mutex_unlock(&self->lock);
}
