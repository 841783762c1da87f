// page/recording.js reads this. Arrays of numbers travel as Base64, which is exact and short.
#include "Simbody/visualizer/detail/Page.h"

#include <nlohmann/json.hpp>

#include <bit>
#include <span>
#include <unordered_set>

namespace carom::detail {

namespace {

using nlohmann::json;

static_assert(std::endian::native == std::endian::little, "The page reads little-endian numbers.");

template <class Number> std::string asBase64(const std::vector<Number>& numbers) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const std::span bytes = std::as_bytes(std::span(numbers));
    std::string text((bytes.size() + 2) / 3 * 4, '=');
    for (std::size_t from = 0, to = 0; from < bytes.size(); from += 3, to += 4) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - from);
        std::uint32_t group = 0;
        for (std::size_t k = 0; k < count; ++k)
            group |= std::to_integer<std::uint32_t>(bytes[from + k]) << (16 - 8 * k);
        for (std::size_t k = 0; k <= count; ++k) text[to + k] = digits[group >> (18 - 6 * k) & 63U];
    }
    return text;
}

json asJson(const Vec3& v) { return {v[0], v[1], v[2]}; }

json asJson(const ViewSettings& settings) {
    json sliders = json::array(), menus = json::array();
    for (const Slider& slider : settings.sliders)
        sliders.push_back({{"title", slider.title},
                           {"id", slider.id},
                           {"min", slider.min},
                           {"max", slider.max},
                           {"value", slider.value}});
    for (const Menu& menu : settings.menus)
        menus.push_back({{"title", menu.title}, {"id", menu.id}, {"items", menu.items}});
    return {{"title", settings.title},
            {"up", asJson(UnitVec3(settings.up))},
            {"showsGround", settings.showsGround},
            {"groundHeight", settings.groundHeight},
            {"background", asJson(settings.background)},
            {"fieldOfView", settings.fieldOfView},
            {"realTimeScale", settings.realTimeScale},
            {"sliders", sliders},
            {"menus", menus}};
}

/// Lists each cast, layer and mesh once, unless the page has it already.
class PartLister {
public:
    explicit PartLister(PartId known) : newest(known), known_(known) {}

    Real add(const Cast& cast) {
        if (!isNew(cast.id)) return Real(cast.id);
        json bodies = json::array(), series = json::array();
        for (const Cast::Body& body : cast.bodies)
            bodies.push_back({body.name, body.parent, asJson(body.inboard), asJson(body.outboard),
                              asJson(body.massCenter)});
        for (const Series& one : cast.series) series.push_back(json::array({one.chart, one.name}));
        casts.push_back({{"id", cast.id},
                         {"bodies", std::move(bodies)},
                         {"series", std::move(series)},
                         {"showsSkeleton", cast.showsSkeleton}});
        return Real(cast.id);
    }

    Real add(const Layer& layer) {
        if (!isNew(layer.id)) return Real(layer.id);
        std::vector<PartId> ids;
        for (const auto& mesh : layer.meshes) {
            ids.push_back(mesh->id);
            if (isNew(mesh->id))
                meshes.push_back({{"id", mesh->id},
                                  {"vertices", asBase64(mesh->vertices)},
                                  {"corners", asBase64(mesh->corners)}});
        }
        layers.push_back({{"id", layer.id},
                          {"numbers", asBase64(layer.numbers)},
                          {"texts", layer.texts},
                          {"meshes", ids}});
        return Real(layer.id);
    }

    json casts = json::array(), layers = json::array(), meshes = json::array();
    PartId newest;

private:
    bool isNew(PartId id) {
        newest = std::max(newest, id);
        return id > known_ && listed_.insert(id).second;
    }

    PartId known_;
    std::unordered_set<PartId> listed_;
};

/// With no "<" in it, no text can end the element or start a comment.
std::string withoutAngleBrackets(std::string_view text) {
    std::string safe;
    safe.reserve(text.size());
    for (std::size_t at = 0; (at = text.find('<')) != text.npos; text.remove_prefix(at + 1))
        safe.append(text.substr(0, at)).append("\\u003c");
    safe.append(text);
    return safe;
}

} // namespace

std::string encodeForPage(const Excerpt& excerpt, bool isLive) {
    PartLister parts(excerpt.from.part);
    std::vector<Real> doubles, marks;
    std::vector<float> floats;
    for (const auto& frame : excerpt.frames) {
        doubles.insert(doubles.end(), {Real(frame->serial), frame->time, parts.add(*frame->cast),
                                       parts.add(*frame->fixed), parts.add(*frame->moving),
                                       Real(frame->contacts.size()), Real(frame->camera.size())});
        doubles.insert(doubles.end(), frame->values.begin(), frame->values.end());
        for (const auto* own : {&frame->poses, &frame->contacts, &frame->camera})
            floats.insert(floats.end(), own->begin(), own->end());
    }
    for (const Mark& mark : excerpt.marks)
        marks.insert(marks.end(), {mark.time, Real(mark.serial), Real(mark.label)});

    const Cursor& to = excerpt.to;
    json page{{"isLive", isLive},
              {"isWhole", excerpt.from.epoch < 0},
              {"cursor",
               {{"epoch", to.epoch},
                {"serial", to.serial},
                {"markCount", to.markCount},
                {"part", parts.newest}}},
              {"settings", asJson(excerpt.settings)},
              {"labels", excerpt.labels},
              {"notes", excerpt.notes},
              {"failure", excerpt.failure},
              {"reportedCount", excerpt.reportedCount},
              {"keptCount", excerpt.keptCount},
              {"stride", excerpt.stride},
              {"eventCount", excerpt.eventCount},
              {"sizeLimit", excerpt.sizeLimit}};
    page["casts"] = std::move(parts.casts);
    page["layers"] = std::move(parts.layers);
    page["meshes"] = std::move(parts.meshes);
    const std::string text =
        withoutAngleBrackets(page.dump(-1, ' ', false, json::error_handler_t::replace));
    // Base64 needs no escaping, and scanning it for that would take most of the time.
    return R"({"doubles":")" + asBase64(doubles) + R"(","floats":")" + asBase64(floats) +
           R"(","marks":")" + asBase64(marks) + "\"," + text.substr(1);
}

} // namespace carom::detail
