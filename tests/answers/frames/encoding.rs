//! Categories in the methods that measure distances.

use geomexp::ndarray::array;

use super::*;
use crate::common::{assert_all_close, assert_close};

/// As the manual gives it.
fn by_hand(x: &Array2<f64>) -> Array2<f64> {
    let standard =
        |i: usize, j: usize| (x[[i, j]] - x.column(j).mean().unwrap()) / x.column(j).std(0.0);
    Array2::from_shape_fn((x.nrows(), 11), |(i, at)| match at {
        0 => standard(i, 0),
        1..4 => (x[[i, 1]] == (at - 1) as f64).into(),
        4..8 => (x[[i, 2]] == (at - 4) as f64).into(),
        8 => standard(i, 3),
        9 => 2_f64.sqrt() * x[[i, 4]],
        _ => standard(i, 5),
    })
}

#[test]
fn a_frame_is_clustered_as_its_encoding_is() {
    let x = cells(200, 0);
    let (encoded, kernel) = (by_hand(&x), Kernel::rbf(Some(0.1)).unwrap());
    for params in [Params::kmeans(3), Params::expectile(3), Params::kernel_kmeans(3, &kernel)] {
        let params = params.init_rows(&[0, 1, 2]);
        let (model, plain) =
            (fit(params.clone(), &customers(&x)), fit(params, &Dataset::new(&encoded)));
        let seen = model.transform(&x).unwrap();
        assert_all_close(seen.as_slice().unwrap(), encoded.as_slice().unwrap(), 1e-12, "encoding");
        assert_eq!(model.labels(), plain.labels());
        assert_close(model.objective(), plain.objective(), 1e-6, "objective");
    }
}

#[test]
fn a_centre_has_the_commonest_level_and_codes_have_no_mean() {
    let x = array![[0.0], [2.0], [2.0], [1.0], [2.0]];
    let model = fit(Params::kmeans(1), &Dataset::new(&x).levels(0, Unordered, PLANS));
    assert_eq!(model.centers().unwrap(), array![[2.0]]);
    assert_eq!(values(&model, "level_shares"), [0.2, 0.2, 0.6]);
    assert!(values(&model, "cluster_means")[0].is_nan());
    // Gini's impurity for each row.
    assert_close(model.objective(), 5.0 * (1.0 - 0.44), 1e-12, "objective");
}

#[test]
fn a_columns_weight_reaches_all_its_indicators() {
    let x = cells(200, 1);
    let weights = array![1e-6, 1e-6, 1.0, 1e-6, 1e-6, 1e-6];
    let model = fit(Params::kmeans(4).geometry_weights(weights.view()), &customers(&x));
    let towns = Vec::from_iter(x.column(2).iter().map(|&town| town as i32));
    assert_eq!(adjusted_rand_index(model.labels(), &towns).unwrap(), 1.0);
}

#[test]
fn many_levels_take_few_coordinates() {
    let x = Array2::from_shape_fn((9000, 2), |(i, j)| [(i % 3000) as f64, (i % 2) as f64 * 9.0][j]);
    let data = Dataset::new(&x).column_type(0, Unordered);
    // Indicators for all the levels would take 216 MB.
    for params in [Params::kmeans(2), Params::mixture(2)] {
        let model = fit(params.max_memory(32 << 20).n_threads(1), &data);
        assert!(alternates(model.labels()));
        assert!(model.transform(&x).unwrap().ncols() <= 33);
    }
}

#[test]
fn times_are_scaled_but_flags_beside_numbers_stay_numbers() {
    let x = Array2::from_shape_fn((40, 2), |(i, j)| [86_400.0 * (i / 2) as f64, (i % 2) as f64][j]);
    let dated = fit(Params::kmeans(2), &Dataset::new(&x).column_type(0, Date));
    assert!(alternates(dated.labels()));
    let flagged = fit(Params::kmeans(2), &Dataset::new(&x).column_type(1, Binary));
    assert_eq!(
        flagged.centers().unwrap(),
        fit(Params::kmeans(2), &Dataset::new(&x)).centers().unwrap()
    );
}
