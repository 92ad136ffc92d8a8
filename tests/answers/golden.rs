//! The oracle's cases, from `reference/cases.json`.

use crate::common::*;
use serde_json::{Value, from_value};

fn cases() -> Value {
    serde_json::from_str(include_str!("../../reference/cases.json")).unwrap()
}

/// A list of numbers is one row.
fn matrix(value: &Value) -> Matrix {
    let rows = if value[0].is_array() { value.clone() } else { Value::Array(vec![value.clone()]) };
    Matrix::from_rows(&from_value::<Vec<Vec<f64>>>(rows).unwrap())
}

fn kernel(description: &Value) -> Option<Kernel> {
    let number = |name: &str| description[name].as_f64().unwrap();
    Some(match description["name"].as_str()? {
        "linear" => Kernel::linear(),
        "rbf" => Kernel::rbf(number("gamma")),
        "polynomial" => Kernel::polynomial(number("degree") as i32, number("coef0")),
        "matern" => Kernel::matern(number("nu"), number("lengthscale")),
        other => panic!("unknown kernel {other}"),
    })
}

struct Case {
    name: String,
    expectile: bool,
    options: Value,
    expected: Value,
    x: Matrix,
    start: Vec<usize>,
}

impl Case {
    fn all(with_kernel: bool) -> Vec<Self> {
        let cases = cases();
        let read = |fit: &Value| Self {
            name: format!("{} {}", fit["method"], fit["options"]),
            expectile: fit["method"].as_str().unwrap().ends_with("expectile"),
            options: fit["options"].clone(),
            expected: fit["expected"].clone(),
            x: matrix(&cases["x"]),
            start: from_value(cases["init_rows"].clone()).unwrap(),
        };
        let all = cases["fits"].as_array().unwrap().iter().map(read);
        let chosen: Vec<_> =
            all.filter(|case| case.options["kernel"].is_object() == with_kernel).collect();
        assert_eq!(chosen.len(), if with_kernel { 10 } else { 19 });
        chosen
    }

    fn clusterer(&self, kernel: Option<&Kernel>) -> Clusterer {
        let clusterer = Clusterer::try_new(self.expectile, self.start.len(), kernel).unwrap();
        let set = |clusterer: Clusterer, (name, value): (&String, &Value)| match value {
            Value::Object(_) => clusterer,
            Value::String(text) => clusterer.with(name, text.as_str()),
            Value::Array(_) => clusterer.with(name, &matrix(value)),
            whole if whole.is_i64() => clusterer.with(name, whole.as_i64().unwrap()),
            real => clusterer.with(name, real.as_f64().unwrap()),
        };
        self.options.as_object().unwrap().iter().fold(clusterer, set)
    }

    fn fit_from_rows(&self, kernel: Option<&Kernel>, x: &Matrix) -> Model {
        self.clusterer(kernel).with_init_rows(self.start.clone()).fit(x)
    }

    fn assert_outcome(&self, model: &Model, tolerance: f64) {
        let (name, expected) = (&self.name, &self.expected);
        assert_eq!(Value::from(model.labels()), expected["labels"], "{name}");
        assert_close(model.objective(), expected["objective"].as_f64().unwrap(), tolerance, name);
        if self.expectile {
            assert_eq!(model.n_iter(), expected["n_iter"], "{name}");
            assert_eq!(model.converged(), expected["converged"], "{name}");
        }
    }

    fn assert_vectors(&self, centers: Matrix, indices: Matrix, tolerance: f64) {
        assert_all_close(
            &centers.values,
            &matrix(&self.expected["centers"]).values,
            tolerance,
            &self.name,
        );
        if self.expectile {
            assert_all_close(
                &indices.values,
                &matrix(&self.expected["indices"]).values,
                tolerance,
                &self.name,
            );
        }
    }
}

#[test]
fn coordinate_fits_match_the_oracle() {
    for case in Case::all(false) {
        let centers = case.x.select(case.start.clone());
        let from_centers = case.clusterer(None).with("init_centers", &centers).fit(&case.x);
        for model in [case.fit_from_rows(None, &case.x), from_centers] {
            case.assert_outcome(&model, 1e-9);
            case.assert_vectors(model.centers(), model.indices(), 1e-9);
            assert_eq!(model.predict(&case.x), model.labels(), "{}", case.name);
        }
    }
}

#[test]
fn kernel_fits_match_the_oracle() {
    for case in Case::all(true) {
        let kernel = kernel(&case.options["kernel"]).unwrap();
        let gram = kernel.matrix(&case.x, None).unwrap();
        let built_in = case.fit_from_rows(Some(&kernel), &case.x);
        assert_eq!(built_in.predict(&case.x), built_in.labels(), "{}", case.name);
        let precomputed = case.fit_from_rows(Some(&Kernel::precomputed()), &gram);
        case.assert_outcome(&precomputed, 1e-8);
        case.assert_vectors(precomputed.centers(), precomputed.indices(), 1e-8);
        case.assert_outcome(&built_in, 1e-8);
        if case.options["kernel"]["name"] != "linear" {
            case.assert_vectors(built_in.centers(), built_in.indices(), 1e-8);
            continue;
        }
        // Sixty rows in three columns have many weights for one vector.
        for vectors in [Model::centers, Model::indices] {
            let [found, expected] =
                [&built_in, &precomputed].map(|own| vectors(own).times(&case.x));
            assert_all_close(&found.values, &expected.values, 1e-8, &case.name);
        }
    }
}

#[test]
fn the_linear_kernel_matches_the_coordinate_cases_in_every_geometry() {
    for case in Case::all(false).iter().filter(|case| case.options["index_directions"].is_null()) {
        let model = case.fit_from_rows(Some(&Kernel::linear()), &case.x);
        case.assert_outcome(&model, 1e-8);
        case.assert_vectors(model.centers().times(&case.x), model.indices().times(&case.x), 1e-8);
    }
}

#[test]
fn a_landmark_on_every_row_matches_the_kernel_cases() {
    for case in Case::all(true) {
        let clusterer = case.clusterer(kernel(&case.options["kernel"]).as_ref());
        let clusterer =
            clusterer.with("n_landmarks", case.x.n as i64).with_init_rows(case.start.clone());
        case.assert_outcome(&clusterer.fit(&case.x), 1e-8);
    }
}

#[test]
fn matern_matches_fifty_digit_arithmetic() {
    let table = matrix(&cases()["matern"]);
    assert_eq!(table.n, 72);
    for row in table.rows() {
        for lengthscale in [1.0, 1e-6, 300.0] {
            let x = Matrix::column(&[0.0, row[1] * lengthscale]);
            let gram = Kernel::matern(row[0], lengthscale).matrix(&x, None).unwrap();
            assert_close(gram.values[1], row[2], 1e-10, &format!("{row:?} at {lengthscale}"));
            assert_eq!(gram.values, [1.0, gram.values[1], gram.values[1], 1.0]);
        }
    }
}
