//! What `yourturn why` and `yourturn doctor` are told.

use std::collections::BTreeSet;

use adapters::{Evidence, Owner, Phase, Provider, Report, Status, Tally};
use serde::{Deserialize, Serialize};
use strum::EnumMessage;

use crate::snapshot::Session;

/// The rule and the evidence behind a state, as labelled sentences.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Explanation(pub Vec<(String, String)>);

/// How well a provider's files are understood. It holds no text from a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Health {
    pub provider: Provider,
    pub versions: BTreeSet<String>,
    pub tally: Tally,
}

impl Explanation {
    pub(crate) fn new(session: &Session, evidence: Option<&Evidence>) -> Explanation {
        let rule = format!("{}: {}", session.rule, session.rule.get_documentation().unwrap_or_default());
        let mut lines = vec![("rule", rule)];
        if let Some(evidence) = evidence {
            lines.extend(evidence.file.as_ref().map(|file| ("file", file.display().to_string())));
            lines.extend([("transcript", turn(evidence)), ("process", owner(evidence.owner))]);
            lines.extend(
                evidence.status.as_ref().map(|own| ("agent says", status(own, evidence.status_source))),
            );
            lines.extend(evidence.visited.map(|at| ("user", format!("was there at {at:.3}"))));
            lines.extend(evidence.disagreement.map(|kind| ("in doubt", kind.to_owned())));
            let unstarted = |since| format!("a call needs leave and has not started, since {since:.3}");
            lines.extend(evidence.approval.as_ref().map(|ask| ("approval", unstarted(ask.since))));
            lines.extend(evidence.details.version.clone().map(|version| ("version", version)));
        }
        Explanation(lines.into_iter().map(|(label, text)| (label.to_owned(), text)).collect())
    }
}

impl Health {
    pub(crate) fn new(report: &Report) -> Health {
        let is_version = |text: &String| {
            text.len() < 32 && text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(' ')
        };
        let versions = report.reading.evidence.iter().filter_map(|evidence| evidence.details.version.clone());
        Health {
            provider: report.provider,
            versions: versions.filter(is_version).collect(),
            tally: report.reading.tally.clone(),
        }
    }
}

fn turn(Evidence { turn, .. }: &Evidence) -> String {
    let phase = match &turn.phase {
        Phase::Unknown => "no turn yet".to_owned(),
        Phase::Idle => "no turn is open".to_owned(),
        Phase::Open => format!(
            "a turn is open, with {} calls and {} questions pending",
            turn.calls.len(),
            turn.asks.len()
        ),
        Phase::Answered(_) => "the model has answered".to_owned(),
        Phase::Lingering(_) => "the answer is final, with background commands left".to_owned(),
        Phase::Delegated => "the turn ended with background agents at work".to_owned(),
        Phase::Completed(_) => "the turn completed".to_owned(),
        Phase::Failed(_, reason) => format!("the turn failed ({reason})"),
    };
    turn.heard.map_or(phase.clone(), |heard| format!("{phase}; last event at {heard:.3}"))
}

fn owner(owner: Owner) -> String {
    match owner {
        Owner::Unknown => "unknown: nothing claims the session".to_owned(),
        Owner::Present { pid: Some(pid), since } => format!("{pid} runs it, since {since:.3}"),
        Owner::Present { pid: None, .. } => {
            "unknown: the session is claimed, by a process out of sight".to_owned()
        }
        Owner::Gone { was_killed: true, .. } => "gone, without cleaning up".to_owned(),
        Owner::Gone { was_killed: false, .. } => "exited".to_owned(),
    }
}

fn status(status: &Status, source: &str) -> String {
    let what = match status {
        Status::Busy { .. } => "busy".to_owned(),
        Status::Waiting(ask) => format!("waiting ({})", ask.reason),
        Status::InDialog(_) => "a dialog is open".to_owned(),
        Status::AtPrompt { .. } => "at its prompt".to_owned(),
    };
    let source = if source.is_empty() { String::new() } else { format!(", in {source}") };
    format!("{what}, since {:.3}{source}", status.since())
}
