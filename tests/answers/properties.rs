//! What must hold on any data.

use crate::common::plain::{self, difference, dot};
use crate::common::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Copy, Debug)]
struct Problem {
    method: Method,
    n: usize,
    d: usize,
    k: usize,
    radius: f64,
    seed: u64,
}

fn problems(keep: fn(&Method) -> bool) -> impl Strategy<Value = Problem> {
    let methods = prop::sample::select(Vec::from_iter(Method::all().filter(keep)));
    (methods, 30..50usize, 1..10usize, 1..5usize, 0.05..0.95, 0..1000u64).prop_map(
        |(method, size, d, k, radius, seed)| Problem { method, n: size * k, d, k, radius, seed },
    )
}

fn any_problem() -> impl Strategy<Value = Problem> {
    problems(|_| true)
}

fn descending_problem() -> impl Strategy<Value = Problem> {
    problems(|method| method.loss != Loss::Published)
}

impl Problem {
    fn x(self) -> Matrix {
        tails(self.n, self.d, self.k, self.seed).x
    }

    fn random(self) -> Random {
        Random::new(self.seed + 1000)
    }

    fn weights(self) -> Vec<f64> {
        let mut random = self.random();
        (0..self.n).map(|_| 0.2 + random.exponential()).collect()
    }

    fn unstarted(self) -> Clusterer {
        let clusterer = self.method.linear(self.k).with("seed", self.seed as i64);
        if self.method.is_expectile() {
            clusterer.with("index_radius", self.radius)
        } else {
            clusterer
        }
    }

    /// From the first rows, to the limit of rounding.
    fn clusterer(self) -> Clusterer {
        self.unstarted().with_init_rows(0..self.k).with("tol", 0.0).with("rtol", 1e-14)
    }

    fn vectors(self, model: &Model, x: &Matrix) -> (Matrix, Matrix) {
        let convert = |vectors| self.method.in_coordinates(vectors, model, x);
        (convert(model.centers()), convert(model.indices()))
    }

    /// The model's losses for `rows`, from the definition.
    fn losses(self, model: &Model, x: &Matrix, rows: &Matrix) -> Matrix {
        let (centers, indices) = self.vectors(model, x);
        let factor = if self.method.is_expectile() { 1.0 } else { 2.0 };
        plain::expectile_losses(rows, &centers, &indices).map(|loss| factor * loss)
    }
}

#[track_caller]
fn assert_same_fit(model: &Model, reference: &Model, objective_factor: f64) {
    assert_eq!(model.labels(), reference.labels());
    assert_close(model.objective(), reference.objective() * objective_factor, 1e-8, "objective");
}

/// A product of reflections.
fn rotation(d: usize, random: &mut Random) -> Matrix {
    let reflection =
        |v: &[f64]| Matrix::from_fn(d, d, |i, j| f64::from(i == j) - 2.0 * v[i] * v[j] / dot(v, v));
    random.normals(2, d).rows().map(reflection).reduce(|a, b| a.times(&b)).unwrap()
}

