//! Landmarks of the linear kernel, by Gram-Schmidt on the rows themselves. They are those of
//! [`Landmarks`], which is quicker but works on squares, and so has half the digits.

use super::landmarks::Landmarks;
use super::{Loading, Transform};
use crate::data::bytes::{Reader, Writer};
use crate::data::sample::Sample;
use crate::error::{Result, require};
use crate::exec::{Worker, memory};
use crate::kernel::{Basis, Kernel};
use crate::numeric::linalg::{Data, Matrix, Rows, add_scaled, dot, scale};
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::panel::{Measure, Panel};

/// A row with no more than this share of its square left over lies in the span, but for rounding.
const EXPLAINED: f64 = 1e-28;
/// Rows to a task.
const TASK: usize = 1024;

pub struct LinearLandmarks {
    pub landmarks: Landmarks,
    /// An orthonormal basis of what they span, as rows.
    frame: Matrix,
    panel: Panel,
}

impl LinearLandmarks {
    pub const TAG: &str = "linear_landmarks";

    fn new(landmarks: Landmarks, frame: Matrix) -> Result<Self> {
        Ok(Self { landmarks, panel: Panel::new(frame.rows())?, frame })
    }

    pub fn load(reader: &mut Reader, loading: &Loading) -> Result<Self> {
        let (landmarks, frame) = (Landmarks::load(reader, loading)?, reader.matrix()?);
        let suits = matches!(landmarks.basis.kernel, Kernel::Linear)
            && (frame.n, frame.d) == (landmarks.len(), loading.width);
        require!(suits, Format, "its frame does not suit its landmarks");
        Self::new(landmarks, frame)
    }

    /// Up to `most` rows, each drawn by its squared distance from the span of those before.
    pub fn choose(
        x: Rows,
        sample: &Sample,
        most: usize,
        seed: u64,
        worker: Worker,
    ) -> Result<Self> {
        let (most, random) = (most.min(x.d), &mut stream(seed, Purpose::Landmarks, 0));
        let (mut residuals, mut own) = (x.to_matrix()?, memory::zeroed::<f64>(x.n)?);
        own.iter_mut().enumerate().for_each(|(i, own)| *own = dot(x.row(i), x.row(i)));
        let (mut left, mut rows) = (memory::copied(&own)?, Vec::new());
        let (mut frame, mut whitener) = (Matrix::zeros(most, x.d)?, Matrix::zeros(most, most)?);
        let fetch = |rows: &[usize]| sample.fetch_rows(Data::Double(x), rows, worker);
        while rows.len() < most {
            worker.report()?;
            let Some(row) = sample.draw(1, |i| left[i], random, worker)?.pop() else { break };
            if !extend(&mut frame, &mut whitener, rows.len(), fetch(&[row])?.values) {
                break;
            }
            let axis = frame.row(rows.len());
            rows.push(row);
            let tasks = residuals.values.chunks_mut(TASK * x.d).zip(left.chunks_mut(TASK));
            let work = 6.0 * x.values.len() as f64;
            worker.for_each(work, tasks.zip(own.chunks(TASK)), |_, ((rests, left), own)| {
                for ((rest, left), own) in rests.chunks_mut(x.d).zip(left).zip(own) {
                    add_scaled(rest, -dot(rest, axis), axis);
                    let square = dot(rest, rest);
                    *left = if square > EXPLAINED * own { square } else { 0.0 };
                }
                Ok(())
            })?;
        }
        let mut traces = [left, own].map(|all| (0..x.n).map(|i| sample.weight(i) * all[i]).sum());
        worker.sum(&mut traces)?;
        let count = rows.len();
        whitener.keep_columns(count);
        let [whitener, frame] = [whitener, frame].map(|all| all.rows().slice(0..count).to_matrix());
        let basis = Basis::new(&Kernel::Linear, fetch(&rows)?)?;
        Self::new(Landmarks::new(basis, rows, whitener?, traces[0] / traces[1])?, frame?)
    }
}

/// Makes axis `s` from what the axes before it leave of `point`, if that is anything, and notes
/// its weights on the landmarks.
fn extend(frame: &mut Matrix, whitener: &mut Matrix, s: usize, mut point: Vec<f64>) -> bool {
    let (own, mut weights) = (dot(&point, &point), vec![0.0; whitener.d]);
    weights[s] = 1.0;
    // The second sweep removes the rounding of the first.
    for t in (0..s).chain(0..s) {
        let along = dot(&point, frame.row(t));
        add_scaled(&mut point, -along, frame.row(t));
        add_scaled(&mut weights, -along, whitener.row(t));
    }
    let square = dot(&point, &point);
    for (vector, out) in [(&point, frame), (&weights, whitener)] {
        out.row_mut(s).copy_from_slice(vector);
        scale(out.row_mut(s), 1.0 / square.sqrt());
    }
    square > EXPLAINED * own
}

impl Transform for LinearLandmarks {
    fn tag(&self) -> &'static str {
        Self::TAG
    }

    fn width(&self) -> usize {
        self.frame.n
    }

    fn work(&self, n: usize) -> f64 {
        n as f64 * self.frame.values.len() as f64
    }

    fn kernel(&self) -> Option<&Kernel> {
        self.landmarks.kernel()
    }

    fn map_into(&self, x: Rows, out: &mut [f64]) -> Result<()> {
        self.panel.fill(Measure::Dot, x, 0..self.frame.n, out, self.frame.n);
        Ok(())
    }

    fn unmap(&self, vectors: &Matrix) -> Result<Matrix> {
        self.landmarks.unmap(vectors)
    }

    fn save(&self, out: &mut Writer) -> Result<()> {
        self.landmarks.save(out)?;
        out.put(&self.frame)
    }
}
