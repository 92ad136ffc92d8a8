//! Clusters as the parts of a mixture's density.

use nalgebra::{DMatrix, DVector, SVD};

use super::form::{Form, Scatter};
use super::frame::{FARTHEST, Frame};
use super::parameters::{Cluster, MAX_WIDTH, Mixture};
use super::pass::tile::{Evaluator, TILE, Tile};
use super::pass::work;
use crate::data::bytes::{Reader, Writer};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, fault, require};
use crate::exec::{Team, memory};
use crate::model::clusters::Clusters;
use crate::model::outcome::Array;
use crate::model::predictor::{NewRows, Predictor};
use crate::numeric::linalg::{Data, Matrix, spans};
use crate::numeric::simd::Isa;
use crate::params::Method;
use crate::transform::scaling::Scaling;
use crate::transform::{Loading, Transforms};

pub struct Likeliest {
    pub evaluator: Evaluator,
    pub frame: Frame,
    pub form: Form,
    /// What the penalty added to each variance in the frame, and updates go on adding.
    pub floors: Vec<f64>,
    /// The centres among the transformed rows. The indices there are zero: see [`Self::presented`].
    clusters: Clusters,
}

impl Likeliest {
    pub const TAG: &str = "mixture";

    pub fn new(evaluator: Evaluator, frame: Frame, form: Form, floors: Vec<f64>) -> Result<Self> {
        let mixture = &evaluator.density.mixture;
        let mut centers = Matrix::zeros(mixture.k(), frame.origins.len())?;
        for (j, cluster) in mixture.clusters.iter().enumerate() {
            frame.leave(&cluster.center, centers.row_mut(j));
        }
        Ok(Self { clusters: Clusters::without_lean(centers)?, evaluator, frame, form, floors })
    }

    pub fn mixture(&self) -> &Mixture {
        &self.evaluator.density.mixture
    }

    /// Gives `put` each row's number in an evaluated tile, with its `width` places in `out`.
    pub fn for_rows<T>(
        &self,
        x: Data,
        out: &mut [T],
        width: usize,
        put: impl Fn(&Tile, usize, &mut [T]),
    ) -> Result<()> {
        let n = x.shape().0;
        let mut tile = Tile::new(&self.evaluator, &self.frame, n, Isa::current())?;
        for (rows, out) in spans(0..n, TILE).zip(out.chunks_mut(TILE * width)) {
            tile.evaluate(x.slice(rows));
            out.chunks_mut(width).enumerate().for_each(|(row, out)| put(&tile, row, out));
        }
        Ok(())
    }

    /// [`Self::for_rows`] with a value for each row in each cluster.
    pub fn for_pairs<T>(
        &self,
        x: Data,
        out: &mut [T],
        value: impl Fn(&Tile, usize, usize) -> T,
    ) -> Result<()> {
        self.for_rows(x, out, self.clusters.k(), |tile, row, out| {
            out.iter_mut().enumerate().for_each(|(j, out)| *out = value(tile, row, j));
        })
    }

    /// A root of each scatter, on the columns that vary. If the transforms only change the columns'
    /// `units`, it is in the caller's.
    fn roots(&self, units: Option<&[f64]>) -> impl Iterator<Item = DMatrix<f64>> {
        self.mixture().clusters.iter().map(move |cluster| {
            let mut root = cluster.root.clone();
            for (mut row, &column) in root.row_iter_mut().zip(&self.frame.kept) {
                row *= units.map_or(1.0, |units| units[column]) / self.frame.factors[column];
            }
            root
        })
    }

    /// One after another. A constant column has zeros.
    pub fn scatters(&self, transforms: &Transforms) -> Result<Matrix> {
        let (Clusters { centers, .. }, kept) = (&self.clusters, &self.frame.kept);
        let mut scatters = Matrix::zeros(centers.n * centers.d, centers.d)?;
        for (j, root) in self.roots(units(transforms).as_deref()).enumerate() {
            let columns = root.transpose();
            for (a, &row) in kept.iter().enumerate() {
                for (b, &column) in kept.iter().enumerate() {
                    scatters.row_mut(j * centers.d + row)[column] =
                        columns.column(a).dot(&columns.column(b));
                }
            }
        }
        Ok(scatters)
    }

