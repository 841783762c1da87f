// Vectors, matrices and poses as NumPy arrays. They are copied both ways, so none can dangle.
#pragma once

#include "Carom.h"
#include "Nonsmooth/solvers/storage/AnyMatrix.h"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

namespace carom::python {

namespace py = pybind11;
using namespace py::literals;

using Numbers = py::array_t<Real, py::array::f_style | py::array::forcecast>;

/// NumPy would take None for NaN, and drop an imaginary part.
inline Numbers toNumbers(py::handle given) {
    const py::array any = py::array::ensure(given);
    if (!any || std::string_view("biuf").find(any.dtype().kind()) == std::string_view::npos)
        throw py::type_error("An array of real numbers is needed, but a " +
                             std::string(py::str(given.get_type().attr("__name__"))) +
                             " of something else was given.");
    return Numbers::ensure(any);
}

[[noreturn]] inline void failShape(const Numbers& given, const std::string& needed) {
    throw py::value_error("An array has the shape " + std::string(py::str(given.attr("shape"))) +
                          ". Give " + needed + ".");
}

template <class Value> struct ArrayForm;

template <> struct ArrayForm<Vector> {
    static Vector read(const Numbers& given) {
        if (given.ndim() > 1) failShape(given, "a vector");
        return {static_cast<int>(given.size()), given.data()};
    }
    static Numbers write(const Vector& vector) {
        Numbers result(vector.size());
        std::copy(vector.begin(), vector.end(), result.mutable_data());
        return result;
    }
};

template <> struct ArrayForm<DenseVector> {
    static DenseVector read(const Numbers& given) {
        if (given.ndim() > 1) failShape(given, "a vector");
        return Eigen::Map<const DenseVector>(given.data(), given.size());
    }
    static Numbers write(const DenseVector& vector) {
        return Numbers(vector.size(), vector.data());
    }
};

template <> struct ArrayForm<Vec3> {
    static Vec3 read(const Numbers& given) {
        if (given.ndim() != 1 || given.size() != 3) failShape(given, "three numbers");
        return Vec3::getAs(given.data());
    }
    static Numbers write(const Vec3& vector) { return Numbers(3, &vector[0]); }
};

template <> struct ArrayForm<Matrix> {
    static Matrix read(const Numbers& given) {
        if (given.ndim() != 2) failShape(given, "a matrix");
        Matrix result(static_cast<int>(given.shape(0)), static_cast<int>(given.shape(1)));
        std::copy_n(given.data(), given.size(), result.data());
        return result;
    }
    static Numbers write(const Matrix& matrix) {
        Numbers result({matrix.nrow(), matrix.ncol()});
        Real* entry = result.mutable_data();
        for (int j = 0; j < matrix.ncol(); ++j)
            for (int i = 0; i < matrix.nrow(); ++i) *entry++ = matrix(i, j);
        return result;
    }
};

template <> struct ArrayForm<Transform> {
    static Transform read(const Numbers& given) {
        if (given.ndim() == 1 && given.size() == 3) return Vec3::getAs(given.data());
        if (given.ndim() != 2 || given.shape(0) != 4 || given.shape(1) != 4)
            failShape(given, "a position, or a pose as a 4 by 4 matrix");
        const Mat44& whole = Mat44::getAs(given.data());
        const Mat33 R = whole.getSubMat<3, 3>(0, 0);
        if (!((~R * R - Mat33(1)).norm() < 1e-6 && det(R) > 0 && whole[3] == Row4(0, 0, 0, 1)))
            throw py::value_error("A 4 by 4 matrix is no pose. Give a rotation at its upper left, "
                                  "and 0, 0, 0, 1 as its last row.");
        return {Rotation(R), whole(3).getSubVec<3>(0)};
    }
    static Numbers write(const Transform& X) {
        const Mat44 whole = X.toMat44();
        return Numbers({4, 4}, &whole(0, 0));
    }
};

/// From a NumPy array, or any of SciPy's sparse ones.
inline AnyMatrix toMatrix(const py::object& given) {
    if (!py::hasattr(given, "tocoo")) {
        const Numbers dense = toNumbers(given);
        if (dense.ndim() != 2) failShape(dense, "a matrix");
        return DenseMatrix(
            Eigen::Map<const DenseMatrix>(dense.data(), dense.shape(0), dense.shape(1)));
    }
    const py::object sparse = given.attr("tocoo")();
    const auto [rows, columns] = sparse.attr("shape").cast<std::pair<int, int>>();
    const Numbers i = toNumbers(sparse.attr("row")), j = toNumbers(sparse.attr("col")),
                  values = toNumbers(sparse.attr("data"));
    TripletMatrix matrix{rows, columns};
    for (py::ssize_t k = 0; k < values.size(); ++k)
        matrix.entries.emplace_back(int(i.at(k)), int(j.at(k)), values.at(k));
    return matrix;
}

} // namespace carom::python

template <class Value>
    requires requires { sizeof(carom::python::ArrayForm<Value>); }
struct pybind11::detail::type_caster<Value> {
    PYBIND11_TYPE_CASTER(Value, const_name("numpy.ndarray"));

    bool load(handle given, bool) {
        value = carom::python::ArrayForm<Value>::read(carom::python::toNumbers(given));
        return true;
    }
    static handle cast(const Value& given, return_value_policy, handle) {
        return carom::python::ArrayForm<Value>::write(given).release();
    }
};
