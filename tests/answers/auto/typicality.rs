use super::*;
use crate::common::{assert_all_close, rings};
use geomexp::ndarray::{arr1, arr2};
use geomexp::{Kernel, Missing};

fn assert_uniform(model: &Model, fresh: &Array2<f64>) {
    let shares = model.typicality(fresh).unwrap();
    let below =
        |level: f64| shares.iter().filter(|&&own| own < level).count() as f64 / shares.len() as f64;
    assert!((0.03..=0.07).contains(&below(0.05)), "{:?}: {}", model.method(), below(0.05));
    assert!((0.44..=0.56).contains(&below(0.5)), "{:?}: {}", model.method(), below(0.5));
}

#[test]
fn fresh_rows_are_uniform_with_holes_or_without() {
    let draw = |n, seed| blobs(n, 4, (3, 8.0), seed);
    let skewed = |n, seed| draw(n, seed).mapv(|cell| (cell / 3.0).exp());
    let ringed = |n, seed| array(&rings(n, seed).x);
    type Draw<'a> = &'a dyn Fn(usize, u64) -> Array2<f64>;
    let cases: [(Params, Draw); 4] = [
        (Params::mixture(3), &draw),
        (Params::mixture(3), &skewed),
        (Params::kmeans(3).missing(Missing::Allow), &draw),
        (Params::auto(2), &ringed),
    ];
    for (params, draw) in cases {
        for x in [draw(1500, 0), holed(&draw(1500, 0), 8)] {
            let model = Model::load(&fit(params.clone(), &x).slim().save().unwrap()).unwrap();
            assert_uniform(&model, &draw(4000, 1));
            assert_uniform(&model, &holed(&draw(4000, 1), 2));
        }
    }
    let kernel = Kernel::rbf(None).unwrap();
    assert_uniform(&fit(Params::kernel_kmeans(3, &kernel), &draw(600, 0)), &draw(2000, 1));
}

#[test]
fn one_gaussian_gives_the_tail_of_chi_squared() {
    let model = fit(Params::mixture(1), &blobs(4000, 2, (1, 0.0), 0));
    let cases =
        [([1.0, 0.0], (-0.5_f64).exp()), ([0.0, 2.0], (-2.0_f64).exp()), ([f64::NAN, 1.96], 0.05)];
    for ([a, b], expected) in cases {
        // On every side, so that the error of the fitted centre cancels.
        let share =
            model.typicality(&arr2(&[[a, b], [b, a], [-a, -b], [-b, -a]])).unwrap().sum() / 4.0;
        assert!((share - expected).abs() < 0.03, "{share} for {expected}");
    }
}

#[test]
fn neither_units_nor_company_count() {
    let (x, fresh) = (blobs(400, 3, (2, 8.0), 0), holed(&blobs(50, 3, (2, 8.0), 1), 3));
    let (model, units) = (fit(Params::mixture(2), &x), arr1(&[1024.0, 1.0 / 1024.0, 1.0]));
    let shares = model.typicality(&fresh).unwrap().to_vec();
    let rescaled = fit(Params::mixture(2), &(&x * &units)).typicality(&(&fresh * &units)).unwrap();
    assert_all_close(&rescaled.to_vec(), &shares, 1e-6, "in other units");
    for (row, share) in fresh.outer_iter().zip(shares) {
        assert_eq!(model.typicality(row.insert_axis(geomexp::ndarray::Axis(0))).unwrap()[0], share);
    }
}

#[test]
fn the_cell_that_was_spoiled_is_blamed() {
    let x = blobs(400, 4, (2, 10.0), 0);
    let strange = arr2(&[[10.0, 0.0, 7.0, 0.0], [0.0, -9.0, 0.0, 0.0], [10.0, 0.0, 70.0, 0.0]]);
    let graph = Params::kernel_kmeans(2, &Kernel::neighbors(None));
    for params in [Params::mixture(2), Params::expectile(2), graph] {
        let model = fit(params, &x);
        let (shares, blame) = (model.typicality(&strange).unwrap(), model.blame(&strange).unwrap());
        assert!(shares.iter().all(|&share| share < 0.01) && shares[2] < shares[0], "{shares}");
        assert!(blame[(0, 2)] > 0.8 && blame[(1, 1)] > 0.8, "{blame}");
    }
}

#[test]
fn a_mixture_blames_cells_that_are_strange_only_together() {
    let mut x = blobs(500, 3, (1, 0.0), 0);
    x.outer_iter_mut().for_each(|mut row| row[1] = row[0] + 0.1 * row[1]);
    let (model, row) = (fit(Params::mixture(1), &x), arr2(&[[1.0, -1.0, 2.0]]));
    assert!(model.typicality(&row).unwrap()[0] < 0.001);
    assert!(model.blame(&row).unwrap()[(0, 2)] < 0.05);
}

#[test]
fn an_updated_model_still_knows_ordinary_rows() {
    let model = fit(Params::kmeans(2), &blobs(1500, 3, (2, 8.0), 0));
    assert_uniform(&model.update(&blobs(4, 3, (2, 8.0), 1)).unwrap(), &blobs(4000, 3, (2, 8.0), 2));
}
