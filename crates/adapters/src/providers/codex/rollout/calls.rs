//! How far each open call has got. Codex records the end of a step, but never its start.

use jiff::Timestamp;

use super::script::{Action, Script, Step};
use crate::excerpt::Excerpt;
use crate::ids::Mark;

/// How the output of a script begins when the script goes on after its call has returned.
const STILL_RUNNING: &str = "Script running with cell ID ";
/// Bounds memory if results are never written.
const MOST_RUNS: usize = 64;

#[derive(Debug, Clone, Default)]
pub(crate) struct Calls {
    runs: Vec<Run>,
    /// Whether the file records the end of each step, as those of old versions do not.
    pub(super) has_step_records: bool,
    /// Whether it records at least the end of each patch.
    pub(super) has_patch_records: bool,
}

/// One script on its way.
#[derive(Debug, Clone)]
struct Run {
    call: Mark,
    /// The call whose output will tell of its end: its own, or a later `wait`.
    awaited_by: Option<Mark>,
    /// Its name, once it has outlived its own call.
    cell: Option<String>,
    is_straight: bool,
    /// The steps that are still to come, by their place in the script.
    steps: Vec<(usize, Step)>,
    began: Timestamp,
    /// When its present steps fell due.
    since: Timestamp,
    /// How often a script that branches has finished a step, and when the last of them began to run.
    laps: usize,
    lap_began: Option<Timestamp>,
    /// When it last went on and left a command running.
    yielded: Option<Timestamp>,
    /// Codex holds back every output until the model has finished its reply.
    has_reply_ended: bool,
}

/// The record of a step's end.
pub(super) struct Ending<'a> {
    pub(super) id: Option<Mark>,
    pub(super) is_of: fn(&Action) -> bool,
    pub(super) command: Option<&'a str>,
    /// When the script came to it, and when it began to run. A prompt lies between the two.
    pub(super) reached: Option<Timestamp>,
    pub(super) ran_from: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StepId {
    pub(crate) call: Mark,
    pub(crate) place: usize,
}

/// A step that a script has come to, or may have come to.
#[derive(Debug, Clone)]
pub(crate) struct Due<'a> {
    pub(crate) id: StepId,
    pub(crate) step: &'a Step,
    pub(crate) since: Timestamp,
    /// When its script began.
    pub(crate) began: Timestamp,
    /// It is due beyond doubt, since its script does not branch.
    pub(crate) is_certain: bool,
    /// Had it finished, the file would say so by now.
    pub(crate) would_tell: bool,
    /// A step comes after it, and may start with no record of this one's end.
    pub(crate) is_followed: bool,
    pub(crate) laps: usize,
    pub(crate) lap_began: Option<Timestamp>,
}

