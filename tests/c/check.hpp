// Assertions for the C++ tests.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <geomexp.hpp>

#include "check.h"

// The expression must throw a geomexp::Error with this status, and these words in its message.
#define THROWS(status, words, ...) check_throws([&] { (void)(__VA_ARGS__); }, status, words, __FILE__, __LINE__)
#define ALL_CLOSE(...) check_all_close(__VA_ARGS__, __FILE__, __LINE__)

template <class Body>
void check_throws(Body body, geomexp_status status, const char *words, const char *file, int line) {
    try {
        body();
    } catch (const geomexp::Error &error) {
        check_true(error.status() == status && strstr(error.what(), words), error.what(), file, line);
        return;
    }
    check_true(false, "it throws", file, line);
}

inline void check_all_close(geomexp::Values actual, geomexp::Values expected, const char *file, int line) {
    check_true(actual.size() == expected.size(), "the lengths agree", file, line);
    for (size_t i = 0; i < actual.size(); i++) check_close(actual[i], expected[i], file, line);
}

#endif
