//! Sparse rows across ranks.

use super::run;
use crate::common::*;
use geomexp::ffi::*;

fn together(new: impl Fn() -> Clusterer, x: &Csr, cuts: &[usize]) -> Vec<Outcome<Model>> {
    let fit = |rank: usize, clusterer: &Clusterer| {
        View::sparse(x, cuts[rank], cuts[rank + 1] - cuts[rank]).fitted_by(clusterer)
    };
    run(cuts[1..].iter().map(|_| new()).collect(), fit).0
}

#[test]
fn ranks_find_the_topics_that_one_process_finds() {
    let topics = Csr::topics(300, 240, 4, 40, 0);
    let x = Csr::from_rows(240, (0..300).map(|i| topics.row(i)).chain([Vec::new()]));
    let text = |clusterer: Clusterer| clusterer.with("scale", "tfidf").with("metric", "cosine");
    let makers: [&dyn Fn() -> Clusterer; 4] = [
        &|| text(Clusterer::kmeans(4)),
        &|| text(Clusterer::expectile(4)).with_init_rows([0, 101, 202, 299]),
        &|| text(Clusterer::kmeans(4)).with("n_components", 3),
        &|| text(Clusterer::kmeans(4)).with("n_init", 3).with("trim", 0.02),
    ];
    for new in makers {
        let alone = View::sparse(&x, 0, 301).fitted_by(&new()).unwrap();
        let models =
            Vec::from_iter(together(new, &x, &[0, 0, 70, 301]).into_iter().map(Result::unwrap));
        assert_eq!(
            partition(&Vec::from_iter(models.iter().flat_map(Model::labels))),
            partition(&alone.labels())
        );
        for model in &models {
            assert_eq!(model.centers(), models[0].centers());
            assert_close(model.objective(), alone.objective(), 1e-7, "objective");
        }
    }
}

#[test]
fn a_bad_index_on_one_rank_fails_them_all() {
    let mut x = Csr::topics(20, 9, 2, 4, 0);
    *x.columns.last_mut().unwrap() = 9;
    for outcome in together(|| Clusterer::kmeans(2), &x, &[0, 12, 20]) {
        assert_refused(outcome, GEOMEXP_ERROR_ARGUMENT, &["rank 1", "row 7", "column 9"]);
    }
}

#[test]
fn ranks_choose_one_method_from_one_excerpt() {
    let x = Csr::topics(400, 200, 4, 4, 0);
    let alone = View::sparse(&x, 0, 400).fitted_by(&Clusterer::auto(4)).unwrap();
    let models = Vec::from_iter(
        together(|| Clusterer::auto(4), &x, &[0, 0, 90, 400]).into_iter().map(Result::unwrap),
    );
    let labels = Vec::from_iter(models.iter().flat_map(Model::labels));
    assert!(plain::adjusted_rand_index(&labels, &alone.labels()) > 0.8);
    assert!(models.iter().all(|model| model.centers() == models[0].centers()));
}
