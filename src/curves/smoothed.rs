//! A smoother's rows, on their way to the caller.

use std::mem::MaybeUninit;

use super::patterns::Patterns;
use crate::error::Result;
use crate::numeric::linalg::Matrix;

/// Shares are given back this many at a time, roughly.
const PIECE: usize = 1 << 20;

pub enum Smoothed<'s> {
    /// With how much later than its aligned curve each one came, if they are aligned.
    Coefficients(Matrix, Option<Vec<f64>>),
    /// The shares that features are made from.
    Shares(Vec<u16>, &'s Patterns),
}

impl Smoothed<'_> {
    pub fn take_shifts(&mut self) -> Option<Vec<f64>> {
        match self {
            Self::Coefficients(_, shifts) => shifts.take(),
            Self::Shares(..) => None,
        }
    }

    pub fn into_matrix(self) -> Result<Matrix> {
        match self {
            Self::Coefficients(rows, _) => Ok(rows),
            Self::Shares(ref shares, patterns) => {
                let mut rows = Matrix::zeros(shares.len() / patterns.width(), patterns.width())?;
                self.drain(&mut rows.values, |place, value| *place = value);
                Ok(rows)
            }
        }
    }

    pub fn write(self, out: &mut [MaybeUninit<f64>]) {
        self.drain(out, |place, value| _ = place.write(value));
    }

    /// Shares give their memory back as the features take theirs.
    fn drain<T>(self, out: &mut [T], set: impl Fn(&mut T, f64)) {
        let put = |(place, value)| set(place, value);
        match self {
            Self::Coefficients(rows, _) => out.iter_mut().zip(rows.values).for_each(put),
            Self::Shares(mut shares, patterns) => {
                let width = patterns.width();
                for piece in out.chunks_mut(PIECE.next_multiple_of(width)).rev() {
                    let first = shares.len() - piece.len();
                    for (out, row) in piece.chunks_mut(width).zip(shares[first..].chunks(width)) {
                        out.iter_mut().zip(patterns.features(row)).for_each(put);
                    }
                    shares.truncate(first);
                    shares.shrink_to_fit();
                }
            }
        }
    }
}
