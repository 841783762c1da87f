// Reads meshes from Wavefront OBJ, STL and VTK PolyData files.
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/files/detail/WordReader.h"
#include "SimTKcommon/files/detail/Words.h"
#include "SimTKcommon/geometry/detail/MeshWelder.h"

#include <pugixml.hpp>

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>

namespace SimTK::inline carom_abi {

using carom::detail::fail;
using carom::detail::MeshWelder;
using carom::detail::numberOfWord;
using carom::detail::printable;
using carom::detail::WordReader;

namespace {

constexpr std::uintmax_t LargestMeshFile = 256U << 20U;

std::uintmax_t requireMeshFileSize(const std::string& path) {
    std::filebuf file;
    carom::detail::openForReading(path, file);
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) fail("{} is no plain file. Save the mesh in one.", path);
    if (size > LargestMeshFile)
        fail("{} has {} bytes, past the limit of {} for a mesh. Simplify it.", path, size,
             LargestMeshFile);
    return size;
}

Vec3 readPoint(const WordReader& reader) {
    if (reader.count() < 4)
        reader.fail("a vertex has {} coordinates. Give three.", reader.count() - 1);
    return {reader.real(1), reader.real(2), reader.real(3)};
}

/// Numbers that the shape does not depend on, such as a normal's. A missing or bad one is NaN.
template <int N> Vec<N> readIfSound(const WordReader& reader, int first) {
    Vec<N> numbers(NaN);
    for (int i = 0; i < N && first + i < reader.count(); ++i)
        numbers[i] = numberOfWord<Real>(reader.word(first + i)).value_or(NaN);
    return numbers;
}

/// Zero, which no index of OBJ is, if there is none.
int numberBeforeSlash(std::string_view text) {
    return numberOfWord<int>(text.substr(0, text.find('/'))).value_or(0);
}

/// The texture coordinate (field 1) or normal (field 2) of a corner, if it names one that exists.
void readObjField(std::string_view corner, int field, int valueCount, Array_<int>& indices) {
    for (; field > 0; --field) {
        const std::size_t slash = corner.find('/');
        if (slash == corner.npos) return;
        corner.remove_prefix(slash + 1);
    }
    const int number = numberBeforeSlash(corner);
    if (number != 0 && number <= valueCount && number >= -valueCount)
        indices.push_back(number > 0 ? number - 1 : valueCount + number);
}

/// A corner is written v, v/t, v//n or v/t/n. It counts from 1, or back from the last vertex.
int readObjCorner(const WordReader& reader, int index, int vertexCount) {
    const int number = numberBeforeSlash(reader.word(index));
    if (number == 0 || number > vertexCount || number < -vertexCount)
        reader.fail(
            "a face has the corner \"{}\". Give the number of one of the {} vertices above it.",
            reader.shown(index), vertexCount);
    return number > 0 ? number - 1 : vertexCount + number;
}

PolygonalMesh readTextStl(const std::string& path) {
    WordReader reader(path);
    if (!reader.nextLine() || !reader.word(0).starts_with("solid"))
        fail("{} is neither a text STL file nor a whole binary one. Export it again.", path);
    MeshWelder welder;
    bool hasEnded = false;
    Vec3 normal(0);
    while (reader.nextLine()) {
        const std::string_view word = reader.word(0);
        hasEnded = word.starts_with("endsolid") || word == "end";
        if (word == "facet") normal = readIfSound<3>(reader, 2);
        if (word == "vertex") welder.addCorner(readPoint(reader));
        if (word != "endloop") continue;
        if (welder.cornerCount() < 3)
            reader.fail("a facet has {} vertices. Give three.", welder.cornerCount());
        welder.endFace(normal);
    }
    if (!hasEnded) reader.fail("the file is cut off before its \"endsolid\". Export it again.");
    return std::move(welder.mesh);
}

/// The parser would take up to 64 bytes for each tag and attribute, and a mesh needs few.
void requireLittleMarkup(const std::string& path) {
    constexpr long MostMarks = 1'000'000;
    std::ifstream file(path, std::ios::binary);
    if (std::count_if(std::istreambuf_iterator<char>(file), {},
                      [](char c) { return c == '<' || c == '='; }) > MostMarks)
        fail("{} is past the limit of {} tags and attributes. Save it in one piece, with the data "
             "mode Ascii.",
             path, MostMarks);
}

template <class Number>
std::vector<Number> readDataArray(const pugi::xml_node& array, const std::string& path,
                                  const char* what) {
    if (!array)
        fail("{} has no DataArray of {}. Save it as VTK PolyData with polygons.", path, what);
    if (const std::string_view format = array.attribute("format").as_string("ascii");
        format != "ascii")
        fail("{} holds its {} in the format \"{}\". Save it with the data mode Ascii.", path, what,
             printable(format));
    std::vector<Number> numbers;
    carom::detail::forEachWord(array.text().get(), " \t\r\n", [&](std::string_view word) {
        const std::optional<Number> number = numberOfWord<Number>(word);
        if (!number || !std::isfinite(*number))
            fail("{} has \"{}\" among its {}. Give a finite number.", path, printable(word, 40),
                 what);
        numbers.push_back(*number);
    });
    return numbers;
}

/// The array of PointData that an attribute such as Normals names. Like the rest of PointData, it
/// is passed over unless it is text with the right count of numbers.
template <int N> std::vector<Vec<N>> readPointData(const pugi::xml_node& piece, const char* role) {
    const pugi::xml_node data = piece.child("PointData"),
                         array = data.find_child_by_attribute("Name", data.attribute(role).value());
    if (std::string_view(array.attribute("format").as_string("ascii")) != "ascii") return {};
    std::istringstream text(array.text().get());
    text.imbue(std::locale::classic());
    std::vector<Vec<N>> values(piece.attribute("NumberOfPoints").as_int());
    for (Vec<N>& value : values)
        for (int i = 0; i < N; ++i) text >> value[i];
    if (Real extra = 0; !text || text >> extra) values.clear();
    return values;
}

void readVtpPiece(const pugi::xml_node& piece, const std::string& path, PolygonalMesh& mesh) {
    if (piece.attribute("NumberOfStrips").as_int() > 0)
        fail("{} has triangle strips. Turn them into polygons with VTK's triangle filter.", path);
    const pugi::xml_node polygons = piece.child("Polys");
    const auto points =
        readDataArray<Real>(piece.child("Points").child("DataArray"), path, "points");
    const auto corners = readDataArray<int>(
        polygons.find_child_by_attribute("Name", "connectivity"), path, "corners");
    const auto ends =
        readDataArray<int>(polygons.find_child_by_attribute("Name", "offsets"), path, "offsets");
    const int first = mesh.getNumVertices(), count = piece.attribute("NumberOfPoints").as_int();
    if (std::ssize(points) != 3LL * count)
        fail("{} declares {} points, and has {} coordinates. Give three for each.", path, count,
             points.size());
    for (std::size_t i = 0; i < points.size(); i += 3) mesh.addVertex(Vec3(&points[i]));
    for (const Vec3& normal : readPointData<3>(piece, "Normals")) mesh.addNormal(UnitVec3(normal));
    for (const Vec2& uv : readPointData<2>(piece, "TCoords")) mesh.addTextureCoordinate(uv);
    for (int start = 0; const int end : ends) {
        if (end < start + 3 || end > std::ssize(corners))
            fail("{} has the offset {} after {}, with {} corners in all. Give each polygon three "
                 "or more.",
                 path, end, start, corners.size());
        Array_<int> face;
        for (; start < end; ++start) {
            if (corners[start] < 0 || corners[start] >= count)
                fail("{} has a polygon with the point {}. Give one from 0 to {}.", path,
                     corners[start], count - 1);
            face.push_back(first + corners[start]);
        }
        mesh.addFace(face);
    }
}

} // namespace

