//! Bins whose edges follow the clusters' borders, where those of equal weight would straddle them: Fayyad and
//! Irani (1993), "Multi-interval discretization of continuous-valued attributes".

/// The places that are tried in one stretch.
const MOST_TRIED: usize = 512;

/// An observed cell of positive weight, in a cluster.
#[derive(Clone, Copy)]
pub struct Cell {
    pub value: f64,
    pub weight: f64,
    pub cluster: usize,
}

/// Times the total weight.
pub fn entropy(weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    weights.iter().filter(|&&own| own > 0.0).map(|own| own * libm::log(total / own)).sum()
}

/// Where each bin but the first starts among `sorted` cells, in order. There are at most `most`.
pub fn telling_cuts(sorted: &[Cell], k: usize, most: usize) -> Vec<usize> {
    let (mut cuts, mut open) = (Vec::new(), std::collections::VecDeque::from([(0, sorted.len())]));
    while let Some((start, end)) = open.pop_front().filter(|_| cuts.len() < most) {
        if let Some(at) = best_cut(&sorted[start..end], k) {
            cuts.push(start + at);
            open.extend([(start, start + at), (start + at, end)]);
        }
    }
    cuts.sort_unstable();
    cuts
}

/// It must pay for naming its place, and for a second set of shares.
fn best_cut(cells: &[Cell], k: usize) -> Option<usize> {
    let (mut below, mut above) = (vec![0.0; k], vec![0.0; k]);
    cells.iter().for_each(|cell| above[cell.cluster] += cell.weight);
    let (n, present) = (cells.len() as f64, above.iter().filter(|&&own| own > 0.0).count());
    let price = (libm::log(n) + present as f64) * above.iter().sum::<f64>() / n;
    let (mut best, mut next) = ((entropy(&above) - price, None), 1);
    for (at, pair) in (1..).zip(cells.windows(2)) {
        below[pair[0].cluster] += pair[0].weight;
        above[pair[0].cluster] -= pair[0].weight;
        if at >= next && pair[0].value < pair[1].value {
            next = at + cells.len().div_ceil(MOST_TRIED);
            let left = entropy(&below) + entropy(&above);
            best = if left < best.0 { (left, Some(at)) } else { best };
        }
    }
    best.1
}
