#include "tests/viewing/Support.h"

namespace carom::test {

// A square pyramid of base 1 and height 1.
const std::string PyramidObj =
    "# a comment\nmtllib none.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0 0.5 0.5 0.5\nv 0 1 0\nv .5 5e-1 1\n"
    "vn 0 0 1\nf 4 3 \\\n2 1\nf 1/1 2/1 5/1\nf 2//1 3//1 5//1\nf 3/1/1 4/1/1 5/1/1\nf -2 -5 -1\n";
const std::string PyramidVtp =
    R"(<?xml version="1.0"?><VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="5" NumberOfPolys="5">
<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">0 0 0 1 0 0 1 1 0
0 1 0 0.5 0.5 1</DataArray></Points><Polys><DataArray Name="offsets" format="ascii">4 7 10 13 16</DataArray>
<DataArray Name="connectivity" format="ascii">3 2 1 0 0 1 4 1 2 4 2 3 4 3 0 4</DataArray></Polys></Piece></PolyData></VTKFile>)";

Real volumeOf(const PolygonalMesh& mesh) {
    Real sixfold = 0;
    for (int face = 0; face < mesh.getNumFaces(); ++face) {
        const auto corner = [&](int k) {
            return mesh.getVertexPosition(mesh.getFaceVertex(face, k)) + Vec3(1, 2, 3);
        };
        for (int k = 2; k < mesh.getNumVerticesForFace(face); ++k)
            sixfold += dot(corner(0), corner(k - 1) % corner(k));
    }
    return sixfold / 6;
}

/// A tetrahedron on the axes, whose volume is a sixth.
std::string tetrahedronStl(bool isBinary) {
    std::string text = "solid name\n",
                bytes = "solid" + std::string(75, ' ') + std::string("\4\0\0\0", 4);
    for (const std::array<int, 3> face : {std::array{3, 1, 0}, {3, 0, 2}, {3, 2, 1}, {0, 1, 2}}) {
        text += "facet normal 0 0 0\n outer loop\n";
        bytes.append(12, '\0');
        for (const int corner : face) {
            text += "  VERTEX";
            for (const int axis : {0, 1, 2}) {
                text += corner == axis ? " 1.0E+00" : " 0";
                bytes.append(corner == axis ? "\0\0\x80\x3F" : "\0\0\0\0", 4);
            }
            text += '\n';
        }
        text += " endloop\nendfacet\n";
        bytes.append(2, '\0');
    }
    return isBinary ? bytes : text + "endsolid name\n";
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
    return text.replace(text.find(old), old.size(), with);
}

class MeshFile : public testing::Test {
protected:
    void load(const std::string& name, const std::string& bytes) {
        mesh.loadFile(folder.write(name, bytes));
    }

    ScratchFolder folder;
    PolygonalMesh mesh;
};

TEST_F(MeshFile, EachFormatAddsItsSolid) {
    load("a.obj", PyramidObj);
    EXPECT_CLOSE(volumeOf(mesh), 1.0 / 3);
    load("a.vtp", PyramidVtp);
    EXPECT_CLOSE(volumeOf(mesh), 2.0 / 3);
    load("text.STL", tetrahedronStl(false));
    load("binary.stl", tetrahedronStl(true));
    EXPECT_CLOSE(volumeOf(mesh), 1.0);
    EXPECT_EQ(mesh.getNumVertices(), 5 + 5 + 4 + 4);
}

TEST_F(MeshFile, ANumberMayHaveOneSign) {
    load("a.vtp", replaced(PyramidVtp, "0.5 0.5 1", "+0.5 0.5 +2"));
    EXPECT_CLOSE(volumeOf(mesh), 2.0 / 3);
    EXPECT_ERROR(load("a.vtp", replaced(PyramidVtp, "0.5 0.5 1", "0.5 0.5 +-1")), "\"+-1\"");
    EXPECT_ERROR(load("a.obj", replaced(PyramidObj, "5e-1", "+-1")), "\"+-1\"");
}