void PolygonalMesh::loadFile(const String& path) {
    const String extension =
        String::toLower(std::filesystem::path(path.c_str()).extension().string());
    if (extension == ".obj") loadObjFile(path);
    else if (extension == ".stl" || extension == ".stla") loadStlFile(path);
    else if (extension == ".vtp") loadVtpFile(path);
    else
        carom::detail::failArgument(
            "The mesh file {} has the extension \"{}\". Give an .obj, .stl or .vtp file.",
            path.c_str(), extension.c_str());
}

void PolygonalMesh::loadObjFile(const String& path) {
    requireMeshFileSize(path);
    WordReader reader(path.c_str());
    reader.skipCommentsFrom('#');
    PolygonalMesh mesh;
    while (reader.nextLine()) {
        if (reader.word(0) == "v") mesh.addVertex(readPoint(reader));
        if (reader.word(0) == "vn") mesh.addNormal(UnitVec3(readIfSound<3>(reader, 1)));
        if (reader.word(0) == "vt") mesh.addTextureCoordinate(readIfSound<2>(reader, 1));
        if (reader.word(0) != "f") continue;
        Array_<int> face, texture, normals;
        for (int i = 1; i < reader.count(); ++i) {
            if (reader.word(i) == "\\") { // The face goes on in the next line.
                if (reader.nextLine()) i = -1;
                continue;
            }
            face.push_back(readObjCorner(reader, i, mesh.getNumVertices()));
            readObjField(reader.word(i), 1, mesh.texture_.values.size(), texture);
            readObjField(reader.word(i), 2, mesh.normals_.values.size(), normals);
        }
        if (face.size() < 3) reader.fail("a face has {} corners. Give three or more.", face.size());
        mesh.addFace(face);
        if (texture.size() == face.size()) mesh.texture_.ofFaces.emplace_back(texture);
        if (normals.size() == face.size()) mesh.normals_.ofFaces.emplace_back(normals);
    }
    // In this format, values that no face refers to do not belong to the vertices.
    if (!mesh.texture_.areAtFaces(mesh.getNumFaces())) mesh.texture_ = {};
    if (!mesh.normals_.areAtFaces(mesh.getNumFaces())) mesh.normals_ = {};
    append(std::move(mesh), path);
}