    pub fn load(reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let (code, fits_degrees, leans, shrinkage, degrees): (u8, bool, bool, f64, f64) =
            reader.read()?;
        let scatter = *(Scatter::FORMS.get(usize::from(code)))
            .ok_or_else(|| fault!(Format, "there is no scatter of form {code}"))?;
        let form = Form { scatter, degrees: (!fits_degrees).then_some(degrees), leans, shrinkage };
        let tails_suit =
            (0.1..=1e6).contains(&degrees) || (degrees == f64::INFINITY && !fits_degrees);
        require!(
            tails_suit && (0.0..=1e6).contains(&shrinkage),
            Format,
            "an option is out of range"
        );

        let columns = reader.matrix()?;
        require!(
            (columns.n, columns.d) == (2, loading.width),
            Format,
            "its frame has the wrong shape"
        );
        let frame = Frame::new(columns.row(0).to_vec(), columns.row(1).to_vec());
        let (m, table) = (frame.kept.len(), reader.matrix()?);
        require!(
            (1..=MAX_WIDTH).contains(&m) && table.n <= MAX_CLUSTERS && table.d == 1 + m * (m + 2),
            Format,
            "the sizes of its clusters disagree"
        );
        let floors: Vec<f64> = reader.list()?;
        let in_range = floors.iter().all(|floor| (0.0..f64::INFINITY).contains(floor));
        require!(floors.len() == m && in_range, Format, "its floors do not suit its clusters");
        memory::probe(Evaluator::bytes(table.n, m))?;
        let cluster = |row: &[f64]| Cluster {
            share: row[0],
            center: DVector::from_column_slice(&row[1..][..m]),
            index: DVector::from_column_slice(&row[1 + m..][..m]),
            root: DMatrix::from_column_slice(m, m, &row[1 + 2 * m..]).lower_triangle(),
        };
        let clusters = Vec::from_iter(table.values.chunks(table.d).map(cluster));
        let shares: f64 = clusters.iter().map(|cluster| cluster.share).sum();
        let sound = (shares - 1.0).abs() < 1e-6
            && clusters.iter().all(|own| own.index.norm() < 1.0 && own.center.amax() <= FARTHEST);
        let evaluator =
            Evaluator::new(Mixture { clusters, degrees }, Team::new(1, None, None).caller())?;
        let evaluator = evaluator.filter(|_| sound);
        Self::new(
            evaluator.ok_or_else(|| fault!(Format, "its mixture has no density"))?,
            frame,
            form,
            floors,
        )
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
        return Ok(index.clone());
    }
    let factors =
        SVD::try_new_unordered(root, true, true, 5.0 * f64::EPSILON, SWEEPS * index.len());
    let (left, right) = (factors.and_then(|factors| factors.u.zip(factors.v_t)))
        .ok_or_else(|| fault!(Numeric, "a scatter's root did not converge; rescale x"))?;
    Ok(left * (right * index))
}

impl Predictor for Likeliest {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn clusters(&self) -> &Clusters {
        &self.clusters
    }

    fn presented(&self, transforms: &Transforms) -> Result<Clusters> {
        let Clusters { centers, mut indices } = self.clusters.clone();
        let units = units(transforms);
        for (j, root) in self.roots(units.as_deref()).enumerate() {
            let index = turned(root, &self.mixture().clusters[j].index)?;
            self.frame.kept.iter().zip(&index).for_each(|(&c, &u)| indices.row_mut(j)[c] = u);
        }
        if units.is_none() {
            indices = transforms.unmap_directions(&indices)?;
        }
        Ok(Clusters { centers: transforms.unmap(&centers)?, indices })
    }

    fn work(&self, n: usize) -> f64 {
        work(n, self.frame.kept.len(), self.clusters.k())
    }

    fn label(&self, new: NewRows, labels: &mut [u32]) -> Result<()> {
        self.for_rows(new.x, labels, 1, |tile, row, out| out[0] = tile.label(row) as u32)
    }

    fn residuals(&self, new: NewRows) -> Result<Vec<[f64; 2]>> {
        let mut residuals = memory::zeroed(new.x.shape().0 * self.clusters.k())?;
        self.for_pairs(new.x, &mut residuals, |tile, row, j| tile.residual(row, j))?;
        Ok(residuals)
    }

    fn losses(&self, new: NewRows, _: Method, out: &mut [f64]) -> Result<()> {
        self.for_pairs(new.x, out, |tile, row, j| tile.loss(row, j))
    }

    fn result_names(&self) -> &'static [&'static str] {
        &["shares", "scatters", "tail_degrees"]
    }

    fn result(&self, name: &str, transforms: &Transforms) -> Result<Array> {
        let (mixture, Matrix { n: k, d, .. }) = (self.mixture(), &self.clusters.centers);
        let (shape, values) = match name {
            "shares" => ([*k, 1, 1], mixture.clusters.iter().map(|own| own.share).collect()),
            "scatters" => ([*k, *d, *d], self.scatters(transforms)?.values),
            _ => ([1, 1, 1], vec![mixture.degrees]),
        };
        Ok(Array { shape, values })
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        let (Form { scatter, degrees, leans, shrinkage }, mixture) = (self.form, self.mixture());
        out.put(&(scatter as u8, degrees.is_none(), leans, shrinkage, mixture.degrees))?;
        let Frame { origins, factors, .. } = &self.frame;
        out.put(&Matrix { values: [&origins[..], factors].concat(), n: 2, d: origins.len() })?;
        let mut table = Matrix::zeros(mixture.k(), 1 + mixture.width() * (mixture.width() + 2))?;
        for (j, Cluster { share, center, index, root }) in mixture.clusters.iter().enumerate() {
            let values = [share].into_iter().chain(center).chain(index).chain(root);
            table.row_mut(j).iter_mut().zip(values).for_each(|(to, from)| *to = *from);
        }
        out.put(&(table, &self.floors))
    }
}
