//! Every route from rows to a model, for tests that must hold on all of them.

use super::{Clusterer, Kernel, Matrix, Model, Outcome, waves};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    KMeans,
    Expectile,
    Published,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Coordinates,
    ExactKernel,
    Landmarks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Method {
    pub loss: Loss,
    pub engine: Engine,
}

impl Method {
    pub const LANDMARKS: i64 = 16;

    pub fn all() -> impl Iterator<Item = Self> {
        let losses = [Loss::KMeans, Loss::Expectile, Loss::Published];
        let engines = [Engine::Coordinates, Engine::ExactKernel, Engine::Landmarks];
        engines.into_iter().flat_map(move |engine| losses.map(|loss| Self { loss, engine }))
    }

    pub fn on(engine: Engine) -> impl Iterator<Item = Self> {
        Self::all().filter(move |method| method.engine == engine)
    }

    pub fn kernels() -> impl Iterator<Item = Self> {
        Self::all().filter(|method| method.has_kernel())
    }

    pub fn is_expectile(self) -> bool {
        self.loss != Loss::KMeans
    }

    pub fn has_kernel(self) -> bool {
        self.engine != Engine::Coordinates
    }

    /// The coordinate engine ignores `kernel`.
    pub fn try_new(self, k: usize, kernel: &Kernel) -> Outcome<Clusterer> {
        let mut clusterer =
            Clusterer::try_new(self.is_expectile(), k, self.has_kernel().then_some(kernel))?;
        if self.loss == Loss::Published {
            clusterer = clusterer.with("solver", "published");
        }
        if self.engine == Engine::Landmarks {
            clusterer = clusterer.with("n_landmarks", Self::LANDMARKS);
        }
        Ok(clusterer)
    }

    pub fn using(self, k: usize, kernel: &Kernel) -> Clusterer {
        self.try_new(k, kernel).unwrap()
    }

    /// With the linear kernel, under which every engine has the same right answer.
    pub fn linear(self, k: usize) -> Clusterer {
        self.using(k, &Kernel::linear())
    }

    /// With a kernel that is not linear and suits data of any scale.
    pub fn rbf(self, k: usize) -> Clusterer {
        self.using(k, &Kernel::rbf_median())
    }

    /// [`Self::rbf`] with a few passes of each stage of a fit.
    pub fn brief(self, k: usize) -> Clusterer {
        let clusterer = self.rbf(k).with("n_init", 2).with("n_refine", 1).with("max_iter", 3);
        if self.loss == Loss::Published { clusterer.with("center_steps", 2) } else { clusterer }
    }

    /// Enough rows for a fit to start threads.
    pub fn threaded_rows(self) -> Matrix {
        waves(if self.engine == Engine::ExactKernel { 1200 } else { 50_000 })
    }

    /// Centres or indices of a `linear` fit to `x`, as coordinates.
    pub fn in_coordinates(self, vectors: Matrix, model: &Model, x: &Matrix) -> Matrix {
        match self.engine {
            Engine::Coordinates => vectors,
            Engine::ExactKernel => vectors.times(x),
            Engine::Landmarks => vectors.times(&x.select(model.landmark_rows())),
        }
    }
}
