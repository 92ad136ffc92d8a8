//! One column within each cluster.

use super::cuts::{Cell, entropy, telling_cuts};
use super::{ColumnSummary, Profile};
use crate::data::schema::Field;
use crate::error::Result;
use crate::exec::Worker;
use crate::numeric::quantiles::{Weighted, quantiles};

/// Numbers are compared in at most this many bins of equal weight.
const MOST_BINS: usize = 16;
const QUARTILES: [f64; 3] = [0.25, 0.5, 0.75];

/// A row of positive weight, in a cluster.
pub struct Member {
    pub row: usize,
    pub weight: f64,
    pub cluster: usize,
}

impl Member {
    pub fn cell(&self, value: f64) -> Cell {
        Cell { value, weight: self.weight, cluster: self.cluster }
    }
}

/// The weight of each cluster in each bin or level.
pub struct Counts {
    pub cells: Vec<f64>,
    pub width: usize,
    /// The weight of one row, by which chance is judged.
    pub unit: f64,
}

impl Counts {
    fn new(binned: impl Iterator<Item = (usize, Cell)>, k: usize, width: usize) -> Self {
        let (mut cells, mut rows) = (vec![0.0; k * width], 0.0_f64);
        for (bin, cell) in binned {
            cells[cell.cluster * width + bin] += cell.weight;
            rows += 1.0;
        }
        Self { unit: cells.iter().sum::<f64>() / rows.max(1.0), cells, width }
    }

    fn overall(&self) -> Vec<f64> {
        (0..self.width).map(|bin| self.cells[bin..].iter().step_by(self.width).sum()).collect()
    }

    /// Times the weight, less what chance gives (Miller, 1955).
    pub fn mutual_information(&self) -> f64 {
        let (bins, sizes) = (
            self.overall(),
            Vec::from_iter(self.cells.chunks(self.width).map(|own| own.iter().sum())),
        );
        let freedom =
            |weights: &[f64]| weights.iter().filter(|&&own| own > 0.0).count().max(1) as f64 - 1.0;
        let chance = self.unit * freedom(&bins) * freedom(&sizes) / 2.0;
        (entropy(&bins) + entropy(&sizes) - entropy(&self.cells) - chance).max(0.0)
    }

    /// For each bin, a cluster's share less the other clusters', and the standard error of that.
    fn differences(&self, overall: &[f64], cluster: usize) -> Vec<(f64, f64)> {
        let own = &self.cells[cluster * self.width..][..self.width];
        let (size, total): (f64, f64) = (own.iter().sum(), overall.iter().sum());
        let each = own.iter().zip(overall).map(|(own, all)| {
            let variance =
                all / total * (1.0 - all / total) * self.unit * total / (size * (total - size));
            (own / size - (all - own) / (total - size), variance.sqrt())
        });
        each.collect()
    }
}

/// `importance` is not yet divided by the clusters' entropy.
pub fn summarise(
    column: usize,
    field: &Field,
    cells: Vec<Cell>,
    k: usize,
    worker: Worker,
) -> Result<ColumnSummary> {
    let (importance, profiles) = match field.kind.has_levels() {
        true => of_levels(field, &cells, k),
        false => of_numbers(cells, k, worker)?,
    };
    Ok(ColumnSummary { column, name: String::new(), kind: field.kind, importance, profiles })
}

fn of_levels(field: &Field, cells: &[Cell], k: usize) -> (f64, Vec<Profile>) {
    let binned = cells.iter().filter_map(|&cell| Some((field.position(cell.value)?, cell)));
    let counts = Counts::new(binned, k, field.codes.len());
    let (overall, mut profiles) = (counts.overall(), Vec::new());
    let total: f64 = overall.iter().sum();
    for (cluster, own) in counts.cells.chunks(counts.width).enumerate() {
        let weight: f64 = own.iter().sum();
        for (at, (difference, error)) in
            counts.differences(&overall, cluster).into_iter().enumerate()
        {
            let level = match field.names.get(at) {
                Some(name) => name.clone(),
                None if field.is_flag() => (at == 1).to_string(),
                None => field.codes[at].to_string(),
            };
            profiles.push(Profile {
                level: Some(level),
                share: [own[at] / weight, overall[at] / total],
                contrast: if difference.abs() > 3.0 * error { difference } else { 0.0 },
                ..Profile::blank(cluster, weight)
            });
        }
    }
    (counts.mutual_information(), profiles)
}

fn of_numbers(mut cells: Vec<Cell>, k: usize, worker: Worker) -> Result<(f64, Vec<Profile>)> {
    cells.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    let total: f64 = cells.iter().map(|cell| cell.weight).sum();
    // Each cell's place from 0 to 1; ties share the middle of theirs.
    let (mut ranks, mut passed) = (Vec::new(), 0.0);
    for run in cells.chunk_by(|a, b| a.value == b.value) {
        let weight: f64 = run.iter().map(|cell| cell.weight).sum();
        ranks.extend(run.iter().map(|_| (passed + weight / 2.0) / total));
        passed += weight;
    }
    let width = ((cells.len() / k).isqrt()).clamp(2, MOST_BINS);
    let bins = ranks.iter().map(|rank| ((rank * width as f64) as usize).min(width - 1));
    let counts = Counts::new(bins.zip(cells.iter().copied()), k, width);

    let (mut values, mut places) = (vec![Vec::new(); k], vec![Vec::new(); k]);
    for (cell, &rank) in cells.iter().zip(&ranks) {
        values[cell.cluster].push([cell.value, cell.weight]);
        places[cell.cluster].push([rank, cell.weight]);
    }
    let quartiles = |values: &[Weighted]| -> Result<[f64; 3]> {
        Ok(quantiles(values, &QUARTILES, worker)?.try_into().unwrap_or([f64::NAN; 3]))
    };
    let (overall, bins) = (quartiles(&values.concat())?, counts.overall());
    let profile = |cluster: usize| {
        // The distance between the two distributions counts if it is 2.5 times what chance gives.
        let each = counts.differences(&bins, cluster).into_iter();
        let [distance, chance] = each.fold([0.0; 2], |sums, (difference, error)| {
            [sums[0] + difference.abs() / 2.0, sums[1] + error]
        });
        Ok(Profile {
            quartiles: [quartiles(&values[cluster])?, overall],
            ranks: quartiles(&places[cluster])?,
            contrast: if distance > chance { distance } else { 0.0 },
            ..Profile::blank(cluster, values[cluster].iter().map(|own| own[1]).sum())
        })
    };
    let profiles = (0..k).map(profile).collect::<Result<_>>()?;
    // Even bins see a weak slope, which no one cut pays for.
    let cuts = telling_cuts(&cells, k, 4 * MOST_BINS);
    let bins = (0..cells.len()).map(|at| cuts.partition_point(|&cut| cut <= at));
    let sharp = Counts::new(bins.zip(cells.iter().copied()), k, cuts.len() + 1);
    Ok((counts.mutual_information().max(sharp.mutual_information()), profiles))
}
