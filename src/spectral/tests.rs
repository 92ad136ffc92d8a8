//! The fast paths against plain ones.

use std::f64::consts::{PI, TAU};

use rand::RngExt;

use super::anchors::Anchors;
use super::eigen::Laplacian;
use super::graph::{Graph, Lists};
use super::index::Index;
use super::nearest::Neighbor;
use super::pieces::Pieces;
use super::{Request, valleys, walks};
use crate::data::sample::Sample;
use crate::exec::Team;
use crate::numeric::linalg::dense::{Definite, symmetric_eigen};
use crate::numeric::linalg::{Matrix, Rows, dot, squared_distance};
use crate::numeric::random::{Purpose, Random, stream};

fn random(seed: u64) -> Random {
    stream(seed, Purpose::Neighbors, 0)
}

fn by_sorting(row: &[f64], points: &Matrix) -> Vec<Neighbor> {
    let to = |i: usize| Neighbor { squared: squared_distance(row, points.row(i)), point: i as u32 };
    let mut all = Vec::from_iter((0..points.n).map(to));
    all.sort_by(|a, b| a.squared.total_cmp(&b.squared));
    all
}

#[test]
fn the_tree_and_the_scan_find_what_sorting_finds() {
    let random = &mut random(0);
    for (n, d, count) in [(1, 1, 1), (17, 1, 17), (300, 2, 21), (333, 3, 5), (140, 11, 9)] {
        // Small whole numbers, so that distances are exact and many tie.
        let mut draw = |n: usize, reach: i32| Matrix {
            values: (0..n * d).map(|_| random.random_range(-reach..reach).into()).collect(),
            n,
            d,
        };
        let (points, x) = (draw(n, 6), draw(70, 9));
        let sorted = |i: usize| by_sorting(x.row(i), &points)[..count].to_vec();
        for tree in [true, false] {
            let (index, mut found) = (Index::with_tree_if(tree, points.rows()).unwrap(), vec![]);
            index.search(x.rows(), count, |_, nearest| found.push(nearest.to_vec())).unwrap();
            assert_eq!(found, Vec::from_iter((0..x.n).map(sorted)), "{n} x {d}, tree {tree}");
        }
    }
}

fn graph_of(lists: impl Iterator<Item = Vec<(usize, f64)>>) -> Graph {
    let (mut edges, mut loops) = (Lists::default(), Vec::new());
    for list in lists {
        edges.push(list.into_iter().map(|(j, weight)| (j as u32, weight)));
        loops.push(0.0);
    }
    Graph::new(edges, loops)
}

fn assert_lowest(graph: &Graph, expected: &[f64]) {
    let (team, pieces) = (Team::new(1, None, None), Pieces::of(graph));
    let (laplacian, count) = (Laplacian::new(graph, &pieces), expected.len());
    let found = laplacian.lowest(count, count / 2, &mut random(1), team.caller()).unwrap().0;
    assert_eq!(found.len(), count);
    let close = found.iter().zip(expected).all(|(a, b)| (a / b - 1.0).abs() < 0.01);
    assert!(close, "{found:?} against {expected:?}");
}

#[test]
fn the_scan_loses_no_neighbour_to_single_precision() {
    let random = &mut random(4);
    // Two clumps, whose gap hides the distances within them from `f32`, and rows far beyond both.
    for (gap, unit, d) in [(0.0, 1.0, 40), (1e3, 1e-100, 9), (1e7, 1e100, 3), (1e30, 1.0, 17)] {
        let mut draw = |n: usize, places: &[f64]| {
            let value = |at: usize| unit * (places[at / d % places.len()] + random.random::<f64>());
            Matrix { values: (0..n * d).map(value).collect(), n, d }
        };
        let (points, x) = (draw(600, &[0.0, 0.0, gap]), draw(150, &[0.0, gap, -1e39, 1e5]));
        let index = Index::with_tree_if(false, points.rows()).unwrap();
        let compare = |i: usize, nearest: &[Neighbor]| {
            assert_eq!(nearest, &by_sorting(x.row(i), &points)[..7], "gap {gap}, row {i}");
        };
        index.search(x.rows(), 7, compare).unwrap();
    }
}

#[test]
fn a_long_path_has_its_tiny_eigenvalues() {
    let n = 20_000;
    let path = graph_of((0..n).map(|i| if i > 0 { vec![(i - 1, 1.0)] } else { vec![] }));
    assert_lowest(&path, &[1.0, 2.0, 3.0, 4.0].map(|j| 1.0 - (PI * j / (n - 1) as f64).cos()));
}

#[test]
fn two_equal_cycles_have_each_eigenvalue_four_times() {
    let n = 500;
    let cycles = graph_of((0..2 * n).map(|i| vec![(i / n * n + (i + 1) % n, 1.0)]));
    let value = |j: usize| 1.0 - (TAU * (1 + j / 4) as f64 / n as f64).cos();
    assert_lowest(&cycles, &Vec::from_iter((0..11).map(value)));
}

