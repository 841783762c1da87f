// Pointers, paths and text.
#include "tests/support/Expectations.h"

#include <filesystem>

namespace carom::test {

namespace {

struct Animal {
    virtual ~Animal() = default;
    virtual Animal* clone() const = 0;
    int legs = 4;
};
struct Cat final : Animal {
    Cat* clone() const override { return new Cat(*this); }
};

} // namespace

TEST(Pointers, CopyAsTheirNamesSay) {
    struct Owner {
        ClonePtr<Animal> own;
        CloneOnWritePtr<Animal> shared;
        ReferencePtr<Animal> seen;
        ResetOnCopy<std::unique_ptr<int>> cache;
        ResetOnCopy<int> count = 5;
        ReinitOnCopy<std::string> label{"unset"};
    };
    Cat stray;
    Owner first{ClonePtr<Cat>(new Cat), CloneOnWritePtr<Cat>(stray), ReferencePtr<Animal>(stray),
                std::make_unique<int>(1)};
    first.label = std::string("set");
    Owner copy = first;
    EXPECT_TRUE(copy.own && copy.own != first.own && copy.shared == first.shared &&
                copy.seen == nullptr && !copy.cache);
    EXPECT_EQ(copy.count, 0);
    EXPECT_EQ(copy.label, "unset");
    copy.shared->legs = 3;
    EXPECT_EQ(first.shared.getRef().legs, 4);
    EXPECT_EQ(std::unique_ptr<Animal>(copy.shared.release())->legs, 3);
    EXPECT_ERROR((void)copy.seen->legs, "empty");

    const Owner moved = std::move(first);
    EXPECT_TRUE(moved.seen.get() == &stray && *moved.cache == 1 && moved.count == 5 &&
                moved.label == "set");
}

// The expected parts are Simbody 3.8's.
TEST(Pathname, SplitsAsSimbodyDoes) {
    const auto parts = [](const char* path) {
        bool isAnchored = false;
        std::string directory, name, extension;
        Pathname::deconstructPathname(path, isAnchored, directory, name, extension);
        return (isAnchored ? "1|" : "0|") + directory + "|" + name + "|" + extension;
    };
    EXPECT_EQ(parts("a/b.c.d"), "0|a/|b.c|.d");
    EXPECT_EQ(parts(".hidden"), "0|||.hidden");
    EXPECT_EQ(parts("a/../b/"), "0|b/||");
    EXPECT_EQ(parts("a/.."), "0|||");
    EXPECT_EQ(parts("/a//b/../c.e"), "1|/a/|c|.e");
    EXPECT_EQ(parts("./x.y"), "1|" + (std::filesystem::current_path() / "").string() + "|x|.y");
    EXPECT_EQ(Pathname::getAbsolutePathnameUsingSpecifiedWorkingDirectory("/m/n", "..\\o.p"),
              "/m/o.p");
    EXPECT_TRUE(Pathname::fileExists(Pathname::getThisExecutablePath()));
    EXPECT_EQ(NiceTypeName<Vec3>::namestr(), "SimTK::Vec<3,double,1>");
    EXPECT_EQ(NiceTypeName<Vec3>::xmlstr(), "SimTK::Vec{3,double,1}");
}

TEST(Serialize, ReadsBackRandomValuesExactly) {
    for (int seed = 1; seed <= 10; ++seed) {
        Draw draw(seed);
        const Mat33 M = draw.rotation();
        Vector v = draw.vector(2 + draw.below(5));
        v[0] = -Infinity;
        std::stringstream text;
        writeUnformatted(text, M);
        writeUnformatted(text << ' ', v);
        Mat33 readM;
        Array_<Real> readV;
        EXPECT_TRUE(readUnformatted(text, readM) && readUnformatted(text, readV));
        EXPECT_EQ(readM, M);
        EXPECT_TRUE(std::ranges::equal(readV, v));
    }
    for (const char* list : {"~[1 2 3]", "(1,2,3)", " 1 2\n3 ", "{1, 2, 3}"})
        EXPECT_EQ(String(list).convertTo<Array_<int>>(), (Array_<int>{1, 2, 3})) << list;
    Vector v;
    for (const char* list : {"[1 2", "1 x", "(1,,2)", "[1] 2"})
        EXPECT_FALSE(String(list).tryConvertTo(v)) << list;
    Array_<Array_<String>> nested;
    EXPECT_FALSE(String("[a b").tryConvertTo(nested));
    EXPECT_EQ(median(Vector(Vec4(9, 1, 4, 2))), 3);
}

} // namespace carom::test
