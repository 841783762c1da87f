// Feeds libFuzzer's inputs to the reader that CAROM_FUZZ names. A reader may refuse an input only
// with one of Carom's own exceptions. scripts/fuzz runs this.
#include "Carom.h"
#include "CaromSolvers.h"
#include "Nonsmooth/solvers/files/detail/Hdf5File.h"
#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"
#include "Simbody/cosimulation/detail/Wire.h"
#include "Simbody/visualizer/detail/InputScript.h"
#include "Simmath/ensembles/detail/Journal.h"
#include "tests/support/ScratchFolder.h"

using namespace carom;

namespace {

const test::ScratchFolder& scratch() {
    static const test::ScratchFolder folder;
    return folder;
}

/// A model with a constraint, a lock, a cable, a trigger and a schedule, under any of several
/// methods.
struct Run {
    explicit Run(unsigned method) {
        Force::Gravity(forces, matter, -YAxis, 9.81);
        Constraint::Rod(matter.Ground(), Vec3(0, 1, 0), bob, Vec3(0), 1);
        MobilizedBody::Pin(bob, MassProperties(1, Vec3(0), Inertia(1))).lockByDefault();
        CableSpan cable(cables, matter.Ground(), Vec3(-3, 0, 0), bob, Vec3(0.1, 0, 0));
        cable.addObstacle(GroundIndex, Vec3(-1.5, 0, 0), ContactGeometry::Sphere(0.3),
                          Vec3(0, 1, 0));
        CableSpring(forces, cable, 10, 3, 0.1);
        handleWhen(system, rising([this](const State& s) { return bob.getOneU(s, 3); }),
                   [](State&) {});
        reportEvery(system, 0.1, [](const State&) {});
        system.realizeTopology();
        if (method % 3 == 0) integrator = std::make_unique<RungeKuttaMersonIntegrator>(system);
        else if (method % 3 == 1) integrator = std::make_unique<CPodesIntegrator>(system);
        else integrator = std::make_unique<IdaIntegrator>(system);
        stepper.setIntegrator(*integrator);
    }

    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};
    CableSubsystem cables{system};
    MobilizedBody::Free bob{matter.Ground(), MassProperties(1, Vec3(0), Inertia(1))};
    std::unique_ptr<Integrator> integrator;
    TimeStepper stepper{system};
};

/// The first byte chooses the method. The rest gets a true checksum, or nothing would pass it.
void restoreCheckpoint(const std::string& bytes) {
    if (bytes.empty()) return;
    detail::writeCheckpointFile(scratch() / "run", bytes.substr(1));
    Run run(bytes[0]);
    run.stepper.restoreCheckpoint(scratch() / "run", ModelMatch::StructureOnly);
    // A checkpoint may rightly ask for any amount of work, so this takes only a few steps.
    run.stepper.setReportAllSignificantStates(true);
    run.integrator->setReturnEveryInternalStep(true);
    for (int i = 0; i < 3; ++i) run.stepper.stepTo(run.stepper.getTime() + 0.01);
}

std::vector<std::string> makeCheckpoints() {
    std::vector<std::string> seeds;
    for (const char method : {'\0', '\1', '\2'}) {
        Run run(method);
        run.stepper.initialize(run.system.getDefaultState());
        run.stepper.stepTo(0.25);
        run.stepper.saveCheckpoint(scratch() / "run");
        seeds.push_back(method + detail::readCheckpointFile(scratch() / "run"));
    }
    return seeds;
}

void readXml(const std::string& bytes) {
    Xml::Document document;
    document.readFromString(bytes);
    document.readFromString(String(Xml::Document(document)));
}

void readLists(const std::string& bytes) {
    Vector_<Vec3> points;
    Array_<Array_<String>> words;
    String(bytes).tryConvertTo(points);
    String(bytes).tryConvertTo(words);
    std::istringstream text(bytes);
    readUnformatted(text, points);
}

void readJournal(const std::string& bytes) {
    std::vector<RunOutcome> outcomes(4);
    detail::readRecords(detail::EnsembleJournal().open(scratch().write("journal", bytes), ""),
                        outcomes);
    Archive archive(bytes);
    archive(outcomes[0].status, outcomes[0].values, outcomes[0].error);
}

std::string makeJournal() {
    detail::EnsembleJournal journal;
    journal.open(scratch() / "first", "");
    journal.append(detail::makeRecord(1, {RunOutcome::Status::Succeeded, {1, 2}, "x"}));
    return scratch().read("first");
}

template <class T>
void writeArray(detail::Hdf5File& file, const std::string& name, std::istream& words) {
    const std::vector<T> values{std::istream_iterator<T>(words), {}};
    file.write(name, values.data(), std::ssize(values));
}

