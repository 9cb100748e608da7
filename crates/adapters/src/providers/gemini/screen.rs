//! What Gemini's terminal tells: its title, and whether its spinner runs.

use std::time::Duration;

use watcher::Steady;

use crate::process::Process;
use crate::source::World;

/// A spinner writes some 20 kB a second, and a dialog next to nothing.
const DRAWING_RATE: f64 = 4096.0;
/// A process that is only starved is still for less than this.
const STILL_FOR: Duration = Duration::from_secs(3);
/// It counts as drawing for this long after a look, and bytes are averaged over no less.
const MOMENT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Title {
    Unread,
    ActionRequired,
    Working,
    /// It cannot be read, is turned off, or tells of no turn, as when an earlier process has left it.
    Useless,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spinner {
    /// How many bytes the process had written, and when. None before the first look, and where it is not told.
    written: Option<(u64, Steady)>,
    /// When it was last seen to draw in this turn.
    drew: Option<Steady>,
}

impl Title {
    /// A prompt is not taken for answered because the pane cannot be read.
    pub(super) fn after(self, title: Option<&str>) -> Title {
        match title.and_then(|title| title.trim_start().chars().next()) {
            _ if title.is_none() && self == Title::ActionRequired => self,
            Some('✋') => Title::ActionRequired,
            Some('✦' | '⏲') => Title::Working,
            _ => Title::Useless,
        }
    }
}

impl Spinner {
    pub(super) fn look(&mut self, process: &Process, world: &World) {
        let now = world.now.steady;
        let written = world.processes.bytes_written(process.pid);
        if let Some((bytes, (before, then))) = written.zip(self.written)
            && bytes.saturating_sub(before) as f64 > DRAWING_RATE * now.since(then).max(MOMENT).as_secs_f64()
        {
            self.drew = Some(now);
        }
        self.written = written.map(|bytes| (bytes, now));
    }

    /// The turn has moved, so whatever stillness there was is over.
    pub(super) fn go_on(&mut self, process: &Process, world: &World) {
        self.drew = self.drew.map(|_| world.now.steady);
        if !self.is_told() {
            self.look(process, world);
        }
    }

    pub(super) fn is_told(&self) -> bool {
        self.written.is_some()
    }

    /// Only a process that has been seen to draw in this turn can be believed to have stopped.
    pub(super) fn has_stopped(&self, now: Steady) -> bool {
        self.drew.is_some_and(|drew| now >= drew + STILL_FOR)
    }

    pub(super) fn is_drawing(&self, now: Steady) -> bool {
        self.drew.is_some_and(|drew| now < drew + MOMENT)
    }
}
