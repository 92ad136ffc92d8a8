//! A mixture's section in a saved model.

use nalgebra::{DMatrix, DVector};

use super::form::{Form, Scatter};
use super::frame::{Atom, Axis, Bend, Blur, Category, Discrete, FARTHEST, Frame, Projection};
use super::likeliest::Likeliest;
use super::parameters::{Cluster, MAX_WIDTH, Mixture};
use super::pass::tile::Evaluator;
use super::settings::{Freedom, Habits};
use super::waiting::Waiting;
use crate::data::bytes::{Reader, Writer, all_finite};
use crate::data::checks::MAX_CLUSTERS;
use crate::error::{Result, fault, require};
use crate::exec::{Team, memory};
use crate::numeric::linalg::{Matrix, dot};
use crate::transform::Loading;

pub const TAG: &str = "mixture_with_roles";
/// The section in which every column that varies is a coordinate. It lacks the roles, the atoms, the
/// freedom and the waiting rows, and is only read.
pub const PLAIN_TAG: &str = "mixture";

pub fn save(model: &Likeliest, out: &mut Writer) -> Result<()> {
    let (Habits { form, blur, freedom }, frame, mixture) =
        (&model.habits, &model.frame, model.mixture());
    let Form { scatter, degrees, leans, shrinkage } = *form;
    out.put(&(scatter as u8, degrees.is_none(), leans, shrinkage, mixture.degrees))?;
    let (origins, factors): (Vec<f64>, Vec<f64>) =
        frame.axes.iter().map(|own| (own.origin, own.factor)).unzip();
    out.put(&Matrix { values: [origins, factors].concat(), n: 2, d: frame.axes.len() })?;
    save_roles(frame, out)?;
    let mut table = Matrix::zeros(mixture.k(), row_length(frame))?;
    for (j, Cluster { share, center, index, root, chances }) in mixture.clusters.iter().enumerate()
    {
        let values = [share].into_iter().chain(center).chain(index).chain(root).chain(chances);
        table.row_mut(j).iter_mut().zip(values).for_each(|(to, from)| *to = *from);
    }
    let atoms = Vec::from_iter(blur.atoms.iter().map(|own| (own.at, own.place, own.variance)));
    let Freedom { models, scatter, columns, bends, projection } = *freedom;
    out.put(&(table, &blur.variances, atoms, [models, scatter, columns, bends, projection]))?;
    // As bits, since a hole is NaN.
    let Waiting { values, weights } = &model.waiting;
    out.put(&(bytemuck::cast_slice::<f64, u64>(values), weights))
}

fn save_roles(frame: &Frame, out: &mut Writer) -> Result<()> {
    let bend = |(column, axis): (usize, &Axis)| axis.bend.map(|own| (column, own.knee, own.width));
    let bends = Vec::from_iter(frame.axes.iter().enumerate().filter_map(bend));
    let projection = frame.projection.as_ref().map(|own| (&own.directions, own.variance));
    out.put(&(bends, &frame.numbers, &frame.common_numbers, projection))?;
    for categories in [&frame.categories, &frame.common_categories] {
        out.put(&Vec::from_iter(categories.iter().map(|Category { columns, shares }| {
            (Vec::from_iter(columns.iter().map(|own| (own.column, &own.values, own.step))), shares)
        })))?;
    }
    Ok(())
}

pub fn load(tag: &str, reader: &mut Reader, loading: &Loading) -> Result<Likeliest> {
    let (code, fits_degrees, leans, shrinkage, degrees): (u8, bool, bool, f64, f64) =
        reader.read()?;
    let scatter = *(Scatter::FORMS.get(usize::from(code)))
        .ok_or_else(|| fault!(Format, "there is no scatter of form {code}"))?;
    let form = Form { scatter, degrees: (!fits_degrees).then_some(degrees), leans, shrinkage };
    let tails_suit = (0.1..=1e6).contains(&degrees) || (degrees == f64::INFINITY && !fits_degrees);
    require!(tails_suit && (0.0..=1e6).contains(&shrinkage), Format, "an option is out of range");

    let columns = reader.matrix()?;
    require!((columns.n, columns.d) == (2, loading.width), Format, "its frame has the wrong shape");
    let axes = Vec::from_iter(
        (0..columns.d).map(|c| Axis::new(None, columns.row(0)[c], columns.row(1)[c])),
    );
    let numbers = (0..axes.len()).filter(|&column| axes[column].factor > 0.0).collect();
    let mut frame = Frame { axes, numbers, ..Frame::default() };
    if tag == TAG {
        load_roles(&mut frame, reader)?;
    }
    let clusters = load_clusters(&frame, reader)?;

    let (mut blur, mut freedom) =
        (Blur { variances: reader.list()?, atoms: Vec::new() }, Freedom::default());
    let mut waiting = Waiting::default();
    if tag == TAG {
        let atom = |(at, place, variance)| Atom { at, place, variance };
        blur.atoms = reader.list()?.into_iter().map(atom).collect();
        let [models, scatter, columns, bends, projection] = reader.read()?;
        freedom = Freedom { models, scatter, columns, bends, projection };
        waiting =
            Waiting { values: bytemuck::cast_vec(reader.list::<u64>()?), weights: reader.list()? };
        require!(waiting.is_sound(loading.width), Format, "its waiting rows are out of range");
    }
    let mut variances = blur.variances.iter().chain(blur.atoms.iter().map(|own| &own.variance));
    require!(
        blur.variances.len() == frame.width()
            && blur.atoms.iter().all(|own| own.at < frame.width())
            && variances.all(|variance| (0.0..f64::INFINITY).contains(variance)),
        Format,
        "its floors do not suit its clusters"
    );
    let evaluator =
        Evaluator::new(Mixture { clusters, degrees }, Team::new(1, None, None).caller())?;
    let evaluator = evaluator.ok_or_else(|| fault!(Format, "its mixture has no density"))?;
    let model = Likeliest::new(evaluator, frame, Habits { form, blur, freedom })?;
    let is_finite =
        all_finite(&model.clusters.centers.values) && all_finite(&model.pooled_variances());
    require!(is_finite, Format, "its clusters overflow");
    Ok(Likeliest { waiting, ..model })
}

