//! Rows that a mixture would hardly ever draw.

use super::News;
use crate::error::Result;
use crate::methods::mixture::likeliest::Likeliest;
use crate::numeric::linalg::Data;
use crate::numeric::random::Random;

/// A stray has a lower density than any of this many draws. As many rows of a batch are looked at.
const DRAWS: usize = 200;
/// Strays are many above this share of the weight: twenty times what chance gives.
const MANY: f64 = 0.1;

pub fn are_many(old: &Likeliest, news: &News, random: &mut Random) -> Result<bool> {
    let logs = old.log_densities(Data::Double(old.draws(DRAWS, random)?.0.rows()))?;
    let least = logs.into_iter().fold(f64::INFINITY, f64::min);
    let (mut stray, mut total) = (0.0, 0.0);
    for rows in news.parts.iter().filter(|rows| rows.sample.n > 0) {
        let stride = rows.sample.n.div_ceil(DRAWS);
        let chosen = (0..rows.sample.n).step_by(stride);
        let logs = old.log_densities(Data::Double(rows.x.select(chosen.clone())?.rows()))?;
        for (row, log) in chosen.zip(logs) {
            let count = rows.count(row) * stride as f64;
            stray += if log < least { count } else { 0.0 };
            total += count;
        }
    }
    Ok(stray > MANY * total)
}
