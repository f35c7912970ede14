/* A texture takes tens of microseconds to make, so an image gets each only when a kernel first wants it. It then gets
 * a new description too, since kernels that run may hold the last in their caches. */
#include "driver/cuda/textures.h"

#include "driver/runtime/copies.h"
#include "driver/runtime/error.h"

#include <stdlib.h>

/* What every card from Maxwell on demands of a texture in plain memory. */
enum { ADDRESS_ALIGNMENT = 512, PITCH_ALIGNMENT = 32 };

typedef struct {
    lw_cu_array array; /* or NULL */
    lw_cu_event renewal;
    bool is_renewed;
    uint64_t renewed_writes; /* the image's count of writes then */
} twin;

typedef struct {
    atomic_bool has_failed;
    lw_mutex lock; /* guards what follows */
    lw_textured_image described;
    unsigned present; /* a bit for each texture's number */
    lw_room descriptions[LW_TEXTURE_COUNT];
    unsigned description_count;
    twin twins[LW_TEXTURE_KIND_COUNT];
} textures;

/* 0 for what the hardware would not turn into the right floats. */
static lw_cu_array_format channel_format(uint32_t format) {
    bool is_byte = lw_image_channel_size(format) == 1;
    if (format & LW_IMAGE_SRGB)
        return 0;
    switch (lw_image_encoding_of(format)) {
    case LW_IMAGE_UNORM:
        return is_byte ? LW_CU_UINT8 : LW_CU_UINT16;
    case LW_IMAGE_SNORM:
        return is_byte ? LW_CU_INT8 : LW_CU_INT16;
    case LW_IMAGE_FLOAT:
        return lw_image_channel_size(format) == 2 ? LW_CU_HALF : LW_CU_FLOAT;
    default:
        return 0;
    }
}

bool lw_cuda_suits_textures(lw_card *card, cl_mem image) {
    const textures *made = *lw_image_device_state(&card->store, image);
    if (made)
        return !made->has_failed;
    const lw_image_description *layout = &image->image.layout;
    lw_cu_address texels = lw_memory_address(&card->store, image);
    if (!lw_image_has_rows(image->type) || !channel_format(layout->format))
        return false;
    if (!lw_image_has_slices(image->type))
        return texels % ADDRESS_ALIGNMENT == 0 && layout->row_pitch % PITCH_ALIGNMENT == 0;
    bool is_in_shared_memory = texels == (uintptr_t)image->data; /* where writes are not counted */
    return !is_in_shared_memory;
}

static lw_cu_result make_twin(twin *self, lw_cu_array_shape shape) {
    lw_cu_result result = self->renewal ? 0 : lw_cu.EventCreate(&self->renewal, LW_CU_EVENT_WITHOUT_TIME);
    return result || self->array ? result : lw_cu.Array3DCreate(&self->array, &shape);
}

static lw_cu_result make_texture(textures *self, bool has_slices, lw_texture_kind kind, lw_texture_edge edge) {
    static const lw_cu_address_mode modes[LW_TEXTURE_EDGE_COUNT] = {
        [LW_TEXTURE_CLAMP] = LW_CU_CLAMP, [LW_TEXTURE_BORDER] = LW_CU_BORDER, [LW_TEXTURE_WRAP] = LW_CU_WRAP};
    const lw_image_description *image = &self->described.image;
    bool is_of_words = kind == LW_TEXTURE_OF_WORDS;
    lw_cu_array_format format = is_of_words ? LW_CU_UINT32 : channel_format(image->format);
    unsigned channels = is_of_words ? 1 : lw_image_channels(image->format);

    lw_cu_resource resource = {.type = has_slices ? LW_CU_RESOURCE_ARRAY : LW_CU_RESOURCE_PLANE};
    if (has_slices) {
        lw_cu_array_shape shape = {image->width, image->height, image->depth, format, channels, LW_CU_ARRAY_LAYERED};
        lw_cu_result result = make_twin(&self->twins[kind], shape);
        if (result)
            return result;
        resource.array = self->twins[kind].array;
    } else {
        resource.plane =
            (lw_cu_plane){(uintptr_t)image->texels, format, channels, image->width, image->height, image->row_pitch};
    }
    lw_cu_sampler sampler = {.modes = {modes[edge], modes[edge], modes[edge]}};
    sampler.filter = is_of_words ? LW_CU_FILTER_NEAREST : LW_CU_FILTER_LINEAR;
    sampler.flags = edge == LW_TEXTURE_WRAP ? LW_CU_NORMALIZED_COORDINATES : 0;
    return lw_cu.TexObjectCreate(&self->described.textures[lw_texture_number(kind, edge)], &resource, &sampler, NULL);
}

static lw_cu_result add_textures(lw_card *card, textures *self, bool has_slices, unsigned lacking) {
    lw_cu_result result = lw_card_enter(card);
    if (result)
        return result;
    for (unsigned number = 0; number < LW_TEXTURE_COUNT && !result; number++) {
        if (!(lacking >> number & 1))
            continue;
        result = make_texture(self, has_slices, number / LW_TEXTURE_EDGE_COUNT, number % LW_TEXTURE_EDGE_COUNT);
        self->present |= result ? 0 : 1 << number;
    }
    lw_card_leave();
    lw_room *room = &self->descriptions[self->description_count++];
    return result ? result : lw_store_put(&card->store, &self->described, sizeof self->described, room);
}

