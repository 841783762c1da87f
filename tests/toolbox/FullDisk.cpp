// Each writer, when the disk fills or the folder cannot be written: an error that names the file,
// and no loss of what was there.
#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"
#include "tests/support/SmallDisk.h"

namespace carom::test {

namespace {

struct FileWriter {
    std::string name;
    std::function<void(const std::string& path)> write;
    bool replaces = true; ///< It leaves the old file until the new one is whole.

    friend std::ostream& operator<<(std::ostream& out, const FileWriter& writer) {
        return out << writer.name;
    }
};

void writeCheckpoint(const std::string& path) {
    const Pendulum model;
    DormandPrinceIntegrator integrator(model.system);
    TimeStepper stepper(model.system, integrator);
    stepper.initialize(model.stateAt(1));
    stepper.saveCheckpoint(path);
}

void writeXml(const std::string& path) {
    Xml::Document document;
    document.getRootElement().setAttributeValue("long", std::string(500, 'x'));
    document.writeToFile(path);
}

void writeMesh(const std::string& path) {
    World model;
    DeformableSubsystem meshes(model.system);
    meshes.addBody(TetrahedralMesh::box(Vec3(0), Vec3(1), {1, 1, 1}),
                   {.youngsModulus = 1e5, .poissonsRatio = 0.3, .density = 1000});
    writeVtu(path, meshes, model.system.realizeTopology());
}

void writeTable(const std::string& path) {
    Pendulum model;
    recordCsv(model.system, path, 0.1);
    simulate(model.system, model.stateAt(1), 1);
}

void writeJournal(const std::string& path) {
    runEnsemble(20, [](int index) { return std::vector<Real>(1, index); }, {.journal = path});
}

class AnyWriter : public testing::TestWithParam<FileWriter> {
protected:
    const ScratchFolder folder;
};

} // namespace

TEST_P(AnyWriter, ReportsAFullDiskAndKeepsTheOldFile) {
    if (GetParam().replaces) folder.write("result", "old");
    const std::string error = errorOf([&] {
        const SmallDisk disk(100);
        GetParam().write(folder / "result");
    });
    EXPECT_TRUE(mentions(error, {"result"}));
    if (GetParam().replaces) {
        EXPECT_EQ(folder.read("result"), "old");
    }
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / ""), {}), 1);
    GetParam().write(folder / "result");
    EXPECT_GT(folder.read("result").size(), 100U);
}

TEST(FullDisk, LeavesATableWithWholeRowsOnly) {
    const ScratchFolder folder;
    EXPECT_ERROR(const SmallDisk disk(100); writeTable(folder / "table"), "too large");
    const std::string kept = folder.read("table");
    writeTable(folder / "table");
    EXPECT_THAT(kept, testing::EndsWith("\n"));
    EXPECT_THAT(folder.read("table"), testing::StartsWith(kept));
}

TEST_P(AnyWriter, ReportsAFolderThatCannotBeWritten) {
    const std::string notAFolder = folder.write("file", ""); // That stops even the superuser.
    EXPECT_ERROR(GetParam().write(notAFolder + "/result"), "file/result");
}

INSTANTIATE_TEST_SUITE_P(Each, AnyWriter,
                         testing::Values(FileWriter{"Checkpoint", writeCheckpoint},
                                         FileWriter{"Xml", writeXml}, FileWriter{"Vtu", writeMesh},
                                         FileWriter{"Csv", writeTable, false},
                                         FileWriter{"Journal", writeJournal, false}),
                         testing::PrintToStringParamName());

} // namespace carom::test
