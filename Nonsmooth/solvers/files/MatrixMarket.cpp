#include "Nonsmooth/solvers/files/MatrixMarket.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "SimTKcommon/files/detail/WholeFile.h"
#include "SimTKcommon/files/detail/WordReader.h"

namespace carom {
namespace {

using detail::WordReader;

struct Banner {
    bool isArray = false, isPattern = false;
    Real mirror = 0; // What an entry implies across the diagonal, as a factor.
};

Banner readBanner(WordReader& text) {
    if (!text.nextLine() || !text.word(0).ends_with("%matrixmarket") || text.count() < 5 ||
        text.word(1) != "matrix")
        text.fail("this is no Matrix Market banner. Start the file with a line such as "
                  "\"%%MatrixMarket matrix coordinate real general\".");
    const std::string_view format = text.word(2), field = text.word(3), symmetry = text.word(4);
    const Banner banner{format == "array", field == "pattern",
                        symmetry == "symmetric"        ? 1.0
                        : symmetry == "skew-symmetric" ? -1.0
                                                       : 0.0};
    if (!banner.isArray && format != "coordinate")
        text.fail("the format is \"{}\". Use coordinate or array.", text.shown(2));
    if (field != "real" && field != "double" && !field.ends_with("integer") &&
        (!banner.isPattern || banner.isArray))
        text.fail("the entries are \"{}\". Use real or integer, or pattern with coordinates.",
                  text.shown(3));
    if (banner.mirror == 0 && symmetry != "general")
        text.fail("the storage is \"{}\". Use general, symmetric or skew-symmetric.",
                  text.shown(4));
    return banner;
}

class EntryReader {
public:
    explicit EntryReader(const std::filesystem::path& path)
        : text_(path), banner_(readBanner(text_)) {
        text_.skipCommentsFrom('%');
        readSizes();
    }

    TripletMatrix read() {
        if (banner_.isArray) readArray();
        else readCoordinates();
        if (wordsTaken_ < text_.count() || text_.nextLine())
            text_.fail("there are more entries than the {} that the size line gives. Correct that "
                       "line.",
                       expected_);
        return std::move(matrix_);
    }

private:
    void readSizes() {
        if (!text_.nextLine())
            text_.fail("the file is cut off before its size line. Save it again.");
        if (text_.count() != (banner_.isArray ? 2 : 3))
            text_.fail("the size line has {} numbers. Give {}.", text_.count(),
                       banner_.isArray ? "rows and columns" : "rows, columns and entries");
        const long long rows = text_.integer(0), columns = text_.integer(1);
        const std::string name = text_.place() + ": the matrix";
        detail::requireMatrixSize(name, rows, columns, 0);
        if (banner_.mirror != 0 && rows != columns)
            text_.fail("the size is {} by {}, but symmetric storage is for square matrices. Use "
                       "general storage.",
                       rows, columns);
        expected_ = !banner_.isArray      ? text_.integer(2)
                    : banner_.mirror == 0 ? rows * columns
                                          : rows * (rows + static_cast<int>(banner_.mirror)) / 2;
        detail::requireMatrixSize(name, rows, columns, expected_);
        matrix_ = {static_cast<int>(rows), static_cast<int>(columns)};
        wordsTaken_ = text_.count();
    }

    void nextLine() {
        if (!text_.nextLine())
            text_.fail(
                "the file is cut off after {} of its {} entries. Save it again, or correct the "
                "size line.",
                found_, expected_);
    }

    /// Fortran wraps the values of an array at any width. Rows written out as a table would look
    /// the same and be read transposed, so only a vector may have several on a line.
    void readArray() {
        const bool isVector = matrix_.rows == 1 || matrix_.columns == 1;
        for (int column = 0; column < matrix_.columns; ++column) {
            const int first = banner_.mirror == 0 ? 0 : column + (banner_.mirror < 0);
            for (int row = first; row < matrix_.rows; ++row) {
                if (wordsTaken_ == text_.count()) {
                    nextLine();
                    wordsTaken_ = 0;
                }
                if (text_.count() > 1 && !isVector)
                    text_.fail("there are {} numbers. Give one on each line, column by column.",
                               text_.count());
                add(row, column, text_.real(wordsTaken_++));
            }
        }
    }

