//! One way of reading the columns, and the pilot's points under it.

use nalgebra::{DMatrix, DVector};

use super::Search;
use super::column::{Bulk, quantile, sorted};
use super::survey::Number;
use crate::error::Result;
use crate::exec::Worker;
use crate::methods::mixture::form::Scatter;
use crate::methods::mixture::frame::{Atom, Axis, Blur, Frame, Projection};
use crate::methods::mixture::step::{Evidence, Part};
use crate::numeric::linalg::dense::product;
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
        let (pilot, survey) = (self.pilot, &self.survey);
        let axes = pilot.ranges.iter().map(|&[_, least]| Axis::new(None, least, 0.0)).collect();
        let mut frame =
            Frame { axes, common_categories: survey.constants.clone(), ..Frame::default() };
        let (mut coordinates, mut common_blur) = (Vec::new(), 0.0);
        let strength = self.settings.form.shrinkage.min(1.0);
        for (number, role) in survey.numbers.iter().zip(&roles.numbers) {
            match (role, &number.category) {
                (Role::Levels, Some(category)) => frame.categories.push(category.clone()),
                (Role::Common, Some(category)) => frame.common_categories.push(category.clone()),
                (Role::Common, None) => {
                    let pays = |bent: &super::bend::Fit| {
                        pilot.total() * (bent.score - number.straight.score) > 2.0 * self.price()
                    };
                    let axis = number.bent.filter(pays).unwrap_or(number.straight).axis;
                    frame.axes[number.at] = axis;
                    frame.common_numbers.push(number.at);
                    common_blur += number.column.mean_blur(&axis);
                }
                _ => {
                    frame.axes[number.at] =
                        self.coordinate_axis(number, *role, directions.is_some());
                    frame.numbers.push(number.at);
                    coordinates.push(number);
                }
            }
        }
        for (flag, &is_telling) in survey.flags.iter().zip(&roles.flags) {
            (if is_telling { &mut frame.categories } else { &mut frame.common_categories })
                .push(flag.clone());
        }
        let (mut blur, mut derived) = (Blur::default(), Vec::new());
        if let Some(count) = directions {
            let variances = Vec::from_iter(
                coordinates.iter().map(|own| strength * own.column.mean_blur(&frame.axes[own.at])),
            );
            let projection = self.projection(&frame, count, &variances, worker)?;
            let along = |row: &[f64]| {
                row.iter().zip(&variances).map(|(entry, own)| entry * entry * own).sum()
            };
            blur.variances =
                projection.directions.values.chunks(coordinates.len()).map(along).collect();
            common_blur += (variances.iter().sum::<f64>() - blur.variances.iter().sum::<f64>())
                / projection.variance;
            frame.projection = Some(projection);
        } else {
            for (at, Number { column, at: own, is_derived, .. }) in
                coordinates.into_iter().enumerate()
            {
                derived.extend(is_derived.then_some(at));
                blur.variances.push(strength * column.blur(&frame.axes[*own]));
                let atoms =
                    column.atom_blurs(&frame.axes[*own]).filter(|own| strength * own[2] > 0.0);
                blur.atoms.extend(atoms.map(|[place, _, variance]| Atom {
                    at,
                    place,
                    variance: strength * variance,
                }));
            }
        }

        let m = frame.width();
        let mut points = Matrix::zeros(pilot.x.n, (m + frame.categories.len()).max(1))?;
        let mut log_rest = -common_blur * pilot.total() / 2.0;
        for (row, count) in pilot.counts.iter().enumerate() {
            worker.check()?;
            let (coordinates, levels) = points.row_mut(row).split_at_mut(m);
            frame.enter(pilot.x.row(row), coordinates, levels);
            log_rest += count * frame.log_rest(pilot.x.row(row));
        }
        let bulk = |at| {
            Bulk::new(
                sorted((0..points.n).map(|row| (points.row(row)[at], pilot.counts[row])))
                    .into_iter(),
            )
        };
        Ok(Design { bulks: (0..m).map(bulk).collect(), frame, blur, points, log_rest, derived })
    }

    fn coordinate_axis(&self, number: &Number, role: Role, is_projected: bool) -> Axis {
        let deviation = |number: &Number| number.column.bulk.deviation;
        let unit = match self.settings.form.scatter {
            Scatter::Spherical => self.survey.numbers.iter().map(deviation).fold(0.0, f64::max),
            // A direction would follow the wild values of any column whose unit left them out.
            _ if is_projected => number.straight.axis.factor.recip(),
            _ => deviation(number),
        };
        let straight = Axis::new(None, number.column.bulk.median, unit.recip());
        number.bent.filter(|_| role == Role::Bent).map_or(straight, |bent| bent.axis)
    }

    /// `blurs` are those of the frame's numbers.
    fn projection(
        &self,
        frame: &Frame,
        count: usize,
        blurs: &[f64],
        worker: Worker,
    ) -> Result<Projection> {
        let (pilot, d) = (self.pilot, blurs.len());
        let mut places = Matrix::zeros(pilot.x.n, d)?;
        for (row, out) in places.values.chunks_mut(d).enumerate() {
            for (out, place) in out.iter_mut().zip(frame.places(pilot.x.row(row))) {
                *out = if place.is_nan() { 0.0 } else { place };
            }
        }
        let directions =
            Components::learn(Data::Double(places.rows()), &pilot.sample(), count, false, worker)?
                .loadings;
        let mut projection = Projection { directions, variance: 1.0 };
        let (mut squares, mut cells) = (0.0, f64::MIN_POSITIVE);
        for (row, count) in pilot.counts.iter().enumerate() {
            let mut rest = Vec::from_iter(frame.places(pilot.x.row(row)));
            cells += count * projection.remove_from(&mut rest);
            squares += count * dot(&rest, &rest);
        }
        projection.variance =
            (squares / cells + blurs.iter().sum::<f64>() / d as f64).clamp(LEAST_ACROSS, 1e30);
        Ok(projection)
    }
}

