//! Centres and indices that place a row by the cells that it has.

use super::nearest::Nearest;
use crate::data::bytes::Writer;
use crate::data::holes::has_holes;
use crate::error::{Result, require};
use crate::exec::memory;
use crate::methods::centroid::clusters::Clusters;
use crate::methods::centroid::loss::cost;
use crate::methods::centroid::loss::losses_of;
use crate::methods::centroid::space::Ties;
use crate::methods::centroid::space::coordinates::holes::{Assigner, residuals};
use crate::model::predictor::{NewRows, Predictor, Ranked, rank};
use crate::params::Method;

/// Whole rows go to the predictor within, which gives them the same bits faster.
pub struct Incomplete(pub Nearest);

impl Incomplete {
    pub const TAG: &str = "centers_for_holes";
}

fn is_whole(new: NewRows) -> bool {
    !has_holes(new.x)
}

impl Predictor for Incomplete {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn clusters(&self) -> &Clusters {
        self.0.clusters()
    }

    fn work(&self, n: usize) -> f64 {
        self.0.work(n)
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        if is_whole(new) {
            return self.0.label(new, labels);
        }
        let lean = self.clusters().indices.values.iter().any(|&entry| entry != 0.0);
        let rows = Vec::from_iter(0..labels.len());
        let keep = |row: usize, label: u32, _| labels[row] = label;
        Assigner::new(self.clusters(), lean, Ties::Lowest).assign(new.x, 0, [&rows, &[]], keep)
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        if new.x.sparse().is_some() {
            return self.0.residuals(new);
        }
        let clusters = self.clusters();
        let mut all = memory::zeroed::<[f64; 2]>(new.x.shape().0 * clusters.k())?;
        for (row, out) in all.chunks_mut(clusters.k()).enumerate() {
            residuals(new.x, row, clusters, out);
        }
        let finite = all.iter().all(|[square, _]| square.is_finite());
        require!(finite, Numeric, "squared distances overflow; rescale x");
        Ok(all)
    }

    fn top(&self, new: NewRows, method: Method, m: usize, out: &mut [Ranked]) -> Result<()> {
        if is_whole(new) {
            return self.0.top(new, method, m, out);
        }
        let (all, mut ranked) = (self.residuals(new)?, Vec::new());
        for (own, out) in all.chunks(self.clusters().k()).zip(out.chunks_mut(m)) {
            ranked.clear();
            ranked.extend(
                own.iter().map(|&[square, p]| method.loss_unit() * cost(square, p)).zip(0..),
            );
            out.copy_from_slice(rank(&mut ranked, m));
        }
        Ok(())
    }

    fn losses(&self, new: NewRows, method: Method, out: &mut [f64]) -> Result<()> {
        self.residuals(new).map(|residuals| losses_of(&residuals, method, out))
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.clusters().save(out)
    }
}
