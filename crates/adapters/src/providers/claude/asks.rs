//! What a waiting session wants. The registry says only that it waits, and the call is often not on disk
//! until it is answered. A wrong quote is worse than none, so a call is quoted only if it must be the one.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use watcher::{Steady, elapsed};

use super::calls::{Draft, is_launch};
use super::reason_to_ask;
use super::records::Records;
use super::registry::Entry;
use super::screen::{self, Prompt};
use crate::details::Reason;
use crate::excerpt::Excerpt;
use crate::ids::{Mark, SessionId, is_plain_word};
use crate::jsonl;
use crate::source::World;
use crate::transcript::Conversation;
use crate::turn::{Ask, Call, Phase};

/// When to look, counted from the status. The first gives the call time to be written and the screen to
/// be drawn, and still precedes the alert. The second mends a look that came too soon.
const LOOKS: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(1500)];
/// A subagent's prompt follows its last record within this.
const AT_ONCE: Duration = Duration::from_secs(1);
/// The heading and the first screenful of a plan.
const PLAN_BYTES: u64 = 4096;

#[derive(Default)]
pub(super) struct Asks(BTreeMap<SessionId, Inquiry>);

/// The search, outside the transcripts, for one prompt's text.
struct Inquiry {
    mark: Mark,
    since: Steady,
    next_look: Option<Steady>,
    found: Option<Prompt>,
}

/// A session that waits, with the transcripts that could tell for what.
pub(super) struct Waiting<'a> {
    pub(super) entry: &'a Entry,
    pub(super) ask: Ask,
    pub(super) own: Option<&'a Records>,
    pub(super) children: Vec<&'a Records>,
}

impl Asks {
    pub(super) fn update<'a>(&mut self, all: impl Iterator<Item = Waiting<'a>>, root: &Path, world: &World) {
        let now = world.now.steady;
        let mut earlier = std::mem::take(&mut self.0);
        for waiting in all {
            let Waiting { entry, ask, .. } = &waiting;
            let known = earlier.remove(&entry.session).filter(|inquiry| inquiry.mark == ask.mark);
            let mut inquiry = known.unwrap_or_else(|| {
                let since = world.now.place(entry.lag.corrected(ask.since));
                Inquiry { mark: ask.mark.clone(), since, next_look: Some(since + LOOKS[0]), found: None }
            });
            if inquiry.next_look.is_some_and(|look| look <= now) {
                inquiry.next_look = LOOKS.iter().map(|&wait| inquiry.since + wait).find(|&look| look > now);
                if waiting.recorded().is_none_or(|prompt| prompt.excerpt.is_none()) {
                    inquiry.found = waiting.look_elsewhere(root, world).or(inquiry.found);
                }
            }
            self.0.insert(entry.session.clone(), inquiry);
        }
    }

    pub(super) fn next_look(&self) -> Option<Steady> {
        self.0.values().filter_map(|inquiry| inquiry.next_look).min()
    }

    /// The registry's ask, with all that is known about it.
    pub(super) fn describe(&self, waiting: Waiting) -> Ask {
        let found = self.0.get(&waiting.entry.session).and_then(|inquiry| inquiry.found.clone());
        let drafted = || waiting.follows_a_draft().then_some(Prompt { reason: Reason::Plan, excerpt: None });
        let known = [waiting.recorded(), found].into_iter().flatten().min_by_key(|it| it.excerpt.is_none());
        match known.or_else(drafted) {
            Some(Prompt { reason, excerpt }) => Ask { reason, excerpt, ..waiting.ask },
            None => waiting.ask,
        }
    }
}

impl Waiting<'_> {
    fn recorded(&self) -> Option<Prompt> {
        let call = self.pending_call()?;
        let reason = reason_to_ask(&call.tool).unwrap_or(Reason::Permission);
        // The registry calls a plan a permission like any other. A form or a dialog is no call's own text.
        let is_its_kind = self.ask.reason == Reason::Permission || self.ask.reason == reason;
        is_its_kind.then(|| Prompt { reason, excerpt: call.excerpt.clone() })
    }

    fn pending_call(&self) -> Option<&Call> {
        let is_at_once = |stamp: Timestamp| elapsed(stamp, self.ask.since) <= AT_ONCE;
        let children = self.children.iter().filter(|child| child.turn().heard.is_some_and(is_at_once));
        let members = self.own.iter().chain(children);
        let mut callers = members.map(|it| it.calls.unstarted(it.turn())).filter(|calls| !calls.is_empty());
        let (calls, None) = (callers.next()?, callers.next()) else { return None };
        // Beside a subagent's call, the session may have made one of its own that is not on disk.
        let own = self.own.map(Records::turn).filter(|own| !own.is_calling(&calls[0].mark));
        if own.is_some_and(|own| own.phase == Phase::Open && !own.calls.iter().any(is_launch)) {
            return None;
        }
        // Of several, the first is on screen, unless it could have started without leaving a record.
        let tells_its_start = matches!(&*calls[0].tool, "Bash" | "Edit" | "Write");
        (calls.len() == 1 || tells_its_start && self.children.is_empty()).then_some(calls[0])
    }

    fn look_elsewhere(&self, root: &Path, world: &World) -> Option<Prompt> {
        let on_screen = || screen::read(&world.panes.text(self.entry.pid()?)?, self.ask.reason);
        let found = self.job_needs(root).or_else(on_screen);
        let is_plan = match found.clone().or_else(|| self.recorded()) {
            Some(prompt) => prompt.reason == Reason::Plan,
            None => self.ask.reason == Reason::Plan || self.follows_a_draft(),
        };
        if !is_plan {
            return found;
        }
        // Its heading can be above the top of the screen, so the plan is quoted from its file.
        let draft = self.own.and_then(|own| own.calls.draft.as_ref());
        Some(Prompt { reason: Reason::Plan, excerpt: draft.and_then(|draft| plan(draft, root)) })
    }

    /// A background session says what it needs, as in "approve Bash: ./migrate.sh".
    fn job_needs(&self, root: &Path) -> Option<Prompt> {
        let job = self.entry.job.as_deref().filter(|job| is_plain_word(job))?;
        let state = root.join("jobs").join(job).join("state.json");
        let needs = jsonl::read_document(&state, |state| state.string("needs")).ok()??;
        let (reason, text) = match needs.strip_prefix("approve ") {
            Some("plan") => return Some(Prompt { reason: Reason::Plan, excerpt: None }),
            Some(call) => (Reason::Permission, call),
            None => (Reason::Question, needs.strip_prefix("answer: ")?),
        };
        (reason == self.ask.reason).then(|| Prompt { reason, excerpt: Excerpt::of(text) })
    }

    fn follows_a_draft(&self) -> bool {
        self.ask.reason == Reason::Permission && self.own.is_some_and(|own| own.calls.has_plan_ready())
    }
}

fn plan(draft: &Draft, root: &Path) -> Option<Excerpt> {
    let file = root.join("plans").join(&draft.file_name);
    draft.excerpt.clone().or_else(|| Excerpt::of_plan(&jsonl::read_start(&file, PLAN_BYTES).ok()?))
}
