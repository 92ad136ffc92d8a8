//! Spherical k-means and its expectile form, against their definitions.

use geomexp::ndarray::{Array1, Axis, array};
use geomexp::silhouette;

use super::*;

/// Rows near `k` directions, whose lengths span twelve powers of ten.
fn rays(n: usize, d: usize, k: usize) -> Array2<f64> {
    let random = &mut Random::new(3);
    let directions = Array2::from_shape_fn((k, d), |_| random.normal());
    let lengths = Vec::from_iter((0..n).map(|_| 1e6_f64.powf(2.0 * random.uniform() - 1.0)));
    Array2::from_shape_fn((n, d), |(i, j)| {
        lengths[i] * (directions[[i % k, j]] + 0.15 * random.normal())
    })
}

#[test]
fn centres_are_the_directions_of_their_rows_and_every_row_is_at_its_nearest() {
    // A shape for each search: on all rows, on samples, among many clusters, and among wide rows.
    for (n, d, k) in [(60, 6, 3), (12_000, 12, 5), (1500, 24, 100), (120, 200, 4)] {
        let x = rays(n, d, k);
        let (model, unit) = (fit(&cosine(k).rtol(0.0), &x), unit_rows(&x));
        assert_eq!(partition(model.labels()), truth(n, k));
        let mut sums = Array2::zeros((k, d));
        (0..n).for_each(|i| sums.row_mut(model.labels()[i] as usize).scaled_add(1.0, &unit.row(i)));
        assert_all_close(
            &values(&model, "centers"),
            unit_rows(&sums).as_slice().unwrap(),
            1e-10,
            "centres",
        );
        let losses = 2.0 - 2.0 * unit.dot(&model.centers().unwrap().t());
        let lowest = losses.fold_axis(Axis(1), f64::INFINITY, |a, b| a.min(*b));
        assert_all_close(model.row_losses(), &lowest.to_vec(), 1e-10, "losses");
        assert_all_close(
            &model.predict_top(&x, 2).unwrap().1.column(0).to_vec(),
            &lowest.to_vec(),
            1e-10,
            "top",
        );
        assert_close(
            values(&model, "total_loss")[0],
            fit(&cosine(1), &x).objective(),
            1e-10,
            "total",
        );
    }
}

#[test]
fn no_turn_of_a_leaning_centre_lowers_its_cost() {
    let x = rays(300, 4, 3).mapv(f64::abs);
    let model = fit(&Params::expectile(3).metric(Metric::Cosine).index_radius(0.7).rtol(0.0), &x);
    let (unit, centers, indices) =
        (unit_rows(&x), model.centers().unwrap(), model.indices().unwrap());
    for (j, (center, index)) in centers.rows().into_iter().zip(indices.rows()).enumerate() {
        assert_close(center.dot(&center), 1.0, 1e-13, "a centre's length");
        assert_close(index.dot(&index), 0.49, 1e-9, "an index's length");
        let cost = |column: usize, step: f64| -> f64 {
            let mut turned = center.to_owned();
            turned[column] += step;
            turned /= turned.dot(&turned).sqrt();
            let residuals =
                (0..300).filter(|&i| model.labels()[i] == j as i32).map(|i| &unit.row(i) - &turned);
            residuals.map(|t| t.dot(&t) + t.dot(&t).sqrt() * t.dot(&index)).sum()
        };
        assert_close(cost(0, 0.0) / 2.0, values(&model, "cluster_losses")[j], 1e-10, "its loss");
        assert!((0..4).all(|column| cost(0, 0.0) < cost(column, 1e-4).min(cost(column, -1e-4))));
    }
}

#[test]
fn a_row_of_zeros_is_in_no_cluster_and_moves_none() {
    let x = Csr::topics(90, 150, 3, 30, 0);
    let with_blank = Csr::from_rows(150, (0..90).map(|i| x.row(i)).chain([Vec::new()]));
    for params in [cosine(3), cosine(3).trim(0.05), cosine(3).n_components(2)] {
        let params = params.init_rows(&[0, 1, 2]);
        let model = Model::load(&fit(&params, with_blank.view()).save().unwrap()).unwrap();
        let plain = fit(&params, x.view());
        assert_eq!(model.labels(), [plain.labels(), &[-1]].concat());
        assert_eq!(model.predict(&with_blank.dense()).unwrap(), model.labels());
        assert_eq!(model.predict_losses(with_blank.view()).unwrap().row(90), array![2.0, 2.0, 2.0]);
        let updated = model.update(with_blank.select([90]).view()).unwrap();
        assert_eq!(updated.labels(), [-1]);
        assert_all_close(
            &values(&updated, "centers"),
            &values(&model, "centers"),
            1e-12,
            "centres",
        );
        model.check_rows(with_blank.view()).unwrap();
    }
    let blank = with_blank.select([0, 90, 90]);
    assert_fails(
        cosine(2).check().unwrap().fit(blank.view()),
        ErrorKind::TooFewRows,
        "have a direction",
    );
}

#[test]
fn opposite_rows_and_tiny_ones_have_centres_of_length_one() {
    let model = fit(&cosine(1), &array![[1.0, 1.0], [-1.0, -1.0]]);
    assert_close(model.objective(), 4.0, 1e-14, "objective");
    assert_eq!(values(&model, "centers").iter().map(|own| own * own).sum::<f64>(), 1.0);
    let model = fit(&cosine(1), &array![[3e-200, 4e-200], [3e100, 4e100]]);
    assert_all_close(&values(&model, "centers"), &[0.6, 0.8], 1e-15, "centre");
}

#[test]
fn batches_end_at_the_directions_of_all_their_rows() {
    let x = Csr::topics(600, 150, 3, 30, 0);
    let params = cosine(3).init_rows(&[0, 1, 2]);
    let mut model = fit(&params, x.select(0..150).view());
    for first in [150, 300, 450] {
        model = model.update(x.select(first..first + 150).view()).unwrap();
    }
    assert_all_close(
        &values(&model, "centers"),
        &values(&fit(&params, x.view()), "centers"),
        1e-10,
        "centres",
    );
}

#[test]
fn the_silhouette_is_by_cosine_distance() {
    let x = Csr::topics(30, 20, 2, 6, 0);
    let (labels, unit) = (truth(30, 2), unit_rows(&x.dense()));
    let distances = 1.0 - unit.dot(&unit.t());
    let expected = Array1::from_shape_fn(30, |i| {
        let sum =
            |side: usize| (side..30).step_by(2).map(|other| distances[[i, other]]).sum::<f64>();
        let (within, between) = (sum(i % 2) / 14.0, sum(1 - i % 2) / 15.0);
        (between - within) / between.max(within)
    });
    let model = fit(&cosine(2), x.view());
    for found in
        [silhouette(x.view(), &labels, Some(&model)), silhouette(&x.dense(), &labels, Some(&model))]
    {
        assert_all_close(&found.unwrap().to_vec(), &expected.to_vec(), 1e-12, "widths");
    }
}
