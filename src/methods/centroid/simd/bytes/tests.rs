use rand::RngExt;

use super::*;
use crate::numeric::random::{Purpose, stream};

/// Equal, opposite and spiked vectors take the 16-bit sums to their limits.
#[test]
fn products_are_exact_and_the_errors_are_as_reported() {
    let random = &mut stream(0, Purpose::Draw, 0);
    for (isa, d) in Isa::available().flat_map(|isa| [1, 3, 16, 61, 64, 65, 200].map(|d| (isa, d))) {
        let mut x = Matrix::zeros(LANES, d).unwrap();
        for (at, value) in x.values.iter_mut().enumerate() {
            *value = match (at / d, at % d) {
                (0, _) => 1.0,
                (1, _) => -1.0,
                (2, j) => f64::from(j < 2),
                (3, j) => -f64::from(j < 2),
                (4, j) => f64::from(j % 4 < 2),
                (5, _) => 0.0,
                (i, _) => random.random_range(-1.0..1.0_f64).powi(i as i32 - 5),
            };
        }
        let (mut tiles, mut points) =
            (Tiles::new(LANES, d).unwrap(), Points::new(LANES, d).unwrap());
        let (mut grid, mut bytes) = (Grid::new(isa, d).unwrap(), Vec::new());
        for i in 0..LANES {
            let Rounded { step, error, .. } = grid.round(x.rows().into(), i, &vec![0.0; d], 1.0);
            let own = Vec::from_iter(
                grid.bytes().as_flattened().iter().map(|&byte| i32::from(byte.cast_signed())),
            );
            let lost = own
                .iter()
                .zip(x.row(i))
                .map(|(&q, y)| (y - f64::from(q) * f64::from(step)).powi(2));
            assert!((lost.sum::<f64>().sqrt() - f64::from(error)).abs() < 1e-5, "{isa:?} {d} {i}");
            tiles.set(i, &grid);
            points.set(i, &grid);
            bytes.push(own);
        }
        for i in 0..LANES {
            let expected: [i32; LANES] =
                std::array::from_fn(|j| bytes[i].iter().zip(&bytes[j]).map(|(a, b)| a * b).sum());
            let (pair, mut found) = ([points.point(0), points.point(i)], [[1; LANES]; 3]);
            multiplier(isa).multiply(tiles.tile(0), pair, &mut found, 2);
            assert_eq!(found[1..], [[1; LANES], expected], "{isa:?} {d} {i}");
        }
    }
}