// A binary file may also start with "solid", so its length decides.
void PolygonalMesh::loadStlFile(const String& path) {
    constexpr std::size_t headSize = 84, facetSize = 50;
    const std::uintmax_t size = requireMeshFileSize(path);
    std::ifstream file(path, std::ios::binary);
    std::string record(headSize, '\0');
    const auto wordAt = [&](std::size_t at) {
        return static_cast<std::uint32_t>(
            carom::detail::readLittleEndian(std::string_view(record).substr(at, 4)));
    };
    const auto vectorAt = [&](std::size_t at) {
        return Vec3(std::bit_cast<float>(wordAt(at)), std::bit_cast<float>(wordAt(at + 4)),
                    std::bit_cast<float>(wordAt(at + 8)));
    };
    file.read(record.data(), headSize);
    const std::size_t count = wordAt(headSize - 4);
    if (size != headSize + count * facetSize) return append(readTextStl(path), path);

    MeshWelder welder;
    for (std::size_t facet = 0; facet < count && file.read(record.data(), facetSize); ++facet) {
        for (std::size_t at = 12; at < 48; at += 12) { // The normal comes first.
            const Vec3 corner = vectorAt(at);
            if (!corner.isFinite())
                fail("Facet {} of {} has a vertex that is not finite. Export it again.", facet,
                     path.c_str());
            welder.addCorner(corner);
        }
        welder.endFace(vectorAt(0));
    }
    if (!file) fail("Cannot read {} to its end. Check the disk.", path.c_str());
    append(std::move(welder.mesh), path);
}

void PolygonalMesh::loadVtpFile(const String& path) {
    requireMeshFileSize(path);
    requireLittleMarkup(path);
    pugi::xml_document document;
    if (const pugi::xml_parse_result parsed = document.load_file(path.c_str()); !parsed)
        fail("{} is not XML at byte {}: {}. Save it with the data mode Ascii.", path.c_str(),
             parsed.offset, parsed.description());
    PolygonalMesh mesh;
    for (const pugi::xml_node& piece :
         document.child("VTKFile").child("PolyData").children("Piece"))
        readVtpPiece(piece, path, mesh);
    append(std::move(mesh), path);
}

} // namespace SimTK::inline carom_abi
