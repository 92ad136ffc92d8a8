// The rows that a call works on, with whatever else is known of them.
#ifndef GEOMEXP_DATASET_HPP
#define GEOMEXP_DATASET_HPP

#include <map>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "sparse.hpp"

namespace geomexp {

// A half-precision number (IEEE 754 binary16), by its bits.
enum class Half : std::uint16_t {};

namespace detail {

inline std::vector<const char *> texts(const std::vector<std::string> &names) {
    std::vector<const char *> out;
    for (const std::string &name : names) out.push_back(text(name, GEOMEXP_ERROR_ARGUMENT));
    return out;
}

// The texts of a function that ends each with a zero byte.
template <class Function, class... Arguments>
std::vector<std::string> list_texts(Function function, Arguments... arguments) {
    const std::vector<char> bytes = sized<char>(function, arguments...);
    std::vector<std::string> out;
    for (std::size_t at = 0; at < bytes.size(); at += out.back().size() + 1) out.emplace_back(&bytes[at]);
    return out;
}

template <class T, class X>
inline constexpr bool has_cells = std::is_constructible_v<MatrixSpan<const T>, X, std::size_t, std::size_t>;

// Floats, halves and bytes stay as they are, and all else is read as doubles.
template <class X>
using RowsFrom = MatrixSpan<const std::conditional_t<
    has_cells<float, X>, float,
    std::conditional_t<has_cells<std::uint8_t, X>, std::uint8_t,
                       std::conditional_t<has_cells<std::int8_t, X>, std::int8_t,
                                          std::conditional_t<has_cells<Half, X>, Half, double>>>>>;

inline const char *element_name(const double *) { return "f64"; }
inline const char *element_name(const float *) { return "f32"; }
inline const char *element_name(const Half *) { return "f16"; }
inline const char *element_name(const std::uint8_t *) { return "u8"; }
inline const char *element_name(const std::int8_t *) { return "i8"; }

} // namespace detail

// For each of `wanted`, its position among `names`.
inline std::vector<std::size_t> match_columns(const std::vector<std::string> &wanted, const std::vector<std::string> &names) {
    return detail::values<std::size_t>(wanted.size(), geomexp_match_columns, detail::texts(wanted).data(),
                                       wanted.size(), detail::texts(names).data(), names.size(), "the table");
}

// Whatever makes Rows or FloatRows makes one of these, and is borrowed or kept as they would. So do
// arrays of std::uint8_t, std::int8_t and Half.
class Dataset {
public:
    template <class X, class = std::enable_if_t<std::is_convertible_v<X, Rows> || std::is_convertible_v<X, FloatRows>>>
    Dataset(X &&x) {
        const std::conditional_t<std::is_convertible_v<X, FloatRows>, FloatRows, detail::RowsFrom<X>> rows =
            std::forward<X>(x);
        keep(rows);
    }
    template <class X, class View = detail::RowsFrom<X>,
              class = std::enable_if_t<std::is_constructible_v<View, X, std::size_t, std::size_t>>>
    Dataset(X &&x, std::size_t rows, std::size_t columns) {
        keep(View(std::forward<X>(x), rows, columns));
    }
    // A sparse matrix or expression of Eigen's. A compressed row-major variable is read in place.
    template <class X, std::enable_if_t<detail::has<X, detail::member::sparse>, int> = 0>
    Dataset(X &&x) : Dataset(detail::from_eigen(std::forward<X>(x)), 0) {}
    // Compressed sparse rows, as for geomexp_data_new_sparse: rows + 1 offsets into `count` indices and values.
    // They are borrowed.
    template <class Index, class T>
    static Dataset sparse_rows(std::size_t rows, std::size_t columns, const Index *offsets, const Index *indices,
                               const T *values, std::size_t count) {
        return Dataset(detail::compressed(offsets, indices, values, count, {rows, columns}, true), 0);
    }
    // Columns that lie apart, as in a data frame.
    static Dataset from_columns(std::vector<Values> columns) {
        Dataset data(nullptr, columns.empty() ? 0 : columns[0].size(), columns.size(), 0);
        for (const Values &column : columns) detail::require_size("a column's length", column.size(), data.rows_);
        data.apart_ = std::move(columns);
        return data;
    }

