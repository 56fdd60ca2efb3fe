#include "image/exr_layers.h"

#include <ImfChannelList.h>

#include <algorithm>
#include <map>
#include <stdexcept>

namespace
{

constexpr size_t most_names_shown = 6;

/* A layer's channels, from the last word of each name in lower case to the whole name. */
using Channels = std::map<std::string, std::string>;

struct Candidate {
    ExrLayer layer;
    std::string name;
    int rank;
};

std::string last_word(const std::string &name)
{
    std::string word = name.substr(name.rfind('.') + 1);
    for (char &letter : word)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return word;
}

std::string find(const Channels &channels, const char *word, const char *long_word = "")
{
    auto found = channels.find(word);
    if (found == channels.end() && *long_word)
        found = channels.find(long_word);
    return found == channels.end() ? "" : found->second;
}

/* False if the channels make no picture, as with U and V. */
bool assign_channels(const Channels &channels, ExrLayer &layer)
{
    const std::string alpha = find(channels, "a", "alpha");
    const std::string y = find(channels, "y");
    if (channels.size() == 1) {
        layer.model = ExrModel::grey;
        layer.channels = {channels.begin()->second};
        return true;
    }
    layer.channels = {find(channels, "r", "red"), find(channels, "g", "green"),
                      find(channels, "b", "blue"), alpha};
    if (!(layer.channels[0] + layer.channels[1] + layer.channels[2]).empty())
        return true;
    if (channels.count("x") && channels.count("z")) {
        layer.model = ExrModel::xyz;
        layer.channels = {find(channels, "x"), y, find(channels, "z"), alpha};
    } else {
        layer.model = channels.count("ry") ? ExrModel::luminance_chroma : ExrModel::grey;
        layer.channels = {y, "", "", alpha};
    }
    return !y.empty();
}

/* The layer with no name comes first, then Blender's composite, then the usual names for a finished
 * picture, and then any in colour. A lone depth or mask comes last, even with no name. */
int rank_of(const std::string &name, const ExrLayer &layer)
{
    static const char *const usual_names[] = {"combined", "beauty", "rgba",
                                              "rgb",      "color",  "image"};
    if (layer.model == ExrModel::grey && last_word(layer.channels[0]) != "y")
        return 0;
    if (name.empty())
        return 5;
    if (name == "Composite.Combined")
        return 4;
    if (std::count(std::begin(usual_names), std::end(usual_names), last_word(name)) > 0)
        return 3;
    return layer.model == ExrModel::rgb ? 2 : 1;
}

void add_candidates(const std::vector<Imf::Header> &parts, int part, std::vector<Candidate> &out)
{
    const Imf::Header &header = parts[part];
    std::map<std::string, Channels> layers;
    for (auto at = header.channels().begin(); at != header.channels().end(); ++at) {
        const std::string name = at.name();
        const size_t dot = name.rfind('.');
        layers[name.substr(0, dot == std::string::npos ? 0 : dot)].emplace(last_word(name), name);
    }
    for (const auto &entry : layers) {
        ExrLayer layer;
        layer.part = part;
        layer.prefix = entry.first;
        const bool is_named_by_part = layer.prefix.empty() && parts.size() > 1 && header.hasName();
        const std::string name = is_named_by_part ? header.name() : layer.prefix;
        /* Among equals, such as the two views of a stereo pair, the first part is the main one. */
        const bool is_main = part == 0 && layer.prefix.empty();
        if (assign_channels(entry.second, layer))
            out.push_back({layer, name, 2 * rank_of(name, layer) + is_main});
    }
}

} // namespace

ExrLayer exr_choose_layer(const std::vector<Imf::Header> &parts)
{
    std::vector<Candidate> candidates;
    for (size_t part = 0; part < parts.size(); part++)
        add_candidates(parts, static_cast<int>(part), candidates);
    if (candidates.empty())
        throw std::domain_error("an EXR with neither R, G and B channels nor Y; save it as RGB");
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate &a, const Candidate &b) { return a.rank > b.rank; });
    std::string names = candidates[0].name;
    size_t count = 1;
    for (; count < candidates.size() && candidates[count].rank == candidates[0].rank; count++) {
        if (count <= most_names_shown)
            names += ", " + (count < most_names_shown ? candidates[count].name : "...");
    }
    if (count > 1)
        throw std::domain_error("an EXR with several layers that could be its picture (" + names +
                                "); save the right one alone");
    return candidates[0].layer;
}
