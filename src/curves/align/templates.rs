//! Learns a template for each distinct shape: the mean of its aligned curves, at their mean time.

use super::lags::Shape;
use super::shifter::{Match, Shifter};
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::linalg::{Matrix, Rows, add_scaled};

const MOST_TEMPLATES: usize = 8;
/// Shapes with this correlation are one shape.
const ALIKE: f64 = 0.8;
/// A shape that fewer than one curve in so many have gets no template of its own.
const RAREST: usize = 20;
/// The first round has single curves for templates, and the last ones let the survivors settle.
const ROUNDS: usize = 7;
const PRUNING: std::ops::Range<usize> = 1..5;

struct Template {
    curve: Vec<f64>,
    members: usize,
    /// The median, with its members.
    correlation: f64,
}

pub fn learn(shifter: &Shifter, curves: Rows, worker: Worker) -> Result<Matrix> {
    let shapes = shifter.shapes(curves)?;
    let mut templates = seeds(shifter, curves, &shapes, worker)?;
    for round in 0..ROUNDS {
        let targets = Vec::from_iter(templates.iter().map(|own| shifter.shape(own)));
        let work = shifter.work(curves.n * targets.len());
        let matches = worker.map(work, shapes.iter(), |_, own| Ok(shifter.best(own, &targets)))?;
        let numbered = templates.iter().enumerate();
        let found = worker.map(shifter.work(curves.n), numbered, |_, (number, earlier)| {
            let members =
                matches.iter().copied().enumerate().filter(|own| own.1.template == number);
            Ok(average(shifter, curves, &Vec::from_iter(members), earlier))
        })?;
        let mut found = Vec::from_iter(found.into_iter().flatten());
        if PRUNING.contains(&round) {
            found = distinct(shifter, found);
        }
        templates = found.into_iter().map(|own| own.curve).collect();
        worker.advance((round + 1) as f64 / ROUNDS as f64);
    }
    Ok(Matrix { n: templates.len(), d: curves.d, values: templates.concat() })
}

/// The mean curve, and then curves that are unlike all before them, but not the very strangest.
fn seeds(
    shifter: &Shifter,
    curves: Rows,
    shapes: &[Shape],
    worker: Worker,
) -> Result<Vec<Vec<f64>>> {
    let mut mean = vec![0.0; curves.d];
    (0..curves.n).for_each(|i| add_scaled(&mut mean, 1.0 / curves.n as f64, curves.row(i)));
    let (mut latest, mut seeds) = (shifter.shape(&mean), vec![mean]);
    // A flat curve is like nothing, and needs no template.
    let shaped = (0..curves.n).filter(|&i| shapes[i].0.iter().flatten().any(|&value| value != 0.0));
    let mut likeness = Vec::from_iter(shaped.map(|i| (f64::MIN, i)));
    while seeds.len() < MOST_TEMPLATES {
        worker.for_each(shifter.work(curves.n), likeness.iter_mut(), |_, (best, i)| {
            *best = best.max(shifter.likeness(&shapes[*i], &latest));
            Ok(())
        })?;
        likeness.sort_by(|a, b| a.0.total_cmp(&b.0));
        let next = likeness.get(likeness.len() / RAREST).filter(|own| own.0 < ALIKE);
        let Some(&(_, i)) = next else { break };
        latest = shifter.shape(curves.row(i));
        seeds.push(curves.row(i).to_vec());
    }
    Ok(seeds)
}

fn average(
    shifter: &Shifter,
    curves: Rows,
    members: &[(usize, Match)],
    earlier: &[f64],
) -> Option<Template> {
    let mut correlations = Vec::from_iter(members.iter().map(|own| own.1.correlation));
    correlations.sort_by(f64::total_cmp);
    let correlation = *correlations.get(members.len() / 2)?;
    let share = 1.0 / members.len() as f64;
    let mean_shift = share * members.iter().map(|own| own.1.shift).sum::<f64>();
    let (centred, mut curve) = (shifter.shifted(earlier, -mean_shift, None), vec![0.0; curves.d]);
    for (i, found) in members {
        let aligned = shifter.shifted(curves.row(*i), found.shift - mean_shift, Some(&centred));
        add_scaled(&mut curve, share, &aligned);
    }
    Some(Template { curve, members: members.len(), correlation })
}

/// Drops a template that is like a larger one. It also drops those that their own curves do not
/// resemble, but for one: noise that is aligned with several templates would form clusters.
fn distinct(shifter: &Shifter, mut templates: Vec<Template>) -> Vec<Template> {
    let is_real = |own: &Template| own.members > 1 && own.correlation >= ALIKE;
    templates.sort_by_key(|own| std::cmp::Reverse((is_real(own), own.members)));
    let mut shapes: Vec<Shape> = Vec::new();
    templates.retain(|own| {
        let shape = shifter.shape(&own.curve);
        let is_new =
            || shapes.chunks(1).all(|larger| shifter.best(&shape, larger).correlation < ALIKE);
        let stays = shapes.is_empty() || is_real(own) && is_new();
        shapes.extend(stays.then_some(shape));
        stays
    });
    templates
}
