//! `trim`.

use geomexp::ndarray::{Axis, array};
use geomexp::{Kernel, Missing, RadiusRule, adjusted_rand_index};

use super::*;

fn outliers(model: &Model) -> Vec<usize> {
    (0..model.labels().len()).filter(|&i| model.labels()[i] == -1).collect()
}

#[test]
fn k_means_finds_the_best_of_all_trimmed_partitions() {
    for seed in 0..10 {
        let x = tails(8, 2, 2, seed).0;
        let labellings = (0..3_i32.pow(8))
            .map(|code| Vec::from_iter((0..8).map(|i| code / 3_i32.pow(i) % 3 - 1)));
        let cost = |labels: Vec<i32>| -> f64 {
            let sds = plain_moments(&x, &labels, 2, &[1.0; 8])[1].clone();
            let size = |j: usize| labels.iter().filter(|&&label| label == j as i32).count() as f64;
            sds.iter().enumerate().map(|(at, sd)| size(at / 2) * sd * sd).sum()
        };
        let trimmed = labellings.filter(|labels| labels.iter().filter(|&&j| j == -1).count() == 2);
        let best = trimmed.map(cost).fold(f64::INFINITY, f64::min);
        assert_close(
            fit(Params::kmeans(2).trim(0.25).n_init(100), &x).objective(),
            best,
            1e-10,
            "cost",
        );
    }
}

#[test]
fn far_rows_are_all_marked_and_leave_the_rest_alone() {
    for (n, distance) in [(1000, 60.0), (1000, 1e100), (40_000, 300.0)] {
        let ((clean, classes), count) = (tails(n, 4, 4, 0), n / 50);
        let x = with_outliers(&clean, count, distance);
        let score = |model: &Model| {
            adjusted_rand_index(&model.labels()[count..], &classes[count..]).unwrap()
        };
        for params in [Params::kmeans(4), Params::expectile(4)] {
            let model = fit(params.clone().trim(0.02), &x);
            assert_eq!(outliers(&model), Vec::from_iter(0..count));
            assert_eq!(values(&model, "n_outliers"), [count as f64]);
            assert_eq!(values(&model, "sizes").iter().sum::<f64>(), (n - count) as f64);
            assert!(score(&model) > score(&fit(params, &clean)) - 0.03);
        }
    }
}

#[test]
fn a_single_start_wastes_no_centre() {
    let x = with_outliers(&tails(500, 2, 5, 0).0, 25, 1e4);
    for seed in 0..20 {
        let model = fit(Params::kmeans(5).trim(0.05).n_init(1).n_refine(0).seed(seed), &x);
        assert_eq!(outliers(&model), Vec::from_iter(0..25));
    }
}

#[test]
fn the_costliest_rows_within_the_share_are_left_out() {
    for (n, chance, trim) in [(400, 0.0, 0.1), (3000, 0.2, 0.3), (12_000, 0.0, 0.01)] {
        let x = with_holes(&tails(n, 3, 3, 1).0, chance, 0);
        for weights in [vec![0.1; n], whole_weights(n)] {
            for params in [Params::kmeans(3), Params::expectile(3)] {
                let params = params.trim(trim).missing(Missing::Allow).n_init(1);
                let model = fit_weighted(params, &x, &weights);
                assert_consistent(&model, &x, &weights);
                let (threshold, losses) = (values(&model, "trim_threshold")[0], model.row_losses());
                assert_eq!(
                    outliers(&model),
                    Vec::from_iter((0..n).filter(|&i| losses[i] > threshold))
                );
                let above = |limit: f64| {
                    (0..n).filter(|&i| losses[i] > limit).map(|i| weights[i]).sum::<f64>()
                };
                let allowance = trim * weights.iter().sum::<f64>() + 1e-6;
                assert!(
                    above(threshold) <= allowance && above(threshold * (1.0 - 1e-8)) > allowance
                );
                let means = &plain_moments(&x, model.labels(), 3, &weights)[0];
                assert_all_close(&values(&model, "cluster_means"), means, 1e-12, "means");
            }
        }
    }
}

