//! The default call on tables whose answer anyone can see, and what it says that it chose.

use geomexp::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use geomexp::{Columns, Measures, Model, Params, Scale, Scatter, suggested_k};

use super::{array, blobs, fit, log_densities, number, values};
use crate::common::plain::adjusted_rand_index;
use crate::common::{Random, assert_all_close};

type Table = (Array2<f64>, Vec<i32>);

fn three(size: usize, random: &mut Random) -> Table {
    blobs(&array![[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]], &[size; 3], random)
}

fn beside((x, truth): Table, d: usize, mut cell: impl FnMut() -> f64) -> Table {
    (concatenate![Axis(1), x, Array2::from_shape_simple_fn((x.nrows(), d), &mut cell)], truth)
}

/// With k known, and with k chosen. Returns the first.
#[track_caller]
fn assert_found((x, truth): &Table) -> Model {
    let k = 1 + *truth.iter().max().unwrap() as usize;
    let [known, chosen] =
        [Params::mixture(k), Params::mixture(k + 3).k_min(1)].map(|own| fit(own, x));
    assert_eq!(chosen.n_clusters(), k);
    for model in [&known, &chosen] {
        assert!(adjusted_rand_index(model.labels(), truth) > 0.995);
    }
    known
}

#[test]
fn the_distance_between_clusters_changes_neither_labels_nor_spreads() {
    let in_a_row = Array2::from_shape_fn((10, 2), |(j, c)| (10 * j * (1 - c)) as f64);
    let near_and_far = array![[0.0, 0.0], [10.0, 0.0], [100.0, 0.0]];
    for centers in [near_and_far, array![[0.0, 0.0], [0.0, 100.0], [1e6, 0.0]], in_a_row] {
        let model =
            assert_found(&blobs(&centers, &vec![200; centers.nrows()], &mut Random::new(0)));
        let scatters = array(&model, "scatters");
        for (j, c) in (0..centers.nrows()).flat_map(|j| [(j, 0), (j, 1)]) {
            assert!((scatters[[j, c, c]].sqrt() - 1.0).abs() < 0.15, "{scatters}");
        }
    }
}

#[test]
fn noise_columns_are_left_out_however_many() {
    for (seed, d) in [(0, 30), (1, 300)] {
        let random = &mut Random::new(seed);
        let model = assert_found(&beside(three(200, random), d, || random.normal()));
        assert_eq!(values(&model, "telling_columns"), [vec![1.0; 2], vec![0.0; d]].concat());
    }
}

