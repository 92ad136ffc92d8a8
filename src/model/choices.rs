//! What a mixture made of its table, in words.

use super::Fitted;
use super::advice::Language;
use crate::params::Scatter;

/// Columns that one list names before it only counts.
const MOST_NAMED: usize = 5;

impl Fitted {
    /// A line if the fit chose its method, and one for a mixture.
    pub fn choices(&self, language: &Language) -> Vec<String> {
        self.verdict().into_iter().chain(self.form(language)).collect()
    }

    pub fn form(&self, language: &Language) -> Option<String> {
        let scatter = match Scatter::FORMS.get(self.number("scatter_form")? as usize)? {
            Scatter::Full => "a full scatter for each cluster",
            Scatter::Diagonal => "a diagonal scatter for each cluster",
            Scatter::Shared => "one full scatter for all clusters",
            Scatter::Spherical => "a spherical scatter for each cluster",
            Scatter::SharedDiagonal => "one diagonal scatter for all clusters",
        };
        let (telling, categories, bent) = (
            self.flagged("telling_columns")?,
            self.flagged("category_columns")?,
            self.flagged("bent_columns")?,
        );
        let numbers = telling.iter().filter(|column| categories.binary_search(column).is_err());
        let dimensions = self.number("n_dimensions")? as usize;
        let mut line =
            format!("Model: {}", if dimensions == 0 { "latent classes" } else { scatter });
        if dimensions < numbers.count() {
            line += &format!(", along {dimensions} directions");
        }
        if self.k() > 1 && telling.len() < self.transforms.width(self.d) {
            line += &format!("; parted by {}", self.listed(&telling, language));
        }
        for (title, columns) in [("categories in", categories), ("skew straightened in", bent)] {
            if !columns.is_empty() {
                line += &format!("; {title} {}", self.listed(&columns, language));
            }
        }
        Some(line + ".")
    }

    fn flagged(&self, result: &str) -> Option<Vec<usize>> {
        let flags = self.numbers(result)?;
        Some((0..flags.len()).filter(|&column| flags[column] != 0.0).collect())
    }

    fn listed(&self, columns: &[usize], language: &Language) -> String {
        let (count, plural) = (columns.len(), if columns.len() == 1 { "" } else { "s" });
        if !self.transforms.keep_columns() {
            return format!("{count} transformed column{plural}");
        }
        if !(1..=MOST_NAMED).contains(&count) {
            return format!("{count} of {} columns", self.d);
        }
        let titles = Vec::from_iter(columns.iter().map(|&j| self.column_title(j, language)));
        format!("column{plural} {}", titles.join(", "))
    }
}
