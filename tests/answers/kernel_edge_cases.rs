//! Small inputs on which other kernel libraries have failed.

use crate::common::*;

#[test]
fn kernel_predict_works_in_feature_space() {
    let x = Matrix::column(&[-3.0, 3.0, -1.0, 1.0]);
    for method in Method::kernels() {
        let model = method.using(2, &Kernel::polynomial(2, 0.0)).fit(&x);
        let labels = model.labels();
        assert_eq!(partition(&labels), [0, 0, 1, 1], "{method:?}");
        assert_eq!(
            model.predict(&Matrix::column(&[2.5, 2.0])),
            [labels[1], labels[3]],
            "{method:?}"
        );
    }
}

#[test]
fn matern_at_its_limits() {
    let values = [
        (0.5, 0.367879),
        (1.5, 0.483358),
        (2.5, 0.523994),
        (200.0, 0.605393),
        (f64::INFINITY, 0.606531),
    ];
    for (nu, expected) in values {
        let gram = Kernel::matern(nu, 1.0).matrix(&Matrix::column(&[0.0, 1.0]), None).unwrap();
        assert_eq!(gram.values[0], 1.0);
        assert!((gram.values[1] - expected).abs() < 5e-7, "nu = {nu}: {gram:?}");
    }
}

#[test]
fn the_median_rule_skips_tied_rows() {
    let x = Matrix::column(&[5.0, 5.0, 5.0, 5.0, 5.0, 8.0]);
    let all_equal = Matrix::column(&[5.0; 4]);
    let matern = Kernel::matern_median(1.5);
    for method in Method::kernels() {
        assert_close(method.rbf(2).fit(&x).bandwidth(), 1.0 / 18.0, 1e-15, "gamma");
        assert_eq!(method.using(2, &matern).fit(&x).bandwidth(), 3.0);
        assert!(method.rbf(1).try_fit(&all_equal, None).err().unwrap().message.contains("equal"));
    }
    // The one other row must be found even if only a sample of the pairs is measured.
    let lonely = Matrix::from_fn(30_000, 1, |i, _| if i == 12_345 { 8.0 } else { 5.0 });
    let clusterer = Clusterer::kernel_kmeans(2, &matern).with("n_landmarks", 4);
    assert_eq!(clusterer.fit(&lonely).bandwidth(), 3.0);
}

#[test]
fn kernel_overflow_is_named() {
    let (kernel, x) = (Kernel::polynomial(200, 1.0), Matrix::column(&[30.0, 31.0, 40.0]));
    assert_refused(kernel.matrix(&x, None), ErrorKind::Numeric, &["overflow"]);
    for method in Method::kernels() {
        let clusterer = method.using(2, &kernel);
        assert_refused(clusterer.try_fit(&x, None), ErrorKind::Numeric, &["overflow"]);
        let model = clusterer.fit(&Matrix::column(&[0.0, 0.01, 0.1]));
        assert_refused(
            model.try_predict(&Matrix::column(&[1e4])),
            ErrorKind::Numeric,
            &["overflow"],
        );
    }
}

#[test]
fn an_indefinite_kernel_is_refused() {
    for method in Method::kernels() {
        for k in [1, 2] {
            let outcome = method
                .using(k, &Kernel::polynomial(2, -1.0))
                .try_fit(&Matrix::column(&[0.0, 1.0]), None);
            assert_refused(outcome, ErrorKind::Numeric, &["definite"]);
        }
    }
}

#[test]
fn negatives_of_rounding_size_are_clamped() {
    let x = Matrix::from_fn(90, 3, |i, j| 1e3 * ((i % 3 + j) as f64).sin() + 1e-9 * i as f64);
    for method in Method::kernels() {
        let model = method.linear(3).fit(&x);
        assert_eq!(partition(&model.labels()), [0, 1, 2].repeat(30), "{method:?}");
        assert!(model.row_losses().iter().chain(&model.losses(&x).values).all(|&loss| loss >= 0.0));
    }
}

#[test]
fn the_median_rule_names_underflow() {
    for kernel in [Kernel::rbf_median(), Kernel::matern_median(1.5)] {
        for rows in [&[0.0, 1e-200, 3e-200][..], &[0.0, 1e-158, 2e-158, 3e-158, 4e-158, 1.0]] {
            let outcome = kernel.matrix(&Matrix::column(rows), None);
            assert_refused(outcome, ErrorKind::Numeric, &["underflow"]);
        }
    }
}
