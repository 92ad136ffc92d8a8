//! One way of reading the columns, and the pilot's points under it.

use std::f64::consts::TAU;

use super::Search;
use super::column::{Bulk, sorted};
use super::survey::Number;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::form::Scatter;
use crate::methods::mixture::frame::{Atom, Axis, Blur, Frame, Projection};
use crate::numeric::linalg::{Data, Matrix, dot};
use crate::transform::components::Components;

/// The least variance across a projection's directions, as a share of a column's.
const LEAST_ACROSS: f64 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A coordinate.
    Straight,
    Bent,
    /// A category with probabilities for each cluster.
    Levels,
    /// The same in all clusters, as whatever fits it best.
    Common,
}

#[derive(Clone, PartialEq)]
pub struct Roles {
    /// For each of the survey's.
    pub numbers: Vec<Role>,
    /// Whether each of its flags has probabilities for each cluster.
    pub flags: Vec<bool>,
}

pub struct Design {
    pub frame: Frame,
    /// What ties call for.
    pub blur: Blur,
    pub points: Matrix,
    /// The log likelihood of the pilot, less that of its points.
    pub log_rest: f64,
    /// Of each coordinate.
    pub bulks: Vec<Bulk>,
    /// The coordinates that others give.
    pub derived: Vec<usize>,
}

