// Pointers, paths, text and threads.
#include "tests/support/Expectations.h"

#include <atomic>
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
    EXPECT_EQ(median(Vector(Vec4(9, 1, 4, 2))), 3);
}

TEST(Parallel, ExecutesEachPairOnceAndNeverTwoThatShareAnIndex) {
    struct Pairs final : Parallel2DExecutor::Task {
        void execute(int i, int j) override {
            EXPECT_FALSE(isBusy[i].exchange(true) || (i != j && isBusy[j].exchange(true)));
            ++counts(i, j);
            isBusy[i] = isBusy[j] = false;
        }
        void finish() override { ++finished; }
        std::array<std::atomic<bool>, 23> isBusy{};
        Matrix counts{23, 23};
        int finished = 0;
    };
    for (int threads = 1; threads <= 4; ++threads)
        for (const auto range : {Parallel2DExecutor::FullMatrix, Parallel2DExecutor::HalfMatrix,
                                 Parallel2DExecutor::HalfPlusDiagonal}) {
            Pairs task;
            Parallel2DExecutor(23, threads).execute(task, range);
            EXPECT_EQ(task.finished, threads);
            for (int i = 0; i < 23; ++i)
                for (int j = 0; j < 23; ++j)
                    EXPECT_EQ(task.counts(i, j),
                              range == Parallel2DExecutor::FullMatrix || i > j ||
                                  (i == j && range == Parallel2DExecutor::HalfPlusDiagonal));
        }
}

TEST(Parallel, AnExceptionComesOutOfTheCallThatWaits) {
    struct Failing final : Parallel2DExecutor::Task {
        void execute(int i, int j) override {
            if (i == 7 && j == 2) throw std::domain_error("pair");
        }
    } failing;
    EXPECT_THROW(Parallel2DExecutor(10, 3).execute(failing, Parallel2DExecutor::HalfMatrix),
                 std::domain_error);

    struct Adding final : ParallelWorkQueue::Task {
        Adding(std::atomic<int>& givenSum, int givenTerm) : sum(givenSum), term(givenTerm) {}
        void execute() override { sum += term == 50 ? throw std::domain_error("term") : term; }
        std::atomic<int>& sum;
        int term;
    };
    std::atomic<int> sum = 0;
    {
        ParallelWorkQueue queue(3, 2);
        for (int i = 1; i <= 100; ++i) queue.addTask(new Adding(sum, i));
        EXPECT_THROW(queue.flush(), std::domain_error);
        EXPECT_EQ(sum, 5000);
        for (int i = 0; i < 3; ++i) queue.addTask(new Adding(sum, 1));
    }
    EXPECT_EQ(sum, 5003);
}

} // namespace carom::test
