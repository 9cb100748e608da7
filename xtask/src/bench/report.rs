//! The table, and whether each target is met.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    notes: Vec<String>,
}

pub struct Row {
    what: String,
    ours: Figure,
    peer: Option<Figure>,
    target: Option<Target>,
}

#[derive(Debug, Clone, Copy)]
pub struct Figure(pub f64, pub Unit);

#[derive(Debug, Clone, Copy)]
pub enum Unit {
    Millis,
    Percent,
    Megabytes,
    Times,
}

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    ShareOfPeer(f64),
}

impl Report {
    pub fn row(&mut self, what: impl Into<String>, ours: Figure) -> &mut Row {
        self.rows.push_mut(Row { what: what.into(), ours, peer: None, target: None })
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }
}

impl Row {
    pub fn peer(&mut self, peer: Option<Figure>) -> &mut Row {
        self.peer = peer;
        self
    }

    /// In the unit of the row's own figure.
    pub fn at_most(&mut self, limit: f64) {
        self.target = Some(Target::AtMost(limit));
    }

    pub fn share_of_peer(&mut self, share: f64) {
        self.target = Some(Target::ShareOfPeer(share));
    }

    fn target_and_verdict(&self) -> (String, String) {
        let verdict = |is_met| if is_met { "yes" } else { "**no**" };
        let Figure(ours, unit) = self.ours;
        match self.target {
            None => Default::default(),
            Some(Target::AtMost(limit)) => (format!("{limit}{unit}"), verdict(ours <= limit).into()),
            Some(Target::ShareOfPeer(share)) => {
                let judge = |ratio: Figure| format!("{} ({ratio})", verdict(ratio.0 <= share));
                let ratio = self.peer.map(|peer| self.ours.over(peer));
                (format!("{share} x abtop"), ratio.map_or("not known".into(), judge))
            }
        }
    }
}

impl Figure {
    pub fn over(self, base: Figure) -> Figure {
        Figure(self.0 / base.0, Unit::Times)
    }
}

impl From<Duration> for Figure {
    fn from(time: Duration) -> Figure {
        Figure(time.as_secs_f64() * 1000.0, Unit::Millis)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "| | yourturn | abtop | Target | Met |\n|---|--:|--:|--:|---|")?;
        for row in &self.rows {
            let peer = row.peer.map(|peer| peer.to_string()).unwrap_or_default();
            let (target, verdict) = row.target_and_verdict();
            writeln!(f, "| {} | {} | {peer} | {target} | {verdict} |", row.what, row.ours)?;
        }
        writeln!(f)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "- {note}"))
    }
}

/// With three significant digits.
impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Figure(value, unit) = *self;
        let decimals = if value > 0.0 { (2.0 - value.log10().floor()) as usize } else { 0 };
        write!(f, "{value:.decimals$}{unit}")
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Unit::Millis => " ms",
            Unit::Percent => "%",
            Unit::Megabytes => " MB",
            Unit::Times => " x",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_met_missed_or_not_known() {
        let mut report = Report::default();
        report.row("a", Figure(4.0, Unit::Millis)).at_most(4.0);
        report.row("b", Figure(1234.0, Unit::Megabytes)).at_most(9.0);
        report
            .row("c", Figure(0.02, Unit::Percent))
            .peer(Some(Figure(1.0, Unit::Percent)))
            .share_of_peer(0.04);
        report.row("d", Figure(30.0, Unit::Millis)).peer(Some(Figure(50.0, Unit::Millis))).share_of_peer(0.5);
        report.row("e", Figure(0.0, Unit::Percent)).share_of_peer(0.5);
        let expected = [
            "| a | 4.00 ms |  | 4 ms | yes |",
            "| b | 1234 MB |  | 9 MB | **no** |",
            "| c | 0.0200% | 1.00% | 0.04 x abtop | yes (0.0200 x) |",
            "| d | 30.0 ms | 50.0 ms | 0.5 x abtop | **no** (0.600 x) |",
            "| e | 0% |  | 0.5 x abtop | not known |",
        ];
        assert_eq!(report.to_string().trim().lines().skip(2).collect::<Vec<_>>(), expected);
    }
}
