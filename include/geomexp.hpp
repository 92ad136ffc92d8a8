// geomexp for C++17: owning handles, exceptions, vectors and lambdas over geomexp.h, which
// documents each call. A row is an observation, and labels and rows count from 0.
#ifndef GEOMEXP_HPP
#define GEOMEXP_HPP

#include "geomexp/clusterer.hpp"
#include "geomexp/functions.hpp"
#include "geomexp/metrics.hpp"

#endif
