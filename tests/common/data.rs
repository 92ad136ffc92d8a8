//! Seeded generators, and the real data sets.

use super::Matrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::f64::consts::TAU;
use std::io::Write;
use std::path::Path;

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// In [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// With mean 1.
    pub fn exponential(&mut self) -> f64 {
        -(1.0 - self.uniform()).ln()
    }

    pub fn normal(&mut self) -> f64 {
        (2.0 * self.exponential()).sqrt() * (TAU * self.uniform()).cos()
    }

    pub fn normals(&mut self, n: usize, d: usize) -> Matrix {
        Matrix::from_fn(n, d, |_, _| self.normal())
    }
}

/// Rows with their true classes.
#[derive(Clone, Debug)]
pub struct Sample {
    pub x: Matrix,
    pub labels: Vec<i32>,
}

/// k overlapping unit Gaussians, each with an exponential tail of its own. Row i is of class i mod k.
pub fn tails(n: usize, d: usize, k: usize, seed: u64) -> Sample {
    let mut random = Random::new(seed);
    let spread = 4.0 * (k as f64).powf(1.0 / d as f64) / (d as f64).sqrt();
    let (means, toward) = (random.normals(k, d), random.normals(k, d));
    let mut values = Vec::with_capacity(n * d);
    for i in 0..n {
        let (mean, toward) = (means.row(i % k), toward.row(i % k));
        let reach = 3.0 * random.exponential() / super::plain::dot(toward, toward).sqrt();
        values.extend((0..d).map(|j| spread * mean[j] + reach * toward[j] + random.normal()));
    }
    let labels = (0..n).map(|i| (i % k) as i32).collect();
    Sample { x: Matrix::new(n, d, values), labels }
}

/// Two noisy concentric rings, of radius 1 and 4.
pub fn rings(n: usize, seed: u64) -> Sample {
    let mut random = Random::new(seed);
    let point = |i: usize| {
        let radius = [1.0, 4.0][i % 2] + 0.1 * random.normal();
        let angle = TAU * random.uniform();
        [radius * angle.cos(), radius * angle.sin()]
    };
    let x = Matrix::from_rows(&(0..n).map(point).collect::<Vec<_>>());
    Sample { x, labels: (0..n).map(|i| (i % 2) as i32).collect() }
}

/// Rows (sin i, cos 3i) for i from 1 to n.
pub fn waves(n: usize) -> Matrix {
    Matrix::from_fn(n, 2, |i, j| {
        let i = (i + 1) as f64;
        [i.sin(), (3.0 * i).cos()][j]
    })
}

pub struct RealData {
    pub x: Matrix,
    pub labels: Vec<i32>,
    pub columns: Vec<String>,
}

impl RealData {
    /// A set of `../shared/data`. Without it the caller's test is skipped aloud, or fails in CI.
    pub fn load(name: &str) -> Option<Self> {
        let file = format!("../shared/data/{name}.csv");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&file);
        if !path.exists() {
            assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs {file}");
            // Unlike eprintln, this gets past the harness's capture.
            let test = std::thread::current();
            let line = format!("SKIPPED: {}, which needs {file}\n", test.name().unwrap());
            std::io::stderr().write_all(line.as_bytes()).unwrap();
            return None;
        }
        let text = std::fs::read_to_string(path).unwrap();
        let mut lines = text.lines().map(|line| line.rsplit_once(',').unwrap());
        let columns: Vec<_> = lines.next().unwrap().0.split(',').map(String::from).collect();
        let (mut values, mut labels) = (Vec::new(), Vec::new());
        for (cells, label) in lines {
            values.extend(cells.split(',').map(|cell| cell.parse::<f64>().unwrap()));
            labels.push(label.parse().unwrap());
        }
        let x = Matrix::new(labels.len(), columns.len(), values);
        Some(Self { x, labels, columns })
    }

    pub fn n_classes(&self) -> usize {
        self.labels.iter().collect::<std::collections::HashSet<_>>().len()
    }

    /// The grid of a set of curves, whose columns are named `t<point>`.
    pub fn grid(&self) -> Vec<f64> {
        self.columns.iter().map(|name| name[1..].parse().unwrap()).collect()
    }
}
