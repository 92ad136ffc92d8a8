//! How far two partitions of the same rows agree.

mod contingency;
mod matching;

use crate::error::Result;
pub use contingency::Table;
use matching::most_matched;

impl Table {
    pub fn adjusted_rand_index(&self) -> f64 {
        // Whole numbers, since the differences below cancel. None passes 2^124.
        let pairs = |&size: &usize| size as i128 * (size as i128 - 1) / 2;
        let both: i128 = self.cells.iter().map(|cell| pairs(&cell.count)).sum();
        let first: i128 = self.row_sizes.iter().map(pairs).sum();
        let second: i128 = self.column_sizes.iter().map(pairs).sum();
        if first == both && second == both {
            return 1.0;
        }
        let (all, chance) = (pairs(&self.n), 2 * first * second);
        (2 * all * both - chance) as f64 / (all * (first + second) - chance) as f64
    }

    pub fn normalized_mutual_information(&self) -> f64 {
        let n = self.n as f64;
        let sizes = self.row_sizes.iter().chain(&self.column_sizes);
        let entropies: f64 = sizes.map(|&size| size as f64 / n * libm::log(n / size as f64)).sum();
        if entropies == 0.0 {
            return 1.0;
        }
        (1.0 - self.variation_of_information() / entropies).max(0.0)
    }

    pub fn variation_of_information(&self) -> f64 {
        let of_row = |(row, &size): (usize, &usize)| {
            self.row(row).iter().map(move |cell| {
                let (count, other) = (cell.count as f64, self.column_sizes[cell.column] as f64);
                count * libm::log(size as f64 / count * (other / count))
            })
        };
        self.row_sizes.iter().enumerate().flat_map(of_row).sum::<f64>() / self.n as f64
    }

    pub fn misclassification(&self) -> Result<f64> {
        Ok((self.n - most_matched(self)?) as f64 / self.n as f64)
    }
}
