//! A distribution of scores, known by evenly spaced quantiles. Past the last it falls exponentially, so
//! that the strangest rows keep their order.

pub struct Tail {
    sorted: Vec<f64>,
    /// Over which the share beyond the last falls by a factor of e.
    reach: f64,
}

impl Tail {
    /// There must be at least one.
    pub fn new(mut scores: Vec<f64>) -> Self {
        scores.sort_unstable_by(f64::total_cmp);
        let top = &scores[scores.len().saturating_sub(scores.len() / 16 + 2)..];
        let excess: f64 = top.iter().map(|score| score - top[0]).sum();
        let reach = (excess / (top.len() - 1).max(1) as f64).max(f64::MIN_POSITIVE);
        Self { sorted: scores, reach }
    }

    pub fn median(&self) -> f64 {
        self.sorted[self.sorted.len() / 2]
    }

    /// The share that lies above `score`, with half of any that tie with it.
    pub fn beyond(&self, score: f64) -> f64 {
        let (sorted, count) = (&self.sorted, self.sorted.len());
        let slack = 1e-12 * score.abs().min(f64::MAX);
        let below = sorted.partition_point(|&own| own < score - slack);
        let through = sorted.partition_point(|&own| own <= score + slack);
        let places = match below {
            _ if through > below => count as f64 - (below + through - 1) as f64 / 2.0,
            0 => count as f64 + 0.5,
            _ if below == count => libm::exp((sorted[count - 1] - score) / self.reach),
            _ => {
                let short = (sorted[below] - score) / (sorted[below] - sorted[below - 1]);
                (count - below) as f64 + short
            }
        };
        places / (count + 1) as f64
    }

    /// The score that has this `share` beyond it.
    pub fn score_at(&self, share: f64) -> f64 {
        let (sorted, count) = (&self.sorted, self.sorted.len());
        let places = share * (count + 1) as f64;
        if places <= 1.0 {
            return sorted[count - 1] - self.reach * libm::log(places);
        }
        let at = (count as f64 - places).max(0.0);
        let (low, high) = (sorted[at as usize], sorted[(count - 1).min(at as usize + 1)]);
        low + at.fract() * (high - low)
    }
}
