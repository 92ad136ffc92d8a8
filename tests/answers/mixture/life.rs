//! Threads, ranks, cancelling and saving.

use std::sync::{Arc, Barrier, Mutex};

use geomexp::ndarray::{Array2, s};
use geomexp::{ErrorKind, Model, Params, Scale};

use super::{array, fit, log_densities, tails, values};
use crate::common::{Random, assert_all_close};

#[test]
fn threads_and_precision_change_no_bit() {
    let single = tails(12_000, 9, 4, 1).0.mapv(|value| value as f32);
    let alone = fit(Params::mixture(4).n_threads(1), &single.mapv(f64::from));
    let shared = Params::mixture(4).n_threads(3).check().unwrap().fit(&single).unwrap();
    assert!(alone.save().unwrap() == shared.save().unwrap());
    let logs = alone.predict_log_density(&single).unwrap();
    assert_eq!(alone.predict_log_density(single.slice(s![77..78, ..])).unwrap()[0], logs[77]);
}

/// The middle rank has no rows.
fn fit_on_three_ranks(params: &Params, x: &Array2<f64>) -> [Model; 3] {
    let cuts = [0, x.nrows() / 5, x.nrows() / 5, x.nrows()];
    let (barrier, offers) = (Arc::new(Barrier::new(3)), Arc::new(Mutex::new(vec![vec![]; 3])));
    let on_rank = |rank: usize| {
        let (barrier, offers) = (barrier.clone(), offers.clone());
        let sum = move |values: &mut [f64]| {
            offers.lock().unwrap()[rank] = values.to_vec();
            barrier.wait();
            let all = offers.lock().unwrap().clone();
            for (i, value) in values.iter_mut().enumerate() {
                *value = all.iter().map(|offer| offer[i]).sum();
            }
            barrier.wait();
            true
        };
        let own = x.slice(s![cuts[rank]..cuts[rank + 1], ..]).to_owned();
        fit(params.clone().ranks(rank as i32, 3, sum), &own)
    };
    std::thread::scope(|scope| {
        [0, 1, 2].map(|rank| scope.spawn(move || on_rank(rank))).map(|own| own.join().unwrap())
    })
}

#[test]
fn ranks_find_the_model_of_one_process() {
    for (n, params) in
        [(500, Params::mixture(4).k_min(2)), (9000, Params::mixture(3).scale(Scale::Standard))]
    {
        let x = tails(n, 3, 3, 2).0;
        let (models, alone) = (fit_on_three_ranks(&params, &x), fit(params, &x));
        assert_eq!(models.each_ref().map(Model::labels).concat(), alone.labels());
        for name in ["centers", "scatters", "k_profile"] {
            assert_all_close(&values(&models[0], name), &values(&alone, name), 1e-6, name);
            assert!(models.iter().all(|model| values(model, name) == values(&models[0], name)));
        }
    }
}

#[test]
fn progress_rises_and_can_cancel() {
    let (x, seen) = (tails(500, 3, 3, 3).0, Arc::new(Mutex::new(Vec::new())));
    let record = seen.clone();
    let report = move |done: f64| {
        record.lock().unwrap().push(done);
        done < 0.5
    };
    let outcome = Params::mixture(5).k_min(1).progress(report).check().unwrap().fit(&x);
    assert_eq!(outcome.err().unwrap().kind(), ErrorKind::Cancelled);
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted() && *seen.last().unwrap() < 1.0);
}

#[test]
fn saved_and_slim_models_answer_alike() {
    let x = tails(400, 3, 3, 4).0 * 1e-4;
    let model = fit(Params::mixture(4).k_min(2), &x);
    assert!(model.objective() < 0.0, "negative losses are not put to the test");
    let loaded = Model::load(&model.save().unwrap()).unwrap();
    model.result_names().for_each(|name| assert_eq!(array(&loaded, name), array(&model, name)));
    let slim = Model::load(&model.slim().save().unwrap()).unwrap();
    assert_eq!(log_densities(&slim, &x), log_densities(&model, &x));
    assert_eq!(slim.draw(10, 1).unwrap(), model.draw(10, 1).unwrap());
    assert_eq!(slim.predict_top(&x, 1).unwrap().0.column(0).to_vec(), model.labels());
}

#[test]
fn altered_bytes_are_refused_or_give_a_model_that_answers() {
    let x = tails(60, 2, 2, 5).0;
    let (bytes, mut random) = (fit(Params::mixture(2), &x).slim().save().unwrap(), Random::new(5));
    let mut loaded = 0;
    for at in (0..bytes.len() - 4).flat_map(|at| [at; 3]) {
        let mut altered = bytes[..bytes.len() - 4].to_vec();
        altered[at] ^= 1 + random.below(255) as u8;
        altered.extend(crc32fast::hash(&altered).to_le_bytes());
        if let Ok(model) = Model::load(&altered) {
            loaded += 1;
            assert!(log_densities(&model, &x).iter().all(|log| log.is_finite()), "byte {at}");
            model.result_names().for_each(|name| drop(model.result(name)));
            drop((model.draw(5, 0), model.update(&x)));
        }
    }
    assert!(loaded > 0);
}

#[test]
fn other_methods_say_that_they_have_no_density() {
    let x = tails(50, 2, 2, 6).0;
    let model = fit(Params::kmeans(2), &x);
    let errors = [
        model.predict_probabilities(&x).err(),
        model.predict_log_density(&x).err(),
        model.draw(1, 0).err(),
    ];
    assert!(errors.iter().all(|error| error.as_ref().unwrap().kind() == ErrorKind::Unsupported));
}
