//! Bytes that are no saved model are refused.

use super::{kinds, load_frugally, reseal};
use crate::common::*;
use geomexp::ffi::*;

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    for (_, model) in kinds() {
        let mut bytes = model.save();
        for length in 0..bytes.len() {
            assert_refused(load_frugally(&bytes[..length]), GEOMEXP_ERROR_FORMAT, &[]);
        }
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_refused(load_frugally(&bytes), GEOMEXP_ERROR_FORMAT, &[]);
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        bytes.push(0);
        assert_refused(load_frugally(&bytes), GEOMEXP_ERROR_FORMAT, &[]);
    }
}

#[test]
fn a_newer_version_is_named() {
    for (_, model) in kinds() {
        let mut bytes = model.save();
        bytes[8..12].copy_from_slice(&77_u32.to_le_bytes());
        reseal(&mut bytes);
        assert_refused(Model::load(&bytes), GEOMEXP_ERROR_FORMAT, &["newer", "version 77"]);
    }
}

/// The fields of a k-means model under quadrature weights, written without the library's help.
#[derive(Clone)]
struct Fields {
    d: u64,
    centers: (u64, u64, Vec<f64>),
    indices: (u64, u64, Vec<f64>),
    roots_of_weights: Vec<f64>,
    labels: Vec<u32>,
    row_losses: Vec<f64>,
    totals: Vec<[f64; 3]>,
    n_radii: u32,
}

impl Fields {
    fn load(self) -> Outcome<Model> {
        let head = (*b"GEOMEXP\0", 1_u32, GEOMEXP_METHOD_KMEANS as u8, self.d);
        let space = (self.centers, self.indices, 1_u8, self.roots_of_weights, 0_u8);
        let results =
            (self.labels, self.row_losses, self.totals, 8.0, 0.0, 1_u64, true, self.n_radii);
        let mut bytes = borsh::to_vec(&(head, space, results, [0_u8; 4])).unwrap();
        reseal(&mut bytes);
        load_frugally(&bytes)
    }
}

#[test]
fn fields_that_disagree_are_refused_under_a_valid_checksum() {
    // The rows 0, 2 and 9 under the weight 4.
    let sound = Fields {
        d: 1,
        centers: (2, 1, vec![2.0, 18.0]),
        indices: (2, 1, vec![0.0; 2]),
        roots_of_weights: vec![2.0],
        labels: vec![0, 0, 1],
        row_losses: vec![4.0, 4.0, 0.0],
        totals: vec![[2.0, 2.0, 8.0], [1.0, 1.0, 0.0]],
        n_radii: 0,
    };
    let model = sound.clone().load().unwrap();
    assert_eq!(model.centers().values, [1.0, 9.0]);
    assert_eq!(model.predict(&Matrix::column(&[4.9, 5.1])), [0, 1]);

    let faults: [fn(&mut Fields); 16] = [
        |fields| fields.d = 0,
        |fields| fields.d = 2,
        |fields| fields.d = 1 << 40,
        |fields| fields.centers.0 = 3,
        |fields| fields.centers.0 = (1 << 63) + 2,
        |fields| fields.centers = (1, 2, vec![2.0, 18.0]),
        |fields| fields.centers.2[0] = f64::INFINITY,
        |fields| fields.indices = (1, 1, vec![0.0]),
        |fields| fields.indices.2[1] = 0.5,
        |fields| fields.roots_of_weights.push(1.0),
        |fields| fields.roots_of_weights[0] = 0.0,
        |fields| fields.labels.push(0),
        |fields| fields.labels[2] = 2,
        |fields| fields.row_losses[0] = f64::INFINITY,
        |fields| fields.totals.truncate(1),
        |fields| fields.n_radii = u32::MAX,
    ];
    for fault in faults {
        let mut fields = sound.clone();
        fault(&mut fields);
        assert_refused(fields.load(), GEOMEXP_ERROR_FORMAT, &["inconsistent"]);
    }
}
