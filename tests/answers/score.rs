//! The score of a model on rows that it has not seen.

use geomexp::ndarray::{Array1, Array2, Axis, array, s};
use geomexp::{Dataset, IntoDataset, Kernel, Model, Params};

use crate::common::{Random, assert_close};

const RADII: [f64; 3] = [0.0, 0.9, 0.99];

/// Three groups far apart, each drawn from the density `exp(-loss)` of this radius.
fn groups(d: usize, radius: f64, seed: u64) -> Array2<f64> {
    let (mut random, mut x) = (Random::new(seed), Array2::zeros((450, d)));
    for (i, mut row) in x.rows_mut().into_iter().enumerate() {
        // A direction is as likely as the room along it.
        let stretch = loop {
            row.mapv_inplace(|_| random.normal());
            let steepness = 1.0 + radius * row[0] / row.dot(&row).sqrt();
            if random.exponential() > d as f64 / 2.0 * (steepness / (1.0 - radius)).ln() {
                break steepness.sqrt().recip();
            }
        };
        row.mapv_inplace(|value| stretch * value + 40.0 * (i % 3) as f64);
    }
    x
}

fn best_radius(new: impl Fn() -> Params, x: &Array2<f64>) -> f64 {
    let score = |radius: f64| {
        let clusterer = new().index_radius(radius).n_init(2).n_refine(0).check().unwrap();
        clusterer.fit(x.slice(s![..240, ..])).unwrap().score(x.slice(s![240.., ..])).unwrap()
    };
    RADII
        .map(|radius| (score(radius), radius))
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap()
        .1
}

#[test]
fn the_score_prefers_the_radius_that_the_rows_were_drawn_with() {
    let kernels = [Kernel::linear(), Kernel::polynomial(1, 0.0).unwrap()];
    for d in [2, 6] {
        // Columns that only repeat others add no dimension.
        let repeated =
            |x: Array2<f64>| x.select(Axis(1), &Vec::from_iter((0..20 * d).map(|j| j % d)));
        for radius in [0.0, 0.9] {
            let x = groups(d, radius, d as u64);
            let mut found = vec![best_radius(|| Params::expectile(3), &x)];
            found.push(best_radius(|| Params::expectile(3), &repeated(x.clone())));
            found.extend(
                kernels
                    .iter()
                    .map(|kernel| best_radius(|| Params::kernel_expectile(3, kernel), &x)),
            );
            assert_eq!(found, [radius; 4], "in {d} dimensions");
        }
    }
}

#[test]
fn on_a_line_the_score_is_that_of_the_interval_of_equal_losses() {
    // With an index of 0.6, the loss is at most 1 / 2 on an interval from -1 / sqrt(0.4) to 1 / sqrt(1.6).
    let stretch = (0.4_f64.sqrt().recip() + 1.6_f64.sqrt().recip()) / 2.0;
    let model = Model::from_centers(&array![[0.0]], Some(array![[0.6]].view()), None).unwrap();
    let mean_loss = (0.4 + 4.0 * 1.6) / 4.0;
    assert_close(
        model.score(&array![[-1.0], [2.0]]).unwrap(),
        -mean_loss * stretch * stretch,
        1e-12,
        "score",
    );
}

#[test]
fn without_a_lean_the_score_is_minus_the_objective() {
    let (x, weights) = (groups(3, 0.5, 1), Array1::from_iter((0..450).map(|i| f64::from(i % 4))));
    for params in [Params::kmeans(3), Params::expectile(3).index_radius(0.0), Params::mixture(3)] {
        let model = params.check().unwrap().fit_weighted(&x, &weights).unwrap();
        let score = model.score((&x).into_dataset().weights(weights.view())).unwrap();
        assert_close(score, -model.objective(), 1e-9, "score");
    }
}

#[test]
fn a_weight_counts_as_repeated_rows_and_a_precomputed_kernel_scores_as_its_rows() {
    let x = groups(2, 0.5, 2).slice_move(s![..60, ..]);
    let weights = Array1::from_iter((0..60).map(|i| f64::from(i % 4)));
    let repeated = x.select(Axis(0), &Vec::from_iter((0..60).flat_map(|i| vec![i; i % 4])));
    let model = Params::expectile(3).init_rows(&[0, 1, 2]).check().unwrap().fit(&x).unwrap();
    let weighted: Dataset = (&x).into_dataset().weights(weights.view());
    assert_close(model.score(weighted).unwrap(), model.score(&repeated).unwrap(), 1e-12, "weights");

    let gram = x.dot(&x.t());
    let clusterer =
        Params::kernel_expectile(3, &Kernel::precomputed()).init_rows(&[0, 1, 2]).check().unwrap();
    let score =
        clusterer.fit(&gram).unwrap().score((&gram).into_dataset().diagonal(gram.diag())).unwrap();
    // The dimension is only estimated there.
    assert_close(score, model.score(&x).unwrap(), 0.1, "precomputed");
}
