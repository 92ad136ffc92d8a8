// Prints the same as main.c.
#include <geomexp.hpp>
#include <iostream>

int main() {
    const geomexp::Matrix x({0, 0, 0, 1, 6, 0, 6, 1}, 4, 2);
    std::cout << geomexp::version() << ' ' << geomexp::Clusterer::kmeans(2).fit(x).objective() << '\n';
}
