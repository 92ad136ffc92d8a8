//! A smoother's rows, mapped so that plain distances are those between the curves, their
//! derivatives or their patterns. It keeps the smoother with the model.

use std::sync::Arc;

use super::{Loading, Transform};
use crate::curves::{Kind, Smoother, Splines, Triangle};
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::LARGEST_VALUE;
use crate::error::{Result, require};
use crate::numeric::linalg::dense::product;
use crate::numeric::linalg::{Matrix, Rows, dot, scale};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;
use crate::numeric::simd::panel::{Measure, Panel};

/// An image no larger than this share of its terms has cancelled.
const CANCELLED: f64 = 1e-12;

pub struct Curves {
    pub smoother: Arc<Smoother>,
    /// The weight of squared slopes beside squared values, with the range as the unit of time.
    slope_weight: f64,
    /// For splines, the root of each channel's Gram matrix, and what it is multiplied by.
    roots: Vec<(Triangle, f64)>,
    /// For features, their axes.
    axes: Option<Panel>,
}

impl Curves {
    /// The first is for a smoother that is one spline and no more.
    pub const TAGS: [&str; 2] = ["curves", "series"];

    /// Curves that differ in little but their level must not have their slopes' noise blown up.
    pub const HEAVIEST_SLOPE: f64 = 1.0;

    /// For rows of `d` coefficients or features.
    pub fn new(smoother: Arc<Smoother>, d: usize, slope_weight: f64) -> Result<Self> {
        smoother.check_columns("x", d)?;
        let (mut roots, mut axes) = (Vec::new(), None);
        match &smoother.kind {
            Kind::Splines(splines) => {
                for (spline, weight) in splines.each.iter().zip(&splines.weights) {
                    roots.push((spline.gram_root(slope_weight)?, weight * spline.distance_unit()));
                }
            }
            Kind::Patterns(patterns) => axes = Some(Panel::new(patterns.axes().rows())?),
        }
        Ok(Self { smoother, slope_weight, roots, axes })
    }

    pub fn load(tag: &str, reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let mut weight = 0.0;
        let smoother = Smoother::read(reader, tag == Self::TAGS[0], |reader| {
            reader.read().map(|read| weight = read)
        })?;
        let heaviest = if smoother.compares_values() { Self::HEAVIEST_SLOPE } else { 0.0 };
        require!((0.0..=heaviest).contains(&weight), Format, "its slopes weigh {weight:?}");
        Self::new(Arc::new(smoother), loading.width, weight)
    }

    /// What the derivative has lost comes from the mean curve, or for directions is 0.
    fn restore(&self, mapped: &Matrix, are_directions: bool) -> Result<Matrix> {
        let splines = match &self.smoother.kind {
            Kind::Splines(splines) => splines,
            Kind::Patterns(own) => return along(own.axes(), mapped),
        };
        let (mut curves, mut first) = (Matrix::zeros(mapped.n, splines.width())?, 0);
        for ((spline, columns), (root, unit)) in splines.parts().zip(&self.roots) {
            let known = spline.n_basis() - spline.derivative;
            for i in 0..mapped.n {
                let own = &mut curves.row_mut(i)[columns.start..][..known];
                own.copy_from_slice(&mapped.row(i)[first..][..known]);
                scale(own, 1.0 / unit);
                root.substitute_back::<1>(own.as_chunks_mut().0);
            }
            let model = if are_directions { vec![0.0; columns.len()] } else { spline.mean() };
            spline.anchor(&mut curves, columns, &model);
            first += known;
        }
        Ok(curves)
    }

    fn map_curve(&self, splines: &Splines, curve: &[f64], mut out: &mut [f64]) {
        for ((spline, columns), (root, unit)) in splines.parts().zip(&self.roots) {
            let (own, rest) = out.split_at_mut(spline.n_basis() - spline.derivative);
            root.multiply(&curve[columns], own);
            scale(own, *unit);
            out = rest;
        }
    }
}

/// The points in the span of some axes that have these products with them.
fn along(axes: &Matrix, products: &Matrix) -> Result<Matrix> {
    let mut duals = axes.rows().to_matrix()?;
    duals.values.chunks_mut(axes.d).for_each(|axis| scale(axis, dot(axis, axis).recip()));
    product(products.rows().view(), duals.rows().view())
}

impl Transform for Curves {
    fn tag(&self) -> &'static str {
        Self::TAGS[usize::from(self.smoother.one_spline().is_none())]
    }

    fn width(&self) -> usize {
        match &self.smoother.kind {
            Kind::Splines(splines) => splines.width() - splines.each.len() * splines.derivative(),
            Kind::Patterns(patterns) => patterns.axes().n,
        }
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * 32.0 * self.smoother.width() as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        let width = self.width();
        if let Some(axes) = &self.axes {
            axes.fill(Measure::Dot, x, 0..width, out, width);
        } else if let Some(splines) = self.smoother.splines() {
            for (curve, out) in x.values.chunks(x.d).zip(out.chunks_mut(width)) {
                self.map_curve(splines, curve, out);
            }
        }
        require!(
            largest_magnitude(Isa::current(), out) <= LARGEST_VALUE,
            Numeric,
            "the curves' sums of squares overflow; rescale their values or their times"
        );
        Ok(())
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        self.restore(mapped, false)
    }

    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        self.restore(mapped, true)
    }

    fn annihilates(&self, direction: &[f64], mapped: &[f64]) -> bool {
        let largest = |values: &[f64]| largest_magnitude(Isa::current(), values);
        let Some(splines) = self.smoother.splines() else {
            return largest(mapped) <= CANCELLED * largest(direction);
        };
        let terms = splines.parts().zip(&self.roots).map(|((_, columns), (root, unit))| {
            let entries = root.rows().map(|(_, row)| largest(&row.values)).fold(0.0, f64::max);
            entries * unit * largest(&direction[columns])
        });
        largest(mapped) <= CANCELLED * terms.fold(0.0, f64::max)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.smoother.write(out, |out| out.put(&self.slope_weight))
    }
}
