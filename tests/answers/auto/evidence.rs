use super::*;
use crate::common::rings;
use geomexp::{ErrorKind, Evidence, Kernel, Measures, SuggestedBy, suggested_k};

fn evidence(params: Params, x: &Array2<f64>) -> Evidence {
    let clusterer = params.check().unwrap();
    clusterer.evidence(&clusterer.fit(x).unwrap(), x, 19).unwrap()
}

#[test]
fn pieces_of_one_population_are_stable_but_no_more_than_a_references() {
    let found = evidence(Params::kmeans(3), &blobs(600, 2, (1, 0.0), 0).mapv(f64::exp));
    assert!(!found.has_structure && found.p_value > 0.05 && found.mixture_k == 1, "{found:?}");
    assert!(
        found.stability > 0.5 && (found.stability - found.reference_stability).abs() < 0.25,
        "{found:?}"
    );
}

#[test]
fn clusters_along_one_column_beat_references_that_keep_its_range() {
    let found = evidence(Params::kmeans(3), &blobs(300, 2, (3, 10.0), 0));
    assert_eq!(
        (found.has_structure, found.p_value, found.leak, found.mixture_k),
        (true, 0.05, 0.0, 3)
    );
    assert_eq!(found.cluster_stability, [1.0; 3]);
}

#[test]
fn a_graph_shows_rings() {
    let found =
        evidence(Params::kernel_kmeans(2, &Kernel::neighbors(None)), &array(&rings(300, 0).x));
    assert!(found.p_value == 0.05 && found.stability > found.reference_stability, "{found:?}");
}

/// Hennig calls a cluster highly stable from 0.85.
#[test]
fn one_solid_cluster_stands_out_from_two_arbitrary_ones() {
    let mut x = blobs(450, 4, (1, 0.0), 1);
    x.column_mut(0).iter_mut().take(50).for_each(|cell| *cell += 20.0);
    let solid = fit(Params::kmeans(3), &x).labels()[0] as usize;
    for (cluster, own) in evidence(Params::kmeans(3), &x).cluster_stability.into_iter().enumerate()
    {
        assert!(if cluster == solid { own == 1.0 } else { own < 0.85 }, "{cluster}: {own}");
    }
}

#[test]
fn a_sweep_answers_one_cluster_for_every_method_and_only_when_it_should() {
    let (neighbors, rbf) = (Kernel::neighbors(None), Kernel::rbf(None).unwrap());
    let (one, three) = (blobs(150, 3, (1, 0.0), 2).mapv(f64::exp), blobs(150, 3, (3, 10.0), 2));
    let methods = [
        Params::kmeans(2),
        Params::expectile(2),
        Params::kernel_kmeans(2, &neighbors),
        Params::kernel_expectile(2, &rbf),
    ];
    for params in methods {
        let (clusterer, measures) = (params.check().unwrap(), Measures::none().silhouette());
        let suggest =
            |x| suggested_k(&clusterer.sweep_k(x, &[1, 2, 3, 4], measures).unwrap()).unwrap();
        assert_eq!(suggest(&one), (1, SuggestedBy::Evidence));
        assert_eq!(suggest(&three), (3, SuggestedBy::Silhouette));
    }
}

#[test]
fn what_cannot_be_weighed_says_why() {
    let (x, params) = (blobs(40, 2, (2, 10.0), 0), Params::kmeans(2));
    let model = fit(params.clone(), &x);
    let refused =
        |params: Params, count| params.check().unwrap().evidence(&model, &x, count).unwrap_err();
    assert!(refused(params.clone(), 18).to_string().contains("n_references is 18"));
    assert_eq!(refused(params.ranks(0, 1, |_| true), 19).kind(), ErrorKind::Unsupported);
    let found = evidence(Params::kmeans(1), &x);
    assert!(found.has_structure && found.p_value.is_nan());
}
