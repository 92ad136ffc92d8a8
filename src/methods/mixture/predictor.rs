//! A mixture's answers to what every model is asked.

use super::likeliest::Likeliest;
use super::pass::tile::Tile;
use super::pass::work;
use super::{results, storage};
use crate::data::bytes::Writer;
use crate::error::Result;
use crate::exec::memory;
use crate::model::clusters::Clusters;
use crate::model::outcome::Array;
use crate::model::predictor::{NewRows, Predictor};
use crate::numeric::linalg::{Data, Matrix};
use crate::params::Method;
use crate::transform::Transforms;

impl Predictor for Likeliest {
    fn tag(&self) -> &'static str {
        storage::TAG
    }

    fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    fn presented(&self, transforms: &Transforms) -> Result<Clusters> {
        let centers = transforms.unmap(&self.clusters.centers)?;
        Ok(Clusters { centers, indices: self.indices(transforms)? })
    }

    fn work(&self, n: usize) -> f64 {
        let (m, d) = (self.frame.width(), self.frame.axes.len());
        let reading = self.frame.projection.as_ref().map_or(4, |_| m) * d;
        work(n, m, self.clusters.k()) + n as f64 * reading as f64
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        self.write_labels(new.x, labels)
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        let mut residuals = memory::zeroed(new.x.shape().0 * self.clusters.k())?;
        self.for_pairs(new.x, Tile::evaluate, &mut residuals, |tile, row, j| {
            tile.residual(row, j)
        })?;
        Ok(residuals)
    }

    fn losses(&self, new: NewRows, _: Method, out: &mut [f64]) -> Result<()> {
        self.for_pairs(new.x, Tile::score, out, |tile, row, j| tile.loss(row, j))
    }

    fn expected(&self, x: Data) -> Result<Option<Matrix>> {
        let ((n, d), frame) = (x.shape(), &self.frame);
        let mut rows = Matrix::zeros(n, d)?;
        self.for_rows(x, Tile::evaluate, &mut rows.values, d, |tile, row, out| {
            let (coordinates, chances) = tile.expected(row);
            frame.leave(&frame.expand(&coordinates), chances.as_slice(), out);
        })?;
        Ok(Some(rows))
    }

    fn result_names(&self) -> &'static [&'static str] {
        results::NAMES
    }

    fn result(&self, name: &str, transforms: &Transforms) -> Result<Array> {
        self.named_result(name, transforms)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        storage::save(self, out)
    }
}
