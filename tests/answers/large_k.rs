//! The search among many clusters in many columns, and the models that it gives.

use geomexp::ndarray::{Array1, Array2, Axis};
use geomexp::{Effort, ErrorKind, Model, Params};

use crate::common::{Random, partition, tails};

const EFFORTS: [Effort; 3] = [Effort::Quick, Effort::Normal, Effort::Thorough];
const K: usize = 100;

fn fit(params: &Params, x: &Array2<f64>) -> Model {
    params.clone().check().unwrap().fit(x).unwrap()
}

/// Checks the labels and the objective against plain arithmetic, and returns the largest squared
/// distance from a centre to the mean of its rows, over the mean cost.
fn checked(model: &Model, x: &Array2<f64>) -> f64 {
    let (centers, indices) = (model.centers().unwrap(), model.indices().unwrap());
    let (mut total, mut sums, mut counts) = (0.0, Array2::<f64>::zeros(centers.dim()), [0.0; K]);
    for (row, &label) in x.rows().into_iter().zip(model.labels()) {
        let cost = |j: usize| {
            let cells = row.iter().zip(centers.row(j)).zip(indices.row(j));
            let (square, p) = cells.fold((0.0, 0.0), |(square, p): (f64, f64), ((x, c), u)| {
                (square + (x - c) * (x - c), p + (x - c) * u)
            });
            square + square.sqrt() * p
        };
        let own = cost(label as usize);
        assert!((0..K).all(|j| own <= cost(j) * (1.0 + 1e-12)));
        total += own;
        counts[label as usize] += 1.0;
        sums.row_mut(label as usize).scaled_add(1.0, &(&row - &centers.row(label as usize)));
    }
    let unit = if model.index_radius() > 0.0 { 0.5 / x.nrows() as f64 } else { 1.0 };
    assert!((unit * total / model.objective() - 1.0).abs() < 1e-10);
    assert!(model.predict(x).unwrap() == model.labels());
    let shift = |j: usize| sums.row(j).dot(&sums.row(j)) / (counts[j] * counts[j]);
    (0..K).map(shift).fold(0.0, f64::max) / (total / x.nrows() as f64)
}

#[test]
fn every_effort_is_exact_and_says_whether_it_converged() {
    let x = Random::new(0).normals(1500, 90).view().to_owned();
    for params in [Params::kmeans(K), Params::expectile(K)] {
        let [quick, normal, thorough] = EFFORTS.map(|effort| {
            let model = fit(&params.clone().effort(effort), &x);
            let shift = checked(&model, &x);
            assert_eq!(model.converged(), effort != Effort::Quick);
            assert!(model.index_radius() > 0.0 || model.converged() == (shift < 1e-12), "{shift}");
            model.objective()
        });
        assert!(thorough < normal && normal < quick, "{quick} {normal} {thorough}");
        let lloyd = fit(&params.clone().n_init(1).n_refine(0), &x).objective();
        assert!(normal < lloyd, "{normal} {lloyd}");
    }
}

/// Some groups are small, and in the second case they huddle in four far places, where bytes about
/// any one origin cannot tell them apart.
#[test]
fn every_effort_finds_plain_groups() {
    for (apart, unit) in [(0.0, 1.0), (1e5, 1e-60)] {
        let random = &mut Random::new(1);
        let (centers, places) = (random.normals(K, 24), random.normals(4, 24));
        let truth = Vec::from_iter((0..K).flat_map(|j| vec![j as i32; [3, 10, 60][j % 3]]));
        let x = Array2::from_shape_fn((truth.len(), 24), |(i, column)| {
            let j = truth[i] as usize;
            unit * (apart * places.row(j % 4)[column]
                + 20.0 * centers.row(j)[column]
                + random.normal())
        });
        for effort in EFFORTS {
            let model = fit(&Params::kmeans(K).effort(effort), &x);
            assert!(partition(model.labels()) == truth, "{effort:?} at {apart}");
            assert!(model.converged());
        }
    }
}

#[test]
fn threads_change_no_bit_and_rows_of_no_weight_move_nothing() {
    let x = tails(6000, 40, 30, 0).x.view().to_owned();
    let weights = Array1::from_shape_fn(x.nrows(), |i| (i % 3) as f64);
    let mut spoiled = x.clone();
    spoiled.axis_iter_mut(Axis(0)).step_by(3).for_each(|mut row| row *= 50.0);
    for params in [Params::kmeans(250), Params::expectile(K).effort(Effort::Quick)] {
        let centers = |x: &Array2<f64>, threads: usize| {
            let clusterer = params.clone().n_threads(threads).check().unwrap();
            clusterer.fit_weighted(x, &weights).unwrap().centers().unwrap()
        };
        let alone = centers(&x, 1);
        assert!(centers(&x, 3) == alone && centers(&spoiled, 1) == alone);
    }
}

#[test]
fn repeated_rows_give_k_clusters_while_there_are_k_distinct() {
    let distinct = Random::new(2).normals(K, 20);
    let x = Array2::from_shape_fn((3000, 20), |(i, j)| distinct.row(i % K)[j]);
    for effort in EFFORTS {
        assert!(fit(&Params::kmeans(K).effort(effort), &x).objective() < 1e-20);
    }
    let refused = Params::kmeans(K + 1).check().unwrap().fit(&x).err().unwrap();
    assert_eq!(refused.kind(), ErrorKind::TooFewRows);
}

#[test]
fn a_slim_model_is_about_the_size_of_its_centres() {
    let doubles = Random::new(3).normals(600, 64).view().to_owned();
    let singles = doubles.mapv(|value| f64::from(value as f32));
    // So far from 0, rounding the centres would cost.
    let far = doubles.mapv(|value| f64::from((value + 1e5) as f32));
    for (x, bytes) in [(&singles, 4), (&doubles, 8), (&far, 8)] {
        for params in
            [Params::kmeans(K), Params::kmeans(K).effort(Effort::Quick), Params::kmeans(20)]
        {
            let model = fit(&params, x);
            let (saved, cells) = (model.slim().save().unwrap(), model.n_clusters() * 64);
            // Each cluster has three totals, and the rest does not grow with k or d.
            let least = bytes * cells + 24 * model.n_clusters();
            assert!((least..least + 2048).contains(&saved.len()), "{}", saved.len());
            let slim = Model::load(&saved).unwrap();
            assert!(slim.centers().unwrap() == model.centers().unwrap());
            assert!(slim.predict(x).unwrap() == model.labels());
            let updated = |model: &Model| model.update(x).unwrap().centers().unwrap();
            assert!(updated(&slim) == updated(&model));
        }
    }
}