impl Design {
    /// The moments of each cluster of a partition. With `tames`, a row far from the rest of its part
    /// counts as if it were less far.
    pub fn parts(
        &self,
        labels: &[u32],
        counts: &[f64],
        k: usize,
        tames: bool,
        worker: Worker,
    ) -> Result<Vec<Part>> {
        let (m, n_levels) =
            (self.bulks.len(), self.frame.categories.iter().map(|own| own.shares.len()).sum());
        worker.map((self.points.n * m * (m + 50)) as f64, 0..k, |_, j| {
            let members =
                Vec::from_iter((0..labels.len()).filter(|&row| labels[row] as usize == j));
            let counts = Vec::from_iter(members.iter().map(|&row| counts[row]));
            let (total, mut mean) = (counts.iter().sum::<f64>(), DVector::zeros(m));
            let mut blur = DVector::from_column_slice(&self.blur.variances) * total;
            let mut levels = DVector::zeros(n_levels);
            for (point, count) in members.iter().map(|&row| self.points.row(row)).zip(&counts) {
                let own = &point[m..][..self.frame.categories.len()];
                own.iter()
                    .filter(|level| !level.is_nan())
                    .for_each(|&level| levels[level as usize] += count);
                let hits = self.blur.atoms.iter().filter(|atom| point[atom.at] == atom.place);
                hits.for_each(|atom| blur[atom.at] += count * atom.variance);
            }
            let mut residuals = Matrix::zeros(m, members.len())?;
            for (at, Bulk { fences, .. }) in self.bulks.iter().enumerate() {
                let cells = residuals.row_mut(at);
                cells
                    .iter_mut()
                    .zip(&members)
                    .for_each(|(cell, &row)| *cell = self.points.row(row)[at]);
                let median = quantile(
                    sorted(cells.iter().copied().zip(counts.iter().copied())).into_iter(),
                    0.5,
                );
                let reach = if tames { (fences.1 - fences.0) / 2.0 } else { f64::INFINITY };
                for (cell, count) in cells.iter_mut().zip(&counts) {
                    *cell = if cell.is_nan() {
                        median
                    } else {
                        cell.clamp(median - reach, median + reach)
                    };
                    mean[at] += *cell * count / total;
                }
                cells
                    .iter_mut()
                    .zip(&counts)
                    .for_each(|(cell, count)| *cell = (*cell - mean[at]) * count.sqrt());
            }
            let squares = product(residuals.rows().view(), residuals.rows().view().t())?;
            let squares = DMatrix::from_vec(m, m, squares.values) + DMatrix::from_diagonal(&blur);
            Ok(Part { mean, evidence: Evidence { squares, rows: total }, levels })
        })
    }
}
