// The layouts are those of "XML File Formats", in the VTK user's guide.
#include "Nonsmooth/deformable/Vtk.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Base64Writer.h"
#include "SimTKcommon/files/detail/WholeFile.h"

#include <pugixml.hpp>

namespace carom {

namespace {

template <class Number>
void writeDataArray(std::ostream& out, const char* name, int components,
                    const std::vector<Number>& numbers) {
    out << fmt::format(
        R"(<DataArray type="{}{}" Name="{}" NumberOfComponents="{}" format="binary">)",
        std::is_floating_point_v<Number> ? "Float"
        : std::is_signed_v<Number>       ? "Int"
                                         : "UInt",
        8 * sizeof(Number), name, components);
    detail::Base64Writer(out)
        .add(std::vector<std::uint64_t>{numbers.size() * sizeof(Number)})
        .add(numbers)
        .finish();
    out << "</DataArray>\n";
}

struct VtuGrid {
    void add(const ElasticBody& body, const State& state) {
        const auto append = [](std::vector<Real>& numbers, std::span<const Vec3> vectors) {
            for (const Vec3& v : vectors) numbers.insert(numbers.end(), {v[0], v[1], v[2]});
        };
        const TetrahedralMesh& mesh = body.getMesh();
        const int first = static_cast<int>(pressures.size());
        append(points, mesh.nodes());
        append(displacements, body.getDisplacements(state));
        for (std::size_t i = 3 * std::size_t(first); i < points.size(); ++i)
            points[i] += displacements[i];
        append(velocities, body.getVelocities(state));
        append(forces, body.calcContactForces(state));
        for (const Real pressure : body.calcContactPressures(state)) pressures.push_back(pressure);
        for (int t = 0; const Tetrahedron& tetrahedron : mesh.tetrahedra()) {
            for (const int node : tetrahedron) corners.push_back(first + node);
            ends.push_back(static_cast<int>(corners.size()));
            const SymMat33 s = body.calcStress(state, t++);
            stresses.insert(stresses.end(), {s(0, 0), s(1, 1), s(2, 2), s(1, 0), s(2, 1), s(2, 0)});
            vonMises.push_back(calcVonMises(s));
            bodies.push_back(body.getIndex());
        }
    }

    void write(std::ostream& out) const {
        constexpr std::uint8_t VtkTetra = 10;
        out << fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid>
<Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>
)",
                           pressures.size(), bodies.size());
        writeDataArray(out, "Points", 3, points);
        out << "</Points>\n<Cells>\n";
        writeDataArray(out, "connectivity", 1, corners);
        writeDataArray(out, "offsets", 1, ends);
        writeDataArray(out, "types", 1, std::vector(bodies.size(), VtkTetra));
        out << "</Cells>\n<PointData Vectors=\"displacement\">\n";
        writeDataArray(out, "displacement", 3, displacements);
        writeDataArray(out, "velocity", 3, velocities);
        writeDataArray(out, "contact_force", 3, forces);
        writeDataArray(out, "contact_pressure", 1, pressures);
        out << "</PointData>\n<CellData Scalars=\"von_mises\">\n";
        writeDataArray(out, "stress", 6, stresses);
        writeDataArray(out, "von_mises", 1, vonMises);
        writeDataArray(out, "body", 1, bodies);
        out << "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
    }

    std::vector<Real> points, displacements, velocities, forces, pressures, stresses, vonMises;
    std::vector<int> corners, ends, bodies;
};

class VtkRecorder final : public PeriodicEventReporter {
public:
    VtkRecorder(DeformableSubsystem deformables, const std::string& path, Real interval)
        : PeriodicEventReporter(interval), deformables_(std::move(deformables)),
          path_(std::filesystem::absolute(path)) {
        if (path_.extension() != ".pvd")
            detail::failArgument("recordVtk was given the path \"{}\". Give one that ends in .pvd.",
                                 path);
        const std::filesystem::path folder = path_.parent_path() / path_.stem();
        std::error_code error;
        std::filesystem::create_directory(folder, error);
        if (error)
            detail::fail(
                "Cannot create the folder \"{}\": {}. Choose a path in a folder that exists "
                "and can be written.",
                folder.string(), error.message());
    }

    void handleEvent(const State& state) const override {
        std::erase_if(times_, [&](Real time) { return time >= state.getTime(); }); // Another run's.
        writeVtu((path_.parent_path() / fileOf(times_.size())).string(), deformables_, state);
        times_.push_back(state.getTime());
        // ParaView would show the frames of an earlier, longer run as a part of this one.
        std::error_code ignored;
        for (std::size_t frame = times_.size();
             std::filesystem::remove(path_.parent_path() / fileOf(frame), ignored);)
            ++frame;

        pugi::xml_document list;
        pugi::xml_node root = list.append_child("VTKFile");
        root.append_attribute("type") = "Collection";
        root.append_attribute("version") = "1.0";
        pugi::xml_node collection = root.append_child("Collection");
        for (std::size_t frame = 0; frame < times_.size(); ++frame) {
            pugi::xml_node entry = collection.append_child("DataSet");
            entry.append_attribute("timestep") = fmt::format("{:.15g}", times_[frame]).c_str();
            entry.append_attribute("file") = fileOf(frame).c_str();
        }
        detail::replaceFile(path_, [&](std::ostream& out) { list.save(out, ""); });
    }

    void transfer(Archive& archive) override { archive(times_); }

private:
    std::string fileOf(std::size_t frame) const {
        return fmt::format("{}/{:06}.vtu", path_.stem().string(), frame);
    }

    DeformableSubsystem deformables_;
    std::filesystem::path path_;
    mutable std::vector<Real> times_;
};

} // namespace

void writeVtu(const std::string& path, const DeformableSubsystem& deformables, const State& state) {
    VtuGrid grid;
    for (ElasticBodyIndex b(0); b < deformables.getNumBodies(); ++b)
        grid.add(deformables.getBody(b), state);
    detail::replaceFile(path, [&](std::ostream& out) { grid.write(out); });
}

void recordVtk(DeformableSubsystem& deformables, const std::string& path, Real interval) {
    deformables.updSystem().addEventReporter(
        std::make_unique<VtkRecorder>(deformables, path, interval));
}

} // namespace carom
