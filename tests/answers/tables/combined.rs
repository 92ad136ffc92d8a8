//! The options together, and with weights, precisions, threads, ranks and saving.

use std::sync::{Arc, Barrier, Mutex};

use geomexp::ndarray::{Axis, s};
use geomexp::{Kernel, Missing, Scale};

use super::*;

const RESULTS: [&str; 5] =
    ["objective", "centers", "cluster_means", "cluster_sds", "scale_spreads"];

/// Each from rows 0, 1 and 2.
fn combinations() -> Vec<Params> {
    let all = [
        Params::kmeans(3).scale(Scale::Standard),
        Params::kmeans(3).scale(Scale::Robust).trim(0.05),
        Params::expectile(3).scale(Scale::Power),
        Params::kmeans(3).scale(Scale::Robust).n_components(2).trim(0.1),
    ];
    all.map(|params| params.missing(Missing::Allow).init_rows(&[0, 1, 2])).into()
}

fn messy(n: usize) -> Table {
    with_holes(&tails(n, 5, 3, 0).0, 0.1, 0)
}

#[test]
fn a_whole_weight_is_that_many_rows() {
    let (mut x, mut weights) = (messy(300), whole_weights(300));
    weights[..3].fill(1.0);
    let repeats = (0..300).flat_map(|i| std::iter::repeat_n(i, weights[i] as usize));
    let repeated = x.select(Axis(0), &Vec::from_iter(repeats));
    (0..300).filter(|&i| weights[i] == 0.0).for_each(|i| x.row_mut(i).fill(1e9));
    for params in combinations() {
        let expected = fit(params.clone(), &repeated);
        assert_same_results(&fit_weighted(params.clone(), &x, &weights), &expected, &RESULTS, 1e-6);
        let tiny = Vec::from_iter(weights.iter().map(|weight| weight * 1e-30));
        assert_same_results(&fit_weighted(params, &x, &tiny), &expected, &RESULTS[1..], 1e-6);
    }
}

#[test]
fn precision_and_threads_change_no_bit() {
    let single = messy(30_000).mapv(|value| value as f32);
    for params in combinations() {
        let alone = fit(params.clone().n_threads(1), &single.mapv(f64::from));
        let shared = params.n_threads(3).check().unwrap().fit(&single).unwrap();
        assert!(alone.save().unwrap() == shared.save().unwrap());
    }
}

#[test]
fn a_saved_model_answers_alike() {
    let x = messy(200);
    let rbf = Kernel::rbf(None).unwrap();
    let kernels =
        [Params::kernel_kmeans(3, &rbf), Params::kernel_expectile(3, &rbf).n_landmarks(20)];
    let others = kernels
        .map(|params| params.n_components(3).trim(0.05))
        .into_iter()
        .chain([Params::mixture(3)]);
    for params in others
        .map(|params| params.missing(Missing::Allow).scale(Scale::Power))
        .chain(combinations())
    {
        let model = fit(params, &x);
        let loaded = Model::load(&model.save().unwrap()).unwrap();
        assert!(loaded.result_names().eq(model.result_names()));
        assert_eq!(loaded.predict(&x).unwrap(), model.labels());
        assert_eq!(loaded.predict_losses(&x).unwrap(), model.predict_losses(&x).unwrap());
        assert_eq!(loaded.fill_missing(&x).unwrap(), model.fill_missing(&x).unwrap());
    }
}

/// Each rank's model, with threads for ranks, where rank r has the rows from `cuts[r]` on.
fn fit_on_ranks(params: &Params, x: &Table, cuts: [usize; 4]) -> [Model; 3] {
    let world = Arc::new((Barrier::new(3), Mutex::new(vec![Vec::new(); 3])));
    std::thread::scope(|scope| {
        let start = |rank: usize| {
            let world = Arc::clone(&world);
            let sum = move |values: &mut [f64]| {
                let (barrier, offers) = &*world;
                offers.lock().unwrap()[rank] = values.to_vec();
                barrier.wait();
                let all: Vec<Vec<f64>> = offers.lock().unwrap().clone();
                barrier.wait();
                (0..values.len()).for_each(|i| values[i] = all.iter().map(|own| own[i]).sum());
                true
            };
            let own = x.slice(s![cuts[rank]..cuts[rank + 1], ..]).to_owned();
            scope.spawn(move || fit(params.clone().ranks(rank as i32, 3, sum), &own))
        };
        [0, 1, 2].map(start).map(|thread| thread.join().unwrap())
    })
}

#[test]
fn ranks_reach_the_answer_of_one_process() {
    // One rank has no row, and another no hole.
    let mut x = messy(300);
    x.slice_mut(s![..40, ..]).mapv_inplace(|value| value.max(-9.0));
    let seeded = Params::kmeans(3)
        .scale(Scale::Standard)
        .missing(Missing::Allow)
        .trim(0.05)
        .n_init(1)
        .n_refine(0);
    let wide = Params::kmeans(3).scale(Scale::Standard).n_components(2).init_rows(&[0, 1, 2]);
    let cases = combinations().into_iter().chain([seeded]).map(|params| (params, x.clone()));
    for (params, x) in cases.chain([(wide, tails(60, 400, 3, 0).0)]) {
        let (alone, models) =
            (fit(params.clone(), &x), fit_on_ranks(&params, &x, [0, 40, 40, x.nrows()]));
        assert_eq!(models.each_ref().map(Model::labels).concat(), alone.labels());
        for model in &models {
            assert_same_results(model, &models[0], &RESULTS, 0.0);
            assert_same_results(model, &alone, &RESULTS, 1e-6);
        }
    }
}