TEST_F(MeshFile, NormalsAndTextureCoordinatesComeAlong) {
    const std::string pointData = R"(<PointData Normals="N" TCoords="T">
<DataArray Name="N">0 0 1 0 0 1 0 0 1 0 -1 0 1 0 0</DataArray>
<DataArray Name="T">0 1 2 3 4 5 6 7 8 9</DataArray></PointData><Points>)";
    load("a.vtp", replaced(PyramidVtp, "<Points>", pointData));
    EXPECT_TRUE(mesh.hasNormalsAtVertices() && mesh.hasTextureCoordinatesAtVertices());
    EXPECT_EQ(mesh.getVertexNormal(4), Vec3(1, 0, 0));

    load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 2\nvn +1 0 0\nvt .1 .2\nvt .3 .4\nf 1/1/1 "
                  "2/2/1 3/-2/-1\n");
    EXPECT_TRUE(mesh.hasNormalsAtFaces() && !mesh.hasNormalsAtVertices());
    EXPECT_EQ(mesh.getVertexNormal(0, 0), Vec3(0, -1, 0));
    EXPECT_EQ(mesh.getVertexNormal(5, 1), Vec3(0, 0, 1));
    EXPECT_EQ(mesh.getVertexNormal(5, 2), Vec3(1, 0, 0));
    EXPECT_EQ(mesh.getVertexTextureCoordinate(0, 1), Vec2(4, 5));
    EXPECT_EQ(mesh.getVertexTextureCoordinate(5, 2), Vec2(0.1, 0.2));
    EXPECT_ERROR(mesh.getVertexNormal(0), "hasNormalsAtVertices");

    // The facets give no normals but the first, and no STL file has a texture.
    load("a.stl", replaced(tetrahedronStl(false), "normal 0 0 0", "normal 0.6 0 -0.8"));
    load("b.stl", tetrahedronStl(true));
    EXPECT_CLOSE(mesh.getVertexNormal(6, 0).asVec3(), Vec3(0.6, 0, -0.8));
    EXPECT_CLOSE(mesh.getVertexNormal(9, 1).asVec3(), Vec3(1 / sqrt(3.0)));
    EXPECT_CLOSE(mesh.getVertexNormal(10, 2).asVec3(), Vec3(0, 0, -1));
    EXPECT_ERROR(mesh.getVertexTextureCoordinate(0, 0), "hasTextureCoordinates");

    mesh.clear();
    load("some.obj", PyramidObj);
    EXPECT_FALSE(mesh.hasNormals() || mesh.hasTextureCoordinates());
}

TEST(PolygonalMesh, TurnsTheNormalsThatItIsGiven) {
    PolygonalMesh mesh;
    for (const Vec3& corner : {Vec3(0), Vec3(1, 0, 0), Vec3(0, 1, 0)}) mesh.addVertex(corner);
    const int up = mesh.addNormal(ZAxis), middle = mesh.addTextureCoordinate(Vec2(0.5));
    EXPECT_ERROR(mesh.addFaceWithNormals({0, 1, 2}, {up, up}), "3 corners and 2 normals");
    EXPECT_ERROR(mesh.addFaceWithNormals({0, 1, 2}, {up, up, 4}), "number 4");
    EXPECT_ERROR(mesh.addFaceTextureCoordinates({middle, middle, middle}), "face first");
    mesh.addFaceWithNormals({0, 1, 2}, {up, up, up});
    mesh.addFaceTextureCoordinates({middle, middle, middle});
    mesh.transformMesh({Rotation(Pi / 2, YAxis), Vec3(5)});
    EXPECT_CLOSE(mesh.getVertexNormal(0, 2).asVec3(), Vec3(1, 0, 0));
    EXPECT_EQ(mesh.getVertexTextureCoordinate(0, 1), Vec2(0.5));
    mesh.addFace({2, 1, 0});
    EXPECT_ERROR(mesh.getVertexNormal(0, 0), "no normals");
}

TEST_F(MeshFile, ABadFileIsNamedAndAddsNothing) {
    EXPECT_ERROR(load("a.obj", PyramidObj + "f 1 2 6\n"), "a.obj, line 15", "\"6\"", "5 vertices");
    EXPECT_ERROR(load("a.obj", PyramidObj + "f 1 2\n"), "2 corners");
    EXPECT_ERROR(load("a.obj", "v 0 nan 0\n"), "NaN");
    EXPECT_ERROR(load("a.obj", ""), "no faces");
    EXPECT_ERROR(load("a.stl", replaced(tetrahedronStl(false), "endsolid name", "")), "cut off");
    EXPECT_ERROR(load("a.vtp", replaced(PyramidVtp, "ascii", "binary")), "binary", "Ascii");
    EXPECT_ERROR(load("a.vtp", replaced(PyramidVtp, "3 0 4<", "3 0 5<")), "point 5");
    EXPECT_ERROR(load("a.vtp", replaced(PyramidVtp, "13 16", "13 17")), "offset 17");
    std::string tags;
    for (int i = 0; i < 1'000'000; ++i) tags += "<a/>";
    EXPECT_ERROR(load("a.vtp", replaced(PyramidVtp, "<Points>", tags + "<Points>")),
                 "1000000 tags");
    EXPECT_ERROR(load("a.dae", "x"), ".dae", ".obj");
    std::filesystem::resize_file(folder.write("huge.stl", ""), 300'000'000);
    EXPECT_ERROR(mesh.loadFile(folder / "huge.stl"), "limit");
    EXPECT_EQ(mesh.getNumVertices(), 0);
}

TEST_F(MeshFile, AnyChangeGivesASoundMeshOrAnError) {
    Draw draw(5);
    for (const auto& [name, whole] : {std::pair("a.obj", PyramidObj),
                                      {"a.vtp", PyramidVtp},
                                      {"a.stl", tetrahedronStl(false)},
                                      {"a.stl", tetrahedronStl(true)}})
        for (int round = 0; round < 150; ++round) {
            std::string bytes = whole;
            bytes[draw.below(int(bytes.size()))] = "0159-./ \n\xFF"[draw.below(10)];
            mesh.clear();
            const std::string error = errorOf([&, file = name] { load(file, bytes); });
            if (error.empty()) EXPECT_TRUE(isFinite(volumeOf(mesh)));
            else EXPECT_TRUE(mentions(error, {name}));
        }
}

} // namespace carom::test
