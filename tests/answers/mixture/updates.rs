//! A mixture that meets its rows in batches.

use geomexp::ndarray::{Array2, Axis, array, concatenate, s};
use geomexp::{Model, Params};

use super::{blobs, fit, gaussian, mean_log_density, number, tails, values};
use crate::common::plain::adjusted_rand_index;
use crate::common::{Random, assert_all_close, assert_close};

#[test]
fn updates_of_one_gaussian_give_the_moments_of_all_rows() {
    let mut x = tails(1000, 3, 1, 7).0;
    x.slice_mut(s![400.., ..]).mapv_inplace(|value| 2.0 * value + 5.0);
    let mut model = fit(gaussian(1).shrinkage(0.0), &x.slice(s![..100, ..]).to_owned());
    for rows in [100..101, 101..500, 500..1000] {
        model = Model::load(&model.update(x.slice(s![rows, ..])).unwrap().save().unwrap()).unwrap();
    }
    let mean = x.mean_axis(Axis(0)).unwrap();
    let covariance = (&x - &mean).t().dot(&(&x - &mean)) / 1000.0;
    assert_all_close(&values(&model, "centers"), &mean.to_vec(), 1e-8, "mean");
    assert_all_close(&values(&model, "scatters"), &Vec::from_iter(covariance), 1e-8, "covariance");
    assert_eq!(number(&model, "n_rows_seen"), 1000.0);
}

#[test]
fn one_pass_in_batches_comes_near_the_fit_to_all_rows() {
    let x = tails(20_000, 5, 4, 8).0;
    for (params, share_left) in [(gaussian(4), 0.1), (Params::mixture(4), 0.25)] {
        let first = fit(params.clone(), &x.slice(s![..500, ..]).to_owned());
        let [whole, start] = [&fit(params, &x), &first].map(|model| mean_log_density(model, &x));
        for size in [7, 500] {
            let batches = x.slice(s![500.., ..]).into_axis_chunks_iter(Axis(0), size);
            let model = batches.fold(first.clone(), |model, batch| model.update(batch).unwrap());
            let gap = whole - mean_log_density(&model, &x);
            assert!(gap < share_left * (whole - start), "{gap} of {}", whole - start);
            assert_close(values(&model, "seen_weights").iter().sum(), 20_000.0, 1e-9, "weight");
        }
    }
}

#[test]
fn forgetting_follows_drift() {
    let (x, _) = tails(600, 3, 2, 9);
    let first = fit(Params::mixture(2), &x);
    let mut model = first.with_forgetting(0.5).unwrap();
    for step in 1..=60 {
        model = model.update(&(&x + 0.1 * f64::from(step.min(40)))).unwrap();
    }
    assert!(adjusted_rand_index(model.labels(), first.labels()) > 0.9);
    assert_close(model.objective(), first.objective(), 0.01, "objective");
}

/// The first two follow each other's trail.
#[test]
fn blobs_that_drift_a_deviation_a_batch_keep_their_labels() {
    for seed in 0..3 {
        let (mut centers, random) =
            (array![[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]], &mut Random::new(seed));
        let first = fit(Params::mixture(3), &blobs(&centers, &[200; 3], random).0);
        let (mut model, labels) =
            (first.with_forgetting(0.7).unwrap(), first.predict(&centers).unwrap());
        for _ in 0..40 {
            centers += &array![1.0, 0.0];
            let (x, truth) = blobs(&centers, &[200; 3], random);
            model = model.update(&x).unwrap();
            assert!(adjusted_rand_index(model.labels(), &truth) > 0.99);
        }
        assert_eq!(model.predict(&centers).unwrap(), labels);
    }
}

#[test]
fn batches_that_are_sorted_by_cluster_end_with_each_cluster() {
    let centers = array![[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [0.0, 0.0, 10.0]];
    for (seed, size) in [(0, 200), (1, 50), (2, 1)] {
        let (x, truth) = blobs(&centers, &[200; 3], &mut Random::new(seed));
        let first = fit(Params::mixture(3), &x.slice(s![..200, ..]).to_owned());
        let batches = x.slice(s![200.., ..]).into_axis_chunks_iter(Axis(0), size);
        // Saving shows that rows which wait for others are kept.
        let next = |model: Model, batch| {
            Model::load(&model.update(batch).unwrap().save().unwrap()).unwrap()
        };
        let model = batches.fold(first, next);
        assert_eq!(adjusted_rand_index(&model.predict(&x).unwrap(), &truth), 1.0, "{size}");
        assert_all_close(&values(&model, "seen_weights"), &[200.0; 3], 0.1, "weights");
    }
}

#[test]
fn a_wild_row_changes_no_cluster() {
    let (x, _) = blobs(&array![[0.0, 0.0], [10.0, 0.0]], &[200; 2], &mut Random::new(0));
    let first = fit(Params::mixture(2), &x);
    let model = first.update(&array![[1e6, -1e6]]).unwrap().update(&x).unwrap();
    assert_eq!(model.labels(), first.labels());
}

#[test]
fn columns_that_part_no_clusters_learn_from_batches_too() {
    let random = &mut Random::new(1);
    let mut draw = |n: usize, mean: f64, chance: f64| {
        let x = blobs(&array![[0.0], [10.0]], &[n / 2; 2], random).0;
        let noise = Array2::from_shape_simple_fn((n, 1), || mean + random.normal());
        let flag =
            Array2::from_shape_simple_fn((n, 1), || f64::from(u8::from(random.uniform() < chance)));
        concatenate![Axis(1), x, noise, flag]
    };
    let (first, second) = (draw(400, 0.0, 0.5), draw(1200, 0.5, 0.2));
    let model = fit(Params::mixture(2), &first).update(&second).unwrap();
    assert_eq!(values(&model, "telling_columns"), [1.0, 0.0, 0.0]);
    let means = concatenate![Axis(0), first, second].mean_axis(Axis(0)).unwrap().to_vec();
    assert_all_close(&values(&model, "centers")[1..3], &means[1..], 1e-9, "means");
}