    void readCoordinates() {
        const int words = banner_.isPattern ? 2 : 3;
        for (int side = 0; found_ < expected_; wordsTaken_ = words) {
            nextLine();
            if (text_.count() != words)
                text_.fail(
                    "there are {} numbers, so the entry is cut off or malformed. Give a row, a "
                    "column{}.",
                    text_.count(), banner_.isPattern ? ", and no value" : " and a value");
            const long long row = text_.integer(0), column = text_.integer(1);
            if (row < 1 || row > matrix_.rows || column < 1 || column > matrix_.columns)
                text_.fail(
                    "the index ({}, {}) is out of range for a {} by {} matrix. Count rows and "
                    "columns from 1.",
                    row, column, matrix_.rows, matrix_.columns);
            const Real value = banner_.isPattern ? 1 : text_.real(2);
            const int own = (row > column) - (row < column);
            if (banner_.mirror != 0 &&
                (own * side < 0 || (own == 0 && banner_.mirror < 0 && value != 0)))
                text_.fail(
                    "the entry ({}, {}) is outside the triangle that the file stores. Keep one "
                    "triangle, or use general storage.",
                    row, column);
            if (own != 0) side = own;
            add(static_cast<int>(row) - 1, static_cast<int>(column) - 1, value);
        }
    }

    void add(int row, int column, Real value) {
        ++found_;
        if (value == 0) return;
        matrix_.entries.emplace_back(row, column, value);
        if (banner_.mirror != 0 && row != column)
            matrix_.entries.emplace_back(column, row, banner_.mirror * value);
    }

    WordReader text_;
    Banner banner_;
    TripletMatrix matrix_;
    long long expected_ = 0, found_ = 0;
    int wordsTaken_ = 0;
};

void writeLines(std::ostream& file, const DenseVector& vector) {
    for (const Real value : vector) file << fmt::format("{}\n", value);
}

} // namespace

AnyMatrix readMatrixMarket(const std::filesystem::path& path) { return EntryReader(path).read(); }

DenseVector readMatrixMarketVector(const std::filesystem::path& path) {
    const TripletMatrix matrix = EntryReader(path).read();
    if (std::min(matrix.rows, matrix.columns) > 1)
        detail::fail("{}: the matrix has size {} by {}. Give a vector, with one column.",
                     path.string(), matrix.rows, matrix.columns);
    DenseVector vector = DenseVector::Zero(matrix.rows * matrix.columns);
    for (const auto& entry : matrix.entries) vector[entry.row() + entry.col()] += entry.value();
    return vector;
}

void writeMatrixMarket(const std::filesystem::path& path, const AnyMatrix& matrix) {
    const CsrMatrix& csr = matrix.csr();
    detail::requireMatrix("The matrix", csr, csr.rows(), csr.cols());
    detail::replaceFile(path, [&](std::ostream& file) {
        file << fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", csr.rows(),
                            csr.cols(), csr.nonZeros());
        for (int row = 0; row < csr.rows(); ++row)
            for (CsrMatrix::InnerIterator entry(csr, row); entry; ++entry)
                file << fmt::format("{} {} {}\n", row + 1, entry.index() + 1, entry.value());
    });
}

void writeNumbers(const std::filesystem::path& path, const DenseVector& vector) {
    detail::replaceFile(path, [&](std::ostream& file) { writeLines(file, vector); });
}

void writeMatrixMarketVector(const std::filesystem::path& path, const DenseVector& vector) {
    detail::requireVector("The vector", vector, vector.size());
    detail::replaceFile(path, [&](std::ostream& file) {
        file << fmt::format("%%MatrixMarket matrix array real general\n{} 1\n", vector.size());
        writeLines(file, vector);
    });
}

} // namespace carom
