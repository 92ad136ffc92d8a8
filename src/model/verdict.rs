//! The candidates among which a fit chose its method, and why the winner won.

use super::Fitted;
use super::outcome::Outcome;

/// The results and saved models know a candidate by its number.
#[derive(Clone, Copy, PartialEq)]
pub enum Candidate {
    Mixture,
    Plain,
    Standard,
    Ranks,
    Guided,
    Directions,
    Walks,
}

/// Each one's name in a table, and in a sentence.
const TITLES: [(&str, &str); 7] = [
    ("mixture", "the mixture"),
    ("neighbors", "the neighbour graph of the columns as they are"),
    ("neighbors_standard", "the neighbour graph of standardised columns"),
    ("neighbors_ranks", "the neighbour graph of the columns' ranks"),
    ("neighbors_guided", "the neighbour graph in the mixture's units"),
    ("neighbors_directions", "the neighbour graph of the features' directions"),
    ("neighbors_walks", "the neighbour graph by random walks"),
];

#[derive(Clone, Copy)]
pub enum Reason {
    /// Its partition is the nearest to all the others.
    Agrees,
    /// The mixture's clusters leave no doubt.
    Apart,
    OneCluster,
    /// A graph falls into pieces, which the mixture cuts through.
    Shapes,
    /// The graphs could not take these data, or only cut off strays.
    Alone,
    /// Categories help to part the mixture's clusters, and graphs cannot weigh those.
    Categories,
    /// Series form one group.
    NoValley,
    Even,
    Cleanest,
    Farthest,
    Groups,
    Same,
    Borders,
}

/// A row of the result `candidates`. NaN stands for what was not measured.
#[derive(Clone, Copy)]
pub struct Score {
    pub candidate: Candidate,
    pub k: f64,
    /// The mean adjusted Rand index with the other candidates.
    pub agreement: f64,
    pub leak: f64,
}

const TABLE: &str = "candidates";
const REASON: &str = "choice_reason";
const COLUMNS: usize = 5;

impl Outcome {
    pub fn store_verdict(&mut self, scores: &[Score], winner: Candidate, reason: Reason) {
        let rows = scores.iter().flat_map(|&Score { candidate, k, agreement, leak }| {
            [f64::from(candidate as u8), k, agreement, leak, (candidate == winner).into()]
        });
        self.store(TABLE, &[scores.len(), COLUMNS], rows.collect());
        self.store(REASON, &[], vec![f64::from(reason as u8)]);
    }
}

impl Fitted {
    fn candidates(&self) -> &[[f64; COLUMNS]] {
        self.outcome.stored.get(TABLE).map_or(&[], |table| table.values.as_chunks().0)
    }

    /// For each row of the result `candidates`.
    pub fn candidate_names(&self) -> Vec<String> {
        let name = |row: &[f64; COLUMNS]| TITLES.get(row[0] as usize).map_or("other", |own| own.0);
        self.candidates().iter().map(|row| name(row).to_owned()).collect()
    }

    /// A sentence, if the fit chose its method.
    pub fn verdict(&self) -> Option<String> {
        let &[winner, k, agreement, ..] = self.candidates().iter().find(|row| row[4] == 1.0)?;
        let rivals = self.candidates().iter().filter(|row| !row[2].is_nan()).count();
        let reasons = [
            format!(
                "of {rivals} candidates it agrees best with the others (mean adjusted Rand index {agreement:.2})"
            ),
            "its clusters lie so far apart that no other method was needed".to_owned(),
            "there is only one cluster".to_owned(),
            format!("it falls into {k} separate shapes, which the mixture cuts through"),
            "no graph of neighbours could part these data".to_owned(),
            "categories help to part its clusters, and no graph of neighbours can weigh those"
                .to_owned(),
            "no gap or valley parts these series; give k to divide them all the same".to_owned(),
            "its clusters are the most even, and no other cut is much cleaner".to_owned(),
            "its clusters share far fewer neighbours than more even ones would".to_owned(),
            "its clusters lie much farther apart than more even ones would".to_owned(),
            format!("the series fall into {k} groups, which its clusters match best"),
            "the neighbour graph has the same clusters, but no probabilities".to_owned(),
            "random walks find much the same clusters, with rougher borders".to_owned(),
        ];
        let reason = reasons.get(self.number(REASON)? as usize)?;
        Some(format!("Chose {}: {reason}.", TITLES.get(winner as usize)?.1))
    }
}