/// The share of the summed loss that one more step of the centres and the indices could save.
fn possible_gain(problem: Problem, model: &Model, x: &Matrix, weights: &[f64]) -> f64 {
    let (centers, indices) = problem.vectors(model, x);
    let (labels, mut gain, mut total) = (model.labels(), 0.0, 0.0);
    for (cluster, (center, index)) in centers.rows().zip(indices.rows()).enumerate() {
        let (mut descent, mut skew, mut weight) = (vec![0.0; x.d], vec![0.0; x.d], 0.0);
        for i in (0..x.n).filter(|&i| labels[i] == cluster as i32) {
            let t = difference(x.row(i), center);
            let distance = dot(&t, &t).sqrt();
            let pull = if distance > 0.0 { 1.0 + dot(index, &t) / (2.0 * distance) } else { 0.0 };
            for j in 0..x.d {
                descent[j] += weights[i] * (pull * t[j] + distance * index[j] / 2.0);
                skew[j] += weights[i] * distance * t[j];
            }
            weight += weights[i];
            total += weights[i] * plain::expectile_loss(x.row(i), center, index);
        }
        gain += dot(&descent, &descent) / (2.0 * weight);
        gain += (model.index_radius() * dot(&skew, &skew).sqrt() + dot(index, &skew)).abs() / 2.0;
    }
    gain / total
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_objective_never_rises(problem in descending_problem()) {
        let (x, weights) = (problem.x(), problem.weights());
        let mut previous = f64::INFINITY;
        for cap in 1..30 {
            let model = problem.clusterer().with("max_iter", cap).fit_weighted(&x, &weights);
            prop_assert!(model.objective() <= previous * (1.0 + 1e-12), "rose at iteration {cap}");
            prop_assert!(model.n_iter() <= cap as usize);
            prop_assert!(model.converged() || model.n_iter() == cap as usize);
            previous = model.objective();
        }
    }

    #[test]
    fn a_converged_fit_is_stationary(problem in descending_problem()) {
        let (x, weights) = (problem.x(), problem.weights());
        for (clusterer, bound) in [(problem.unstarted(), 1e-7), (problem.clusterer(), 1e-12)] {
            let model = clusterer.fit_weighted(&x, &weights);
            prop_assert!(model.converged());
            let gain = possible_gain(problem, &model, &x, &weights);
            prop_assert!(gain < bound, "{gain:e} is left to gain, over {bound:e}");
        }
    }

    #[test]
    fn every_result_follows_from_the_centres_and_indices(problem in any_problem(), cap in 1..40i64) {
        let (x, weights, k) = (problem.x(), problem.weights(), problem.k);
        let model = problem.unstarted().with("n_init", 2).with("max_iter", cap).fit_weighted(&x, &weights);
        prop_assert_eq!((model.n_rows(), model.n_columns(), model.n_clusters()), (x.n, x.d, k));

        let losses = problem.losses(&model, &x, &x);
        let labels = plain::argmin(&losses);
        prop_assert_eq!(&model.labels(), &labels);
        prop_assert_eq!(&model.predict(&x), &labels);
        let own: Vec<_> = (0..x.n).map(|i| losses.row(i)[labels[i] as usize]).collect();
        assert_all_close(&model.row_losses(), &own, 1e-9, "row losses");

        let by_cluster = |value: &dyn Fn(usize) -> f64| -> Vec<f64> {
            (0..k).map(|c| (0..x.n).filter(|&i| labels[i] == c as i32).map(value).sum()).collect()
        };
        let sizes = Vec::from_iter(model.sizes().iter().map(|&size| size as f64));
        prop_assert_eq!(sizes, by_cluster(&|_| 1.0));
        assert_all_close(&model.cluster_weights(), &by_cluster(&|i| weights[i]), 1e-12, "weights");
        assert_all_close(&model.cluster_losses(), &by_cluster(&|i| weights[i] * own[i]), 1e-9, "losses");
        let divisor = if problem.method.is_expectile() { weights.iter().sum() } else { 1.0 };
        assert_close(model.objective(), dot(&weights, &own) / divisor, 1e-9, "objective");

        let fresh = problem.random().normals(37, x.d).map(|value| 5.0 * value);
        let losses = problem.losses(&model, &x, &fresh);
        assert_all_close(&model.losses(&fresh).values, &losses.values, 1e-9, "losses of new rows");
        prop_assert_eq!(model.predict(&fresh), plain::argmin(&losses));
    }

    #[test]
    fn radius_zero_is_kmeans(problem in problems(|method| method.loss == Loss::Expectile)) {
        let (x, weights) = (problem.x(), problem.weights());
        let kmeans = Method { loss: Loss::KMeans, ..problem.method };
        let fit = |clusterer: Clusterer| clusterer.with_init_rows(0..problem.k).fit_weighted(&x, &weights);
        let (model, reference) = (fit(problem.method.rbf(problem.k).with("index_radius", 0.0)), fit(kmeans.rbf(problem.k)));
        assert_same_fit(&model, &reference, 0.5 / weights.iter().sum::<f64>());
        assert_all_close(&model.centers().values, &reference.centers().values, 1e-7, "centres");
        prop_assert!(model.indices().values.iter().all(|&value| value == 0.0));
    }

    #[test]
    fn results_follow_shifts_rotations_and_rescaling(problem in any_problem(), power in -12..12) {
        let (x, scale, mut random) = (problem.x(), 10f64.powi(power), problem.random());
        let (turn, shift) = (rotation(x.d, &mut random), random.normals(1, x.d));
        let carry = |rows: &Matrix| {
            let turned = rows.times(&turn);
            Matrix::from_fn(rows.n, rows.d, |i, j| scale * (turned.row(i)[j] + 30.0 * shift.values[j]))
        };
        let moved = carry(&x);
        let (model, reference) = (problem.clusterer().fit(&moved), problem.clusterer().fit(&x));
        assert_same_fit(&model, &reference, scale * scale);
        let ((centers, indices), expected) = (problem.vectors(&model, &moved), problem.vectors(&reference, &x));
        assert_all_close(&centers.values, &carry(&expected.0).values, 1e-5, "centres");
        assert_all_close(&indices.values, &expected.1.times(&turn).values, 1e-4, "indices");
    }

    #[test]
    fn the_whole_search_is_free_of_units(problem in descending_problem(), power in -60..60) {
        let (x, scale) = (problem.x(), 4f64.powi(power));
        let model = problem.unstarted().fit(&x.map(|value| value * scale));
        assert_same_fit(&model, &problem.unstarted().fit(&x), scale * scale);
    }

    #[test]
    fn integer_weights_are_repeated_rows(problem in any_problem()) {
        let (x, mut random) = (problem.x(), problem.random());
        let counts: Vec<_> = (0..x.n).map(|i| if i < problem.k { 1 } else { random.below(4) }).collect();
        let rows: Vec<_> = (0..x.n).flat_map(|i| vec![i; counts[i]]).collect();
        let weights: Vec<_> = counts.iter().map(|&count| count as f64).collect();
        let weighted = problem.clusterer().fit_weighted(&x, &weights);
        let repeated = problem.clusterer().fit(&x.select(rows));
        prop_assert_eq!(weighted.labels(), repeated.predict(&x));
        assert_close(weighted.objective(), repeated.objective(), 1e-8, "objective");
        assert_all_close(&weighted.losses(&x).values, &repeated.losses(&x).values, 1e-5, "losses");
    }

    #[test]
    fn weights_have_no_unit(problem in any_problem(), power in -100..100) {
        let (x, weights, scale) = (problem.x(), problem.weights(), 10f64.powi(power));
        let scaled: Vec<_> = weights.iter().map(|weight| weight * scale).collect();
        let factor = if problem.method.is_expectile() { 1.0 } else { scale };
        let fit = |weights| problem.clusterer().fit_weighted(&x, weights);
        assert_same_fit(&fit(&scaled), &fit(&weights), factor);
    }

    #[test]
    fn a_geometry_is_a_linear_map_of_the_rows(problem in any_problem(), rank in 0..12usize) {
        let (x, mut random) = (problem.x(), problem.random());
        let (map, clusterer) = if rank == 0 {
            let weights = Matrix::from_fn(1, x.d, |_, _| 0.01 + random.exponential());
            let map = Matrix::from_fn(x.d, x.d, |i, j| f64::from(i == j) * weights.values[j].sqrt());
            (map, problem.clusterer().with("geometry_weights", &weights))
        } else {
            // Singular when the rank is under d.
            let map = random.normals(x.d, rank);
            let gram = map.times(&map.transposed());
            (map, problem.clusterer().with("geometry_gram", &gram))
        };
        let mapped = x.times(&map);
        let (model, reference) = (clusterer.fit(&x), problem.clusterer().fit(&mapped));
        assert_same_fit(&model, &reference, 1.0);
        let ((centers, indices), expected) = (problem.vectors(&model, &x), problem.vectors(&reference, &mapped));
        assert_all_close(&centers.times(&map).values, &expected.0.values, 1e-5, "centres");
        assert_all_close(&indices.times(&map).values, &expected.1.values, 1e-4, "indices");
        let fresh = random.normals(20, x.d);
        assert_all_close(&model.losses(&fresh).values, &reference.losses(&fresh.times(&map)).values, 1e-4, "losses");
    }

    #[test]
    fn the_linear_kernel_gives_the_coordinate_fit(problem in problems(|method| method.has_kernel())) {
        let (x, weights) = (problem.x(), problem.weights());
        let plain = Problem { method: Method { engine: Engine::Coordinates, ..problem.method }, ..problem };
        let model = problem.clusterer().fit_weighted(&x, &weights);
        let reference = plain.clusterer().fit_weighted(&x, &weights);
        assert_same_fit(&model, &reference, 1.0);
        assert_all_close(&problem.vectors(&model, &x).0.values, &reference.centers().values, 1e-5, "centres");
    }

    #[test]
    fn in_one_dimension_the_centre_is_the_classical_expectile(index in -0.98..0.98f64, seed in 0..1000u64) {
        let (x, level) = (tails(50, 1, 2, seed).x, (1.0 + index) / 2.0);
        let excess = |at: f64| x.values.iter().map(|&v| (v - at) * if v > at { level } else { 1.0 - level }).sum::<f64>();
        let halve = |(low, high): (f64, f64), _| {
            let middle = (low + high) / 2.0;
            if excess(middle) > 0.0 { (middle, high) } else { (low, middle) }
        };
        let (expectile, _) = (0..100).fold((-1e3, 1e3), halve);
        let clusterer = Clusterer::expectile(1).with("index_radius", index.abs()).with("rtol", 0.0);
        let model = clusterer.with("index_directions", &Matrix::column(&[index])).fit(&x);
        prop_assert!((model.centers().values[0] - expectile).abs() < 1e-5);
    }
}
