//! The default search among sparse rows and rows with holes.

use geomexp::{Effort, Missing};

use super::*;

#[test]
fn plain_topics_are_found_on_any_number_of_threads() {
    // The last is searched on samples first.
    for (n, d, k) in [(40, 3000, 2), (1500, 2000, 25), (70_000, 400, 4)] {
        let x = Csr::topics(n, d, k, if n < 100 { 400 } else { 30 }, 0);
        for params in [Params::kmeans(k), cosine(k), Params::expectile(k).metric(Metric::Cosine)] {
            let params = params.scale(Scale::Tfidf);
            let [one, three] =
                [1, 3].map(|threads| fit(&params.clone().n_threads(threads), x.view()));
            assert!(partition(one.labels()) == truth(n, k), "{n} x {d}");
            assert!(one.converged() && one.save().unwrap() == three.save().unwrap());
        }
    }
}

#[test]
fn rows_far_from_the_origin_or_from_the_rest_are_no_obstacle() {
    let mut x = Csr::topics(200, 160, 4, 40, 0).dense();
    x.column_mut(0).mapv_inplace(|value| value + 1e9);
    assert_eq!(partition(fit(&Params::kmeans(4), Csr::of(&x).view()).labels()), truth(200, 4));

    let (mut x, mut expected) = (Csr::topics(200, 160, 4, 40, 0).dense(), truth(200, 4));
    x.row_mut(199).mapv_inplace(|value| 100.0 * value);
    expected[199] = 4;
    assert_eq!(partition(fit(&Params::kmeans(5), Csr::of(&x).view()).labels()), expected);
}

#[test]
fn repeated_rows_count_as_one() {
    let x = Csr::topics(3, 200, 3, 9, 0).select((0..30).map(|i| i % 3));
    assert!(fit(&Params::kmeans(3), x.view()).objective() < 1e-20);
    assert_fails(
        Params::kmeans(4).check().unwrap().fit(x.view()),
        ErrorKind::TooFewRows,
        "3 distinct",
    );
}

/// Each cluster's cost about its own mean over the cells that are there, or about that mean's direction.
fn plain_cost(x: &Array2<f64>, labels: &[i32], k: i32, spherical: bool) -> f64 {
    let of_cluster = |j: i32| {
        let (mut cost, mut square, mut count) = (0.0, 0.0, 0.0);
        for column in x.columns() {
            let own = column.iter().zip(labels).filter(|cell| *cell.1 == j && !cell.0.is_nan());
            let (sum, squares) = own
                .clone()
                .fold((0.0, 0.0), |all, (value, _)| (all.0 + value, all.1 + value * value));
            count = own.count() as f64;
            (cost, square) = (cost + squares - sum * sum / count.max(1.0), square + sum * sum);
        }
        if spherical { 2.0 * (count - square.sqrt()) } else { cost }
    };
    (0..k).map(of_cluster).sum()
}

#[test]
fn where_there_is_nothing_to_find_no_single_row_gains_by_moving() {
    let (x, random) = (Csr::topics(60, 130, 1, 10, 0), &mut Random::new(0));
    let holed = Array2::from_shape_fn((60, 8), |(i, j)| {
        if (i + 3 * j) % 7 == 0 { f64::NAN } else { random.normal() }
    });
    let narrow = Csr::topics(60, 12, 1, 5, 0);
    for (model, rows, spherical) in [
        (fit(&Params::kmeans(4), x.view()), x.dense(), false),
        (fit(&Params::kmeans(4), narrow.view()), narrow.dense(), false),
        (fit(&cosine(4), x.view()), unit_rows(&x.dense()), true),
        (fit(&cosine(4), &narrow.dense()), unit_rows(&narrow.dense()), true),
        (fit(&Params::kmeans(4).missing(Missing::Allow), &holed), holed.clone(), false),
    ] {
        let cost = plain_cost(&rows, model.labels(), 4, spherical);
        assert_close(model.objective(), cost, 1e-9, "objective");
        for (i, j) in (0..60).flat_map(|i| (0..4).map(move |j| (i, j))) {
            let mut labels = model.labels().to_vec();
            labels[i] = j;
            assert!(
                plain_cost(&rows, &labels, 4, spherical) >= cost * (1.0 - 1e-8),
                "row {i} to {j}"
            );
        }
    }
}

#[test]
fn more_effort_finds_a_lower_cost() {
    let x = Csr::topics(400, 500, 1, 12, 0);
    let cost = |effort| fit(&cosine(8).effort(effort), x.view()).objective();
    assert!(cost(Effort::Thorough) < cost(Effort::Quick));
}

#[test]
fn small_groups_that_samples_miss_get_their_centres() {
    let (n, k, random) = (30_000, 40, &mut Random::new(0));
    let group = |i: usize| if i < 24 { 32 + i / 3 } else { i % 32 };
    let whole = Array2::from_shape_fn((n, 12), |(i, j)| {
        ((group(i) >> (j / 2)) & 1) as f64 * (30.0 + 0.1 * random.normal())
    });
    let holed =
        Array2::from_shape_fn((n, 12), |(i, j)| if i % 29 == j { f64::NAN } else { whole[[i, j]] });
    let expected = partition(&Vec::from_iter((0..n).map(|i| group(i) as i32)));
    assert!(partition(fit(&Params::kmeans(k), Csr::of(&whole).view()).labels()) == expected);
    assert!(
        partition(fit(&Params::kmeans(k).missing(Missing::Allow), &holed).labels()) == expected
    );
}
