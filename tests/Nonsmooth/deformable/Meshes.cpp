// Meshes, and their files.
#include "Scene.h"
#include "tests/support/ScratchFolder.h"

namespace carom::test {

namespace {

const std::array GmshFiles{"text22",       "text41",       "binary22", "binary41",
                           "parametric22", "parametric41", "parts41"};

std::string bytesOfMesh(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(CAROM_MESH_DIR "/" + name + ".msh", std::ios::binary).rdbuf();
    return bytes.str();
}

std::string replacing(std::string text, const std::string& old, const std::string& fresh) {
    for (std::size_t at = 0; (at = text.find(old, at)) != text.npos; at += fresh.size())
        text.replace(at, old.size(), fresh);
    return text;
}

Real calcVolume(const TetrahedralMesh& mesh) {
    Real volume = 0;
    for (const auto& [a, b, c] : mesh.surface())
        volume += dot(mesh.nodes()[a], mesh.nodes()[b] % mesh.nodes()[c]) / 6;
    return volume;
}

/// What cubes.geo describes.
void expectTwoCubes(const TetrahedralMesh& mesh) {
    EXPECT_EQ(mesh.nodes().size(), 28U);
    EXPECT_EQ(mesh.tetrahedra().size(), 48U);
    EXPECT_NEAR(calcVolume(mesh), 2, 1e-12);
    EXPECT_EQ(mesh.namedRegions().size(), 5U);
    EXPECT_EQ(mesh.region("both cubes").tetrahedra.size(), 48U);
    EXPECT_EQ(mesh.region("base").triangles, mesh.regionAt(ZAxis, 0).triangles);
    const TetrahedralMesh upper = mesh.part(mesh.region("upper"));
    EXPECT_NEAR(calcVolume(upper), 1, 1e-12);
    EXPECT_EQ(upper.region("surface 40").triangles, upper.regionAt(ZAxis, 2).triangles);
}

const std::string OneTetrahedron = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n"
                                   "70 0 0 0\n5 1 0 0\n900 0 1 0\n1 0 0 1\n$EndNodes\n"
                                   "$Elements\n1\n12 4 0 70 5 900 1\n$EndElements\n";

} // namespace

TEST(TetrahedralMesh, ABoxIsClosedAndFilled) {
    const auto box = TetrahedralMesh::box(Vec3(-1, 0, 2), Vec3(1, 3, 2.5), {2, 3, 4});
    EXPECT_EQ(box.tetrahedra().size(), 6U * 24);
    EXPECT_EQ(box.surface().size(), 4U * (6 + 12 + 8));
    EXPECT_NEAR(calcVolume(box), 3, 1e-13);
    EXPECT_EQ(box.regionAt(YAxis, 3).triangles.size(), 16U);
}

TEST(TetrahedralMesh, RefusesWhatIsNoSolid) {
    const std::vector<Vec3> nodes{Vec3(0), Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};
    EXPECT_ERROR(TetrahedralMesh(nodes, {{0, 2, 1, 3}}), "Tetrahedron 0", "inverted", "-0.1666");
    EXPECT_ERROR(TetrahedralMesh(nodes, {{0, 1, 2, 3}, {0, 1, 2, 2}}), "Tetrahedron 1", "flat");
    EXPECT_ERROR(TetrahedralMesh(nodes, {{0, 1, 2, 3}, {1, 2, 0, 3}}), "0 and 1", "overlap");
    EXPECT_ERROR(TetrahedralMesh(nodes, {{0, 1, 2, 4}}), "node of a tetrahedron", "4");
    EXPECT_ERROR(makeCube(1).mapped([](const Vec3& p) { return -p; }), "inverted");
    EXPECT_ERROR(makeCube(0), "0 by 0 by 0");
    EXPECT_ERROR(makeCube(2).regionAt(ZAxis, 0.9), "z = 0.9", "such as 1");
    EXPECT_ERROR(makeCube(1).region("top"), "no region \"top\"");
}

TEST(Gmsh, ReadsEveryFormatAsItIsSavedOnAnySystem) {
    const ScratchFolder folder;
    for (const std::string name : GmshFiles) {
        SCOPED_TRACE(name);
        const std::string bytes = bytesOfMesh(name), onWindows = replacing(bytes, "\n", "\r\n");
        expectTwoCubes(readGmsh(folder.write("a.msh", bytes)));
        expectTwoCubes(readGmsh(folder.write("a.msh", onWindows)));
        if (bytes.find('\0') != bytes.npos) continue;
        std::string wide = "\xFF\xFE";
        for (const char c : onWindows) wide += {c, '\0'};
        for (const std::string& copy :
             {wide, "\xEF\xBB\xBF" + replacing(bytes, "\n", " \t\n\n"),
              replacing(bytes, "$Nodes", "$Notes\n$Nodes are next\n$EndNotes\n$Nodes")})
            expectTwoCubes(readGmsh(folder.write("a.msh", copy)));
    }
}

TEST(Gmsh, SaysThatAFileIsCutOffWhereverItIs) {
    const ScratchFolder folder;
    for (const std::string name : GmshFiles) {
        const std::string bytes = bytesOfMesh(name);
        for (std::size_t length = 0; length < bytes.size() - 1; length += 53)
            EXPECT_ERROR(readGmsh(folder.write("a.msh", bytes.substr(0, length))), "a.msh",
                         "cut off");
    }
}

TEST(Gmsh, NamesWhatIsWrong) {
    const ScratchFolder folder;
    const auto readWith = [&](const std::string& old, const std::string& fresh) {
        return readGmsh(folder.write("a.msh", replacing(OneTetrahedron, old, fresh)));
    };
    EXPECT_EQ(readWith("2.2", "2.2").nodes()[2], Vec3(0, 1, 0));
    EXPECT_ERROR(readWith("5 900 1", "900 5 1"), "line 13", "element 12 is inverted");
    EXPECT_ERROR(readWith("2.2", "4"), "version 4.0", "msh41");
    EXPECT_ERROR(readWith("12 4", "12 11"), "type 11", "-order 1");
    EXPECT_ERROR(readWith("900 1\n", "900 2\n"), "node 2");
    EXPECT_ERROR(readWith("12 4 0 70", "12 2 0"), "no tetrahedra");
    EXPECT_ERROR(readWith("\n4\n", "\n99999999999\n"), "99999999999 nodes", "10000000");
    EXPECT_ERROR(readWith("\n4\n", "\n3\n"), "$Nodes goes on");
    EXPECT_ERROR(readWith("\n4\n", "\n5\n"), "$Nodes ends before");
    EXPECT_ERROR(readGmsh(folder.write("a.msh", "solid cube\n")), "$MeshFormat");
}

TEST(Gmsh, DamageGivesAnErrorOrASolid) {
    const ScratchFolder folder;
    Draw draw(1);
    int refusals = 0;
    for (int trial = 0; trial < 350; ++trial) {
        std::string bytes = bytesOfMesh(GmshFiles[trial % GmshFiles.size()]);
        bytes[draw.below(int(bytes.size()))] =
            char(trial % 2 == 0 ? '0' + draw.below(10) : draw.below(256));
        try {
            EXPECT_GT(calcVolume(readGmsh(folder.write("a.msh", bytes))), 0);
        } catch (const Exception::Base&) {
            ++refusals;
        }
    }
    EXPECT_GT(refusals, 100);
}

TEST(Vtk, MeshioReadsWhatARunRecords) {
    if (std::system("/usr/bin/python3 -c 'import meshio' 2> /dev/null") != 0)
        GTEST_SKIP() << "Install python3-meshio.";
    const ScratchFolder folder;
    ElasticScene scene;
    for (const Real x : {0.0, 2.0}) {
        ElasticBody cube =
            scene.meshes.addBody(makeCube(2, Vec3(x, 0, 0)), Standard, Elasticity::Linear);
        cube.fixAlong(cube.getMesh().regionAt(XAxis, x), XAxis);
        addRollers(cube, {YAxis});
        cube.addPressure(cube.getMesh().regionAt(ZAxis, 1), 10);
    }
    scene.addFloor();
    recordVtk(scene.meshes, folder / "a&b.pvd", 0.2);
    scene.run(scene.solve(), 0.1, 5, [](const State&) {});
    const std::string script = folder.write("read.py", R"(
import meshio, numpy, os, sys, xml.etree.ElementTree as xml
os.chdir(os.path.dirname(sys.argv[0]))
frames = xml.parse("a&b.pvd").findall("Collection/DataSet")
assert [float(frame.get("timestep")) for frame in frames] == [0, 0.2, 0.4]
mesh = meshio.read(frames[-1].get("file"))
corners = mesh.points[mesh.cells_dict["tetra"]]
assert numpy.isclose(numpy.linalg.det(corners[:, 1:] - corners[:, :1]).sum() / 6, 2 * 0.99 * 1.003**2)
assert numpy.allclose(mesh.point_data["displacement"][-1], [0.003, 0.003, -0.01])
assert numpy.allclose(mesh.point_data["contact_force"].sum(axis=0), [0, 0, 20])
assert numpy.allclose(mesh.point_data["contact_pressure"][:9], 10)
assert numpy.allclose(mesh.cell_data["stress"][0], [0, 0, -10, 0, 0, 0], atol=1e-4)
assert numpy.allclose(mesh.cell_data["von_mises"][0], 10)
assert mesh.cell_data["body"][0].sum() == 48
)");
    EXPECT_EQ(std::system(("/usr/bin/python3 " + script).c_str()), 0);
}

TEST(Vtk, NamesAPathThatCannotBeWritten) {
    const ScratchFolder folder;
    ElasticScene scene;
    EXPECT_ERROR(recordVtk(scene.meshes, folder / "no/such.pvd", 1), "no/such");
    EXPECT_ERROR(recordVtk(scene.meshes, folder / "run.vtu", 1), ".pvd");
    EXPECT_ERROR(writeVtu(folder / "no/such.vtu", scene.meshes, scene.system.realizeTopology()),
                 "no/such.vtu");
}

} // namespace carom::test
