//! Weighted sums of mapped rows, with their images: all the reading of the Gram matrix that a
//! pass does.

use crate::error::Result;
use crate::exec::Worker;
use crate::methods::centroid::simd::triangle::{Band, Term};
use crate::numeric::linalg::{Matrix, Rows, add_scaled, spans};
use crate::numeric::simd::Isa;
use crate::numeric::simd::elementwise::add_rows;

/// Rows of one cluster that make one task of [`add_by_triangle`].
const BAND: usize = 128;
/// A Gram matrix of fewer entries stays in cache, where whole rows are quicker than the triangle.
const CACHED: usize = 1 << 21;

/// What a pass over `n` rows allocates.
pub fn bytes_per_run(n: usize, k: usize) -> f64 {
    8.0 * n as f64 * (50 + 2 * n / BAND + 4 * k.min(n / BAND)) as f64
}

/// Adds every row to two vectors of its cluster.
pub fn add_all(
    isa: Isa,
    gram: Rows,
    terms: &[Term],
    sums: [&mut Matrix; 2],
    worker: Worker,
) -> Result<()> {
    let (n, k) = (gram.n, sums[0].n);
    // The rows of a small cluster lie far apart, and leave a wide fringe beside their tiles.
    if n * n >= CACHED && n >= BAND * k {
        return add_by_triangle(isa, gram, terms, sums, worker);
    }
    let mut members = vec![Vec::new(); k];
    for (i, &(j, factors)) in terms.iter().enumerate().filter(|(_, term)| term.1 != [0.0; 2]) {
        members[j].push((i, factors));
    }
    add_members(isa, gram, &members, sums, worker)
}

pub fn add_by_triangle(
    isa: Isa,
    gram: Rows,
    terms: &[Term],
    mut sums: [&mut Matrix; 2],
    worker: Worker,
) -> Result<()> {
    let (n, k) = (gram.n, sums[0].n);
    let mut members = vec![Vec::new(); k];
    terms.iter().enumerate().for_each(|(i, &(j, _))| members[j].push(i));
    let bands = Vec::from_iter(members.iter().flat_map(|rows| rows.chunks(BAND)));
    let read = |_, rows: &&[usize]| Band::new(isa, gram, terms, k, rows);
    for (rows, band) in bands.iter().zip(worker.map(4.0 * (n * n) as f64, bands.iter(), read)?) {
        for (side, sums) in sums.iter_mut().enumerate() {
            let (weights, image) = sums.row_mut(terms[rows[0]].0).split_at_mut(n);
            rows.iter().for_each(|&i| weights[i] += terms[i].1[side]);
            let (body, tail) = image.as_chunks_mut::<8>();
            let mut along = band.along().iter().map(|octets| &octets[side]);
            body.iter_mut().zip(&mut along).for_each(|(sum, part)| add_scaled(sum, 1.0, part));
            along.for_each(|part| add_scaled(tail, 1.0, part));
            for (rows, across) in rows.chunks(8).zip(band.across().chunks(k)) {
                for (vector, octets) in sums.values.chunks_mut(2 * n).zip(across) {
                    rows.iter().zip(octets[side]).for_each(|(&i, part)| vector[n + i] += part);
                }
            }
        }
    }
    Ok(())
}

/// Adds to two vectors of each cluster its listed rows, each with a factor for either vector.
pub fn add_members(
    isa: Isa,
    gram: Rows,
    members: &[Vec<(usize, [f64; 2])>],
    sums: [&mut Matrix; 2],
    worker: Worker,
) -> Result<()> {
    const STRIPE: usize = 4096;
    let n = gram.n;
    // A column's sum does not depend on a cut at a multiple of 8, so this may follow the threads.
    let stripes = n.div_ceil(STRIPE).next_multiple_of(worker.threads());
    let stripe = n.div_ceil(stripes).max(512).next_multiple_of(8);
    let [first, second] = sums.map(|sum| sum.values.chunks_mut(2 * n));
    let mut tasks = Vec::new();
    for ((members, first), second) in members.iter().zip(first).zip(second) {
        for &(i, factors) in members {
            first[i] += factors[0];
            second[i] += factors[1];
        }
        let images = first[n..].chunks_mut(stripe).zip(second[n..].chunks_mut(stripe));
        tasks.extend(spans(0..n, stripe).zip(images).map(|task| (members, task)));
    }
    tasks.sort_by_key(|(_, (columns, _))| columns.start);
    let work = 4.0 * n as f64 * members.iter().map(Vec::len).sum::<usize>() as f64;
    worker.for_each(work, tasks.into_iter(), |worker, (members, (columns, (first, second)))| {
        for group in members.chunks(256) {
            worker.check()?;
            let rows: Vec<_> = group
                .iter()
                .map(|&(i, factors)| (&gram.row(i)[columns.clone()], factors))
                .collect();
            add_rows(isa, &rows, first, second);
        }
        Ok(())
    })
}
