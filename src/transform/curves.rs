//! Spline coefficients, mapped so that plain distances are those between the curves or their
//! derivatives. It keeps the smoother with the model.

use std::sync::Arc;

use super::{Loading, Transform};
use crate::curves::{Smoother, Triangle};
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::LARGEST_VALUE;
use crate::error::{Result, require};
use crate::numeric::linalg::{Matrix, Rows, scale};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::largest_magnitude;

/// An image no larger than this share of its terms has cancelled.
const CANCELLED: f64 = 1e-12;

pub struct Curves {
    pub smoother: Arc<Smoother>,
    /// The weight of squared slopes beside squared values, with the range as the unit of time.
    slope_weight: f64,
    root: Triangle,
}

impl Curves {
    pub const TAG: &str = "curves";

    /// Curves that differ in little but their level must not have their slopes' noise blown up.
    pub const HEAVIEST_SLOPE: f64 = 1.0;

    /// For rows of `d` coefficients.
    pub fn new(smoother: Arc<Smoother>, d: usize, slope_weight: f64) -> Result<Self> {
        smoother.check_columns("x", d)?;
        Ok(Self { root: smoother.gram_root(slope_weight)?, slope_weight, smoother })
    }

    pub fn load(reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let (smoother, weight) = (Smoother::read(reader)?, reader.read()?);
        let heaviest = if smoother.derivative == 0 { Self::HEAVIEST_SLOPE } else { 0.0 };
        require!((0.0..=heaviest).contains(&weight), Format, "its slopes weigh {weight:?}");
        Self::new(Arc::new(smoother.read_groups(reader)?), loading.width, weight)
    }

    /// What the derivative has lost comes from `model`.
    fn restore(&self, mapped: &Matrix, model: &[f64]) -> Result<Matrix> {
        let mut curves = Matrix::zeros(mapped.n, model.len())?;
        for i in 0..mapped.n {
            let known = &mut curves.row_mut(i)[..mapped.d];
            known.copy_from_slice(mapped.row(i));
            scale(known, 1.0 / self.smoother.distance_unit());
            self.root.substitute_back::<1>(known.as_chunks_mut().0);
        }
        self.smoother.anchor(&mut curves, model);
        Ok(curves)
    }
}

impl Transform for Curves {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.smoother.n_basis() - self.smoother.derivative
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * 32.0 * self.width() as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        for (curve, out) in x.values.chunks(x.d).zip(out.chunks_mut(self.width())) {
            self.root.multiply(curve, out);
        }
        scale(out, self.smoother.distance_unit());
        require!(
            largest_magnitude(Isa::current(), out) <= LARGEST_VALUE,
            Numeric,
            "the curves' sums of squares overflow; rescale their values or their times"
        );
        Ok(())
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        self.restore(mapped, &self.smoother.mean())
    }

    fn unmap_directions(&self, mapped: &Matrix) -> Result<Matrix> {
        self.restore(mapped, &vec![0.0; self.smoother.n_basis()])
    }

    fn annihilates(&self, direction: &[f64], mapped: &[f64]) -> bool {
        let largest = |values: &[f64]| largest_magnitude(Isa::current(), values);
        let entries = self.root.rows().map(|(_, row)| largest(&row.values)).fold(0.0, f64::max);
        largest(mapped) <= CANCELLED * entries * self.smoother.distance_unit() * largest(direction)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.smoother.write(out)?;
        out.put(&self.slope_weight)?;
        self.smoother.write_groups(out)
    }
}