#[test]
fn uneven_graphs_have_the_eigenvalues_of_their_dense_matrices() {
    let random = &mut random(2);
    for n in (2..30).chain([60, 120]) {
        let mut edge = |i: usize| {
            (i - random.random_range(1..=i.min(4)), 1e-6_f64.powf(random.random::<f64>()))
        };
        let graph = graph_of((0..n).map(|i| (0..i.min(2)).map(|_| edge(i)).collect()));
        let entry = |i: usize, j: usize| {
            let between = graph.edges.list(i).iter().filter(|edge| edge.0 as usize == j);
            let weight: f64 = between.map(|edge| edge.1).sum();
            f64::from(u8::from(i == j)) - weight / (graph.degrees[i] * graph.degrees[j]).sqrt()
        };
        let lower = |at: usize| entry((at / n).max(at % n), (at / n).min(at % n));
        let dense = Vec::from_iter((0..n * n).map(lower));
        let rising = symmetric_eigen(Rows::new(&dense, n)).unwrap().0.into_iter().rev();
        assert_lowest(&graph, &Vec::from_iter(rising)[1..n.min(7)]);
    }
}

#[test]
fn a_sample_of_anchors_keeps_a_repeated_row_and_the_total_mass() {
    // 5,000 distinct rows, then 5,000 of one value.
    let values: Vec<f64> = (0..10_000).map(|i| f64::from(i.min(5000))).collect();
    let (x, team) = (Rows::new(&values, 1), Team::new(1, None, None));
    let anchors = Anchors::choose(x, &Sample::plain(x.n), 400, random(3), team.caller()).unwrap();
    assert_eq!(anchors.points.n, 400);
    assert_eq!((anchors.points.values[399], anchors.masses[399]), (5000.0, 5000.0));
    // Three standard errors, each 1 / sqrt(400).
    let others: f64 = anchors.masses[..399].iter().sum();
    assert!((others / 5000.0 - 1.0).abs() < 0.15, "{others}");
}

/// In 8 columns, of which the first holds each blob's place.
fn blobs(places: &[(f64, usize)]) -> Matrix {
    let (random, mut values) = (&mut random(3), Vec::new());
    for &(place, count) in places {
        for cell in 0..8 * count {
            let noise: f64 = (0..12).map(|_| random.random::<f64>() - 0.5).sum();
            values.push(noise + if cell % 8 == 0 { place } else { 0.0 });
        }
    }
    Matrix { n: values.len() / 8, d: 8, values }
}

#[test]
fn valleys_part_blobs_that_touch_and_never_one_blob() {
    let team = Team::new(1, None, None);
    let sizes = |places: &[(f64, usize)]| {
        let parts = valleys::parts(blobs(places).rows(), 0, team.caller()).unwrap();
        let mut sizes = Vec::from_iter(parts.iter().map(Vec::len));
        sizes.sort_unstable();
        sizes
    };
    assert_eq!(sizes(&[(0.0, 400)]), [400]);
    assert_eq!(sizes(&[(0.0, 30), (50.0, 8), (99.0, 12)]), [8, 12, 30]);
    // Five deviations apart, 0.6% of each lies nearer to the other.
    let touching = sizes(&[(0.0, 200), (5.0, 200), (10.0, 200)]);
    assert_eq!(touching.len(), 3);
    assert!(touching.iter().all(|size| size.abs_diff(200) <= 10), "{touching:?}");
}

#[test]
fn walks_give_the_cosines_of_the_laplacians_inverse() {
    let team = Team::new(1, None, None);
    for places in [&[(0.0, 40), (4.0, 30)][..], &[(0.0, 40), (50.0, 25), (99.0, 30)]] {
        let (points, worker) = (blobs(places), team.caller());
        let (n, index) = (points.n, Index::new(points.rows()).unwrap());
        let anchors = Anchors { masses: vec![1.0; n], points };
        // With a coordinate for every eigenvector.
        let request = Request { k: n - 5, n_neighbors: 0, n_anchors: 0, seed: 0, walks: true };
        let graph = walks::graph(&anchors, &index, Request { k: 2, ..request }, worker).unwrap();
        let found = walks::embedding(&graph, &anchors, request, worker).unwrap().coordinates;

        let (roots, total) = (
            Vec::from_iter(graph.degrees.iter().map(|own| own.sqrt())),
            graph.degrees.iter().sum::<f64>(),
        );
        let mut shifted = Matrix::identity(n).unwrap();
        (0..n).for_each(|i| shifted.row_mut(i)[i] += walks::ENDING);
        for i in 0..n {
            for &(j, weight) in graph.edges.list(i) {
                shifted.row_mut(i)[j as usize] -= weight / (roots[i] * roots[j as usize]);
                shifted.row_mut(j as usize)[i] = shifted.row(i)[j as usize];
            }
        }
        let mut inverse = Matrix::identity(n).unwrap();
        Definite::new(shifted).unwrap().solve(&mut inverse.values);
        let kernel =
            |i: usize, j: usize| inverse.row(i)[j] - roots[i] * roots[j] / total / walks::ENDING;
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let cosine = kernel(i, j) / (kernel(i, i) * kernel(j, j)).sqrt();
            assert!((dot(found.row(i), found.row(j)) - cosine).abs() < 1e-6, "{i} and {j}");
        }
    }
}