    // Each of these gives a new view. A fit keeps the names, and a model with names picks its columns by them.
    Dataset column_names(std::vector<std::string> names) const {
        detail::require_size("the count of names", names.size(), columns_);
        Dataset data = *this;
        data.names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
        return data;
    }
    // Says what a column holds, in the words of geomexp_data_set_column_type. Given `levels`, a cell is a position
    // among them, from 0, or -1 for a hole. A model matches them by name.
    Dataset column_type(std::size_t column, std::string type, std::vector<std::string> levels = {}) const {
        Dataset data = *this;
        data.types_[column] = std::make_shared<const Declared>(Declared{std::move(type), std::move(levels)});
        return data;
    }
    Dataset weights(const Values &values) const { return with(&Dataset::weights_, values); }
    // For a precomputed kernel, each new row's value with itself.
    Dataset diagonal(const Values &values) const { return with(&Dataset::diagonal_, values); }

    std::size_t rows() const noexcept { return rows_; }
    std::size_t columns() const noexcept { return columns_; }

    // A view for C, which must not outlive this.
    std::shared_ptr<const geomexp_data> handle() const {
        const std::shared_ptr<geomexp_data> view(bare_view(), geomexp_data_free);
        for (std::size_t j = 0; j < apart_.size(); j++)
            check(geomexp_data_set_column(view.get(), j, apart_[j].data(), "f64"));
        if (names_) check(geomexp_data_set_column_names(view.get(), detail::texts(*names_).data(), columns_));
        for (const auto &[column, own] : types_) {
            const auto levels = detail::texts(own->levels);
            check(geomexp_data_set_column_type(view.get(), column, detail::text(own->type, GEOMEXP_ERROR_ARGUMENT),
                                               levels.empty() ? nullptr : levels.data(), levels.size()));
        }
        attach(view.get(), "weights", weights_);
        attach(view.get(), "diagonal", diagonal_);
        return view;
    }

private:
    struct Declared {
        std::string type;
        std::vector<std::string> levels;
    };

    Dataset(std::nullptr_t, std::size_t rows, std::size_t columns, int) : rows_(rows), columns_(columns) {}

    Dataset(detail::Compressed arrays, int) : rows_(arrays.rows), columns_(arrays.columns), sparse_(std::move(arrays)) {}

    geomexp_data *bare_view() const {
        if (!sparse_)
            return detail::value<geomexp_data *>(geomexp_data_new, values_, element_, rows_, columns_, columns_, std::size_t{1});
        const detail::Compressed &x = *sparse_;
        return detail::value<geomexp_data *>(geomexp_data_new_sparse, x.values, x.element, x.indices, x.offsets,
                                             x.index_type, x.count, rows_, columns_, x.layout, 0);
    }
    template <class T>
    void keep(const MatrixSpan<const T> &x) {
        owner_ = std::make_shared<MatrixSpan<const T>>(x);
        values_ = x.data();
        element_ = detail::element_name(x.data());
        rows_ = x.rows();
        columns_ = x.columns();
    }
    Dataset with(std::optional<Values> Dataset::*array, const Values &values) const {
        Dataset data = *this;
        data.*array = values;
        return data;
    }
    static void attach(geomexp_data *view, const char *name, const std::optional<Values> &values) {
        // C would take an empty list's null pointer for no list.
        static const double none = 0;
        if (values) check(geomexp_data_set_array(view, name, values->size() ? values->data() : &none, "f64", values->size()));
    }

    std::shared_ptr<const void> owner_;
    const void *values_ = nullptr;
    const char *element_ = "f64";
    std::size_t rows_ = 0, columns_ = 0;
    std::optional<detail::Compressed> sparse_;
    std::vector<Values> apart_;
    std::shared_ptr<const std::vector<std::string>> names_;
    std::map<std::size_t, std::shared_ptr<const Declared>> types_;
    std::optional<Values> weights_, diagonal_;
};

} // namespace geomexp

#endif
