//! Writing and reading the parts of a saved model, in Borsh.

use std::io::{self, Write};

use borsh::{BorshDeserialize, BorshSerialize};
use bytemuck::Zeroable;

use crate::error::{Result, fault, require};
use crate::exec::memory;
use crate::numeric::linalg::Matrix;

/// Counts the bytes that it is given, and stores those that fit. So one with no room measures.
pub struct Writer<'a> {
    out: &'a mut [u8],
    pub length: usize,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut [u8]) -> Self {
        Self { out, length: 0 }
    }

    pub fn put(&mut self, value: &impl BorshSerialize) -> Result<()> {
        value.serialize(self).map_err(|cause| fault!(Format, "the model cannot be saved: {cause}"))
    }

    /// Writes the size of what `body` writes, and then that.
    pub fn sized(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.put(&0_u64)?;
        let start = self.length;
        body(self)?;
        if let Some(size) = self.out.get_mut(start - size_of::<u64>()..start) {
            size.copy_from_slice(&((self.length - start) as u64).to_le_bytes());
        }
        Ok(())
    }
}

impl Write for Writer<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(out) = self.out.get_mut(self.length..self.length + bytes.len()) {
            out.copy_from_slice(bytes);
        }
        self.length += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl BorshSerialize for Matrix {
    fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
        (self.n, self.d, &self.values).serialize(out)
    }
}

/// Reads bytes that may be anything: it allocates only for what is there.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// For values of a fixed size.
    pub fn read<T: BorshDeserialize>(&mut self) -> Result<T> {
        T::deserialize(&mut self.0).map_err(|cause| fault!(Format, "{cause}"))
    }

    /// The count at the start of a list whose items take at least `size` bytes each.
    pub fn count(&mut self, size: usize) -> Result<usize> {
        let count = self.read::<u32>()? as usize;
        require!(count <= self.0.len() / size, Format, "a length of {count} runs past the end");
        Ok(count)
    }

    pub fn list<T: BorshDeserialize + Zeroable>(&mut self) -> Result<Vec<T>> {
        let mut values = memory::zeroed(self.count(size_of::<T>())?)?;
        for value in &mut values {
            *value = self.read()?;
        }
        Ok(values)
    }

    /// One that is finite and not empty.
    pub fn matrix(&mut self) -> Result<Matrix> {
        Self::checked(self.read()?, self.list()?)
    }

    /// The same, with a list of `f32`.
    pub fn single_matrix(&mut self) -> Result<Matrix> {
        let (shape, singles): (_, Vec<f32>) = (self.read()?, self.list()?);
        let mut values = memory::zeroed(singles.len())?;
        values.iter_mut().zip(singles).for_each(|(value, single)| *value = single.into());
        Self::checked(shape, values)
    }

    fn checked((n, d): (usize, usize), values: Vec<f64>) -> Result<Matrix> {
        require!(
            !values.is_empty() && n.checked_mul(d) == Some(values.len()),
            Format,
            "a matrix of {n} x {d} has {} values",
            values.len()
        );
        require!(all_finite(&values), Format, "a matrix is not finite");
        Ok(Matrix { values, n, d })
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let length = self.count(1)?;
        std::str::from_utf8(self.take(length)?).map_err(|cause| fault!(Format, "{cause}"))
    }

    pub fn texts(&mut self) -> Result<Vec<String>> {
        let count = self.count(size_of::<u32>())?;
        let mut texts = Vec::new();
        memory::grow(&mut texts, count)?;
        for _ in 0..count {
            let bytes = memory::copied(self.text()?.as_bytes())?;
            texts.push(String::from_utf8(bytes).expect("it was text"));
        }
        Ok(texts)
    }

    /// What [`Writer::sized`] wrote.
    pub fn sized(&mut self) -> Result<Self> {
        let length = self.read()?;
        self.take(length).map(Self)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let taken = self.0.split_off(..length);
        taken.ok_or_else(|| fault!(Format, "a length of {length} runs past the end"))
    }

    pub fn finish(self) -> Result<()> {
        require!(self.0.is_empty(), Format, "it has {} bytes too many", self.0.len());
        Ok(())
    }
}

pub fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}
