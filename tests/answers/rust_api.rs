//! What the Rust interface adds: views of any layout, results by name, and the names of columns.

use crate::common::{Kernel, Method, assert_close, tails};
use geomexp::ndarray::{Array1, Array2, Axis, ShapeBuilder, array, s};
use geomexp::{ErrorKind, Model, Params};

fn pairs() -> Array2<f64> {
    array![[0.0, 0.0], [0.0, 1.0], [6.0, 0.0], [6.0, 1.0]]
}

fn fit_to_pairs() -> Model {
    Params::kmeans(2).init_rows(&[0, 2]).check().unwrap().fit(&pairs()).unwrap()
}

#[test]
fn a_view_of_any_layout_gives_the_answer_of_its_values() {
    let x = tails(40, 3, 2, 0).x.view().to_owned();
    let weights = Array1::from_shape_fn(40, |i| (i % 3) as f64);
    let by_columns = Array2::from_shape_fn((40, 3).f(), |at| x[at]);
    let spaced =
        Array2::from_shape_fn((80, 9), |(i, j)| x[(i / 2, j / 3)] + (i % 2 + j % 3) as f64);
    let reversed = Array2::from_shape_fn((40, 3), |(i, j)| x[(39 - i, 2 - j)]);
    let backwards = Array1::from_iter(weights.iter().rev().copied());
    for method in Method::all() {
        let clusterer = method.brief(2).0.check().unwrap();
        let expected = clusterer.fit_weighted(&x, &weights).unwrap();
        let widths = geomexp::silhouette(&x, expected.labels(), None).unwrap();
        for view in
            [by_columns.view(), spaced.slice(s![..;2, ..;3]), reversed.slice(s![..;-1, ..;-1])]
        {
            let model = clusterer.fit_weighted(view, backwards.slice(s![..;-1])).unwrap();
            assert!(model.save().unwrap() == expected.save().unwrap(), "{method:?}");
            assert_eq!(model.predict_losses(view).unwrap(), model.predict_losses(&x).unwrap());
            assert_eq!(geomexp::silhouette(view, model.labels(), None).unwrap(), widths);
        }
    }
}

#[test]
fn an_option_may_be_a_transposed_view() {
    let start = array![[3.0, 3.0], [0.0, 1.0]];
    let model = Params::kmeans(2).init_centers(start.t()).check().unwrap().fit(&pairs()).unwrap();
    assert_eq!(model.objective(), 36.0);
}

#[test]
fn no_rows_get_no_labels() {
    for method in Method::all() {
        let (model, none) =
            (method.rbf(2).0.check().unwrap().fit(&pairs()).unwrap(), Array2::<f64>::zeros((0, 2)));
        assert_eq!(model.predict(&none).unwrap(), [0; 0]);
        assert_eq!(model.predict_losses(&none).unwrap().dim(), (0, 2));
        assert_eq!(
            model.predict(&Array2::<f32>::zeros((0, 3))).unwrap_err().kind(),
            ErrorKind::Shape
        );
    }
}

#[test]
fn results_have_their_values_and_shapes_by_name() {
    let model = fit_to_pairs();
    let result = |name| model.result(name).unwrap();
    assert_eq!(result("centers"), array![[0.0, 0.5], [6.0, 0.5]].into_dyn());
    assert_eq!(result("labels"), array![0.0, 0.0, 1.0, 1.0].into_dyn());
    assert_eq!(result("cluster_losses"), array![0.5, 0.5].into_dyn());
    assert_eq!((result("objective").ndim(), result("objective")[[]]), (0, 1.0));
    assert_close(result("total_loss")[[]], 37.0, 1e-15, "squares about the mean");
    let loaded = Model::load(&model.save().unwrap()).unwrap();
    assert!(loaded.result_names().eq(model.result_names()));
    model.result_names().for_each(|name| assert_eq!(loaded.result(name).unwrap(), result(name)));
}

#[test]
fn a_result_that_is_unknown_or_absent_is_named() {
    let unknown = fit_to_pairs().result("centres").unwrap_err();
    assert_eq!(unknown.kind(), ErrorKind::Argument);
    assert!(unknown.to_string().contains("\"centres\"") && unknown.to_string().contains("centers"));
    let leaning = Params::expectile(2).check().unwrap().fit(&pairs()).unwrap();
    assert!(leaning.result_names().all(|name| name != "total_loss"));
    assert_eq!(leaning.result("total_loss").unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_saved_model_finds_its_columns_by_name() {
    let plain = fit_to_pairs();
    assert_eq!(
        (plain.column_names(), plain.match_columns(&["a", "b"]).unwrap()),
        (None, vec![0, 1])
    );
    let named = plain.with_column_names(["größe", "y"]).unwrap();
    let model = Model::load(&named.save().unwrap()).unwrap();
    assert_eq!(model.column_names().unwrap(), ["größe", "y"]);
    let order = model.match_columns(&["y", "id", "größe"]).unwrap();
    let table = array![[0.0, 99.0, 6.0], [6.0, 99.0, 0.0]];
    assert_eq!(model.predict(&table.select(Axis(1), &order)).unwrap(), [1, 0]);
    for (names, word) in
        [(&["y", "id"][..], "no column \"größe\""), (&["y", "größe", "y"], "more than one")]
    {
        assert!(model.match_columns(names).unwrap_err().to_string().contains(word));
    }
    assert_eq!(plain.with_column_names(["x"]).err().unwrap().kind(), ErrorKind::Shape);
    assert_eq!(plain.with_column_names(["x", "a\0b"]).err().unwrap().kind(), ErrorKind::Argument);
}

#[test]
fn transform_stops_before_the_kernel() {
    for method in Method::all() {
        let params = method.using(2, &Kernel::rbf(0.1)).0.geometry_weights(array![4.0, 9.0].view());
        let model = params.check().unwrap().fit(&pairs()).unwrap();
        assert_eq!(model.transform(&array![[1.0, 1.0]]).unwrap(), array![[2.0, 3.0]]);
    }
}

#[test]
fn the_loss_follows_its_definition() {
    let losses = geomexp::expectile_loss(&array![[4.0, 5.0]], &[1.0, 1.0][..], &[0.5, -0.25][..]);
    assert_eq!(losses.unwrap(), array![5.0 * (5.0 + 0.5) / 2.0]);
}
