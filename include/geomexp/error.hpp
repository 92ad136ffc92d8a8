// Statuses as exceptions, and the calls into C that throw them.
#ifndef GEOMEXP_ERROR_HPP
#define GEOMEXP_ERROR_HPP

#include <cstddef>
#include <exception>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "../geomexp.h"

namespace geomexp {

struct Cell {
    std::size_t row, column;
};

class Error : public std::runtime_error {
public:
    Error(geomexp_status status, const std::string &message, std::optional<Cell> cell = {})
        : std::runtime_error(message), status_(status), cell_(cell) {}

    // One of the GEOMEXP_ERROR_ codes.
    geomexp_status status() const noexcept { return status_; }
    // The cell of x at fault, if the error is about one.
    std::optional<Cell> cell() const noexcept { return cell_; }

private:
    geomexp_status status_;
    std::optional<Cell> cell_;
};

// Throws the Error for a status that a C function has just returned on this thread.
inline void check(geomexp_status status) {
    if (status == GEOMEXP_OK) return;
    Cell cell{};
    if (geomexp_last_error_cell(&cell.row, &cell.column)) throw Error(status, geomexp_last_error(), cell);
    throw Error(status, geomexp_last_error());
}

// This thread's latest failure, with rows, columns and clusters counted from 1.
inline std::string last_error_from_one() { return geomexp_last_error_from_one(); }

namespace detail {

// Callbacks run on the calling thread, so threads that share a handle never share this.
inline thread_local std::exception_ptr thrown_in_callback;

// Runs a callback's body. An exception waits here until Rust has returned.
template <class Body>
geomexp_status guard(Body body) noexcept {
    try {
        return body();
    } catch (...) {
        if (!thrown_in_callback) thrown_in_callback = std::current_exception();
        return GEOMEXP_ERROR_CALLBACK;
    }
}

template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
    // A callback may call the library in turn, and must leave the outer call's exception alone.
    std::exception_ptr outer = std::exchange(thrown_in_callback, nullptr);
    const geomexp_status status = function(arguments...);
    if (auto thrown = std::exchange(thrown_in_callback, outer)) std::rethrow_exception(thrown);
    check(status);
}

// The result of a function whose last argument is one output.
template <class T, class Function, class... Arguments>
T value(Function function, Arguments... arguments) {
    T out{};
    call(function, arguments..., &out);
    return out;
}

// The result of a function whose last arguments are a buffer and its length.
template <class T, class Function, class... Arguments>
std::vector<T> values(std::size_t count, Function function, Arguments... arguments) {
    std::vector<T> out(count);
    T unused{};
    call(function, arguments..., count ? out.data() : &unused, count);
    return out;
}

// The result of a function that reports the length that it needs, given a null buffer.
template <class T, class Function, class... Arguments>
std::vector<T> sized(Function function, Arguments... arguments) {
    std::vector<T> out(value<std::size_t>(function, arguments..., nullptr, std::size_t{0}));
    if (!out.empty()) value<std::size_t>(function, arguments..., out.data(), out.size());
    return out;
}

inline std::size_t product(std::size_t rows, std::size_t columns) {
    if (columns && rows > (std::numeric_limits<std::size_t>::max)() / sizeof(double) / columns)
        throw Error(GEOMEXP_ERROR_SHAPE,
                    std::to_string(rows) + " x " + std::to_string(columns) + " values overflow");
    return rows * columns;
}

// C takes some lengths on trust, so they are compared here.
inline void require_size(const char *what, std::size_t size, std::size_t expected) {
    if (size != expected)
        throw Error(GEOMEXP_ERROR_SHAPE, std::string(what) + " is " + std::to_string(size) +
                                             ", but must be " + std::to_string(expected));
}

inline const char *text(const std::string &string, geomexp_status status = GEOMEXP_ERROR_OPTION) {
    if (string.find('\0') != std::string::npos) throw Error(status, "a name or value holds a NUL character");
    return string.c_str();
}

} // namespace detail

} // namespace geomexp

#endif
