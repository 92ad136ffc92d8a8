//! A kernel and its points in a saved model. A callback cannot be saved, so a few of its values are.

use super::{Basis, Kernel, call};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::error::{Result, fault, require};

const LINEAR: u8 = 1;
const POLYNOMIAL: u8 = 2;
const RBF: u8 = 3;
const MATERN: u8 = 4;
const PRECOMPUTED: u8 = 5;
const CALLBACK: u8 = 6;
const NEIGHBORS: u8 = 7;
/// Followed by its gamma.
const SCALED_POLYNOMIAL: u8 = 8;
/// Followed by its signature.
const SIGNED_CALLBACK: u8 = 9;

/// Among this many points, some lie close enough for a narrow kernel to show its width.
const SIGNATURE_POINTS: usize = 12;
/// Of the largest value. A callback may work in single precision, and on another machine.
const SIGNATURE_TOLERANCE: f64 = 1e-5;

impl Kernel {
    /// A code for the kind, and its parameters with 0 for those absent.
    pub fn describe(&self) -> (u8, [f64; 3]) {
        match *self {
            Self::Linear => (LINEAR, [0.0; 3]),
            Self::Polynomial { degree, gamma, coef0 } => {
                let code = if gamma == Some(1.0) { POLYNOMIAL } else { SCALED_POLYNOMIAL };
                (code, [degree.into(), coef0, gamma.unwrap_or(0.0)])
            }
            Self::Rbf { gamma } => (RBF, [gamma.unwrap_or(0.0), 0.0, 0.0]),
            Self::Matern { ref shape, lengthscale } => {
                (MATERN, [lengthscale.unwrap_or(0.0), shape.nu, 0.0])
            }
            Self::Precomputed => (PRECOMPUTED, [0.0; 3]),
            Self::Callback(_) => (CALLBACK, [0.0; 3]),
            Self::Neighbors { n_neighbors } => (NEIGHBORS, [n_neighbors as f64, 0.0, 0.0]),
        }
    }
}

impl Basis {
    pub fn save(&self, out: &mut Writer) -> Result<()> {
        match self.kernel.describe() {
            (SCALED_POLYNOMIAL, parameters) => out.put(&(SCALED_POLYNOMIAL, parameters))?,
            (CALLBACK, _) if !self.signature.is_empty() => {
                out.put(&(SIGNED_CALLBACK, [0.0; 2], &self.signature))?
            }
            (code, [first, second, _]) => out.put(&(code, first, second))?,
        }
        out.put(&self.points)
    }

    /// For rows of `width` columns. A callback becomes `callback`, if that gives the same values.
    pub fn load(reader: &mut Reader, width: usize, callback: Option<&Kernel>) -> Result<Self> {
        let (code, first, second): (u8, f64, f64) = reader.read()?;
        let kernel = match code {
            LINEAR => Kernel::Linear,
            POLYNOMIAL => Kernel::polynomial(first as i32, Some(1.0), second)?,
            SCALED_POLYNOMIAL => {
                let gamma = Some(reader.read()?).filter(|&gamma| gamma != 0.0);
                Kernel::polynomial(first as i32, gamma, second)?
            }
            RBF => Kernel::rbf(Some(first))?,
            MATERN => Kernel::matern(second, Some(first))?,
            PRECOMPUTED => Kernel::Precomputed,
            CALLBACK | SIGNED_CALLBACK => callback.cloned().unwrap_or(Kernel::Callback(None)),
            _ => return Err(fault!(Format, "there is no kernel of kind {code}")),
        };
        let signature = if code == SIGNED_CALLBACK { reader.list()? } else { Vec::new() };
        let points = reader.matrix()?;
        let suits = match kernel.is_precomputed() {
            true => {
                points.d == 1 && points.values.iter().all(|row| (0.0..width as f64).contains(row))
            }
            false => points.d == width,
        };
        require!(suits, Format, "its kernel's points do not suit {width} columns");
        let basis = Self { signature, ..Self::new(&kernel, points)? };
        if code == SIGNED_CALLBACK {
            basis.check_signature()?;
        }
        Ok(basis)
    }

    /// A callback's values among a few evenly spread points; none if there is no callback.
    pub(super) fn sample_values(&self) -> Result<Vec<f64>> {
        let Kernel::Callback(Some(callback)) = &self.kernel else { return Ok(Vec::new()) };
        let count = self.len().min(SIGNATURE_POINTS);
        let points = self.points.rows().select((0..count).map(|i| i * self.len() / count))?;
        call(Some(callback), points.rows(), points.rows())
    }

    fn check_signature(&self) -> Result<()> {
        let (saved, count) = (&self.signature, self.len().min(SIGNATURE_POINTS));
        require!(
            saved.len() == count * count && all_finite(saved),
            Format,
            "its kernel's values do not suit its points"
        );
        let largest = saved.iter().fold(0.0, |largest, value| value.abs().max(largest));
        for (now, then) in self.sample_values()?.iter().zip(saved) {
            require!(
                (now - then).abs() <= SIGNATURE_TOLERANCE * largest,
                Callback,
                "this is not the kernel that the model was fitted with: it gives {now:?} for two rows on which that gave {then:?}"
            );
        }
        Ok(())
    }
}
