//! What is special about each cluster, in a line.

use super::{ColumnSummary, Description, Profile};
use crate::data::schema::ColumnType;

const MOST_NAMED: usize = 3;
/// A smaller contrast is no news, however sure.
const NOTABLE: f64 = 0.2;
/// A median this far from the middle rank is high or low.
const OFF_CENTER: f64 = 0.12;
const SECONDS_PER_DAY: f64 = 86_400.0;

impl Description {
    /// Clusters and unnamed columns count from `first`.
    pub(crate) fn lines(&self, first: usize) -> Vec<String> {
        let total: f64 = self.weights.iter().sum();
        let line = |(cluster, weight): (usize, &f64)| {
            let strongest = self.columns.iter().filter_map(|column| {
                let own = column.profiles.iter().filter(|own| own.cluster == cluster);
                Some((column, own.max_by(|a, b| a.contrast.total_cmp(&b.contrast))?))
            });
            let mut notable = Vec::from_iter(strongest.filter(|own| is_notable(own.1)));
            notable.sort_by(|a, b| b.1.contrast.total_cmp(&a.1.contrast));
            let phrases =
                notable.iter().take(MOST_NAMED).map(|(column, own)| phrase(column, own, first));
            let text = Some(Vec::from_iter(phrases).join(", ")).filter(|text| !text.is_empty());
            let text = text.unwrap_or("nothing stands out".to_owned());
            format!("Cluster {} ({}): {text}", cluster + first, percent(weight / total))
        };
        self.weights.iter().enumerate().map(line).collect()
    }
}

/// A term may be rare everywhere, and tell by being twice as common in one cluster as in the others.
fn is_notable(own: &Profile) -> bool {
    own.contrast >= NOTABLE || (own.is_of_term() && 2.0 * own.contrast > own.share[0])
}

fn phrase(column: &ColumnSummary, own: &Profile, first: usize) -> String {
    let name = match &*column.name {
        "" => format!("column {}", column.column + first),
        name => name.to_owned(),
    };
    if let Some(level) = &own.level {
        let [share, overall] = own.share.map(percent);
        return match own.is_of_term() {
            true => format!("{name} (in {share} against {overall})"),
            false => format!("{name} = {level} ({share} against {overall})"),
        };
    }
    let is_moment =
        matches!(column.kind, ColumnType::Date | ColumnType::DateTime | ColumnType::Time);
    let ([lower, middle, upper], [quartiles, overall]) = (own.ranks, own.quartiles);
    if (middle - 0.5).abs() >= OFF_CENTER {
        let word =
            [["low", "high"], ["early", "late"]][usize::from(is_moment)][usize::from(middle > 0.5)];
        let [median, overall] = [quartiles[1], overall[1]].map(|value| spelled(value, column.kind));
        return format!("{word} {name} ({median} against {overall})");
    }
    let [from, _, to] = quartiles.map(|value| spelled(value, column.kind));
    let word = if upper - lower < 0.5 { "middling" } else { "widely spread" };
    format!("{word} {name} ({from} to {to})")
}

/// No share short of the whole is rounded to it, nor to nothing.
fn percent(share: f64) -> String {
    match 100.0 * share {
        small if small > 0.0 && small < 1.0 => format!("{}%", significant(small, 1)),
        most if most > 99.0 && most < 100.0 - 1e-9 => "99%".to_owned(),
        other => format!("{other:.0}%"),
    }
}

fn significant(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    match value.abs() {
        1e3..1e9 => format!("{value:.0}"),
        0.0 | 1e-4..1e3 => (rounded + 0.0_f64).to_string(),
        _ => format!("{rounded:e}"),
    }
}

fn spelled(value: f64, kind: ColumnType) -> String {
    let minutes = (value.rem_euclid(SECONDS_PER_DAY) / 60.0) as u32;
    let clock = format!("{:02}:{:02}", minutes / 60, minutes % 60);
    match kind {
        ColumnType::Date => date(value),
        ColumnType::DateTime => format!("{} {clock} UTC", date(value)),
        ColumnType::Time => clock,
        ColumnType::Duration => {
            let units = [(SECONDS_PER_DAY, "days"), (3600.0, "hours"), (60.0, "minutes")];
            let fitting = units.into_iter().find(|unit| value.abs() >= 2.0 * unit.0);
            let (length, unit) = fitting.unwrap_or((1.0, "seconds"));
            format!("{} {unit}", significant(value / length, 3))
        }
        _ => significant(value, 3),
    }
}

/// In the Gregorian calendar, whose 400 years have 146,097 days. Counting from March puts leap days last.
fn date(seconds: f64) -> String {
    let days = i64::from((seconds / SECONDS_PER_DAY).floor() as i32) + 719_468;
    let (era, of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let of_year = of_era - (365 * year + year / 4 - year / 100);
    let month = (5 * of_year + 2) / 153;
    let day = of_year - (153 * month + 2) / 5 + 1;
    format!("{:04}-{:02}-{day:02}", 400 * era + year + i64::from(month >= 10), (month + 2) % 12 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_spelled_as_their_type_is() {
        assert_eq!(spelled(0.0, ColumnType::Date), "1970-01-01");
        assert_eq!(spelled(-1.0, ColumnType::Date), "1969-12-31");
        assert_eq!(spelled(951_827_696.0, ColumnType::DateTime), "2000-02-29 12:34 UTC");
        assert_eq!(spelled(9000.0, ColumnType::Duration), "2.5 hours");
        let numbers =
            [0.0, 4.3456, -1234.56, 1.2345e-7].map(|own| spelled(own, ColumnType::Continuous));
        assert_eq!(numbers, ["0", "4.35", "-1235", "1.23e-7"]);
    }
}
