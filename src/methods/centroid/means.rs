//! k-means: a centre moves to the mean of its rows (Lloyd 1982, "Least squares quantization in PCM").

use super::clusters::{Clusters, Summary};

pub fn step(clusters: Clusters, summary: Summary) -> Clusters {
    Clusters { centers: summary.targets, ..clusters }
}
