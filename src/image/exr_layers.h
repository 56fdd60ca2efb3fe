/* Choosing the layer of an EXR file that holds its picture. This header is C++. */
#pragma once

#include <ImfHeader.h>

#include <array>
#include <string>
#include <vector>

enum class ExrModel {
    rgb,
    grey,
    luminance_chroma,
    xyz,
};

struct ExrLayer {
    int part = 0;
    std::string prefix; /* Of its channels' names, without the last dot. */
    ExrModel model = ExrModel::rgb;
    std::array<std::string, 4> channels; /* Those to read as RGBA, or "". Grey is the first. */
};

/* Throws std::domain_error, with a message for the user, if no layer is plainly the picture. */
ExrLayer exr_choose_layer(const std::vector<Imf::Header> &parts);
