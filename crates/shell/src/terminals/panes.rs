//! The adapters' port for reading a pane.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use adapters::{Panes, Pid};
use parking_lot::Mutex;

use super::host::{self, Host};
use super::machine::{Facts, Lineage, ThisMachine, tty};
use super::window;

/// How old a title may be: little enough to serve the sessions of one scan and no later one.
const FRESH: Duration = Duration::from_millis(150);
/// The same for a pane that is only being kept an eye on. One call to tmux takes 3 ms of a core.
const STANDING: Duration = Duration::from_millis(2500);
/// The same at a prompt, in a pane where it is known that no key has been typed.
const UNANSWERED: Duration = Duration::from_secs(30);
/// A pane is being kept an eye on when it has been asked about for this long, with no gap as long.
const WATCHED: Duration = Duration::from_secs(4);
/// A key within this time may have answered a prompt.
const TYPING: Duration = Duration::from_secs(10);
const FORGOTTEN: Duration = Duration::from_secs(60);

/// Finds each pane afresh, for a single look.
pub struct PanesOf<'a>(pub &'a dyn Facts);

/// For the monitor, which asks about the same panes for as long as their prompts stand.
#[derive(Default)]
pub struct LivePanes(Mutex<BTreeMap<Pid, Known>>);

#[derive(Clone)]
struct Known {
    lineage: Arc<Lineage>,
    tty: Option<PathBuf>,
    /// When the present run of questions began, and when the last of them came.
    asked_since: Instant,
    asked_at: Instant,
}

impl Panes for PanesOf<'_> {
    fn title(&self, pid: Pid) -> Option<String> {
        title(self.0, &lineage(self.0, pid)?)
    }

    fn text(&self, pid: Pid) -> Option<String> {
        text(self.0, &lineage(self.0, pid)?)
    }
}

impl Panes for LivePanes {
    fn title(&self, pid: Pid) -> Option<String> {
        let known = self.recall(pid)?;
        let max_age = max_age(known.asked_since.elapsed(), known.tty.as_deref().and_then(tty::unused_for));
        title(&ThisMachine::remembering(max_age), &known.lineage)
    }

    fn title_at_prompt(&self, pid: Pid) -> Option<String> {
        let known = self.recall(pid)?;
        match known.tty.as_deref().and_then(tty::unused_for) {
            Some(unused) if unused > TYPING => {
                title(&ThisMachine::remembering(UNANSWERED.min(unused - TYPING).max(FRESH)), &known.lineage)
            }
            _ => self.title(pid),
        }
    }

    fn text(&self, pid: Pid) -> Option<String> {
        text(&ThisMachine::remembering(Duration::ZERO), &self.recall(pid)?.lineage)
    }
}

impl LivePanes {
    /// A process never changes its pane. After a gap it is looked up again, as its id may have been reused.
    fn recall(&self, pid: Pid) -> Option<Known> {
        let now = Instant::now();
        if let Some(known) = self.0.lock().get_mut(&pid).filter(|known| now < known.asked_at + WATCHED) {
            known.asked_at = now;
            return Some(known.clone());
        }
        let mut lineage = lineage(&ThisMachine::default(), pid)?;
        lineage.outside.truncate(2);
        let known = Known { lineage: Arc::new(lineage), tty: tty::of(pid), asked_since: now, asked_at: now };
        let mut all = self.0.lock();
        all.retain(|_, known| now < known.asked_at + FORGOTTEN);
        all.insert(pid, known.clone());
        Some(known)
    }
}

fn max_age(asked_for: Duration, unused_for: Option<Duration>) -> Duration {
    let is_left_alone = asked_for > WATCHED && unused_for.is_none_or(|unused| unused > TYPING);
    if is_left_alone { STANDING } else { FRESH }
}

fn lineage(facts: &dyn Facts, pid: Pid) -> Option<Lineage> {
    Some(host::lineage(facts, facts.process(pid)?, true)).filter(|it| !it.is_behind_an_editor())
}

fn title(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    match Host::of(facts, lineage) {
        Some(host) => (host.title)(facts, lineage),
        None => window::title(facts, lineage),
    }
}

fn text(facts: &dyn Facts, lineage: &Lineage) -> Option<String> {
    (Host::of(facts, lineage)?.text)(facts, lineage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pane_that_is_watched_and_left_alone_gets_an_older_title() {
        let seconds = Duration::from_secs;
        assert_eq!(max_age(seconds(1), Some(seconds(600))), FRESH);
        assert_eq!(max_age(seconds(600), Some(seconds(7))), FRESH);
        assert_eq!(max_age(seconds(600), Some(seconds(600))), STANDING);
    }
}
