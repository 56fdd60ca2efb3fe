/* A unit square in z = 0, as Draco 1.5.5 encodes it by each of its two methods; its encoder has no
 * C interface. Attribute 0 is the position, in 8 bits. Attribute 1 is the joints, (y, 0, 0, 0), and
 * attribute 2 the weights, (255, 0, 0, 0), both in bytes. The sequential method keeps the order of
 * the vertices: (0, 0), (1, 0), (0, 1), (1, 1). */
#pragma once

#include <stdint.h>

static const uint8_t sequential_square[] = {
    68,  82, 65, 67,  79,  2,  2, 1, 0, 0, 0,   2, 4, 1, 0, 1, 2,  2, 1,   3,  1, 3,  0,  9, 3,
    0,   0,  4,  2,   4,   0,  1, 4, 2, 4, 0,   2, 2, 1, 1, 0, 1,  1, 0,   3,  3, 1,  48, 1, 16,
    3,   0,  40, 130, 136, 17, 0, 0, 0, 0, 255, 0, 0, 0, 0, 1, 1,  0, 2,   3,  1, 64, 1,  0, 0,
    1,   0,  0,  0,   0,   1,  0, 0, 0, 0, 1,   1, 0, 2, 3, 1, 64, 1, 0,   1,  0, 0,  0,  0, 0,
    255, 0,  0,  0,   0,   0,  0, 0, 0, 0, 0,   0, 0, 0, 0, 0, 0,  0, 128, 63, 8,
};

static const uint8_t edgebreaker_square[] = {
    68, 82,  65,  67, 79, 2, 2,   1, 1,   0, 0, 0, 4,  2, 2, 2,  0, 0,   1, 31, 255, 1,  17, 255,
    1,  17,  255, 1,  17, 3, 255, 0, 0,   0, 0, 0, 1,  0, 0, 1,  0, 9,   3, 0,  0,   2,  1,  4,
    2,  4,   0,   1,  1,  1, 4,   2, 4,   0, 2, 1, 1,  1, 1, 0,  3, 3,   1, 48, 1,   16, 3,  0,
    36, 130, 74,  4,  0,  0, 0,   0, 255, 0, 0, 0, 0,  0, 0, 0,  0, 0,   0, 0,  0,   0,  0,  0,
    0,  0,   128, 63, 8,  1, 1,   1, 0,   2, 3, 1, 64, 1, 0, 17, 1, 0,   0, 0,  0,   1,  0,  0,
    0,  1,   1,   1,  0,  2, 3,   1, 64,  1, 0, 1, 0,  0, 0, 0,  0, 255, 0, 0,  0,
};

/* For a file whose first buffer view holds one of them. Joint 1 is raised to z = 2. */
#define DRACO_SQUARE(accessors, primitive_fields)                                                  \
    "'extensionsRequired':['KHR_draco_mesh_compression'],'skins':[{'joints':[0,1]}],"              \
    "'nodes':[{'mesh':0,'skin':0},{'translation':[0,0,2]}],"                                       \
    "'accessors':[{'componentType':5126,'count':4,'type':'VEC3'},"                                 \
    "{'componentType':5121,'count':4,'type':'VEC4'},"                                              \
    "{'componentType':5121,'count':4,'type':'VEC4','normalized':true}" accessors "],"              \
    "'meshes':[{'weights':[1],'primitives':[{" primitive_fields                                    \
    "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},"                                      \
    "'extensions':{'KHR_draco_mesh_compression':{'bufferView':0,"                                  \
    "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2}}}}]}]"
