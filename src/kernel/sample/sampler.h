/* Owen-scrambled Sobol points, by hashing (Burley 2020). A number depends only on the seed, the
 * pixel, the sample and its slot (dimension), so skipping one number never changes the later
 * ones. */
#pragma once

#include "kernel/util/vec.h"

typedef enum SampleSlot {
    SAMPLE_PIXEL,
    SAMPLE_LENS,
    SAMPLE_TIME,
    SAMPLE_LIGHT,
    SAMPLE_SCATTER,
    SAMPLE_REFRACT,
    SAMPLE_ROULETTE,
    SAMPLE_ALPHA,
    SAMPLE_SLOTS_PER_BOUNCE,
} SampleSlot;

/* The whole path shares this number. It is a slot of bounce 0 that no real bounce can reach. */
#define SAMPLE_WAVELENGTH 0xffffffffU

typedef struct Sampler {
    uint32_t pixel_seed;
    uint32_t reversed_index; /* The scrambles work on reversed bits. */
} Sampler;

/* Fractions of 2^32. */
typedef struct SampleBits {
    uint32_t x, y;
} SampleBits;

/* Wellons's "lowbias32" constants. */
HELIO_KERNEL uint32_t hash_uint(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

HELIO_KERNEL uint32_t hash_pair(uint32_t hashed, uint32_t value)
{
    return hash_uint(hashed + value * 0x9e3779b9U);
}

/* Keeps 24 bits: more could round up to 1. */
HELIO_KERNEL float fraction_from_bits(uint32_t bits)
{
    return (float)(bits >> 8) * 0x1p-24f;
}

/* Each bit is flipped by a hash of those below it: Laine and Karras, with Vegdahl's constants. */
HELIO_KERNEL uint32_t scramble_reversed(uint32_t x, uint32_t seed)
{
    x ^= x * 0x3d20adeaU;
    x += seed;
    x *= (seed >> 16) | 1U;
    x ^= x * 0x05526c56U;
    return x ^ (x * 0x53a22864U);
}

/* Sobol's second matrix is Pascal's triangle modulo 2, which factors into five shifts. */
HELIO_KERNEL uint32_t sobol_second_reversed(uint32_t index)
{
    index ^= index >> 16;
    index ^= (index & 0xff00ff00U) >> 8;
    index ^= (index & 0xf0f0f0f0U) >> 4;
    index ^= (index & 0xccccccccU) >> 2;
    return index ^ ((index & 0xaaaaaaaaU) >> 1);
}

HELIO_KERNEL Sampler sampler_create(uint32_t seed, uint32_t pixel, uint32_t sample)
{
    const Sampler sampler = {hash_uint(hash_uint(pixel) ^ seed), reverse_bits(sample)};
    return sampler;
}

/* Splits one sample into `count` stratified ones, and returns the sampler of number `part`. */
HELIO_KERNEL Sampler sampler_split(Sampler sampler, uint32_t part, uint32_t count)
{
    sampler.reversed_index = reverse_bits(reverse_bits(sampler.reversed_index) * count + part);
    return sampler;
}

HELIO_KERNEL uint32_t sampler_slot_seed(Sampler sampler, uint32_t bounce, uint32_t slot)
{
    return hash_pair(sampler.pixel_seed, bounce * SAMPLE_SLOTS_PER_BOUNCE + slot);
}

HELIO_KERNEL SampleBits sampler_bits(Sampler sampler, uint32_t bounce, uint32_t slot)
{
    const uint32_t seed = sampler_slot_seed(sampler, bounce, slot);
    const uint32_t index = reverse_bits(scramble_reversed(sampler.reversed_index, seed));
    const uint32_t seed_x = hash_uint(seed);
    const uint32_t seed_y = hash_uint(~seed);
    const SampleBits bits = {reverse_bits(scramble_reversed(index, seed_x)),
                             reverse_bits(scramble_reversed(sobol_second_reversed(index), seed_y))};
    return bits;
}

HELIO_KERNEL Vec2 sampler_2d(Sampler sampler, uint32_t bounce, uint32_t slot)
{
    const SampleBits bits = sampler_bits(sampler, bounce, slot);
    return vec2(fraction_from_bits(bits.x), fraction_from_bits(bits.y));
}

HELIO_KERNEL float sampler_1d(Sampler sampler, uint32_t bounce, uint32_t slot)
{
    return sampler_2d(sampler, bounce, slot).x;
}

/* Unstratified bits, to be hashed further. */
HELIO_KERNEL uint32_t sampler_hash(Sampler sampler, uint32_t bounce, uint32_t slot)
{
    return hash_pair(sampler_slot_seed(sampler, bounce, slot),
                     reverse_bits(sampler.reversed_index));
}