#[test]
fn a_few_columns_in_which_clusters_overlap_are_found_among_hundreds() {
    let random = &mut Random::new(2);
    let centers = array![[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [4.0, 4.0]];
    let (x, truth) = beside(blobs(&centers, &[200; 4], random), 200, || random.normal());
    // The true centres get 0.88.
    assert!(adjusted_rand_index(fit(Params::mixture(4), &x).labels(), &truth) > 0.8);
}

#[test]
fn indicators_are_one_category_in_any_order_and_make_no_clusters() {
    let random = &mut Random::new(3);
    let (x, truth) = beside(three(200, random), 1, || random.below(2) as f64);
    let mut block = Array2::zeros((600, 4));
    block.rows_mut().into_iter().for_each(|mut row| row[random.below(4)] = 1.0);
    let x = concatenate![Axis(1), x, block];
    let model = assert_found(&(x.clone(), truth.clone()));
    assert_eq!(values(&model, "category_columns"), [0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    // The coin and the block cost what their entropies are.
    let alone = number(&fit(Params::mixture(3), &x.slice(s![.., ..2]).to_owned()), "objective");
    assert!((model.objective() - alone - 8_f64.ln()).abs() < 0.02);
    let shuffled = assert_found(&(x.select(Axis(1), &[4, 0, 6, 2, 3, 1, 5]), truth));
    assert!((shuffled.objective() - model.objective()).abs() < 1e-6);
}

#[test]
fn binary_columns_that_carry_the_clusters_are_used() {
    let (random, truth) = (&mut Random::new(4), Vec::from_iter((0..400).map(|row| row % 2)));
    let flag = |(row, c): (usize, usize)| {
        f64::from(u8::from(((row + c) % 2 == 0) != (random.uniform() < 0.05)))
    };
    let flags = Array2::from_shape_fn((400, 12), flag);
    let model = assert_found(&beside((flags, truth), 2, || random.normal()));
    assert_eq!(values(&model, "telling_columns"), [vec![1.0; 12], vec![0.0; 2]].concat());
}

#[test]
fn a_group_of_zeros_hides_no_other() {
    let centers = array![[0.0, 0.0], [100.0, 0.0], [110.0, 0.0]];
    let (mut x, truth) = blobs(&centers, &[200; 3], &mut Random::new(5));
    x.slice_mut(s![..200, 0]).fill(0.0);
    assert_found(&(x, truth));
}

#[test]
fn forty_rows_far_from_twenty_thousand_are_a_cluster() {
    assert_found(&blobs(&array![[0.0, 0.0], [60.0, 0.0]], &[20_000, 40], &mut Random::new(6)));
}

#[test]
fn a_clump_of_outliers_takes_no_cluster_from_two_that_overlap() {
    let centers = array![[0.0, 0.0, 0.0], [2.0, 2.0, 2.0], [20.0, 0.0, -20.0]];
    let (x, truth) = blobs(&centers, &[3000, 3000, 10], &mut Random::new(6));
    let labels = fit(Params::mixture(2), &x).labels()[..6000].to_vec();
    // The true centres get 0.84.
    assert!(adjusted_rand_index(&labels, &truth[..6000]) > 0.8);
}

#[test]
fn a_thin_gap_between_long_clusters_is_seen() {
    let (x, truth) = blobs(&array![[0.0, 0.0], [0.0, 10.0]], &[300; 2], &mut Random::new(7));
    assert_found(&(x.dot(&array![[200.0, 200.0], [1.0, -1.0]]), truth));
}

#[test]
fn blobs_in_many_columns_get_a_simple_scatter_and_likelihoods_that_compare_across_k() {
    let random = &mut Random::new(8);
    let centers = Array2::from_shape_simple_fn((3, 40), || 20.0 * random.uniform());
    let table = blobs(&centers, &[67; 3], random);
    assert_eq!(number(&assert_found(&table), "scatter_form"), 4.0);
    let bics = Vec::from_iter((2..=7).map(|k| number(&fit(Params::mixture(k), &table.0), "bic")));
    // From the true k on, a cluster more changes little but the price of its parameters.
    assert!(
        bics[0] > bics[1] && bics[2..].iter().all(|bic| (1.0..1.15).contains(&(bic / bics[1]))),
        "{bics:?}"
    );
}

#[test]
fn discreteness_flatness_and_skew_are_not_clusters() {
    let cells: [fn(&mut Random) -> f64; 4] = [
        |random| 1.0 + random.below(5) as f64,
        |random| (0..20).filter(|_| random.uniform() < 0.1).count() as f64,
        |random| random.normal().exp(),
        Random::uniform,
    ];
    for (kind, cell) in cells.into_iter().enumerate() {
        let random = &mut Random::new(9);
        let x = Array2::from_shape_simple_fn((1500, 3), || cell(random));
        assert_eq!(fit(Params::mixture(6).k_min(1), &x).n_clusters(), 1, "{kind}");
        let sweep = Params::mixture(1)
            .check()
            .unwrap()
            .sweep_k(&x, &[1, 2, 3, 4], Measures::none())
            .unwrap();
        assert_eq!(suggested_k(&sweep).unwrap().0, 1, "{kind}");
    }
}

#[test]
fn two_humps_in_one_column_of_whole_numbers_are_two_clusters() {
    for seed in 0..5 {
        let x = blobs(&array![[0.0], [4.3]], &[100, 170], &mut Random::new(seed)).0;
        assert_eq!(fit(Params::mixture(4).k_min(1), &(x * 6.0).round()).n_clusters(), 2, "{seed}");
    }
}

#[test]
fn a_bent_column_has_the_density_of_a_log_normal() {
    let random = &mut Random::new(10);
    let x = Array2::from_shape_simple_fn((3000, 1), || random.normal().exp());
    let model = fit(Params::mixture(1), &x);
    assert_eq!(values(&model, "bent_columns"), [1.0]);
    let exact =
        x.mapv(|x| -x.ln() - (x.ln().powi(2) + std::f64::consts::TAU.ln()) / 2.0).mean().unwrap();
    assert!((exact + model.objective()).abs() < 0.03, "{exact} {}", model.objective());
}

#[test]
fn an_option_fixes_its_choice() {
    let random = &mut Random::new(11);
    let (x, _) = beside(three(200, random), 1, || random.normal().exp());
    let chosen = |params: Params| {
        let model = fit(params, &x);
        ["scatter_form", "telling_columns", "bent_columns"]
            .map(|name| values(&model, name).iter().sum::<f64>())
    };
    assert_eq!(chosen(Params::mixture(3)), [4.0, 2.0, 1.0]);
    assert_eq!(chosen(Params::mixture(3).scatter(Scatter::Full)), [0.0, 2.0, 1.0]);
    assert_eq!(chosen(Params::mixture(3).columns(Columns::All))[1..], [3.0, 1.0]);
    assert_eq!(chosen(Params::mixture(3).scale(Scale::Standard)), [4.0, 2.0, 0.0]);
}

#[test]
fn a_column_that_was_constant_counts_against_a_row_that_differs() {
    let (x, _) = beside(three(100, &mut Random::new(12)), 1, || 7.0);
    let model = fit(Params::mixture(3), &x);
    let logs = log_densities(&model, &array![[0.0, 0.0, 7.0], [0.0, 0.0, 8.0], [0.0, 0.0, 1e9]]);
    let least = log_densities(&model, &x).into_iter().fold(0.0, f64::min);
    assert!(logs[0] > least && least > logs[1] && logs[1] > logs[2], "{logs:?}");
}

#[test]
fn holes_are_filled_from_the_other_cells() {
    let random = &mut Random::new(13);
    let x = blobs(&array![[0.0, 0.0], [10.0, 0.0]], &[300; 2], random)
        .0
        .dot(&array![[1.0, 1.0], [0.0, 0.05]]);
    let mut holed = x.clone();
    holed.slice_mut(s![..;5, 1]).fill(f64::NAN);
    let model = fit(Params::mixture(2).missing(geomexp::Missing::Allow), &holed);
    let errors = (model.fill_missing(&holed).unwrap() - x).mapv(|error| error * error);
    assert!((errors.sum() / 120.0).sqrt() < 0.06, "{}", errors.sum());
}

#[test]
fn on_a_wide_table_too_a_weight_is_that_many_rows() {
    let random = &mut Random::new(14);
    for (n, d, weight) in [(100, 40, 1), (120, 50, 4)] {
        let centers = Array2::from_shape_simple_fn((2, d), || 0.5 * random.normal());
        let x = blobs(&centers, &[n / 2, n / 2 + 25], random).0;
        let weights =
            Array1::from_shape_fn(n + 25, |row| if row < n { weight as f64 } else { 0.0 });
        let weighted = Params::mixture(3).check().unwrap().fit_weighted(&x, &weights).unwrap();
        let copies = Vec::from_iter((0..n).flat_map(|row| vec![row; weight]));
        let repeated = fit(Params::mixture(3), &x.select(Axis(0), &copies));
        assert_all_close(
            &log_densities(&weighted, &x),
            &log_densities(&repeated, &x),
            1e-7,
            "log density",
        );
    }
}

#[test]
fn a_sweep_of_a_wide_table_ignores_its_units() {
    let random = &mut Random::new(15);
    let centers =
        Array2::from_shape_fn((3, 40), |(_, c)| if c < 32 { 2.0 * random.normal() } else { 0.0 });
    let mut x = blobs(&centers, &[33, 33, 34], random).0;
    for _ in 0..2 {
        let sweep = Params::mixture(1)
            .check()
            .unwrap()
            .sweep_k(&x, &[2, 3, 4, 5, 6], Measures::none())
            .unwrap();
        assert_eq!(suggested_k(&sweep).unwrap().0, 3);
        x.slice_mut(s![.., 32..]).mapv_inplace(|value| 1000.0 * value);
    }
}