/* NULL if memory ran out. */
static textures *obtain_state(lw_card *card, cl_mem image) {
    void *_Atomic *state = lw_image_device_state(&card->store, image);
    textures *made = *state ? NULL : calloc(1, sizeof *made);
    if (!made)
        return *state;
    made->described.image = image->image.layout;
    made->described.image.format |= LW_IMAGE_HAS_TEXTURES;
    made->described.image.texels = (char *)lw_memory_address(&card->store, image);
    if (!atomic_compare_exchange_strong(state, &(void *){NULL}, made))
        free(made);
    return *state;
}

lw_cu_address lw_cuda_obtain_textures(lw_card *card, cl_mem image, unsigned wanted) {
    textures *self = obtain_state(card, image);
    if (!self)
        return 0;
    if (!lw_image_has_four_unorm_bytes(image->image.layout.format))
        wanted &= (1 << lw_texture_number(LW_TEXTURE_OF_WORDS, 0)) - 1;
    lw_mutex_lock(&self->lock);
    unsigned lacking = wanted & ~self->present;
    lw_cu_result result =
        lacking && !self->has_failed ? add_textures(card, self, lw_image_has_slices(image->type), lacking) : 0;
    self->has_failed |= result != 0;
    lw_cu_address latest =
        self->has_failed || !self->present ? 0 : self->descriptions[self->description_count - 1].address;
    lw_mutex_unlock(&self->lock);
    if (result)
        lw_log_info("an image is filtered without the texture units: %s", lw_cu_reason(result));
    return latest;
}

static void destroy_objects(const textures *self) {
    for (unsigned number = 0; number < LW_TEXTURE_COUNT; number++)
        if (self->present >> number & 1)
            lw_cu.TexObjectDestroy(self->described.textures[number]);
    for (const twin *each = self->twins; each < self->twins + LW_TEXTURE_KIND_COUNT; each++) {
        if (each->array)
            lw_cu.ArrayDestroy(each->array);
        if (each->renewal)
            lw_cu.EventDestroy(each->renewal);
    }
}

void lw_cuda_free_textures(cl_device_id device, void *state) {
    lw_card *card = device->state;
    textures *self = state;
    if (!lw_card_enter(card)) {
        destroy_objects(self);
        lw_card_leave();
    }
    for (unsigned i = 0; i < self->description_count; i++)
        lw_store_free(&card->store, &self->descriptions[i]);
    lw_mutex_destroy(&self->lock);
    free(self);
}

static lw_cu_result copy_to_twin(const twin *self, const lw_image_description *image, lw_cu_stream stream) {
    lw_cu_volume volume = {
        .from = {.memory_type = LW_CU_MEMORY_CARD,
                 .address = (uintptr_t)image->texels,
                 .pitch = image->row_pitch,
                 .rows = image->slice_pitch / image->row_pitch},
        .to = {.memory_type = LW_CU_MEMORY_ARRAY, .array = self->array},
        .size = {(size_t)image->width * lw_image_texel_size(image->format), image->height, image->depth},
    };
    return lw_cu.Memcpy3DAsync(&volume, stream);
}

/* Where the twin is current, it may yet be another stream that is making it so. */
static lw_cu_result renew_if_stale(twin *self, const lw_image_description *image, uint64_t writes,
                                   lw_cu_stream stream) {
    if (self->is_renewed && self->renewed_writes == writes)
        return lw_cu.StreamWaitEvent(stream, self->renewal, 0);
    lw_cu_result result = copy_to_twin(self, image, stream);
    if (!result)
        result = lw_cu.EventRecord(self->renewal, stream);
    self->is_renewed = !result;
    self->renewed_writes = writes;
    return result;
}

/* A launch of a command buffer is put on a stream once for many runs, so it always copies. */
static lw_cu_result renew_twins_of(textures *self, uint64_t writes, bool is_recorded, lw_cu_stream stream) {
    const lw_image_description *image = &self->described.image;
    lw_cu_result result = 0;
    lw_mutex_lock(&self->lock);
    for (twin *each = self->twins; each < self->twins + LW_TEXTURE_KIND_COUNT && !result; each++)
        if (each->array)
            result = is_recorded ? copy_to_twin(each, image, stream) : renew_if_stale(each, image, writes, stream);
    lw_mutex_unlock(&self->lock);
    return result;
}

lw_cu_result lw_cuda_renew_twins(lw_card *card, const lw_work *work, lw_cu_stream stream) {
    lw_cu_result result = 0;
    for (const lw_use *use = work->uses; use < work->uses + work->use_count && !result; use++) {
        bool is_read_image = lw_is_image(use->memory) && !use->writes;
        textures *self = is_read_image ? *lw_image_device_state(&card->store, use->memory) : NULL;
        if (self)
            result = renew_twins_of(self, lw_memory_count_writes(use->memory), work->launch.is_recorded, stream);
    }
    return result;
}
