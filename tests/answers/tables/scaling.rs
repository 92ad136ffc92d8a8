//! `scale`, and the description of clusters in the caller's units.

use geomexp::ndarray::{Axis, array, concatenate, s};
use geomexp::{Kernel, Scale};

use super::*;

const SCALES: [Scale; 3] = [Scale::Standard, Scale::Robust, Scale::Power];

fn scaled(scale: Scale, x: &Table) -> Table {
    fit(Params::kmeans(2).scale(scale), x).transform(x).unwrap()
}

#[test]
fn scalings_match_scikit_learn() {
    // The first and the last row, from StandardScaler, RobustScaler, and PowerTransformer after the first.
    #[rustfmt::skip]
    let expected = [
        [1.113289890286, -0.87062677295, 1.320679771598, 0.978186526805, 1.288809561836, 1.241773628332],
        [0.497821300831, -0.273674744005, 0.760532293742, 0.428897620653, 1.25026671613, 0.704487447056],
        [1.131151544699, -1.118009839588, 1.614712556185, 0.981585138829, 1.32645689122, 1.484179913002],
    ];
    for (scale, expected) in SCALES.into_iter().zip(expected) {
        let ends = scaled(scale, &skewed()).select(Axis(0), &[0, 39]);
        let tolerance = if scale == Scale::Power { 1e-7 } else { 1e-11 };
        assert_all_close(&flat(&ends), &expected, tolerance, &format!("{scale:?}"));
    }
    let powers = values(&fit(Params::kmeans(2).scale(Scale::Power), &skewed()), "scale_powers");
    assert_all_close(&powers, &[1.13950572, -0.22894718, 1.55847696], 1e-7, "powers");
}

#[test]
fn quartiles_of_many_rows_are_those_of_sorting() {
    let mut random = Random::new(0);
    let x = Table::from_shape_fn((20_002, 2), |(_, j)| {
        [random.normal().powi(9), random.below(50) as f64][j]
    });
    let model = fit(Params::kmeans(1).scale(Scale::Robust), &x);
    for (j, column) in x.columns().into_iter().enumerate() {
        let sorted = crate::common::sorted(&column.to_vec());
        let between = |at: usize, part: f64| sorted[at] + part * (sorted[at + 1] - sorted[at]);
        let range = between(15_000, 0.75) - between(5_000, 0.25);
        assert_close(values(&model, "scale_centers")[j], between(10_000, 0.5), 1e-12, "median");
        assert_close(values(&model, "scale_spreads")[j], range, 1e-12, "range");
    }
}

#[test]
fn units_and_constant_columns_change_nothing() {
    let x = tails(200, 3, 3, 0).0;
    let (units, origins) = (array![1e-9, 1.0, 1e9], array![0.0, -500.0, 3e9]);
    let constant = Table::from_elem((200, 1), 0.1);
    let other = concatenate![Axis(1), &x * &units + &origins, constant];
    for scale in SCALES {
        let [plain, model] = [&x, &other].map(|x| fit(Params::expectile(3).scale(scale), x));
        assert_eq!(model.labels(), plain.labels());
        let centers = model.centers().unwrap();
        let back = (&centers.slice(s![.., ..3]) - &origins) / &units;
        assert_all_close(&flat(&back), &flat(&plain.centers().unwrap()), 1e-6, "centres");
        assert_eq!(centers.column(3), array![0.1, 0.1, 0.1]);
        let mut new = other.clone();
        new.column_mut(3).fill(1e6);
        assert_eq!(model.predict(&new).unwrap(), model.labels());
    }
}

#[test]
fn centres_and_indices_go_back_in_as_they_came_out() {
    let x = skewed();
    for scale in SCALES {
        let first = fit(Params::expectile(3).scale(scale), &x);
        let (centers, indices) = (first.centers().unwrap(), first.indices().unwrap());
        let start = Params::expectile(3).init_centers(centers.view()).init_indices(indices.view());
        let again = fit(start.scale(scale).max_iter(1), &x);
        assert_close(again.objective(), first.objective(), 1e-7, "objective");
    }
    let model = fit(Params::kmeans(3).scale(Scale::Standard), &x);
    assert_all_close(&values(&model, "centers"), &values(&model, "cluster_means"), 1e-12, "means");
}

#[test]
fn a_robust_spread_survives_ties_and_a_wild_value() {
    let mut x = Table::zeros((100, 1));
    x.slice_mut(s![..5, 0]).assign(&array![2.0, 3.0, -4.0, 5.0, 1e12]);
    let model = fit(Params::kmeans(2).scale(Scale::Robust), &x);
    assert_eq!(
        (values(&model, "scale_centers"), values(&model, "scale_spreads")),
        (vec![0.0], vec![4.0])
    );
}

#[test]
fn a_power_keeps_rare_and_far_values_finite() {
    let mut x = Table::zeros((5000, 2));
    (x[[0, 0]], x[[1, 1]]) = (1.0, -1.0);
    let model = fit(Params::expectile(3).scale(Scale::Power), &x);
    assert_eq!(crate::common::sorted(&values(&model, "sizes")), [1.0, 1.0, 4998.0]);
    assert!(model.centers().unwrap().iter().all(|value| value.is_finite()));
    assert!(model.predict(&array![[-1e100, 1e100], [1e100, -1e100]]).is_ok());
}

#[test]
fn a_column_too_small_to_square_is_named() {
    let x = skewed() * array![1.0, 1e-200, 1.0];
    let outcome = Params::kmeans(2).scale(Scale::Standard).check().unwrap().fit(&x);
    assert_fails(outcome, ErrorKind::Numeric, "column 1 of x");
}

#[test]
fn every_method_reports_means_and_standard_deviations() {
    let (x, weights) = (tails(700, 5, 3, 0).0 + 1e6, whole_weights(700));
    let rbf = Kernel::rbf(None).unwrap();
    for params in [
        Params::kmeans(3),
        Params::expectile(3).scale(Scale::Power).n_components(2),
        Params::kernel_kmeans(3, &rbf).n_init(1),
        Params::kernel_expectile(3, &rbf).n_landmarks(16).n_init(1),
        Params::mixture(3),
    ] {
        let model = fit_weighted(params, &x, &weights);
        let [means, sds] = plain_moments(&x, model.labels(), 3, &weights);
        assert_all_close(&values(&model, "cluster_means"), &means, 1e-13, "means");
        assert_all_close(&values(&model, "cluster_sds"), &sds, 1e-9, "standard deviations");
    }
}

#[test]
fn only_an_unscaled_fit_names_a_dominant_column() {
    let x = skewed().select(Axis(1), &[1, 2, 0]);
    let (model, variances) = (fit(Params::kmeans(2), &x), x.var_axis(Axis(0), 0.0));
    assert_eq!(values(&model, "dominant_column"), [2.0]);
    assert_close(
        values(&model, "dominant_share")[0],
        variances[2] / variances.sum(),
        1e-12,
        "share",
    );
    for quiet in [
        fit(Params::kmeans(2).scale(Scale::Standard), &x),
        fit(Params::kmeans(2), &scaled(Scale::Standard, &x)),
        fit(Params::kmeans(2), &(&x * &array![0.0, 0.0, 1.0])),
    ] {
        assert!(!quiet.result_names().any(|name| name == "dominant_column"));
    }
}