fn row_length(frame: &Frame) -> usize {
    let levels: usize = frame.categories.iter().map(|own| own.shares.len()).sum();
    1 + frame.width() * (frame.width() + 2) + levels
}

fn are_chances(chances: &[f64]) -> bool {
    chances.iter().all(|&chance| chance > 0.0) && (chances.iter().sum::<f64>() - 1.0).abs() < 1e-6
}

/// Whether a length can be divided by, and squared, with room to spare.
fn is_moderate(length: f64) -> bool {
    (1e-40..1e40).contains(&length)
}

fn load_clusters(frame: &Frame, reader: &mut Reader) -> Result<Vec<Cluster>> {
    let (m, table) = (frame.width(), reader.matrix()?);
    require!(
        m <= MAX_WIDTH && table.n <= MAX_CLUSTERS && table.d == row_length(frame),
        Format,
        "the sizes of its clusters disagree"
    );
    memory::probe(Evaluator::bytes(table.n, m))?;
    let cluster = |row: &[f64]| Cluster {
        share: row[0],
        center: DVector::from_column_slice(&row[1..][..m]),
        index: DVector::from_column_slice(&row[1 + m..][..m]),
        root: DMatrix::from_column_slice(m, m, &row[1 + 2 * m..][..m * m]).lower_triangle(),
        chances: DVector::from_column_slice(&row[1 + m * (m + 2)..]),
    };
    let clusters = Vec::from_iter(table.values.chunks(table.d).map(cluster));
    let is_sound = |own: &Cluster| {
        own.index.norm() < 1.0
            && own.center.iter().all(|place| place.abs() <= FARTHEST)
            && frame.with_chances(own.chances.as_slice()).all(|(_, chances)| are_chances(chances))
    };
    let shares = Vec::from_iter(clusters.iter().map(|cluster| cluster.share));
    require!(
        are_chances(&shares) && clusters.iter().all(is_sound),
        Format,
        "its mixture has no density"
    );
    Ok(clusters)
}

fn load_roles(frame: &mut Frame, reader: &mut Reader) -> Result<()> {
    let d = frame.axes.len();
    for (column, knee, width) in reader.list::<(usize, f64, f64)>()? {
        let is_sound =
            column < d && knee.is_finite() && width > 0.0 && width < 1e200 && width.is_normal();
        require!(is_sound, Format, "a column's bend is out of range");
        frame.axes[column].bend = Some(Bend { knee, width });
    }
    (frame.numbers, frame.common_numbers) = (reader.list()?, reader.list()?);
    let has_axis = |&column: &usize| column < d && frame.axes[column].factor > 0.0;
    let are_numbers = [&frame.numbers, &frame.common_numbers]
        .into_iter()
        .all(|columns| columns.iter().all(has_axis) && columns.is_sorted_by(|a, b| a < b));
    require!(are_numbers, Format, "a column of numbers has no axis");
    if reader.read()? {
        let own = Projection { directions: reader.matrix()?, variance: reader.read()? };
        let Matrix { values, n, d } = &own.directions;
        let is_sound = *d == frame.numbers.len()
            && n <= d
            && is_moderate(own.variance)
            && values.chunks(*d).all(|row| (dot(row, row) - 1.0).abs() < 1e-6);
        require!(is_sound, Format, "its directions do not suit its columns");
        frame.projection = Some(own);
    }
    for categories in [&mut frame.categories, &mut frame.common_categories] {
        for _ in 0..reader.count(size_of::<f64>())? {
            categories.push(load_category(d, reader)?);
        }
    }
    Ok(())
}

fn load_category(d: usize, reader: &mut Reader) -> Result<Category> {
    let mut columns = Vec::new();
    for _ in 0..reader.count(size_of::<f64>())? {
        columns.push(Discrete::new(reader.read()?, reader.list()?, reader.read()?));
    }
    let shares: Vec<f64> = reader.list()?;
    let is_sound = |own: &Discrete| {
        own.column < d
            && all_finite(&own.values)
            && ((own.step > 0.0 && own.step.is_normal()) || (own.is_coded() && columns.len() == 1))
            && (columns.len() == 1 || own.values.len() == 2)
    };
    require!(
        columns.iter().all(is_sound)
            && shares.len() == Category::levels_of(&columns)
            && are_chances(&shares),
        Format,
        "a category does not suit its levels"
    );
    Ok(Category { columns, shares })
}
