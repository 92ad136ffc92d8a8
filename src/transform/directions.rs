//! Draws centred rows toward a sphere, so that how far out a row lies counts for less than which way.
//! A series with the patterns of its cluster, only stronger, then stays among its neighbours.

use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::numeric::linalg::{Matrix, Rows, dot, scale};

/// Rows within this share of the mean squared length stay inside the sphere. On it, a cluster that
/// lies in the middle would be scattered in all directions.
const CORE: f64 = 0.5;

pub struct Directions {
    width: usize,
    /// Added to each squared length.
    core: f64,
}

impl Directions {
    pub const TAG: &str = "directions";

    /// From rows that this rank holds.
    pub fn learn(x: Rows, sample: &Sample) -> Self {
        let squares: f64 = (0..x.n).map(|i| sample.weight(i) * dot(x.row(i), x.row(i))).sum();
        let core = CORE * squares / sample.total_weight;
        Self { width: x.d, core: if core.is_normal() { core } else { 1.0 } }
    }

    pub fn load(reader: &mut Reader, &Loading { width, .. }: &Loading) -> Result<Self> {
        let core: f64 = reader.read()?;
        require!(core.is_normal() && core > 0.0, Format, "its directions have a core of {core:?}");
        Ok(Self { width, core })
    }
}

impl Transform for Directions {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.width
    }

    fn work(&self, n: usize) -> f64 {
        (n * (16 + 2 * self.width)) as f64
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        out.copy_from_slice(x.values);
        for row in out.chunks_mut(self.width) {
            scale(row, (dot(row, row) + self.core).sqrt().recip());
        }
        Ok(())
    }

    fn unmap(&self, mapped: &Matrix) -> Result<Matrix> {
        let mut rows = mapped.rows().to_matrix()?;
        for row in rows.values.chunks_mut(self.width) {
            scale(row, (self.core / (1.0 - dot(row, row)).max(f64::EPSILON)).sqrt());
        }
        Ok(rows)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        out.put(&self.core)
    }
}
