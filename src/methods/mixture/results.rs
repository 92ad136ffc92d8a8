//! A mixture's parameters in the caller's columns, and what its fit chose.

use nalgebra::{DMatrix, DVector, SVD};

use super::frame::Category;
use super::likeliest::Likeliest;
use crate::error::{Result, fault};
use crate::model::outcome::Array;
use crate::numeric::linalg::{Matrix, add_scaled};
use crate::transform::Transforms;
use crate::transform::scaling::Scaling;

pub const NAMES: &[&str] = &[
    "shares",
    "scatters",
    "tail_degrees",
    "scatter_form",
    "n_dimensions",
    "telling_columns",
    "category_columns",
    "bent_columns",
];

/// Past this many columns, scatters are not spread out over those that are no coordinate.
const MOST_SPREAD_OUT: usize = 256;

impl Likeliest {
    pub fn named_result(&self, name: &str, transforms: &Transforms) -> Result<Array> {
        let (mixture, frame, d) = (self.mixture(), &self.frame, self.frame.axes.len());
        let flags = |columns: &mut dyn Iterator<Item = usize>| {
            let mut flags = vec![0.0; d];
            columns.for_each(|column| flags[column] = 1.0);
            flags
        };
        fn columns_of(categories: &[Category]) -> impl Iterator<Item = usize> {
            let varying = categories.iter().filter(|own| !own.is_constant());
            varying.flat_map(|own| &own.columns).map(|own| own.column)
        }
        let categories = columns_of(&frame.categories);
        let values = match name {
            "scatters" => return self.scatters(transforms),
            "shares" => mixture.clusters.iter().map(|own| own.share).collect(),
            "tail_degrees" => vec![mixture.degrees],
            "scatter_form" => vec![f64::from(self.habits.form.scatter as u8)],
            "n_dimensions" => vec![mixture.width() as f64],
            "telling_columns" => flags(&mut categories.chain(frame.numbers.iter().copied())),
            "category_columns" => {
                flags(&mut categories.chain(columns_of(&frame.common_categories)))
            }
            _ => flags(&mut (0..d).filter(|&column| frame.axes[column].bend.is_some())),
        };
        Ok(Array { shape: [values.len(), 1, 1], values })
    }

    /// A root of cluster `j`'s scatter, with a row for each of the frame's numbers, in the `units`
    /// of the caller if there are any. A bent column is taken as straight about the centre.
    fn root(&self, j: usize, units: Option<&[f64]>) -> DMatrix<f64> {
        let mut root = self.mixture().clusters[j].root.clone();
        if let Some(Matrix { values, n, d }) =
            self.frame.projection.as_ref().map(|own| &own.directions)
        {
            root = DMatrix::from_column_slice(*d, *n, values) * root;
        }
        for (mut row, &column) in root.row_iter_mut().zip(&self.frame.numbers) {
            row *= units.map_or(1.0, |units| units[column]) * self.stride(j, column);
        }
        root
    }

    /// How far a number moves for a step of 1 on its axis, at the centre of cluster `j`.
    fn stride(&self, j: usize, column: usize) -> f64 {
        self.frame.axes[column].slope(self.clusters.centers.row(j)[column]).recip()
    }

    /// The diagonal of the clusters' mean scatter among the transformed rows.
    pub fn pooled_variances(&self) -> Vec<f64> {
        let mut pooled = vec![0.0; self.frame.axes.len()];
        for (j, cluster) in self.mixture().clusters.iter().enumerate() {
            add_scaled(&mut pooled, cluster.share, &self.variances(j));
        }
        pooled
    }

    /// That of cluster `j`'s.
    fn variances(&self, j: usize) -> Vec<f64> {
        let (frame, mut variances) = (&self.frame, vec![0.0; self.frame.axes.len()]);
        for (at, (row, &column)) in self.root(j, None).row_iter().zip(&frame.numbers).enumerate() {
            let rest = frame.projection.as_ref().map_or(0.0, |own| own.variance_of(at));
            variances[column] = row.norm_squared() + rest * self.stride(j, column).powi(2);
        }
        frame.common_numbers.iter().for_each(|&c| variances[c] = self.stride(j, c).powi(2));
        for (category, chances) in frame.all_chances(self.mixture().clusters[j].chances.as_slice())
        {
            category.moments(chances).for_each(|(column, _, own)| variances[column] = own);
        }
        variances
    }

    fn scatters(&self, transforms: &Transforms) -> Result<Array> {
        let (frame, units, k) = (&self.frame, units(transforms), self.mixture().k());
        let is_plain = frame.projection.is_none() && frame.common_numbers.is_empty();
        let is_spread_out = frame.axes.len() <= MOST_SPREAD_OUT
            || (is_plain && frame.axes.len() <= 2 * frame.numbers.len());
        let d = if is_spread_out { frame.axes.len() } else { frame.width() };
        let mut scatters = Matrix::zeros(k * d, d)?;
        for (j, cluster) in self.mixture().clusters.iter().enumerate() {
            let is_projected = !is_spread_out && frame.projection.is_some();
            let root =
                if is_projected { cluster.root.clone() } else { self.root(j, units.as_deref()) };
            let (columns, place) =
                (root.transpose(), |at| if is_spread_out { frame.numbers[at] } else { at });
            for a in 0..root.nrows() {
                for b in 0..root.nrows() {
                    scatters.row_mut(j * d + place(a))[place(b)] =
                        columns.column(a).dot(&columns.column(b));
                }
            }
            for (c, variance) in self.variances(j).into_iter().enumerate().filter(|_| is_spread_out)
            {
                scatters.row_mut(j * d + c)[c] =
                    variance * units.as_ref().map_or(1.0, |units| units[c].powi(2));
            }
        }
        Ok(Array { shape: [k, d, d], values: scatters.values })
    }

    pub fn indices(&self, transforms: &Transforms) -> Result<Matrix> {
        let (mut indices, units) = (self.clusters.indices.clone(), units(transforms));
        for (j, cluster) in self.mixture().clusters.iter().enumerate() {
            let index = turned(self.root(j, units.as_deref()), &cluster.index)?;
            self.frame.numbers.iter().zip(&index).for_each(|(&c, &u)| indices.row_mut(j)[c] = u);
        }
        if units.is_some() { Ok(indices) } else { transforms.unmap_directions(&indices) }
    }
}

/// What a step of 1 in each transformed column is for the caller, if that is all there is to say.
fn units(transforms: &Transforms) -> Option<Vec<f64>> {
    let scaling = transforms.find::<Scaling>();
    let scaling = scaling.filter(|own| own.bends.is_empty() && transforms.0.len() == 1);
    scaling.map(|own| own.spreads.clone())
}

/// An index in the coordinates that `root` whitens, in those that the symmetric root does.
fn turned(root: DMatrix<f64>, index: &DVector<f64>) -> Result<DVector<f64>> {
    /// QR sweeps allowed for each singular value, as in LAPACK.
    const SWEEPS: usize = 30;
    if index.iter().all(|&entry| entry == 0.0) {
        return Ok(DVector::zeros(root.nrows()));
    }
    let unit = root.amax().max(f64::MIN_POSITIVE);
    let factors =
        SVD::try_new_unordered(root / unit, true, true, 5.0 * f64::EPSILON, SWEEPS * index.len());
    let (left, right) = (factors.and_then(|factors| factors.u.zip(factors.v_t)))
        .ok_or_else(|| fault!(Numeric, "a scatter's root did not converge; rescale x"))?;
    Ok(left * (right * index))
}