impl Search<'_> {
    /// With `directions`, the coordinates are that many principal components.
    pub(super) fn design(
        &self,
        roles: &Roles,
        directions: Option<usize>,
        worker: Worker,
    ) -> Result<Design> {
        let pilot = self.pilot;
        let (frame, coordinates, log_rest) = self.frame(roles, directions.is_some());
        let mut places = Matrix::zeros(pilot.x.n, coordinates.len().max(1))?;
        let mut bulks = Vec::new();
        for (at, number) in coordinates.iter().enumerate() {
            worker.check()?;
            let (axis, cells) =
                (frame.axes[number.at], places.values[at..].iter_mut().step_by(coordinates.len()));
            match number.bent.as_ref().filter(|_| axis.bend.is_some()) {
                Some(bent) => {
                    cells.zip(&bent.places).for_each(|(cell, place)| *cell = *place);
                    bulks.push(bent.bulk);
                }
                None => {
                    cells
                        .zip(pilot.column(number.at))
                        .for_each(|(cell, value)| *cell = axis.enter(value));
                    bulks.push(number.column.bulk.on(&axis));
                }
            }
        }
        let mut design = Design {
            frame,
            blur: Blur::default(),
            points: places,
            log_rest,
            bulks,
            derived: Vec::new(),
        };
        match directions {
            Some(count) => self.project(&mut design, &coordinates, count, worker)?,
            None => self.blur(&mut design, &coordinates),
        }
        self.add_levels(&mut design)?;
        Ok(design)
    }

    /// Also returns its numbers, and what all numbers add to [`Design::log_rest`].
    fn frame(&self, roles: &Roles, is_projected: bool) -> (Frame, Vec<&Number>, f64) {
        let (pilot, survey) = (self.pilot, &self.survey);
        let axes = pilot.ranges.iter().map(|&[_, least]| Axis::new(None, least, 0.0)).collect();
        let mut frame =
            Frame { axes, common_categories: survey.constants.clone(), ..Frame::default() };
        let (mut coordinates, mut log_rest) = (Vec::new(), 0.0);
        for (number, &role) in survey.numbers.iter().zip(&roles.numbers) {
            let bent = number.bent.as_ref().map(|own| own.fit);
            match (role, &number.category) {
                (Role::Levels, Some(category)) => frame.categories.push(category.clone()),
                (Role::Common, Some(category)) => frame.common_categories.push(category.clone()),
                (Role::Common, None) => {
                    let fit =
                        bent.filter(|bent| self.bend_pays(bent.score - number.straight.score));
                    let fit = fit.unwrap_or(number.straight);
                    frame.axes[number.at] = fit.axis;
                    frame.common_numbers.push(number.at);
                    log_rest += number.observed * (fit.score - (1.0 + libm::log(TAU)) / 2.0);
                }
                _ => {
                    let straight = self.straight_axis(number, is_projected);
                    let (axis, log_slope) = match bent.filter(|_| role == Role::Bent) {
                        Some(bent) => (bent.axis, bent.score),
                        None => (straight, libm::log(straight.factor)),
                    };
                    frame.axes[number.at] = axis;
                    frame.numbers.push(number.at);
                    coordinates.push(number);
                    log_rest += number.observed * log_slope;
                }
            }
        }
        for (flag, &is_telling) in survey.flags.iter().zip(&roles.flags) {
            let categories =
                if is_telling { &mut frame.categories } else { &mut frame.common_categories };
            categories.push(flag.clone());
        }
        (frame, coordinates, log_rest)
    }

    /// Whether this `gain` for each row is worth a knee and a width.
    pub(super) fn bend_pays(&self, gain: f64) -> bool {
        self.pilot.total() * gain > 2.0 * self.price()
    }

    fn straight_axis(&self, number: &Number, is_projected: bool) -> Axis {
        let deviation = |number: &Number| number.column.bulk.deviation;
        let unit = match self.settings.form.scatter {
            Scatter::Spherical => self.survey.numbers.iter().map(deviation).fold(0.0, f64::max),
            // A direction would follow the wild values of any column whose unit left them out.
            _ if is_projected => number.straight.axis.factor.recip(),
            _ => deviation(number),
        };
        Axis::new(None, number.column.bulk.median, unit.recip())
    }

    fn blur(&self, Design { frame, blur, derived, .. }: &mut Design, coordinates: &[&Number]) {
        let strength = self.settings.form.shrinkage.min(1.0);
        for (at, number) in coordinates.iter().enumerate() {
            let (column, axis) = (&number.column, &frame.axes[number.at]);
            derived.extend(number.is_derived.then_some(at));
            blur.variances.push(strength * column.blur(axis));
            let atoms = column.atom_blurs(axis).map(|[place, _, variance]| Atom {
                at,
                place,
                variance: strength * variance,
            });
            blur.atoms.extend(atoms.filter(|atom| atom.variance > 0.0));
        }
    }

    /// Puts the scores on `count` directions in place of a design's points.
    fn project(
        &self,
        design: &mut Design,
        coordinates: &[&Number],
        count: usize,
        worker: Worker,
    ) -> Result<()> {
        let (pilot, strength) = (self.pilot, self.settings.form.shrinkage.min(1.0));
        let mut filled = design.points.rows().to_matrix()?;
        filled.values.iter_mut().filter(|place| place.is_nan()).for_each(|hole| *hole = 0.0);
        let components =
            Components::learn(Data::Double(filled.rows()), &pilot.sample(), count, false, worker)?;
        let mut projection = Projection { directions: components.loadings, variance: 1.0 };
        let mut scores = Matrix::zeros(pilot.x.n, projection.directions.n)?;
        let (mut squares, mut cells) = (0.0, f64::MIN_POSITIVE);
        for (row, count) in pilot.counts.iter().enumerate() {
            worker.check()?;
            let rest = design.points.row_mut(row);
            cells += count * projection.remove_from(rest, scores.row_mut(row));
            squares += count * dot(rest, rest);
        }

        let blurs = Vec::from_iter(
            coordinates
                .iter()
                .map(|own| strength * own.column.mean_blur(&design.frame.axes[own.at])),
        );
        let along =
            |row: &[f64]| row.iter().zip(&blurs).map(|(entry, own)| entry * entry * own).sum();
        design.blur.variances =
            projection.directions.values.chunks(blurs.len()).map(along).collect();
        let blur_across = blurs.iter().sum::<f64>() - design.blur.variances.iter().sum::<f64>();
        let mean_blur = blurs.iter().sum::<f64>() / blurs.len() as f64;
        let variance = (squares / cells + mean_blur).clamp(LEAST_ACROSS, 1e30);
        design.log_rest -= ((squares + blur_across * pilot.total()) / variance
            + cells * libm::log(TAU * variance))
            / 2.0;
        projection.variance = variance;

        let column = |at: usize| scores.values[at..].iter().step_by(scores.d).copied();
        let bulk = |at| Bulk::new(sorted(column(at).zip(pilot.counts.iter().copied())).into_iter());
        design.bulks = (0..scores.d).map(bulk).collect();
        (design.points, design.frame.projection) = (scores, Some(projection));
        Ok(())
    }

    fn add_levels(&self, Design { frame, points, log_rest, .. }: &mut Design) -> Result<()> {
        let (pilot, m) = (self.pilot, frame.width());
        for (row, count) in pilot.counts.iter().enumerate() {
            *log_rest += count * frame.log_rest_of_categories(pilot.x.row(row));
        }
        if !frame.categories.is_empty() {
            let mut wider = Matrix::zeros(pilot.x.n, m + frame.categories.len())?;
            for row in 0..pilot.x.n {
                let (coordinates, levels) = wider.row_mut(row).split_at_mut(m);
                coordinates.copy_from_slice(&points.row(row)[..m]);
                frame.levels(pilot.x.row(row), levels);
            }
            *points = wider;
        }
        Ok(())
    }
}
