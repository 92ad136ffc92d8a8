//! The weight that each cluster of one partition shares with each of another's.

/// A cluster is reshaped once more than this share of its weight has come or gone.
const RESHAPED: f64 = 0.05;

/// A row for each old cluster, and a column for each new one.
pub struct Overlap(Vec<Vec<f64>>);

impl Overlap {
    pub fn new(k: usize, old: &[u32], new: &[u32], weight: impl Fn(usize) -> f64) -> Self {
        let mut table = vec![vec![0.0; k]; k];
        for (row, (&old, &new)) in old.iter().zip(new).enumerate() {
            table[old as usize][new as usize] += weight(row);
        }
        Self(table)
    }

    /// The new cluster that takes each old one's place. Those that share most are paired first.
    pub fn heirs(&self) -> Vec<usize> {
        let (table, k) = (&self.0, self.0.len());
        let mut pairs = Vec::from_iter((0..k).flat_map(|old| (0..k).map(move |new| (old, new))));
        pairs.sort_by(|a, b| table[b.0][b.1].total_cmp(&table[a.0][a.1]));
        let (mut heirs, mut is_taken) = (vec![k; k], vec![false; k]);
        for (old, new) in pairs {
            if heirs[old] == k && !is_taken[new] {
                (heirs[old], is_taken[new]) = (new, true);
            }
        }
        heirs
    }

    /// The old clusters that differ from their `heirs`.
    pub fn reshaped(&self, heirs: &[usize]) -> Vec<usize> {
        let is_reshaped = |&j: &usize| {
            let (before, kept) = (self.0[j].iter().sum::<f64>(), self.0[j][heirs[j]]);
            let after: f64 = self.0.iter().map(|row| row[heirs[j]]).sum();
            before + after - 2.0 * kept > RESHAPED * before
        };
        (0..heirs.len()).filter(is_reshaped).collect()
    }
}
