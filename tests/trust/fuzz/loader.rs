//! Saved models, mutated and given a right checksum again.

use super::{ODD_INTEGERS, ODD_NUMBERS, exercise, fuzz};
use crate::common::*;
use crate::saved::{kept_files, kinds, load_frugally, reseal};
use geomexp::ffi::*;

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    // Sizes and kinds come early.
    let reach = if random.one_in(2) { bytes.len() } else { bytes.len().min(96) };
    let at = random.below(reach + 1);
    let (from, length) = (random.below(donor.len()), random.pick(&[1, 4, 8, 16, 64]));
    let piece = donor[from..donor.len().min(from + length)].to_vec();
    let (removed, inserted) = match random.below(8) {
        0 => (1, vec![random.below(256) as u8]),
        1 => (1, vec![bytes.get(at).unwrap_or(&0).wrapping_add(random.pick(&[1, 255]))]),
        2 => (8, random.pick(&ODD_NUMBERS).to_le_bytes().to_vec()),
        3 => (8, random.pick(&ODD_INTEGERS).to_le_bytes().to_vec()),
        4 => (1, [vec![255; random.below(10)], vec![1]].concat()),
        5 => (length, Vec::new()),
        6 => (0, piece),
        _ => (piece.len(), piece),
    };
    bytes.splice(at..bytes.len().min(at + removed), inserted);
}

#[test]
fn the_loader_past_its_checksum() {
    let mut files: Vec<_> = kinds().iter().map(|(_, model)| model.save()).collect();
    files.extend(kept_files().iter().map(|path| std::fs::read(path).unwrap()));
    fuzz(10_000, |random| {
        let (mut bytes, donor) = (random.pick(&files), random.pick(&files));
        for _ in 0..random.pick(&[1, 1, 2, 4]) {
            mutate(&mut bytes, &donor, random);
        }
        reseal(&mut bytes);
        let outcome = load_frugally(&bytes);
        let loaded = outcome.is_ok();
        match outcome {
            Ok(model) => exercise(&model, random),
            refused => drop(assert_refused(refused, GEOMEXP_ERROR_FORMAT, &[])),
        }
        loaded
    });
}