/// Passes over coordinates skip rows and keep running sums. A polynomial of degree 1 goes through
/// the Gram matrix, where every row is assigned.
#[test]
fn the_linear_kernel_takes_the_same_steps() {
    let x = tails(1200, 3, 4, 2).0;
    let kernels = [Kernel::linear(), Kernel::polynomial(1, 0.0).unwrap()];
    for (max_iter, linear) in
        [1, 3, 6, 500].into_iter().flat_map(|n| kernels.each_ref().map(|k| (n, k)))
    {
        let run =
            |params: Params| fit(params.trim(0.1).init_rows(&[0, 4, 8, 1]).max_iter(max_iter), &x);
        for (plain, kernel) in [
            (Params::kmeans(4), Params::kernel_kmeans(4, linear)),
            (Params::expectile(4), Params::kernel_expectile(4, linear)),
        ] {
            let (plain, kernel) = (run(plain), run(kernel));
            assert_same_results(&kernel, &plain, &["labels", "objective"], 1e-7);
            assert_eq!(kernel.predict(&x).unwrap(), kernel.labels());
            let centers = kernel.centers().unwrap().dot(&x);
            assert_all_close(&flat(&centers), &values(&plain, "centers"), 1e-3, "centres");
        }
    }
}

#[test]
fn the_linear_kernel_needs_no_gram_matrix() {
    let x = with_outliers(&tails(20_000, 2, 2, 0).0, 400, 1e3) + 1e9;
    let params = Params::kernel_kmeans(2, &Kernel::linear()).trim(0.02).n_init(1);
    assert_eq!(outliers(&fit(params.max_memory(50 << 20), &x)), Vec::from_iter(0..400));
}

#[test]
fn new_rows_meet_the_stored_threshold() {
    let x = array![0.0, 2.0, 10.0, 14.0, 99.0].insert_axis(Axis(1));
    let model = fit(Params::kmeans(2).trim(0.2).init_rows(&[0, 2]), &x);
    assert_eq!((model.labels(), model.objective()), (&[0, 0, 1, 1, -1][..], 10.0));
    assert_eq!(values(&model, "total_loss"), [131.0]);
    assert_eq!(model.tail_ratios(&x).unwrap(), array![1.0, 1.0]);
    let new = array![-1.1, -1.0, 3.0, 6.0, 14.0, 14.1].insert_axis(Axis(1));
    for model in [Model::load(&model.save().unwrap()).unwrap(), model.slim(), model] {
        assert_eq!(model.predict(&new).unwrap(), [-1, 0, 0, -1, 1, -1]);
    }
}

#[test]
fn rows_of_equal_cost_stay_together() {
    let x = array![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 3.0, -3.0].insert_axis(Axis(1));
    let trimmed = |trim| outliers(&fit(Params::kmeans(1).trim(trim).init_rows(&[0]), &x));
    assert_eq!((trimmed(0.1), trimmed(0.2), trimmed(0.4)), (vec![], vec![8, 9], vec![8, 9]));
}

#[test]
fn a_rule_for_the_radius_ignores_the_outliers() {
    let clean = tails(600, 2, 3, 0).0;
    let x = with_outliers(&clean, 12, 1e3);
    let rest = clean.select(Axis(0), &Vec::from_iter(12..600));
    for rule in [RadiusRule::Auto, RadiusRule::Skewness] {
        let params = Params::expectile(3).index_radius_rule(rule);
        let model = fit(params.clone().trim(0.02), &x);
        assert_eq!(outliers(&model), Vec::from_iter(0..12));
        assert_close(model.index_radius(), fit(params, &rest).index_radius(), 0.1, "radius");
    }
}

#[test]
fn what_cannot_be_trimmed_is_refused() {
    assert_fails(Params::kmeans(2).trim(0.5).check(), ErrorKind::Option, "[0, 0.5)");
    let x = array![1.0, 1.0, 2.0, 9.0].insert_axis(Axis(1));
    let outcome = Params::kmeans(4).trim(0.25).check().unwrap().fit(&x);
    assert_fails(outcome, ErrorKind::TooFewRows, "trimmed rows do not count");
}
