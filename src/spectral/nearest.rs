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
