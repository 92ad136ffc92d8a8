//! Joins the two groups whose union costs least, again and again (Ward 1963, "Hierarchical grouping
//! to optimize an objective function").

use crate::error::Result;
use crate::exec::Worker;

pub trait Groups: Sync {
    /// What the union of two groups adds to the cost, as an integer that orders as that does. A
    /// union must never be cheaper to join than the cheaper of its parts.
    fn rise(&self, a: usize, b: usize) -> u64;

    /// Adds group `b` to group `a`. `left` has those that remain.
    fn join(&mut self, a: usize, b: usize, left: &[usize]);
}

/// The `k` that remain of the rising numbers in `left`. One rise takes `work`.
pub fn merge(
    groups: &mut impl Groups,
    mut left: Vec<usize>,
    k: usize,
    work: f64,
    worker: Worker,
) -> Result<Vec<usize>> {
    let work = work * (left.len() * left.len()) as f64;
    let mut unions = worker.map(work, left.iter(), |_, &a| Ok(cheapest(groups, a, &left)))?;
    while left.len() > k {
        let place = (0..left.len()).min_by_key(|&at| unions[at].rise).expect("k is positive");
        let a = left[place];
        let Some(b) = unions[place].partner.take() else {
            worker.check()?;
            unions[place] = cheapest(groups, a, &left);
            continue;
        };
        let gone = left.partition_point(|&group| group < b);
        left.remove(gone);
        unions.remove(gone);
        groups.join(a, b, &left);
        for union in &mut unions {
            union.partner.take_if(|&mut partner| partner == a || partner == b);
        }
    }
    Ok(left)
}

/// A group's cheapest union. Once its partner has changed, the rise stays a lower bound, and is
/// mended only if it comes first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Union {
    rise: u64,
    partner: Option<usize>,
}

fn cheapest(groups: &impl Groups, a: usize, left: &[usize]) -> Union {
    let others = left.iter().filter(|&&b| b != a);
    others.map(|&b| Union { rise: groups.rise(a, b), partner: Some(b) }).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::exec::Team;
    use crate::numeric::random::{Purpose, stream};

    /// The values in each group.
    #[derive(Clone)]
    struct Line(Vec<Vec<f64>>);

    fn squares(values: &[f64]) -> f64 {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| (value - mean).powi(2)).sum()
    }

    impl Groups for Line {
        fn rise(&self, a: usize, b: usize) -> u64 {
            let (a, b) = (&self.0[a.min(b)][..], &self.0[a.max(b)][..]);
            (squares(&[a, b].concat()) - squares(a) - squares(b)).to_bits()
        }

        fn join(&mut self, a: usize, b: usize, _: &[usize]) {
            let added = std::mem::take(&mut self.0[b]);
            self.0[a].extend(added);
        }
    }

    #[test]
    fn it_joins_as_trying_every_pair_does() {
        let (team, random) = (Team::new(1, None, None), &mut stream(0, Purpose::Draw, 0));
        let start = Line(Vec::from_iter((0..40).map(|_| vec![random.random()])));
        let (mut plain, mut left) = (start.clone(), Vec::from_iter(3..40));
        while left.len() > 1 {
            let pairs = left.iter().flat_map(|&a| left.iter().map(move |&b| (a, b)));
            let (a, b) =
                pairs.filter(|(a, b)| a < b).min_by_key(|&(a, b)| plain.rise(a, b)).unwrap();
            plain.join(a, b, &[]);
            left.retain(|&group| group != b);
            let mut lazy = start.clone();
            let found = merge(&mut lazy, Vec::from_iter(3..40), left.len(), 1.0, team.caller());
            assert_eq!((&found.unwrap(), &lazy.0), (&left, &plain.0));
        }
    }
}
