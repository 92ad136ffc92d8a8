//! Models of features and of aligned channels, and the rows that their kept smoothers must give.

use geomexp::ndarray::Array2;
use geomexp::{Params, Remove, Series, SeriesFeatures, Smoothing};
use serde_json::{Value, json};

use crate::common::Model;

fn with_series<T>(n: usize, first: usize, task: impl FnOnce(&Series) -> T) -> T {
    let channel = |pace: f64| {
        let wave =
            |(i, t): (usize, usize)| (pace * (t + i + first) as f64 / (1 + i % 2) as f64).sin();
        Array2::from_shape_fn((n, 30), wave)
    };
    let (a, mut b) = (channel(0.3), channel(0.17));
    b[[1, 4]] = f64::NAN;
    task(&Series::new().grid("a", &a, None).grid("b", &b, None))
}

pub fn kinds() -> [(&'static str, Model); 2] {
    with_series(6, 0, |series| {
        let aligning = Smoothing::new().n_basis(5).remove(Remove::LevelAndScale).align(6.0);
        let features = SeriesFeatures::new().n_filters(4).learn(series);
        [("series_features", features), ("series_aligned", aligning.learn(series))].map(
            |(name, own)| {
                let own = own.unwrap();
                let clusterer = Params::kmeans(2).smoother(&own).check().unwrap();
                let bytes = clusterer.fit(&own.apply(series).unwrap()).unwrap().save().unwrap();
                (name, Model::load(&bytes).unwrap())
            },
        )
    })
}

/// When the files were kept, each of these graphs won.
pub fn chosen_graphs() -> [(&'static str, Model); 2] {
    with_series(40, 0, |series| {
        [("series_directions", 4), ("series_walks", 5)].map(|(name, k)| {
            let own = SeriesFeatures::new().n_filters(4).seed(5).learn(series).unwrap();
            let clusterer = Params::auto(k).smoother(&own).check().unwrap();
            let bytes = clusterer.fit(&own.apply(series).unwrap()).unwrap().save().unwrap();
            (name, Model::load(&bytes).unwrap())
        })
    })
}

pub fn rows_of_new_series(model: &Model) -> Value {
    let smoother = geomexp::Model::load(&model.save()).unwrap().smoother().unwrap();
    json!(with_series(6, 3, |series| smoother.apply(series)).unwrap().as_slice())
}
