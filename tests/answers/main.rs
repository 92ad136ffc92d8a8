//! The library gives the right answers.

#[path = "../common/mod.rs"]
mod common;

mod auto;
mod brute_force;
mod callbacks;
mod curve_clusters;
mod curves;
mod datasets;
mod edge_cases;
mod effort;
mod frames;
mod golden;
mod hard_curves;
mod kernel_edge_cases;
mod kernel_methods;
mod kernels;
mod landmarks;
mod large_k;
mod metrics;
mod mixture;
mod narrow;
mod neighbors;
mod options;
mod properties;
mod radius;
mod real_data;
mod rounding;
mod rules;
mod rust_api;
mod sampling;
mod score;
mod search;
mod series;
mod serving;
mod single_precision;
mod sparse;
mod supplied_kernels;
mod sweep;
mod tables;
mod updating;
mod valley;
