//! Saved models. `docs/saved-models.md` gives the format, which later versions must keep reading.

use std::io::{self, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Embedding, ExactKernel, Model, Outcome};
use crate::error::{self, Error, Result, fault, require};
use crate::geometry::Geometry;
use crate::input::{MAX_CLUSTERS, MAX_COLUMNS};
use crate::kernel::landmarks::Landmarks;
use crate::kernel::{Basis, Kernel};
use crate::matrix::{Matrix, dot};
use crate::memory;
use crate::options::Method;
use crate::space::Clusters;

const MAGIC: [u8; 8] = *b"GEOMEXP\0";
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + size_of::<u32>();
const CHECKSUM: usize = size_of::<u32>();

pub fn size(model: &Model) -> Result<usize> {
    struct Counter(usize);
    impl Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(CHECKSUM);
    write(model, &mut counter).map_err(unsaveable)?;
    Ok(counter.0)
}

/// `out` has the length that [`size`] gave.
pub fn save(model: &Model, out: &mut [u8]) -> Result<()> {
    let (content, checksum) = out.split_at_mut(out.len() - CHECKSUM);
    write(model, &mut &mut *content).map_err(unsaveable)?;
    checksum.copy_from_slice(&crc32fast::hash(content).to_le_bytes());
    Ok(())
}

fn unsaveable(cause: io::Error) -> Error {
    fault!(FORMAT, "the model cannot be saved: {cause}")
}

fn write(model: &Model, out: &mut impl Write) -> io::Result<()> {
    let Model { method, d, geometry, embedding, clusters, outcome } = model;
    (MAGIC, VERSION, method.code() as u8, d, &clusters.centers, &clusters.indices)
        .serialize(out)?;
    match geometry {
        Geometry::Euclidean => 0_u8.serialize(out)?,
        Geometry::Weighted(roots) => (1_u8, roots).serialize(out)?,
        Geometry::Gram { factor, pivots, .. } => (2_u8, factor, pivots).serialize(out)?,
    }
    match embedding {
        Embedding::Coordinates => 0_u8.serialize(out)?,
        Embedding::Exact(ExactKernel { basis, norms, .. }) => {
            (1_u8, basis.kernel.describe(), &basis.points, norms).serialize(out)?
        }
        Embedding::Landmarks(Landmarks { basis, rows, whitener, error, .. }) => {
            (2_u8, basis.kernel.describe(), &basis.points, rows, whitener, error).serialize(out)?
        }
    }
    let Outcome { labels, row_losses, totals, objective, radius, n_iter, converged, profile } =
        outcome;
    (labels, row_losses, totals, objective, radius, n_iter, converged, profile).serialize(out)
}

impl BorshSerialize for Matrix {
    fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
        (self.n, self.d, &self.values).serialize(out)
    }
}

/// `callback` stands in for a callback kernel, which is not saved.
pub fn load(bytes: &[u8], callback: Option<&Kernel>) -> Result<Model> {
    require!(
        bytes.len() >= HEADER + CHECKSUM,
        FORMAT,
        "the saved model is truncated: it has only {} bytes",
        bytes.len()
    );
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    let mut reader = Reader(content);
    let (magic, version): ([u8; 8], u32) = reader.read()?;
    require!(magic == MAGIC, FORMAT, "these bytes are not a saved geomexp model");
    require!(
        version <= VERSION,
        FORMAT,
        "the saved model has format version {version}, newer than version {VERSION} that this library reads; upgrade geomexp"
    );
    require!(
        version > 0 && checksum == crc32fast::hash(content).to_le_bytes(),
        FORMAT,
        "the saved model is damaged or truncated: its checksum does not match"
    );
    let mut model = reader.model().map_err(|error| match error.status {
        error::MEMORY => error,
        _ => fault!(FORMAT, "the saved model is inconsistent: {}", error.messages[0]),
    })?;
    if let Some(callback) = callback {
        let kernel = match &mut model.embedding {
            Embedding::Exact(ExactKernel { basis, .. })
            | Embedding::Landmarks(Landmarks { basis, .. }) => Some(&mut basis.kernel),
            Embedding::Coordinates => None,
        };
        match (kernel, callback) {
            (Some(kernel @ Kernel::Callback(_)), Kernel::Callback(_)) => *kernel = callback.clone(),
            _ => {
                return Err(fault!(
                    ARGUMENT,
                    "a kernel may be given only if both it and the saved model's are callbacks"
                ));
            }
        }
    }
    Ok(model)
}

fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn read<T: BorshDeserialize>(&mut self) -> Result<T> {
        T::deserialize(&mut self.0).map_err(|cause| fault!(FORMAT, "{cause}"))
    }

    /// As Borsh reads a sequence, but allocating once, fallibly, and only for what is there.
    fn sequence<T: BorshDeserialize + bytemuck::Zeroable>(&mut self) -> Result<Vec<T>> {
        let length = self.read::<u32>()? as usize;
        require!(
            length <= self.0.len() / size_of::<T>(),
            FORMAT,
            "a length of {length} runs past the end"
        );
        let mut values = memory::zeroed(length)?;
        for value in &mut values {
            *value = self.read()?;
        }
        Ok(values)
    }

    fn matrix(&mut self) -> Result<Matrix> {
        let ((n, d), values): ((usize, usize), Vec<f64>) = (self.read()?, self.sequence()?);
        require!(
            !values.is_empty() && n.checked_mul(d) == Some(values.len()),
            FORMAT,
            "a matrix of {n} x {d} has {} values",
            values.len()
        );
        require!(all_finite(&values), FORMAT, "a matrix is not finite");
        Ok(Matrix { values, n, d })
    }

    fn model(&mut self) -> Result<Model> {
        let (code, d): (u8, usize) = self.read()?;
        let method = Method::ALL.into_iter().find(|method| method.code() == i32::from(code));
        let method = method.ok_or_else(|| fault!(FORMAT, "there is no method {code}"))?;
        let clusters = Clusters { centers: self.matrix()?, indices: self.matrix()? };
        let (k, width) = (clusters.k(), clusters.centers.d);
        let alike = (clusters.indices.n, clusters.indices.d) == (k, width);
        require!(
            alike && k <= MAX_CLUSTERS && (1..=MAX_COLUMNS).contains(&d),
            FORMAT,
            "the sizes of its clusters disagree"
        );
        let geometry = self.geometry(d)?;
        let embedding = self.embedding(method, d, &geometry, &clusters)?;
        let outcome = self.outcome(k)?;
        let exact = matches!(embedding, Embedding::Exact(_));
        // Rounding may carry an index of the largest radius just past 1.
        let longest = if method.leans() { 1.0 + 1e-9 } else { 0.0 };
        let short = clusters.indices.values.chunks(width).all(|u| dot(u, u) <= longest);
        require!(short || (exact && method.leans()), FORMAT, "an index is too long");
        let fits_rows = !exact || outcome.labels.len() == width;
        require!(fits_rows, FORMAT, "its weights and its labels are for different numbers of rows");
        require!(self.0.is_empty(), FORMAT, "it has {} bytes too many", self.0.len());
        Ok(Model { method, d, geometry, embedding, clusters, outcome })
    }

    fn geometry(&mut self, d: usize) -> Result<Geometry> {
        match self.read::<u8>()? {
            0 => Ok(Geometry::Euclidean),
            1 => {
                let roots: Vec<f64> = self.sequence()?;
                let valid =
                    roots.len() == d && roots.iter().all(|&root| root > 0.0 && root.is_finite());
                require!(valid, FORMAT, "its quadrature weights do not suit {d} columns");
                Ok(Geometry::Weighted(roots))
            }
            2 => {
                let (factor, pivots): (Matrix, Vec<usize>) = (self.matrix()?, self.sequence()?);
                let sound = |(s, &pivot): (usize, &usize)| pivot < d && factor.row(s)[pivot] > 0.0;
                let valid = factor.d == d
                    && factor.n <= d
                    && pivots.len() == factor.n
                    && pivots.iter().enumerate().all(sound);
                require!(valid, FORMAT, "its Gram factor does not suit {d} columns");
                Geometry::from_factor(factor, pivots)
            }
            kind => Err(fault!(FORMAT, "there is no geometry of kind {kind}")),
        }
    }

    fn embedding(
        &mut self,
        method: Method,
        d: usize,
        geometry: &Geometry,
        clusters: &Clusters,
    ) -> Result<Embedding> {
        let (kind, width) = (self.read::<u8>()?, clusters.centers.d);
        require!(
            kind <= 2 && method.has_kernel() == (kind > 0),
            FORMAT,
            "its method and its kernel disagree"
        );
        if kind == 0 {
            require!(width == geometry.width(d), FORMAT, "its centres do not suit {d} columns");
            return Ok(Embedding::Coordinates);
        }
        let (kernel, points) = (Kernel::from_description(self.read()?)?, self.matrix()?);
        let suits = if kernel.is_precomputed() {
            let in_range = points.values.iter().all(|row| (0.0..d as f64).contains(row));
            geometry.is_euclidean() && points.d == 1 && in_range && (kind == 2 || width == d)
        } else {
            points.d == geometry.width(d)
        };
        require!(suits && points.n == width, FORMAT, "its kernel's points do not suit its centres");
        let basis = Basis::new(&kernel, points)?;
        if kind == 1 {
            let norms: Vec<[f64; 2]> = self.sequence()?;
            require!(all_finite(norms.as_flattened()), FORMAT, "a norm is not finite");
            require!(
                norms.len() == clusters.k(),
                FORMAT,
                "it has {} norms for {} clusters",
                norms.len(),
                clusters.k()
            );
            return ExactKernel::new(basis, clusters, norms, method).map(Embedding::Exact);
        }
        let (rows, whitener, error): (Vec<usize>, _, f64) =
            (self.sequence()?, self.matrix()?, self.read()?);
        require!(
            [rows.len(), whitener.n, whitener.d] == [width; 3],
            FORMAT,
            "the sizes of its landmarks disagree"
        );
        require!((0.0..=1.0).contains(&error), FORMAT, "its approximation error is {error:?}");
        Landmarks::new(basis, rows, whitener, error).map(Embedding::Landmarks)
    }

    fn outcome(&mut self, k: usize) -> Result<Outcome> {
        let (labels, row_losses, totals): (Vec<u32>, Vec<f64>, Vec<[f64; 3]>) =
            (self.sequence()?, self.sequence()?, self.sequence()?);
        let (objective, radius, n_iter, converged) = self.read()?;
        require!(
            labels.len() == row_losses.len() && totals.len() == k,
            FORMAT,
            "the sizes of its results disagree"
        );
        require!(
            labels.iter().all(|&label| (label as usize) < k),
            FORMAT,
            "a label is not below k = {k}"
        );
        let sound = totals
            .as_flattened()
            .iter()
            .chain(&row_losses)
            .chain([&objective])
            .all(|total| (0.0..f64::INFINITY).contains(total));
        let profile: Vec<[f64; 3]> = self.sequence()?;
        let sound = sound && (0.0..1.0).contains(&radius) && all_finite(profile.as_flattened());
        require!(sound, FORMAT, "a result is out of range");
        Ok(Outcome { labels, row_losses, totals, objective, radius, n_iter, converged, profile })
    }
}
