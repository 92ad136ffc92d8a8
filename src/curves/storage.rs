//! A smoother as bytes: inside a saved model, or alone between a header and a checksum.

use super::align::Alignment;
use super::basis::Basis;
use super::measurements::Span;
use super::patterns::Patterns;
use super::population::Population;
use super::removal::Remove;
use super::series::MAX_CHANNELS;
use super::smoother::{Kind, Smoother};
use super::spline::{MAX_BASIS, Spline, Units, check_derivative};
use super::splines::Splines;
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::names::check_names;
use crate::error::{ErrorKind, Result, fault, require};
use crate::exec::memory;
use crate::numeric::linalg::Matrix;

const MAGIC: [u8; 8] = *b"GEOMEXPS";
/// Versions 1 and 2 hold one spline and no more, and the first ends before its groups. A smoother is
/// written in the earliest that holds it, and so keeps its bytes.
const VERSION: u32 = 3;

/// Knots are made further apart than this, and derivatives divide by the gap.
const CLOSEST_KNOTS: f64 = 1e-6;

impl Spline {
    fn write(&self, out: &mut Writer) -> Result<()> {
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
    fn write_groups(&self, out: &mut Writer) -> Result<()> {
        let Population { shares, means, .. } = &self.population;
        if !self.has_groups() {
            return Ok(());
        }
        out.put(&(self.unevenly_measured, shares, &means.values[means.d..]))
    }

    fn read_groups(mut self, reader: &mut Reader) -> Result<Self> {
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

    fn read(reader: &mut Reader) -> Result<Self> {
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
}

impl Splines {
    fn write(&self, out: &mut Writer) -> Result<()> {
        for spline in &self.each {
            out.sized(|out| spline.write(out).and_then(|()| spline.write_groups(out)))?;
        }
        out.put(&(&self.weights, self.alignment.as_ref().map(|own| (own.reach, &own.templates))))
    }

    fn read(reader: &mut Reader, n_channels: usize) -> Result<Self> {
        let read_spline = |_| {
            let mut body = reader.sized()?;
            let spline = Spline::read(&mut body)?.read_groups(&mut body)?;
            body.finish().map(|()| spline)
        };
        let each = (0..n_channels).map(read_spline).collect::<Result<Vec<_>>>()?;
        let mut all = Self { each, weights: reader.list()?, alignment: None };
        if reader.read()? {
            all.alignment = Some(Alignment { reach: reader.read()?, templates: reader.matrix()? });
        }
        let shared = |own: &Spline| (own.derivative, own.span.from, own.span.to);
        let sound = all.weights.len() == n_channels
            && all.weights.iter().all(|&weight| weight > 0.0 && weight.is_finite())
            && all.each.iter().all(|own| shared(own) == shared(&all.each[0]))
            && all.alignment.as_ref().is_none_or(|own| {
                (0.0..=Alignment::LONGEST_REACH).contains(&own.reach)
                    && own.templates.d == all.width()
            });
        require!(sound, Format, "its channels are out of range");
        Ok(all)
    }
}

impl Smoother {
    /// The spline, if there is one and no more.
    pub fn one_spline(&self) -> Option<&Spline> {
        let splines =
            self.splines().filter(|own| own.each.len() == 1 && own.alignment.is_none())?;
        (self.remove == Remove::None).then(|| &splines.each[0])
    }

    /// A model's own part, `within`, comes before a lone spline's groups, which may be absent.
    pub fn write(
        &self,
        out: &mut Writer,
        within: impl FnOnce(&mut Writer) -> Result<()>,
    ) -> Result<()> {
        if let Some(spline) = self.one_spline() {
            spline.write(out)?;
            return within(out).and_then(|()| spline.write_groups(out));
        }
        out.put(&(&self.names, self.remove as u8, self.splines().is_some()))?;
        match &self.kind {
            Kind::Splines(splines) => splines.write(out)?,
            Kind::Patterns(patterns) => patterns.write(out)?,
        }
        within(out)
    }

    pub fn read(
        reader: &mut Reader,
        is_one_spline: bool,
        within: impl FnOnce(&mut Reader) -> Result<()>,
    ) -> Result<Self> {
        if is_one_spline {
            let spline = Spline::read(reader)?;
            within(reader)?;
            let each = vec![spline.read_groups(reader)?];
            let kind = Kind::Splines(Splines { each, weights: vec![1.0], alignment: None });
            return Ok(Self { names: vec![String::new()], remove: Remove::None, kind });
        }
        let count = reader.count(size_of::<u32>())?;
        require!((1..=MAX_CHANNELS).contains(&count), Format, "it has {count} channels");
        let names =
            (0..count).map(|_| reader.text().map(str::to_owned)).collect::<Result<Vec<_>>>()?;
        check_names(&names)?;
        let (code, is_splines): (u8, bool) = reader.read()?;
        let remove = Remove::ALL.get(usize::from(code)).copied();
        let remove = remove.ok_or_else(|| fault!(Format, "it removes something unknown"))?;
        let kind = match is_splines {
            true => Kind::Splines(Splines::read(reader, count)?),
            false => Kind::Patterns(Patterns::read(reader, count)?),
        };
        within(reader).map(|()| Self { names, remove, kind })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let write = |out: &mut [u8]| -> Result<usize> {
            let mut out = Writer::new(out);
            let version = self.one_spline().map_or(VERSION, |own| 1 + u32::from(own.has_groups()));
            out.put(&(MAGIC, version))?;
            self.write(&mut out, |_| Ok(())).map(|()| out.length)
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
        let smoother = Self::read(&mut reader, version < 3, |_| Ok(()));
        let smoother = smoother.and_then(|own| reader.finish().map(|()| own));
        smoother.map_err(|error| match error.kind {
            ErrorKind::Memory => error,
            _ => fault!(Format, "the saved smoother is inconsistent: {error}"),
        })
    }
}
