#include "Support.h"

#ifdef CAROM_TEST_HDF5
#include "Nonsmooth/solvers/files/detail/Hdf5File.h"
#endif

#include <map>

namespace carom::test {
namespace {

class MatrixMarket : public testing::Test {
protected:
    DenseMatrix read(const std::string& bytes) const {
        return readMatrixMarket(folder.write("m.mtx", bytes)).dense();
    }
    static std::string replaced(std::string text, const std::string& old, const std::string& with) {
        for (std::size_t at = 0; (at = text.find(old, at)) != text.npos; at += with.size())
            text.replace(at, old.size(), with);
        return text;
    }

    ScratchFolder folder;
    const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
    const std::string clean = banner + "% A comment\n2 2 3\n1 1 4\n2 1 -1.5e-1\n1 2 -0.15\n";
    const DenseMatrix expected{{4, -0.15}, {-0.15, 0}};
};

TEST_F(MatrixMarket, FilesAsPeopleSaveThemReadAsCleanOnes) {
    std::string little = "\xFF\xFE", big = "\xFE\xFF", upper = clean;
    for (const char c : replaced(clean, "\n", "\r\n")) little += {c, 0}, big += {0, c};
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    for (const std::string& bytes :
         {clean, "\xEF\xBB\xBF" + clean, little, big, upper, inLowerCase(clean),
          replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          "\n" + replaced(clean, "\n", " \n\n  "), replaced(clean, " ", "\t"),
          replaced(clean, " ", "\xC2\xA0"), clean.substr(0, clean.size() - 1),
          clean + "% The end\n\x1A", replaced(clean, "1 1 4", "1.0e+00 1 +.4D+01 % four"),
          replaced(clean, "A comment", "Caf\xE9"),
          replaced(replaced(clean, "2 2 3", "2 2 5"), "1 1 4", "1 1 3\n2 2 1e-999\n1 1 1")})
        EXPECT_TRUE(isNear(read(bytes), expected, 0)) << bytes;
}

TEST_F(MatrixMarket, EveryStorageGivesTheWholeMatrix) {
    const std::string start = "%%MatrixMarket matrix ";
    for (const char* rest :
         {"coordinate real symmetric\n2 2 2\n1 1 4\n2 1 -0.15",
          "coordinate real Symmetric\n2 2 2\n1 2 -0.15\n1 1 4",
          "array real symmetric\n2 2\n4\n-0.15\n0", "array real general\n2 2\n4\n-0.15\n-0.15\n0"})
        EXPECT_TRUE(isNear(read(start + rest), expected, 0)) << rest;
    const DenseMatrix skew{{0, -3}, {3, 0}};
    for (const char* rest :
         {"coordinate integer skew-symmetric\n2 2 1\n2 1 3", "array real skew-symmetric\n2 2\n3",
          "array integer general\n2 2\n0\n3\n-3\n0"})
        EXPECT_TRUE(isNear(read(start + rest), skew, 0)) << rest;
    EXPECT_TRUE(
        isNear(read(start + "coordinate pattern general\n2 2 2\n1 1\n2 2"), identity(2), 0));
    for (const char* rest : {"array real general\n3 1\n1\n0\n3", "array real general\n1 3\n1 0 3",
                             "coordinate real general\n3 1 2\n3 1 3\n1 1 1"})
        EXPECT_TRUE(
            isNear(readMatrixMarketVector(folder.write("v", start + rest)), vectorOf({1, 0, 3}), 0))
            << rest;
}

TEST_F(MatrixMarket, WhatIsWrittenIsReadBackExactly) {
    for (int seed = 0; seed < 6; ++seed) {
        Dice dice(seed);
        const DenseMatrix matrix = dice.matrix(seed, 4) * std::pow(10.0, 50 * seed - 120);
        writeMatrixMarket(folder / "m", matrix);
        writeMatrixMarketVector(folder / "v", matrix.col(0));
        EXPECT_TRUE(readMatrixMarket(folder / "m").dense() == matrix);
        EXPECT_TRUE(readMatrixMarketVector(folder / "v") == matrix.col(0));
    }
    EXPECT_ERROR(writeMatrixMarket(folder / "no/m", expected), "cannot write", "no/m");
    EXPECT_ERROR(writeMatrixMarket("/dev/full", expected), "cannot write", "space");
}

TEST_F(MatrixMarket, ErrorsNameTheLineAndTheCause) {
    EXPECT_ERROR(readMatrixMarket(folder / "absent"), "absent", "no such file");
    EXPECT_ERROR(readMatrixMarket(folder / ""), "folder");
    EXPECT_ERROR(read(""), "m.mtx", "banner");
    EXPECT_ERROR(read("\x1F\x8B"), "compressed");
    EXPECT_ERROR(read(replaced(clean, "real", "complex")), "line 1", "complex");
    EXPECT_ERROR(read(banner), "cut off");
    EXPECT_ERROR(read(banner + "2 2 3\n1 1 4\n"), "cut off", "1 of its 3");
    EXPECT_ERROR(read(banner + "2 2 1\n1 1"), "line 3", "cut off");
    EXPECT_ERROR(read(clean + "2 2 1\n"), "line 7", "more entries");
    EXPECT_ERROR(read(banner + "2 2 1\n0 1 4"), "line 3", "(0, 1)", "out of range");
    EXPECT_ERROR(read(banner + "2 2 1\n1.5 1 4"), "1.5", "whole");
    EXPECT_ERROR(read(banner + "2 2 1\n1 1 4,5"), "4,5", "not a number");
    EXPECT_ERROR(read(banner + "2 2 1\n1 1 nan"), "line 3", "NaN");
    EXPECT_ERROR(read(banner + "2 2 1\n1 1 1e999"), "infinite");
    EXPECT_ERROR(read(banner + "-2 2 0"), "negative");
    EXPECT_ERROR(read(banner + "4000000000 2 0"), "4000000000", "limit");
    EXPECT_ERROR(read(banner + "2 2 900000000000"), "entries", "limit");
    EXPECT_ERROR(read(banner + std::string(2'000'000, '1')), "line 2", "limit");
    EXPECT_ERROR(read(replaced(clean, "general", "symmetric")), "line 6", "triangle");
    EXPECT_ERROR(read("%%MatrixMarket matrix array real general\n2 2\n1 2\n3 4"), "line 3",
                 "one on each line");
    EXPECT_ERROR(readMatrixMarketVector(folder.write("v", clean)), "2 by 2", "vector");
}

TEST_F(MatrixMarket, DamagedFilesAreReadOrRefused) {
    int refused = 0;
    for (int seed = 0; seed < 300; ++seed) {
        Dice dice(seed);
        std::string bytes = clean;
        bytes[dice.below(int(bytes.size()))] = static_cast<char>(dice.below(256));
        const std::string error = errorOf([&] { EXPECT_TRUE(read(bytes).allFinite()); });
        if (error.empty()) continue;
        ++refused;
        EXPECT_TRUE(mentions(error, {"m.mtx", "line"}));
    }
    EXPECT_GT(refused, 150);
}

#ifdef CAROM_TEST_HDF5

class Fclib : public testing::Test {
protected:
    /// Writes the arrays as they stand, under /fclib_global.
    GlobalFrictionProblem read() const {
        {
            detail::Hdf5File file;
            for (const auto& [name, values] : arrays)
                file.write("/fclib_global/" + name, values.data(), std::ssize(values));
            folder.write("p.hdf5", file.image());
        }
        return std::get<GlobalFrictionProblem>(readFclib(folder / "p.hdf5"));
    }

