use super::*;
use geomexp::ndarray::{Array1, arr1, s};
use geomexp::{ColumnType, Dataset, Description, ErrorKind};

fn order(description: &Description) -> Vec<usize> {
    description.columns.iter().map(|own| own.column).collect()
}

#[test]
fn quartiles_and_shares_are_those_worked_out_by_hand() {
    let size = arr1(&[1.0, 2.0, 3.0, 4.0, 5.0, 101.0, 102.0, 103.0, 104.0, 105.0]);
    let model = Params::kmeans(2)
        .init_rows(&[0, 9])
        .check()
        .unwrap()
        .fit(Dataset::default().column(&size))
        .unwrap();
    let colour = arr1(&[0.0, 0.0, 0.0, 1.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
    let frame = Dataset::default().column(&colour).column(&size).levels(
        0,
        ColumnType::Unordered,
        ["red", "blue"],
    );
    let description = model.describe(frame.column_names(["colour", "size"]), None).unwrap();
    let [size, colour] = &description.columns[..] else { panic!("{description:?}") };
    assert_eq!(size.profiles[1].quartiles, [[102.0, 103.0, 104.0], [3.25, 53.0, 102.75]]);
    let red = &colour.profiles[0];
    assert_eq!(
        (red.level.as_deref(), red.weight, red.share),
        (Some("red"), 4.0, [0.75, 3.0 / 9.0])
    );
}

#[test]
fn columns_come_by_how_they_part_the_clusters_in_any_units() {
    let x = blobs(600, 2, (2, 10.0), 0);
    let (model, noise) = (fit(Params::kmeans(2), &x), blobs(600, 3, (1, 0.0), 1));
    let table = Array2::from_shape_fn((600, 4), |(i, j)| match (j, (i % 2) as f64) {
        (0, _) => 1e9 * noise[(i, 0)],
        (1, side) => noise[(i, 1)] + side,
        (2, side) => noise[(i, 2)] * (1.0 + 20.0 * side),
        _ => 1e-9 * x[(i, 0)].exp(),
    });
    let ids = Array1::from_iter(0..600);
    let frame = Dataset::new(&table).column(&ids).levels(
        4,
        ColumnType::Unordered,
        (0..600).map(|id| id.to_string()),
    );
    let description = model.describe(frame, None).unwrap();
    assert_eq!(order(&description), [3, 2, 1, 0]);
    assert!(description.columns[0].importance > 0.95 && description.columns[3].importance < 0.02);
    let line = &description.highlights()[model.labels()[0] as usize];
    assert!(line.contains("(50%): low column 3") && line.contains("middling column 2"), "{line}");
    assert!(!line.contains("column 0"), "{line}");
}

#[test]
fn rescaled_rows_keep_their_labels_and_other_rows_are_predicted() {
    let x = blobs(200, 2, (2, 10.0), 0);
    let model = fit(Params::kmeans(2), &x);
    let mut shuffled = x.clone();
    shuffled.slice_mut(s![..100, ..]).assign(&x.slice(s![..100;-1, ..]));
    for rows in [&x * 1e3 + 1e6, shuffled, blobs(50, 2, (2, 10.0), 1)] {
        let description = model.describe(&rows, None).unwrap();
        assert!(description.columns[0].column == 0 && description.columns[0].importance > 0.8);
    }
    assert_eq!(
        model.describe(&blobs(50, 3, (1, 0.0), 0), None).unwrap_err().kind(),
        ErrorKind::Shape
    );
    assert_eq!(model.describe(&x, Some(&[2; 200])).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn nothing_stands_out_where_labels_are_arbitrary() {
    let model = fit(Params::kmeans(3), &blobs(30, 1, (3, 10.0), 0));
    let labels = Vec::from_iter((0..90).map(|i| i % 3));
    let description = model.describe(&blobs(90, 10, (1, 0.0), 0), Some(&labels)).unwrap();
    assert!(description.highlights().iter().all(|line| line.ends_with("nothing stands out")));
}
