/* Builds the light tree a level at a time: down to divide the lights, then up to sum them. */
#include "compile/light_tree.h"

#include "base/array.h"
#include "kernel/util/float4.h"

#define BIN_COUNT 12
#define LIGHTS_PER_TASK 4096

/* What the cost of a split is worked out from. */
typedef struct Bin {
    Float4 min, max;
    Float4 flow; /* The sum of the axes times the powers, and then of the powers. */
} Bin;

typedef struct Item {
    Bin bin;
    uint32_t light;
} Item;

/* A node in the making. */
typedef struct Branch {
    uint32_t starts[LIGHT_TREE_WIDTH + 1]; /* Of each child's items, and then their end. */
    uint32_t child_count;
    uint32_t first_branch; /* The children that are not single lights follow on from it. */
    uint32_t trail;
} Branch;

typedef struct LightTreeBuilder {
    const LightGroup *lights;
    Item *items;
    ARRAY(Branch) branches;
    uint32_t level_starts[LIGHT_TREE_DEPTH + 1];
    uint32_t level;
    LightGroup *sums; /* One for each branch, like the nodes. */
    LightNode *nodes;
    uint32_t *trails;
} LightTreeBuilder;

static Bin bin_empty(void)
{
    return (Bin){float4_splat(INFINITY), float4_splat(-INFINITY), float4_splat(0.0f)};
}

static void bin_add(Bin *bin, const Bin *other)
{
    bin->min = float4_min(bin->min, other->min);
    bin->max = float4_max(bin->max, other->max);
    bin->flow += other->flow;
}

/* Power, times size, times a solid angle that grows fourfold as the axes spread. The size is the
 * squared diagonal, since a row of lights has no area. */
static float bin_cost(const Bin *bin)
{
    const Float4 size = bin->max - bin->min;
    const Vec3 diagonal = vec3(size[0], size[1], size[2]);
    const float aligned = vec3_length(vec3(bin->flow[0], bin->flow[1], bin->flow[2]));
    return (4.0f * bin->flow[3] - 3.0f * aligned) * vec3_dot(diagonal, diagonal);
}

/* Places an item in a bin by the sum of its box's corners, which is twice its centre. */
typedef struct Grid {
    Float4 start, scale;
} Grid;

static Grid grid_over(const Item *items, uint32_t count)
{
    Bin centres = bin_empty();
    for (const Item *item = items; item < items + count; item++) {
        centres.min = float4_min(item->bin.min + item->bin.max, centres.min);
        centres.max = float4_max(item->bin.min + item->bin.max, centres.max);
    }
    return (Grid){centres.min, float4_splat(BIN_COUNT) /
                                   float4_max(centres.max - centres.min, float4_splat(1e-30f))};
}

static Int4 grid_place(const Grid *grid, const Item *item)
{
    const Float4 place = (item->bin.min + item->bin.max - grid->start) * grid->scale;
    return __builtin_convertvector(float4_min(place, float4_splat(BIN_COUNT - 1)), Int4);
}

typedef struct LightSplit {
    float cost;
    int axis, last_left_bin;
} LightSplit;

static void improve_split(const Bin bins[BIN_COUNT], int axis, LightSplit *best)
{
    float right_costs[BIN_COUNT];
    float cost = INFINITY;
    Bin side = bin_empty();
    for (int i = BIN_COUNT - 1; i >= 0; i--) {
        right_costs[i] = cost;
        if (bins[i].flow[3] > 0.0f) {
            bin_add(&side, &bins[i]);
            cost = bin_cost(&side);
        }
    }
    side = bin_empty();
    for (int i = 0; i + 1 < BIN_COUNT; i++) {
        if (!(bins[i].flow[3] > 0.0f))
            continue;
        bin_add(&side, &bins[i]);
        cost = bin_cost(&side) + right_costs[i];
        if (cost < best->cost)
            *best = (LightSplit){cost, axis, i};
    }
}

/* Reorders at least two items into two parts, and returns the size of the first. */
static uint32_t split_items(Item *items, uint32_t count)
{
    if (count == 2)
        return 1;
    const Grid grid = grid_over(items, count);
    Bin bins[3][BIN_COUNT];
    for (int i = 0; i < BIN_COUNT; i++)
        bins[0][i] = bins[1][i] = bins[2][i] = bin_empty();
    for (const Item *item = items; item < items + count; item++) {
        const Int4 place = grid_place(&grid, item);
        for (int axis = 0; axis < 3; axis++)
            bin_add(&bins[axis][place[axis]], &item->bin);
    }
    LightSplit best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        improve_split(bins[axis], axis, &best);
    if (best.cost == INFINITY) /* They are all in one place. */
        return count / 2;
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (grid_place(&grid, &items[i])[best.axis] <= best.last_left_bin) {
            const Item moved = items[i];
            items[i] = items[left];
            items[left++] = moved;
        }
    }
    return left;
}

static uint32_t child_size(const Branch *branch, uint32_t child)
{
    return branch->starts[child + 1] - branch->starts[child];
}

static uint32_t largest_child(const Branch *branch)
{
    uint32_t largest = 0;
    for (uint32_t child = 1; child < branch->child_count; child++) {
        if (child_size(branch, child) > child_size(branch, largest))
            largest = child;
    }
    return largest;
}