    ScratchFolder folder;
    // M is the upper triangle in triplets, with a repeat and spare capacity. H is in compressed
    // rows.
    std::map<std::string, std::vector<Real>> arrays = {{"spacedim", {2}},
                                                       {"M/m", {2}},
                                                       {"M/n", {2}},
                                                       {"M/nz", {4}},
                                                       {"M/p", {1, 0, 1, 1, 77}},
                                                       {"M/i", {0, 0, 1, 1, 77}},
                                                       {"M/x", {1, 4, 2, 3, 77}},
                                                       {"H/m", {2}},
                                                       {"H/n", {2}},
                                                       {"H/nz", {-2}},
                                                       {"H/p", {0, 2, 3}},
                                                       {"H/i", {1, 0, 1}},
                                                       {"H/x", {7, 6, 8}},
                                                       {"vectors/f", {1, 2}},
                                                       {"vectors/w", {3, 4}},
                                                       {"vectors/mu", {0.5}}};
};

TEST_F(Fclib, ReadsEachStorageAndMirrorsATriangle) {
    const DenseMatrix M{{4, 1}, {1, 5}}, H{{6, 7}, {0, 8}};
    EXPECT_TRUE(isNear(DenseMatrix(read().M()), M, 0));
    EXPECT_TRUE(isNear(DenseMatrix(read().H()), H, 0));
    arrays["H/nz"] = {-1};
    EXPECT_TRUE(isNear(DenseMatrix(read().H()), H.transpose(), 0));
    arrays["H/nz"] = {3}, arrays["H/p"] = {1, 0, 1}, arrays["H/i"] = {0, 0, 1};
    EXPECT_TRUE(isNear(DenseMatrix(read().H()), H, 0));
}

TEST_F(Fclib, WhatIsWrittenIsReadBackExactly) {
    const GlobalFrictionProblem global = read();
    writeFclib(folder / "global", global);
    const auto again = std::get<GlobalFrictionProblem>(readFclib(folder / "global"));
    EXPECT_TRUE(DenseMatrix(again.M()) == DenseMatrix(global.M()) &&
                DenseMatrix(again.H()) == DenseMatrix(global.H()));
    EXPECT_TRUE(again.f() == global.f() && again.w() == global.w() && again.mu() == global.mu());
    for (const int size : {0, 9}) {
        Dice dice(size);
        const PlantedFriction planted(dice, 3, dice.matrix(size, size), 0.3);
        writeFclib(folder / "local", planted.problem());
        const auto local = std::get<FrictionProblem>(readFclib(folder / "local"));
        EXPECT_TRUE(AnyMatrix(local.W()).dense() == planted.W && local.q() == planted.q &&
                    local.mu() == planted.mu);
    }
}

TEST_F(Fclib, ErrorsNameTheCause) {
    const auto errorWith = [&](const std::string& name, const std::vector<Real>& values) {
        const auto kept = arrays;
        if (values.empty()) arrays.erase(name);
        else arrays[name] = values;
        const std::string error = errorOf([&] { read(); });
        arrays = kept;
        return error;
    };
    testing::internal::CaptureStderr();
    EXPECT_TRUE(mentions(errorWith("vectors/mu", {-0.1}), {"p.hdf5", "mu[0]", "-0.1"}));
    EXPECT_TRUE(mentions(errorWith("vectors/f", {1, NAN}), {"f[1]", "NaN"}));
    EXPECT_TRUE(mentions(errorWith("vectors/f", {1}), {"f has size 1"}));
    EXPECT_TRUE(mentions(errorWith("vectors/w", {}), {"vectors/w", "missing"}));
    EXPECT_TRUE(mentions(errorWith("spacedim", {5}), {"dimension", "5"}));
    EXPECT_TRUE(mentions(errorWith("H/i", {1, 0, 2}), {"H", "(1, 2)", "out of range"}));
    EXPECT_TRUE(mentions(errorWith("H/i", {1, 0, 0.5}), {"H/i", "not whole"}));
    EXPECT_TRUE(mentions(errorWith("H/p", {0, 2, 2e9}), {"H/p", "out of range"}));
    EXPECT_TRUE(mentions(errorWith("M/nz", {1e8}), {"M/p", "size 5"}));
    EXPECT_TRUE(mentions(errorWith("M/nz", {-3}), {"M/nz", "-3"}));
    EXPECT_TRUE(mentions(errorWith("M/m", {3e9}), {"3000000000", "limit"}));
    EXPECT_TRUE(mentions(errorWith("G/m", {1}), {"equality constraints"}));
    EXPECT_ERROR(readFclib(folder.write("cut", folder.read("p.hdf5").substr(0, 3000))), "cut off");
    EXPECT_ERROR(readFclib(folder.write("text", "hello")), "not an HDF5 file");
    EXPECT_ERROR(readFclib(folder / "absent"), "no such file");
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

#else

TEST(Fclib, NamesThePackageThatIsMissing) { EXPECT_ERROR(readFclib("p.hdf5"), "libhdf5-dev"); }

#endif

} // namespace
} // namespace carom::test