impl Calls {
    pub(crate) fn due(&self) -> impl Iterator<Item = Due<'_>> {
        self.runs.iter().flat_map(move |run| {
            let is_end_told = run.awaited_by.is_some() && run.has_reply_ended;
            let is_step_told = move |step: &Step| {
                let is_recorded =
                    self.has_step_records || self.has_patch_records && step.action == Action::Patch;
                run.awaited_by.is_some() && run.is_straight && is_recorded
            };
            run.due().map(move |(place, step)| Due {
                id: StepId { call: run.call.clone(), place: *place },
                step,
                since: run.since,
                began: run.began,
                is_certain: run.is_straight,
                would_tell: is_end_told || is_step_told(step),
                is_followed: run.steps.last().is_some_and(|(_, last)| last.wave > step.wave),
                laps: run.laps,
                lap_began: run.lap_began,
            })
        })
    }

    /// What a call is doing now, if that is beyond doubt.
    pub(crate) fn excerpt(&self, call: &Mark) -> Option<Excerpt> {
        let run = self.runs.iter().find(|run| run.awaited_by.as_ref() == Some(call))?;
        let (_, step) = run.due().next().filter(|_| run.is_straight || run.steps.len() == 1)?;
        step.excerpt.clone()
    }

    pub(super) fn begin(&mut self, call: &Mark, script: Script, at: Timestamp) {
        self.runs.drain(..self.runs.len().saturating_sub(MOST_RUNS - 1));
        self.runs.push(Run {
            call: call.clone(),
            awaited_by: Some(call.clone()),
            cell: None,
            is_straight: script.is_straight,
            steps: script.steps.into_iter().enumerate().collect(),
            began: at,
            since: at,
            laps: 0,
            lap_began: None,
            yielded: None,
            has_reply_ended: false,
        });
    }

    pub(super) fn await_cell(&mut self, call: &Mark, cell: &str) {
        if let Some(run) = self.runs.iter_mut().find(|run| run.cell.as_deref() == Some(cell)) {
            (run.awaited_by, run.has_reply_ended) = (Some(call.clone()), false);
        }
    }

    pub(super) fn end_reply(&mut self) {
        self.runs.iter_mut().for_each(|run| run.has_reply_ended = true);
    }

    pub(super) fn has_steps_left(&self, call: &Mark) -> bool {
        self.runs.iter().any(|run| run.awaited_by.as_ref() == Some(call) && !run.steps.is_empty())
    }

    pub(super) fn returned(&mut self, call: &Mark, output: &str) {
        let cell = output.strip_prefix(STILL_RUNNING).and_then(|rest| rest.split_whitespace().next());
        self.runs.retain_mut(|run| {
            if run.awaited_by.as_ref() != Some(call) {
                return true;
            }
            (run.awaited_by, run.cell) = (None, cell.map(str::to_owned));
            cell.is_some()
        });
    }

    pub(super) fn finish_step(&mut self, ending: &Ending, at: Timestamp) {
        // A direct call's record has the call's id. The steps of a script have ids of their own, and one
        // that was reached before the script began ran in the background.
        let is_named = self.runs.iter().any(|run| Some(&run.call) == ending.id.as_ref());
        let could_be = |run: &Run| match is_named {
            true => Some(&run.call) == ending.id.as_ref(),
            false => ending.reached.is_some_and(|reached| reached >= run.yielded.unwrap_or(run.began)),
        };
        let find = |fits: &dyn Fn(&Action) -> bool| {
            let mut runs = self.runs.iter().enumerate().filter(|(_, run)| could_be(run));
            runs.find_map(|(run, it)| Some((run, it.steps.iter().position(|(_, step)| fits(&step.action))?)))
        };
        let is_quoted = |action: &Action| matches!(action, Action::Command { start: Some(_), .. });
        let found = find(&|action| ending.command.is_some_and(|text| action.is_command(text)))
            .or_else(|| find(&|action| (ending.is_of)(action) && !is_quoted(action)))
            .or_else(|| find(&ending.is_of));
        if let Some((run, step)) = found {
            self.runs[run].finish(step, ending.ran_from, at);
        }
    }

    /// The script has gone on from this step, which no record tells.
    pub(crate) fn pass(&mut self, step: &StepId, at: Timestamp) {
        for run in self.runs.iter_mut().filter(|run| run.call == step.call) {
            if let Some(index) = run.steps.iter().position(|(place, _)| *place == step.place) {
                run.finish(index, at, at);
                run.yielded = run.yielded.max((run.since == at).then_some(at));
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.runs = Vec::new();
    }
}

impl Run {
    /// A script that branches can be at any of its steps.
    fn due(&self) -> impl Iterator<Item = &(usize, Step)> {
        let wave = self.steps.first().map(|(_, step)| step.wave);
        self.steps.iter().filter(move |(_, step)| !self.is_straight || Some(step.wave) == wave)
    }

    fn finish(&mut self, index: usize, ran_from: Timestamp, at: Timestamp) {
        if !self.is_straight {
            (self.since, self.laps, self.lap_began) = (at, self.laps + 1, self.lap_began.max(Some(ran_from)));
            return;
        }
        let (_, finished) = self.steps.remove(index);
        self.steps.retain(|(_, step)| step.wave >= finished.wave);
        if self.steps.first().is_none_or(|(_, next)| next.wave > finished.wave) {
            self.since = at;
        }
    }
}