/* A branch begins with all of its items in one child. */
static void divide_task(void *context, size_t index)
{
    const LightTreeBuilder *builder = context;
    Branch *branch = &builder->branches.items[builder->level_starts[builder->level] + index];
    const uint32_t count = child_size(branch, 0);
    while (count > LIGHT_TREE_WIDTH && branch->child_count < LIGHT_TREE_WIDTH) {
        const uint32_t child = largest_child(branch);
        const uint32_t start = branch->starts[child];
        const uint32_t left = split_items(builder->items + start, child_size(branch, child));
        for (uint32_t i = ++branch->child_count; i > child + 1; i--)
            branch->starts[i] = branch->starts[i - 1];
        branch->starts[child + 1] = start + left;
    }
    /* If a child would not fit in the levels that are left, split evenly, which always fits. */
    const uint32_t room = 1U << 2 * (LIGHT_TREE_DEPTH - 1 - builder->level);
    if (count <= LIGHT_TREE_WIDTH || child_size(branch, largest_child(branch)) > room) {
        branch->child_count = min_uint(count, LIGHT_TREE_WIDTH);
        for (uint32_t i = 1; i <= branch->child_count; i++)
            branch->starts[i] = branch->starts[0] + count * i / branch->child_count;
    }
}

static bool add_next_level(LightTreeBuilder *builder)
{
    const uint32_t level = builder->level;
    for (uint32_t i = builder->level_starts[level]; i < builder->level_starts[level + 1]; i++) {
        builder->branches.items[i].first_branch = (uint32_t)builder->branches.count;
        const Branch parent = builder->branches.items[i];
        for (uint32_t child = 0; child < parent.child_count; child++) {
            const Branch branch = {.starts = {parent.starts[child], parent.starts[child + 1]},
                                   .child_count = 1,
                                   .trail = parent.trail | child << 2 * level};
            if (child_size(&parent, child) == 1)
                builder->trails[builder->items[parent.starts[child]].light] = branch.trail;
            else if (!array_push(&builder->branches, branch))
                return false;
        }
    }
    return true;
}

static void sum_task(void *context, size_t index)
{
    const LightTreeBuilder *builder = context;
    index += builder->level_starts[builder->level];
    const Branch *branch = &builder->branches.items[index];
    LightNode *node = &builder->nodes[index];
    *node = (LightNode){0};
    LightGroup groups[LIGHT_TREE_WIDTH];
    uint32_t next_branch = branch->first_branch;
    for (uint32_t child = 0; child < branch->child_count; child++) {
        const uint32_t light = builder->items[branch->starts[child]].light;
        const bool is_leaf = child_size(branch, child) == 1;
        groups[child] = is_leaf ? builder->lights[light] : builder->sums[next_branch];
        node->links.at[child] = is_leaf ? LIGHT_LEAF | light : next_branch++;
        light_group_pack(&groups[child], node, child);
    }
    /* An absent child needs a variance, or a receiver at the origin would divide 0 by 0. */
    for (uint32_t child = branch->child_count; child < LIGHT_TREE_WIDTH; child++)
        node->intensity_variance.at[child] = float_to_bits(1.0f) >> 16;
    builder->sums[index] = light_group_merge(groups, branch->child_count);
}

/* Runs a task for each branch of the current level. */
static void for_level(ThreadPool *pool, LightTreeBuilder *builder, uint32_t item_count,
                      PoolTask task)
{
    const uint32_t *starts = &builder->level_starts[builder->level];
    const size_t count = starts[1] - starts[0];
    pool_for_small(pool, count, 1 + count * LIGHTS_PER_TASK / item_count, task, builder);
}

static bool build_levels(ThreadPool *pool, LightTreeBuilder *builder, uint32_t item_count,
                         Buffer *nodes)
{
    if (!array_push(&builder->branches, (Branch){.starts = {0, item_count}, .child_count = 1}))
        return false;
    for (; builder->level_starts[builder->level] < builder->branches.count; builder->level++) {
        builder->level_starts[builder->level + 1] = (uint32_t)builder->branches.count;
        for_level(pool, builder, item_count, divide_task);
        if (!add_next_level(builder))
            return false;
    }
    builder->nodes = buffer_allocate(nodes, builder->branches.count, sizeof(LightNode));
    builder->sums = memory_for_table(builder->branches.count, sizeof(LightGroup));
    if (!builder->nodes || !builder->sums)
        return false;
    while (builder->level-- > 0)
        for_level(pool, builder, item_count, sum_task);
    return true;
}

static Bin bin_of_light(const LightGroup *light)
{
    const Aabb *box = &light->bounds;
    const float power = max_float((float)light->power, 1e-30f);
    const Vec3 flow = vec3_scale(light->axis, light->half_angle < PI ? power : 0.0f);
    return (Bin){{box->min.x, box->min.y, box->min.z},
                 {box->max.x, box->max.y, box->max.z},
                 {flow.x, flow.y, flow.z, power}};
}

bool light_tree_build(ThreadPool *pool, const LightGroup *lights, uint32_t count, Buffer *nodes,
                      Buffer *trails)
{
    LightTreeBuilder builder = {
        .lights = lights,
        .items = memory_for_table(count, sizeof(Item)),
        .trails = buffer_allocate(trails, count, sizeof(uint32_t)),
    };
    bool ok = builder.items && builder.trails;
    uint32_t item_count = 0;
    for (uint32_t i = 0; ok && i < count; i++) {
        builder.trails[i] = 0;
        if (lights[i].power > 0.0)
            builder.items[item_count++] = (Item){bin_of_light(&lights[i]), i};
    }
    ok = ok && item_count > 0 && build_levels(pool, &builder, item_count, nodes);
    free(builder.items);
    free(builder.sums);
    array_free(&builder.branches);
    return ok;
}
