//! The option `effort`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use geomexp::{Effort, Kernel, Params};

use crate::common::{Random, tails};

const EFFORTS: [Effort; 3] = [Effort::Quick, Effort::Normal, Effort::Thorough];

#[test]
fn more_effort_finds_lower_costs_and_every_effort_an_exact_fit() {
    let rbf = Kernel::rbf(None).unwrap();
    let cases = [
        (Params::kmeans(12), 300),
        (Params::kmeans(50), 4000),
        (Params::expectile(6), 200),
        (Params::kernel_kmeans(12, &rbf), 150),
    ];
    for (case, (params, n)) in cases.into_iter().enumerate() {
        let x = tails(n, 5, 30, 1).x;
        let [quick, normal, thorough] = EFFORTS.map(|effort| {
            let fit = |seed| {
                let model = params.clone().effort(effort).seed(seed).check().unwrap();
                let model = model.fit(x.view()).unwrap();
                assert!(model.converged() && model.predict(x.view()).unwrap() == model.labels());
                model.objective()
            };
            (0..4).map(fit).sum::<f64>()
        });
        assert!(
            thorough < quick && thorough <= normal && normal <= quick,
            "case {case}: {quick} {normal} {thorough}"
        );
    }
}

#[test]
fn normal_effort_is_the_default() {
    let x = tails(200, 3, 5, 0).x;
    for params in [Params::kmeans(4), Params::expectile(4), Params::mixture(4)] {
        let fit = |params: Params| params.check().unwrap().fit(x.view()).unwrap().objective();
        assert_eq!(fit(params.clone().effort(Effort::Normal)), fit(params));
    }
}

/// A callback sees every start of a search on all rows.
#[test]
fn effort_sets_the_number_of_starts() {
    let x = tails(60, 2, 3, 0).x;
    let starts = EFFORTS.map(|effort| {
        let count = Arc::new(AtomicUsize::new(0));
        let seen = Arc::clone(&count);
        let params = Params::expectile(2).effort(effort).n_refine(0).index_callback(move |state| {
            seen.fetch_add(usize::from(state.initial), Relaxed);
            true
        });
        params.check().unwrap().fit(x.view()).unwrap();
        count.load(Relaxed)
    });
    assert_eq!(starts, [3, 10, 40]);
}

#[test]
fn a_mixture_tries_more_starts_at_more_effort() {
    let differs = |seed| {
        let x = Random::new(seed).normals(150, 3);
        let [quick, _, thorough] = EFFORTS.map(|effort| {
            Params::mixture(5).effort(effort).check().unwrap().fit(x.view()).unwrap().objective()
        });
        quick != thorough
    };
    assert!((0..4).any(differs));
}

#[test]
fn effort_is_refused_where_there_is_no_search() {
    for params in [Params::kmeans(2).init_rows(&[0, 1]), Params::kmeans(2).n_init(3).n_refine(0)] {
        let refused = params.effort(Effort::Quick).check().err().unwrap();
        assert!(refused.to_string().contains("option effort would be ignored"), "{refused}");
    }
}
