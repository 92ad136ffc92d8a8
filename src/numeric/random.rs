//! Random streams, which depend on the seed and their purpose alone.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub type Random = ChaCha8Rng;

/// What a random stream is for. Each purpose has 2^56 streams of its own under one seed, so a new
/// one goes at the end.
#[derive(Clone, Copy)]
pub enum Purpose {
    Restart,
    Landmarks,
    Bandwidth,
    Move,
    Finish,
    Dimension,
    Subsample,
    Neighbors,
    Reach,
    Draw,
    Sampling,
    Series,
    Excerpt,
    Reference,
    Valleys,
}

pub fn stream(seed: u64, purpose: Purpose, number: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream((purpose as u64) << 56 | number);
    random
}
