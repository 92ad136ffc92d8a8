//! The nearest few of the points seen so far.

/// Orders by distance and then by number, so that ties fall alike however the points are met.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbor {
    pub squared: f64,
    pub point: u32,
}

pub struct Nearest(Vec<Neighbor>);

impl Nearest {
    const NONE: Neighbor = Neighbor { squared: f64::INFINITY, point: 0 };

    pub fn new(count: usize) -> Self {
        Self(vec![Self::NONE; count])
    }

    pub fn clear(&mut self) {
        self.0.fill(Self::NONE);
    }

    /// Nearest first.
    pub fn list(&self) -> &[Neighbor] {
        &self.0
    }

    /// No point beyond this squared distance can enter.
    #[inline(always)]
    pub fn bound(&self) -> f64 {
        self.0[self.0.len() - 1].squared
    }

    #[inline(always)]
    pub fn offer(&mut self, squared: f64, point: u32) {
        let precedes = |other: Neighbor| {
            squared < other.squared || (squared == other.squared && point < other.point)
        };
        let mut place = self.0.len() - 1;
        if precedes(self.0[place]) {
            while place > 0 && precedes(self.0[place - 1]) {
                self.0[place] = self.0[place - 1];
                place -= 1;
            }
            self.0[place] = Neighbor { squared, point };
        }
    }
}

/// In eight lanes, and with the same bits on every instruction set.
#[inline(always)]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let ((a_body, a_tail), (b_body, b_tail)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a_body.iter().zip(b_body) {
        (0..8).for_each(|lane| lanes[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]));
    }
    let tail = a_tail.iter().zip(b_tail).map(|(a, b)| (a - b) * (a - b));
    lanes.iter().sum::<f64>() + tail.sum::<f64>()
}
