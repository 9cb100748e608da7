//! Turns that are played once and copied many times, since playing a gigabyte of them would take minutes.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::UNIX_EPOCH;

use adapters::{Pid, Provider};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::prose::Prose;
use super::stage::Rehearsal;
use crate::agents::{Action, Agent, Effect, Traits};

const TURNS: usize = 45;
const MOST_CALLS: usize = 14;

/// What the moulds are made with, and every copy replaces.
const SOME_TIME: Timestamp = Timestamp::constant(1_000_000_000, 123_000_000);
const SOME_PROJECT: &str = "some-project";
const SOME_PARENT: &str = "some-parent";

pub struct Moulds {
    pub is_small: bool,
    /// By `Kind`.
    sets: Vec<Set>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Claude,
    Subagent,
    Codex,
    LegacyCodex,
}

/// A transcript that is yet to be written.
pub struct Transcript {
    pub agent: Agent,
    pub project: String,
    kind: Kind,
    /// The id in its records. A subagent has its parent's there.
    session: String,
    size: usize,
    start: Timestamp,
    end: Timestamp,
}

struct Set {
    header: Mould,
    /// Shortest first.
    turns: Vec<Mould>,
    unfinished: Mould,
}

struct Mould {
    /// Text, and between each two texts the number of a blank.
    pieces: Vec<String>,
    size: usize,
}

impl Moulds {
    pub fn full_size(seed: u64) -> Result<Moulds> {
        Ok(Moulds { is_small: false, sets: Set::all(Prose::FULL, seed)? })
    }

    pub fn small(seed: u64) -> Result<Moulds> {
        Ok(Moulds { is_small: true, sets: Set::all(Prose::SMALL, seed)? })
    }

    /// Returns the size of the file, which is near to what was asked for.
    pub fn write(&self, home: &Path, transcript: &Transcript, is_finished: bool) -> Result<usize> {
        let Transcript { kind, size, start, end, .. } = *transcript;
        let set = &self.sets[kind as usize];
        let (mut moulds, mut left) = (vec![&set.header], size.saturating_sub(set.header.size));
        while moulds.len() == 1 || left >= set.turns[0].size {
            let fitting = set.turns.partition_point(|turn| turn.size <= left).max(1);
            left = left.saturating_sub(moulds.push_mut(&set.turns[fastrand::usize(..fitting)]).size);
        }
        moulds.extend((!is_finished).then_some(&set.unfinished));

        let (mut text, gap) = (String::new(), end.duration_since(start) / (moulds.len() as i32 - 1));
        for (index, mould) in moulds.iter().enumerate() {
            mould.fill(
                &mut text,
                &blanks(&transcript.session, &transcript.project, start + gap * index as i32),
            );
        }
        let path = home.join(&transcript.agent.transcript);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        let mut file = File::create(path)?;
        file.write_all(text.as_bytes())?;
        file.set_modified(UNIX_EPOCH + end.as_duration().unsigned_abs())?;
        Ok(text.len())
    }
}

impl Transcript {
    pub fn new(kind: Kind, project: String, parent: Option<&str>, size: usize, end: Timestamp) -> Transcript {
        let span = SignedDuration::from_secs(30 + size as i64 / 300).min(SignedDuration::from_hours(72));
        let traits = Traits {
            is_legacy: kind == Kind::LegacyCodex,
            parent: parent.map(str::to_owned),
            ..Traits::default()
        };
        let name = if matches!(kind, Kind::Claude | Kind::Subagent) { "claude" } else { "codex" };
        let provider: Provider = name.parse().expect("both are providers");
        let agent = Agent::new(provider, &project, traits, end - span);
        let session = parent.unwrap_or(&agent.id).to_owned();
        Transcript { agent, project, kind, session, size, start: end - span, end }
    }
}

impl Set {
    fn all(prose: Prose, seed: u64) -> Result<Vec<Set>> {
        fastrand::seed(seed);
        let kinds = [Kind::Claude, Kind::Subagent, Kind::Codex, Kind::LegacyCodex];
        kinds.into_iter().map(|kind| Set::new(kind, prose)).collect()
    }

    fn new(kind: Kind, prose: Prose) -> Result<Set> {
        let parent = (kind == Kind::Subagent).then_some(SOME_PARENT);
        let mut model = Transcript::new(kind, SOME_PROJECT.into(), parent, 0, SOME_TIME);
        let blanks = blanks(&model.session, SOME_PROJECT, SOME_TIME);
        let mut rehearsal = Rehearsal::new(SOME_TIME, Pid(0), prose);
        let mut record = |actions: &[Action]| {
            actions.iter().try_for_each(|&action| rehearsal.play(&mut model.agent, action))?;
            let lines = rehearsal.effects.drain(..).filter_map(|effect| match effect {
                Effect::Append(_, line) => Some(line),
                _ => None,
            });
            anyhow::Ok(Mould::new(lines.collect(), &blanks))
        };
        let count_tokens = matches!(kind, Kind::Codex | Kind::LegacyCodex).then_some(Action::KeepsBooks);
        let turn = |index| {
            let mut actions = vec![Action::Prompts];
            for _ in 0..index % (MOST_CALLS + 1) {
                actions.extend(fastrand::bool().then_some(Action::Thinks));
                actions.extend([Action::Calls, Action::Returns]);
                actions.extend(count_tokens);
            }
            actions.extend(count_tokens);
            record(&[&actions[..], &[Action::Completes]].concat())
        };
        let mut turns = (0..TURNS).map(turn).collect::<Result<Vec<_>>>()?;
        turns.sort_by_key(|turn| turn.size);
        let unfinished = record(&[Action::Prompts, Action::Calls])?;
        Ok(Set { header: Mould::new(rehearsal.header, &blanks), turns, unfinished })
    }
}

impl Mould {
    fn new(mut text: String, blanks: &[String]) -> Mould {
        let size = text.len();
        for (number, blank) in blanks.iter().enumerate() {
            text = text.replace(blank, &format!("\0{number}\0"));
        }
        Mould { pieces: text.split('\0').map(str::to_owned).collect(), size }
    }

    fn fill(&self, text: &mut String, blanks: &[String]) {
        for pair in self.pieces.chunks(2) {
            text.push_str(&pair[0]);
            if let [_, number] = pair {
                text.push_str(&blanks[usize::from(number.as_bytes()[0] - b'0')]);
            }
        }
    }
}

/// What differs between copies. The last is how an id made at that time begins, which keeps ids unique.
fn blanks(session: &str, project: &str, at: Timestamp) -> [String; 4] {
    let millis = at.as_millisecond();
    let id_start = format!("{:08x}-{:04x}", millis >> 16, millis & 0xffff);
    [session.to_owned(), project.to_owned(), format!("{at:.3}"), id_start]
}
