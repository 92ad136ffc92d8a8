//! The parts of the search, each on rows whose answer anyone can see.

use super::importance::Importance;
use super::merge::merge;
use super::plan::{Budget, Opening};
use super::seeding::surplus;
use super::splits::repair;
use super::strategy::Strategy;
use super::transfers::{Sweeps, Transfers};
use super::*;
use crate::data::sample::Sample;
use crate::exec::Team;
use crate::methods::centroid::settings::Settings;
use crate::numeric::linalg::Matrix;

fn column(values: impl IntoIterator<Item = f64>) -> Matrix {
    let values = Vec::from_iter(values);
    Matrix { n: values.len(), d: 1, values }
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

fn posed<T>(x: &Matrix, k: usize, radius: f64, body: impl FnOnce(&Problem, Worker) -> T) -> T {
    let space = Coordinates::new(x.rows(), Sample::plain(x.n));
    let problem = Problem::plain(&space, Settings::inner(k, radius, 0).unwrap());
    body(&problem, Team::new(1, None, None).caller())
}

#[test]
fn the_strategy_follows_the_shape() {
    let of = |rows: usize, d: usize, k: usize, radius: f64| {
        posed(&Matrix::zeros(1, d).unwrap(), k, radius, |problem, _| Strategy::of(problem, rows))
    };
    assert_eq!(of(150, 4, 3, 0.0), Strategy::AllRows);
    assert_eq!(of(1_000_000, 4, 1, 0.0), Strategy::AllRows);
    assert_eq!(of(1_000_000, 4, 1, 0.5), Strategy::Staged);
    assert_eq!(of(1_000_000, 4, 1000, 0.0), Strategy::Staged);
    assert_eq!(of(1_000_000, 64, 1000, 0.0), Strategy::LargeK);
    assert_eq!(of(1_000_000, 64, 1000, 0.5), Strategy::LargeK);
}

#[test]
fn samples_grow_while_the_field_shrinks() {
    for (rows, d, k) in [(900, 500, 3), (20_000, 16, 8), (5000, 4, 900), (1 << 40, 2, 2)] {
        let opening = Opening::of(k, rows);
        assert!(k < opening.seeds && opening.seeds <= opening.seeded_rows);
        for budget in [Budget::MEANS, Budget::LEANING] {
            let stages = budget.stages(opening.rows, rows, d, k);
            assert_eq!(stages[0].rows, opening.rows);
            assert!(stages.iter().all(|stage| stage.entrants > 0));
            for (before, after) in stages.iter().zip(&stages[1..]) {
                assert!(before.rows < after.rows && after.rows <= rows / 2);
                assert!(before.entrants >= after.entrants && before.rtol > after.rtol);
            }
        }
    }
}

#[test]
fn far_rows_of_every_scale_are_certain_to_be_sampled() {
    let far = [1e12, -1e8, 1e4];
    let x = column(far.into_iter().chain((0..50_000).map(|row| f64::from(row % 100))));
    let chances = posed(&x, 2, 0.0, |problem, worker| {
        let importance = Importance::new(problem.space, 400, 0, worker).unwrap();
        Vec::from_iter((0..x.n).map(|row| (400.0 * importance.rate(row)).min(1.0)))
    });
    assert_eq!(chances[..3], [1.0; 3]);
    assert!((chances.iter().sum::<f64>() - 400.0).abs() < 40.0);
}

#[test]
fn seeds_are_distinct_rows_while_those_last() {
    // The larger k is seeded in rounds.
    for k in [10, 200] {
        let x = column((0..5000).map(|row| (row % (k + 3)) as f64));
        let seeds = posed(&x, k, 0.0, |problem, worker| surplus(problem, 2 * k, 0, worker));
        assert_eq!(sorted(seeds.unwrap().values), x.values[..k + 3]);
    }
}

#[test]
fn merging_joins_light_clusters_before_near_ones() {
    let means = column([0.0, 2.0, 10.0, 14.0]);
    let merged = posed(&means, 3, 0.0, |problem, worker| {
        merge(problem.space, means.clone(), vec![100.0, 100.0, 3.0, 1.0], 3, worker).unwrap()
    });
    assert_eq!(merged, (column([0.0, 2.0, 11.0]), 3.0 * 1.0 + 1.0 * 9.0));
}

#[test]
fn repair_takes_a_spare_centre_to_a_group_without_one() {
    let x = column((0..30).flat_map(|group| [-1.0, 1.0].map(|at| f64::from(100 * group) + at)));
    // Two centres share the first group, and one spans the last two.
    let middle = (1..28).map(|group| f64::from(100 * group));
    let centers = column([-1.0, 1.0, 2850.0].into_iter().chain(middle));
    let found = posed(&x, 30, 0.0, |problem, worker| repair(problem, &centers, worker));
    let found = found.unwrap().unwrap();
    assert!(found.paid);
    assert_eq!(sorted(found.means.values), Vec::from_iter((0..30).map(|at| f64::from(100 * at))));
}

#[test]
fn a_single_row_leaves_a_fixed_point_of_lloyd() {
    // The 2 is nearer to the mean of 0 and 2 than to 3.25, but costs less beside that.
    let x = column([0.0, 2.0, 3.25]);
    let means = posed(&x, 2, 0.0, |Problem { space, .. }, worker| {
        let (x, centers) = (space.coordinates().unwrap(), column([1.0, 3.25]));
        let mut state = Transfers::new(x, space.sample(), centers, worker).unwrap();
        assert_eq!(state.round(Sweeps { of_all: 5, of_near: 0 }, worker).unwrap(), 1);
        state.means
    });
    assert_eq!(means.values, [0.0, 2.625]);
}
