//! A smoother as bytes: inside a saved model, or alone between a header and a checksum.

use super::basis::Basis;
use super::measurements::Span;
use super::population::Population;
use super::smoother::{MAX_BASIS, Smoother, Units, check_derivative};
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::error::{ErrorKind, Result, fault, require};
use crate::exec::memory;
use crate::numeric::linalg::Matrix;

const MAGIC: [u8; 8] = *b"GEOMEXPS";
/// Version 1 ends before the groups. A smoother without any is still written so, and keeps its bytes.
const VERSION: u32 = 2;

/// Knots are made further apart than this, and derivatives divide by the gap.
const CLOSEST_KNOTS: f64 = 1e-6;

impl Smoother {
    pub fn write(&self, out: &mut Writer) -> Result<()> {
        let Self { span, units, population, .. } = self;
        out.put(&(self.derivative as u8, span.from, span.to, self.lambda))?;
        out.put(&(units.level, units.spread, population.noise))?;
        out.put(&(self.basis.inner_knots(), &self.full_times, &self.grid))?;
        out.put(&(population.means.row(0), &population.covariance))
    }

    fn has_groups(&self) -> bool {
        self.population.shares.len() > 1 || self.unevenly_measured
    }

    /// The last bytes, which one group of evenly measured curves does without.
    pub fn write_groups(&self, out: &mut Writer) -> Result<()> {
        let Population { shares, means, .. } = &self.population;
        if !self.has_groups() {
            return Ok(());
        }
        out.put(&(self.unevenly_measured, shares, &means.values[means.d..]))
    }

    pub fn read_groups(mut self, reader: &mut Reader) -> Result<Self> {
        if reader.0.is_empty() {
            return Ok(self);
        }
        self.unevenly_measured = reader.read()?;
        let Population { shares, means, .. } = &mut self.population;
        *shares = reader.list()?;
        means.n = shares.len();
        means.values.extend(reader.list::<f64>()?);
        let sound = means.values.len() == means.n * means.d
            && all_finite(&means.values)
            && shares.iter().all(|&share| share > 0.0 && share <= 1.0);
        require!(sound, Format, "its smoother's groups are out of range");
        Ok(self)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let (derivative, from, to, lambda): (u8, f64, f64, f64) = reader.read()?;
        let (level, spread, noise): (f64, f64, f64) = reader.read()?;
        let (knots, full_times, grid): (Vec<f64>, Vec<f64>, Vec<f64>) =
            (reader.list()?, reader.list()?, reader.list()?);
        let (mean, covariance) = (reader.list()?, reader.matrix()?);
        let (derivative, span) = (derivative.into(), Span::new(from, to)?);
        check_derivative(derivative)?;
        require!(knots.len() < MAX_BASIS, Format, "its smoother has {} knots", knots.len());
        let ends = [&[0.0], &knots[..], &[1.0]].concat();
        let basis = Basis::with_inner(knots.into_iter());
        let sound = [mean.len(), covariance.n, covariance.d] == [basis.size(); 3]
            && ends.windows(2).all(|pair| pair[1] - pair[0] >= CLOSEST_KNOTS)
            && full_times.len() >= 2
            && full_times.is_sorted_by(|a, b| a < b)
            && full_times.iter().all(|time| (0.0..=1.0).contains(time))
            && [lambda, spread, noise].iter().all(|&size| size > 0.0 && size.is_finite())
            && [&grid[..], &mean, &[level]].into_iter().all(all_finite);
        require!(sound, Format, "its smoother is out of range");
        let means = Matrix { values: mean, n: 1, d: basis.size() };
        let population = Population { shares: vec![1.0], means, covariance, noise };
        let (units, unevenly_measured) = (Units { level, spread }, false);
        Ok(Self {
            span,
            basis,
            derivative,
            lambda,
            full_times,
            grid,
            units,
            population,
            unevenly_measured,
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let write = |out: &mut [u8]| -> Result<usize> {
            let mut out = Writer::new(out);
            out.put(&(MAGIC, if self.has_groups() { VERSION } else { 1 }))?;
            self.write(&mut out)?;
            self.write_groups(&mut out).map(|()| out.length)
        };
        let mut bytes = memory::zeroed(write(&mut [])? + size_of::<u32>())?;
        let length = write(&mut bytes)?;
        let checksum = crc32fast::hash(&bytes[..length]);
        bytes[length..].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts = bytes.split_last_chunk().filter(|(content, _)| content.starts_with(&MAGIC));
        let (content, checksum) =
            parts.ok_or_else(|| fault!(Format, "these bytes are not a saved geomexp smoother"))?;
        require!(
            *checksum == crc32fast::hash(content).to_le_bytes(),
            Format,
            "the saved smoother is damaged or truncated: its checksum does not match"
        );
        let mut reader = Reader(&content[MAGIC.len()..]);
        let version: u32 = reader.read()?;
        require!(
            (1..=VERSION).contains(&version),
            Format,
            "the saved smoother has format version {version}, and this library reads up to {VERSION}; upgrade geomexp"
        );
        let smoother = Self::read(&mut reader).and_then(|own| own.read_groups(&mut reader));
        let smoother = smoother.and_then(|own| reader.finish().map(|()| own));
        smoother.map_err(|error| match error.kind {
            ErrorKind::Memory => error,
            _ => fault!(Format, "the saved smoother is inconsistent: {error}"),
        })
    }
}
