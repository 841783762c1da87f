// page/recording.js reads this. It is written piece by piece, so that it takes little memory.
#include "Simbody/visualizer/detail/Page.h"

#include "SimTKcommon/files/detail/Base64Writer.h"

#include <nlohmann/json.hpp>

#include <unordered_set>

namespace carom::detail {

namespace {

using nlohmann::json;

/// Writes the members of one object.
class JsonWriter {
public:
    explicit JsonWriter(std::ostream& out) : out_(out) {}

    /// With no "<" in it, no text can end the script element or start a comment.
    JsonWriter& add(const char* name, const json& value) {
        begin(name);
        const std::string text = value.dump(-1, ' ', false, json::error_handler_t::replace);
        std::string_view rest = text;
        for (std::size_t at = 0; (at = rest.find('<')) != rest.npos; rest.remove_prefix(at + 1))
            out_ << rest.substr(0, at) << "\\u003c";
        out_ << rest;
        return *this;
    }
    /// Calls fill(a Base64Writer).
    template <class Fill> JsonWriter& addNumbers(const char* name, Fill fill) {
        Base64Writer numbers(begin(name) << '"');
        fill(numbers);
        numbers.finish();
        out_ << '"';
        return *this;
    }
    template <class Number>
    JsonWriter& addNumbers(const char* name, const std::vector<Number>& given) {
        return addNumbers(name, [&](Base64Writer& numbers) { numbers.add(given); });
    }
    /// Calls describe(a JsonWriter, the part) for each.
    template <class Part, class Describe>
    JsonWriter& addParts(const char* name, const std::vector<const Part*>& parts,
                         Describe describe) {
        begin(name) << '[';
        for (const char* separator = ""; const Part* part : parts) {
            JsonWriter object(out_ << std::exchange(separator, ","));
            describe(object.add("id", part->id), *part);
            object.finish();
        }
        out_ << ']';
        return *this;
    }
    void finish() { out_ << '}'; }

private:
    std::ostream& begin(const char* name) {
        return out_ << std::exchange(separator_, ',') << '"' << name << "\":";
    }

    std::ostream& out_;
    char separator_ = '{';
};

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

void describeCast(JsonWriter& object, const Cast& cast) {
    std::vector<std::string> names, charts, series;
    std::vector<float> skeleton;
    for (const Cast::Body& body : cast.bodies) {
        names.push_back(body.name);
        skeleton.push_back(float(body.parent));
        for (const Vec3& point : {body.inboard, body.outboard, body.massCenter})
            appendFloats(skeleton, point);
    }
    for (const Series& one : cast.series) {
        charts.push_back(one.chart);
        series.push_back(one.name);
    }
    object.add("names", names)
        .addNumbers("skeleton", skeleton)
        .addNumbers("corners", cast.corners)
        .add("showsSkeleton", cast.showsSkeleton)
        .add("charts", charts)
        .add("series", series);
}

void describeLayer(JsonWriter& object, const Layer& layer) {
    std::vector<PartId> meshes(layer.meshes.size());
    std::ranges::transform(layer.meshes, meshes.begin(), [](const auto& mesh) { return mesh->id; });
    object.addNumbers("numbers", layer.numbers).add("texts", layer.texts).add("meshes", meshes);
}

void describeMesh(JsonWriter& object, const Triangles& mesh) {
    object.addNumbers("vertices", mesh.vertices).addNumbers("corners", mesh.corners);
}

/// Writes each cast, layer and mesh once, unless the page has it already. Returns the newest id.
PartId addParts(JsonWriter& page, const Excerpt& excerpt) {
    PartId newest = excerpt.from.part;
    std::unordered_set<PartId> listed;
    const auto list = [&]<class Part>(std::vector<const Part*>& parts, const Part& part) {
        newest = std::max(newest, part.id);
        if (part.id > excerpt.from.part && listed.insert(part.id).second) parts.push_back(&part);
    };
    std::vector<const Cast*> casts;
    std::vector<const Layer*> layers;
    std::vector<const Triangles*> meshes;
    for (const auto& frame : excerpt.frames) {
        list(casts, *frame->cast);
        list(layers, *frame->fixed);
        list(layers, *frame->moving);
    }
    for (const Layer* layer : layers)
        for (const auto& mesh : layer->meshes) list(meshes, *mesh);
    page.addParts("casts", casts, describeCast)
        .addParts("layers", layers, describeLayer)
        .addParts("meshes", meshes, describeMesh);
    return newest;
}

} // namespace

void writePageData(std::ostream& out, const Excerpt& excerpt, bool isLive) {
    JsonWriter page(out);
    const PartId newest = addParts(page, excerpt);
    page.addNumbers("doubles", [&](Base64Writer& numbers) {
        for (const auto& frame : excerpt.frames)
            numbers
                .add(std::vector{Real(frame->serial), frame->time, Real(frame->cast->id),
                                 Real(frame->fixed->id), Real(frame->moving->id),
                                 Real(frame->contacts.size()), Real(frame->vertices.size()),
                                 Real(frame->camera.size())})
                .add(frame->values);
    });
    page.addNumbers("floats", [&](Base64Writer& numbers) {
        for (const auto& frame : excerpt.frames)
            numbers.add(frame->poses).add(frame->contacts).add(frame->vertices).add(frame->camera);
    });
    page.addNumbers("marks", [&](Base64Writer& numbers) {
        for (const Mark& mark : excerpt.marks)
            numbers.add(std::vector{mark.time, Real(mark.serial), Real(mark.label)});
    });

    const Cursor& to = excerpt.to;
    page.add("isLive", isLive)
        .add("isWhole", excerpt.from.epoch < 0)
        .add("cursor", {{"epoch", to.epoch},
                        {"serial", to.serial},
                        {"markCount", to.markCount},
                        {"part", newest}})
        .add("settings", asJson(excerpt.settings))
        .add("labels", excerpt.labels)
        .add("notes", excerpt.notes)
        .add("failure", excerpt.failure)
        .add("hasEnded", excerpt.hasEnded)
        .add("reportedCount", excerpt.reportedCount)
        .add("keptCount", excerpt.keptCount)
        .add("stride", excerpt.stride)
        .add("eventCount", excerpt.eventCount)
        .add("sizeLimit", excerpt.sizeLimit)
        .finish();
}

void writePage(std::ostream& out, const Excerpt& excerpt, bool isLive) {
    writePageData(out << PageBeforeData, excerpt, isLive);
    out << PageAfterData;
}

} // namespace carom::detail
