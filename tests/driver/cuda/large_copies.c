/* Copies of ordinary memory that are large enough to be staged. */
#include "driver/cuda/fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, ROOM = 6 * MIB };

static char *noise(unsigned seed) {
    uint32_t *words = malloc(ROOM);
    REQUIRE(words);
    for (uint32_t i = 0; i < ROOM / sizeof *words; i++)
        words[i] = (i + seed * ROOM) * 2654435761U;
    return (char *)words;
}

typedef struct {
    size_t size[3];
    size_t card_gap, host_gap; /* bytes after each row, and rows after each slice */
} box;

static void copy_rows(char *to, size_t to_gap, const char *from, size_t from_gap, const size_t size[3]) {
    for (size_t slice = 0; slice < size[2]; slice++)
        for (size_t row = 0; row < size[1]; row++)
            memcpy(to + (slice * (size[1] + to_gap) + row) * (size[0] + to_gap),
                   from + (slice * (size[1] + from_gap) + row) * (size[0] + from_gap), size[0]);
}

/* Both ways, from odd addresses, and with all the bytes around it checked. */
static void check_box(const rig *self, cl_command_queue queue, const box *shape) {
    const size_t *size = shape->size, card_origin[3] = {3}, host_origin[3] = {5};
    size_t card_row = size[0] + shape->card_gap, card_slice = card_row * (size[1] + shape->card_gap);
    size_t host_row = size[0] + shape->host_gap, host_slice = host_row * (size[1] + shape->host_gap);
    char *model = noise(1), *given = noise(2), *seen = noise(3), *expected = noise(3);
    cl_mem buffer = lw_test_buffer(&self->cl, ROOM, model);
    CHECK_CL(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, card_origin, host_origin, size, card_row, card_slice,
                                      host_row, host_slice, given, NO_EVENTS));
    CHECK_CL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, card_origin, host_origin, size, card_row, card_slice,
                                     host_row, host_slice, seen, NO_EVENTS));
    copy_rows(expected + *host_origin, shape->host_gap, given + *host_origin, shape->host_gap, size);
    CHECK(!memcmp(seen, expected, ROOM));
    copy_rows(model + *card_origin, shape->card_gap, given + *host_origin, shape->host_gap, size);
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, ROOM, seen, NO_EVENTS));
    CHECK(!memcmp(seen, model, ROOM));
    CHECK_CL(clReleaseMemObject(buffer));
    free(model), free(given), free(seen), free(expected);
}

TEST(a_large_box_of_any_shape_arrives_whole_and_touches_nothing_else) {
    static const box shapes[] = {
        {{5 * MIB + 1, 1, 1}, 0, 0}, {{4 * MIB, 1, 1}, 0, 0}, {{MIB + 7, 5, 1}, 9, 0},
        {{4099, 1201, 1}, 0, 2},     {{1021, 301, 17}, 3, 1}, {{300007, 3, 2}, 0, 1},
    };
    rig self = open_rig();
    earn_porters(&self);
    for (size_t i = 0; i < LW_COUNT(shapes); i++)
        check_box(&self, i % 2 ? self.other_queue : self.cl.queue, &shapes[i]);
    close_rig(&self);
}

static void *copy_on_own_queue(void *argument) {
    const rig *self = argument;
    cl_command_queue queue = open_queue(&self->cl, 0);
    check_box(self, queue, &(box){{5 * MIB, 1, 1}, 0, 0});
    CHECK_CL(clReleaseCommandQueue(queue));
    return NULL;
}

TEST(more_threads_copy_at_once_than_there_are_porters_for) {
    pthread_t threads[4];
    rig self = open_rig();
    earn_porters(&self);
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        REQUIRE(!pthread_create(&threads[i], NULL, copy_on_own_queue, &self));
    for (size_t i = 0; i < LW_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    close_rig(&self);
}