/// The container is HDF5's to read, so this varies only the arrays in it. Each is a line, of a
/// letter for its type, its name and its numbers.
void readFclibArrays(const std::string& bytes) {
    std::istringstream lines(bytes);
    std::string image;
    {
        detail::Hdf5File file;
        for (std::string line, name; std::getline(lines, line);) {
            std::istringstream words(line);
            char type = 0;
            if (!(words >> type >> name)) continue;
            (type == 'i' ? writeArray<int> : writeArray<double>)(file, "/fclib_" + name, words);
        }
        image = file.image();
    }
    readFclib(scratch().write("problem.hdf5", image));
}

std::vector<std::string> makeFclibArrays() {
    const auto matrix = [](const std::string& name, const char* nz, const char* p) {
        const std::string integers = "i " + name;
        return integers + "/m 2\n" + integers + "/n 2\n" + integers + "/nz " + nz + "\n" +
               integers + "/p " + p + "\n" + integers + "/i 0 1\nd " + name + "/x 1 2\n";
    };
    return {"i local/spacedim 2\nd local/vectors/q -1 1\nd local/vectors/mu 0.5\n" +
                matrix("local/W", "-1", "0 1 2"),
            "i global/spacedim 2\nd global/vectors/f -1 1\nd global/vectors/w 0 0\n"
            "d global/vectors/mu 0.5\n" +
                matrix("global/M", "2", "0 1") + matrix("global/H", "-2", "0 1 2")};
}

struct Reader {
    std::function<void(const std::string& bytes)> read;
    std::vector<std::string>
        seeds; ///< Besides the files of the project that scripts/fuzz gives it.
};

Reader meshReader(const std::string& name, const std::string& seed) {
    return {[name](const std::string& bytes) {
                PolygonalMesh().loadFile(scratch().write(name, bytes));
            },
            {seed}};
}

std::map<std::string, Reader> listReaders() {
    using Bytes = const std::string&;
    return {{"checkpoint", {restoreCheckpoint, makeCheckpoints()}},
            {"xml",
             {readXml,
              {"<?xml version='1.0'?><!DOCTYPE a><?p i?><a "
               "b='&lt;'>c&#10;<![CDATA[d]]><!--e--></a>f"}}},
            {"lists", {readLists, {"~[~[1,2,3] (4 5 6)]", "((a,b),{c d})", "1 2 NaN"}}},
            {"journal", {readJournal, {makeJournal()}}},
            {"fclib", {readFclibArrays, makeFclibArrays()}},
            {"urdf", {[](Bytes bytes) { parseUrdf(bytes, scratch() / "robot.urdf"); }, {}}},
            {"deck", {[](Bytes bytes) { parseDeck(bytes); }, {}}},
            {"msh", {[](Bytes bytes) { readGmsh(scratch().write("mesh.msh", bytes)); }, {}}},
            {"mtx",
             {[](Bytes bytes) { readMatrixMarket(scratch().write("matrix.mtx", bytes)); },
              {"%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"}}},
            {"script",
             {[](Bytes bytes) { detail::readInputScript(scratch().write("input", bytes)); },
              {"wait key enter # go\nat 2.5 slider 1 0.75\nmenu 3 7\nat 10 key q control\n"}}},
            {"wire",
             {[](Bytes bytes) { detail::wire::readStep(bytes), detail::wire::readLoads(bytes); },
              {detail::wire::writeStep({0, 1, {{}}}), detail::wire::writeLoads({SpatialVec(1)})}}},
            {"obj",
             meshReader("mesh.obj",
                        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/1/1 \\\n-1/1/1\n")},
            {"stl",
             meshReader("mesh.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex "
                                    "1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n")},
            {"vtp",
             meshReader(
                 "mesh.vtp",
                 "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='3' NumberOfPolys='1'>"
                 "<PointData Normals='n'><DataArray Name='n' format='ascii'>0 0 1 0 0 1 0 0 "
                 "1</DataArray></PointData>"
                 "<Points><DataArray format='ascii'>0 0 0 1 0 0 0 1 0</DataArray></Points><Polys>"
                 "<DataArray Name='connectivity' format='ascii'>0 1 2</DataArray>"
                 "<DataArray Name='offsets' "
                 "format='ascii'>3</DataArray></Polys></Piece></PolyData></VTKFile>")}};
}

Reader chosen;

} // namespace

/// The last argument is the folder of the corpus. With no reader named, it lists them.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const std::map<std::string, Reader> readers = listReaders();
    const auto found = readers.find(Pathname::getEnvironmentVariable("CAROM_FUZZ"));
    if (found == readers.end()) {
        for (const auto& [name, reader] : readers) std::puts(name.c_str());
        std::exit(0);
    }
    chosen = found->second;
    for (int i = 0; const std::string& seed : chosen.seeds)
        std::ofstream(std::filesystem::path((*arguments)[*count - 1]) /
                          ("seed" + std::to_string(i++)),
                      std::ios::binary)
            << seed;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        chosen.read(std::string(data, size));
    } catch (const Exception::Base&) {
        return 0;
    }
    return 0;
}
