/* Tensors, and the pool from which a renderer takes their memory. */
#pragma once

#include "device/device.h"

typedef struct TensorPool TensorPool;

struct HelioTensor {
    HelioTensorInfo info;
    atomic_size_t references;
    size_t capacity;            /* In bytes. */
    const TensorMemory *memory; /* NULL for the host's. */
    void *context;
    pid_t process;    /* A forked child leaves a GPU's memory alone. */
    TensorPool *pool; /* NULL for a copy. */
    /* The rest are for when it has no references, and is spare. */
    HelioTensor *next;
    uint64_t idle_since; /* A render, as its pool counts them. */
    uint64_t fence;      /* The number of the one that makes it safe to use again. */
};

/* The shape's `bytes`, from its other members. */
size_t tensor_bytes(const HelioTensorInfo *shape);

/* Gives memory to a tensor like `model`, which has its shape and the members that say where it is.
 * The result has one reference. */
HelioTensor *tensor_allocate(const HelioTensor *model, HelioError *error);
void tensor_destroy(HelioTensor *tensor);

/* NULL without memory. It borrows `device` until it is closed. */
TensorPool *tensor_pool_create(Device *device);

/* Frees the spare tensors. Each of the others is freed when it is released. It accepts NULL. */
void tensor_pool_close(TensorPool *pool);

/* Call this before taking the tensors of a render. */
bool tensor_pool_begin_render(TensorPool *pool, HelioError *error);

/* A tensor with one reference and any values. `shape` needs its type and its four lengths. */
HelioTensor *tensor_pool_take(TensorPool *pool, HelioTensorInfo shape, bool is_on_host,
                              HelioError *error);

/* Takes back a tensor that has no references. Unlike the rest, any thread may call this. */
void tensor_pool_give_back(HelioTensor *tensor);

/* The GPU's memory in all of the pool's tensors, spare or not. */
uint64_t tensor_pool_gpu_bytes(const TensorPool *pool);
