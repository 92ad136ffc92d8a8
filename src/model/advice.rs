//! What a model has to tell its user about the fit.

use super::Fitted;
use crate::error::{Result, fault, quoted};

/// How one language counts columns and spells the remedies.
pub struct Language {
    name: &'static str,
    pub first_column: usize,
    scale: &'static str,
    median_width: &'static str,
    neighbors: &'static str,
}

const fn language(name: &'static str, first_column: usize, calls: [&'static str; 3]) -> Language {
    let [scale, median_width, neighbors] = calls;
    Language { name, first_column, scale, median_width, neighbors }
}

#[rustfmt::skip]
static LANGUAGES: [Language; 6] = [
    language("c", 0, ["option scale = \"standard\"", "geomexp_kernel_rbf_median", "geomexp_kernel_neighbors"]),
    language("c++", 0, ["set(\"scale\", \"standard\")", "Kernel::rbf_median()", "Kernel::neighbors()"]),
    language("rust", 0, ["scale(Scale::Standard)", "Kernel::rbf(None)", "Kernel::neighbors"]),
    language("r", 1, ["scale = TRUE", "rbf_kernel(\"median\")", "neighbors_kernel()"]),
    language("julia", 1, ["scale = :standard", "RBFKernel(:median)", "neighbors_kernel()"]),
    language("python", 0, ["scale=\"standard\"", "RBFKernel(\"median\")", "NeighborsKernel()"]),
];

impl Language {
    pub fn named(name: &str) -> Result<&'static Self> {
        LANGUAGES.iter().find(|language| language.name == name).ok_or_else(|| {
            let names = LANGUAGES.each_ref().map(|language| language.name).join(", ");
            fault!(Argument, "language is {}; it must be one of {names}", quoted(name))
        })
    }
}

impl Fitted {
    /// A sentence or two for each thing that may have spoiled the fit, with its remedy.
    pub fn advice(&self, language: &Language) -> Vec<String> {
        let Language { scale, median_width, neighbors, .. } = language;
        let percent = |name| 100.0 * self.number(name).unwrap_or(f64::NAN);
        let mut advice = Vec::new();
        if let Some(column) = self.number("dominant_column").map(|column| column as usize) {
            let column = self.column_title(column, language);
            advice.push(format!(
                "Column {column} holds {:.1}% of the variance; {scale} gives the others a say.",
                percent("dominant_share")
            ));
        }
        if self.number("kernel_degenerate") == Some(1.0) {
            advice.push(format!(
                "The kernel is too narrow for these data: only {:.2}% of its values are above \
                 0.001, so the clusters mean little. Scale the columns ({scale}), take the width \
                 from the data ({median_width}), or use {neighbors}.",
                percent("kernel_reach")
            ));
        }
        advice
    }

    /// Its name, or else its number.
    pub(super) fn column_title(&self, column: usize, language: &Language) -> String {
        let name = self.column_names.as_deref().and_then(|names| names.get(column));
        match name.filter(|name| !name.is_empty()) {
            Some(name) => quoted(name),
            None => column.saturating_add(language.first_column).to_string(),
        }
    }

    /// The last number of a result, if the model has it.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name)?.pop()
    }

    pub fn numbers(&self, name: &str) -> Option<Vec<f64>> {
        let (_, values) = self.result(name).ok()?;
        let mut numbers = vec![0.0; values.count()];
        values.copy_to(&mut numbers, |place, value| *place = value);
        Some(numbers)
    }
}
