//! The small vocabulary into which every provider translates its records, and the one state machine
//! that reads it. File order decides, since stamps can be out of order.

use std::time::Duration;

use jiff::Timestamp;

use crate::details::Reason;
use crate::excerpt::Excerpt;
use crate::ids::Mark;

/// More calls than any agent runs at once. It bounds memory if results are never written.
const MOST_CALLS: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Event {
    /// A prompt starts a new turn.
    Prompted,
    /// Nobody typed this turn and another like it will follow, as with a loop's tick. So its end is no
    /// handoff. It can come at any point after the turn has begun.
    Recurs,
    /// The model produced something, which opens a turn if none is open.
    Continued,
    /// A sign of life that can also trail a turn, and so reopens none.
    Stirred,
    /// The agent asks the model again. That reopens a turn that had failed, but it is no progress.
    Retried,
    Called {
        call: Mark,
        tool: String,
        excerpt: Option<Excerpt>,
    },
    /// From now, the agent lets that call run for this long at most.
    Timed(Mark, Duration),
    /// The call cannot go on without the user.
    Asked {
        call: Mark,
        reason: Reason,
        excerpt: Option<Excerpt>,
    },
    /// The user answered that call, or else all that was asked.
    Replied(Option<Mark>),
    Returned(Mark),
    /// The text of an answer or an error. It follows the event that tells what that means.
    Said(Excerpt),
    /// The model's last words, unless more follows.
    Answered(Mark),
    Completed(Mark),
    /// The turn ended, but background agents will resume it.
    Delegated,
    Failed(Mark, Reason),
    /// The user did something that the model does not answer, like `/model`.
    UserActed,
    /// The turn was interrupted, or was only housekeeping.
    Dropped,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turn {
    pub phase: Phase,
    pub began: Option<Timestamp>,
    /// The time of the last event that was not bookkeeping.
    pub heard: Option<Timestamp>,
    /// While there have been only errors and retries: the time of the event before them.
    pub stuck_since: Option<Timestamp>,
    /// Nobody typed it, and another will follow.
    pub recurs: bool,
    /// The calls that have not returned.
    pub calls: Vec<Call>,
    pub asks: Vec<Ask>,
    /// The last answer or error of this turn.
    pub said: Option<Excerpt>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub mark: Mark,
    pub tool: String,
    pub since: Timestamp,
    /// When its time limit began to run, and how long that is.
    pub limit: Option<(Timestamp, Duration)>,
    pub excerpt: Option<Excerpt>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Phase {
    /// No event has been read.
    #[default]
    Unknown,
    Idle,
    Open,
    Answered(Mark),
    /// The answer is final, and only background commands keep the agent busy. No record says so: a source
    /// sets this from what else it knows.
    Lingering(Mark),
    Delegated,
    Completed(Mark),
    Failed(Mark, Reason),
}

/// Something that only the user can answer.
#[derive(Debug, Clone, PartialEq)]
pub struct Ask {
    pub mark: Mark,
    pub reason: Reason,
    pub since: Timestamp,
    pub excerpt: Option<Excerpt>,
}

impl Turn {
    pub(crate) fn apply(&mut self, event: Event, at: Timestamp) {
        match event {
            Event::Said(excerpt) => self.said = Some(excerpt),
            Event::Recurs => self.recurs = true,
            event => {
                if let Some(phase) = self.phase.after(&event) {
                    self.enter(phase, &event, at);
                    self.note_calls(event, at);
                }
            }
        }
    }

    /// The time of the last event that took the turn further.
    pub fn progressed(&self) -> Option<Timestamp> {
        self.stuck_since.or(self.heard)
    }

    pub(crate) fn is_calling(&self, call: &Mark) -> bool {
        self.calls.iter().any(|open| open.mark == *call)
    }

    fn enter(&mut self, phase: Phase, event: &Event, at: Timestamp) {
        let is_under_way = |phase: &Phase| matches!(phase, Phase::Open | Phase::Answered(_));
        let reopens = !is_under_way(&self.phase) && is_under_way(&phase) && *event != Event::Retried;
        if *event == Event::Prompted || reopens {
            (self.began, self.said, self.recurs) = (Some(at), None, false);
        }
        if *event == Event::Prompted || phase != Phase::Open {
            self.calls.clear();
            self.asks.clear();
        }
        let is_stuck = matches!(event, Event::Failed(..) | Event::Retried);
        // What was said earlier in the turn is neither this error nor the answer that follows this call.
        if is_stuck || matches!(event, Event::Called { .. }) {
            self.said = None;
        }
        self.stuck_since = self.progressed().filter(|_| is_stuck);
        (self.phase, self.heard) = (phase, Some(at));
    }

    fn note_calls(&mut self, event: Event, at: Timestamp) {
        match event {
            Event::Called { call, tool, excerpt } if !self.is_calling(&call) => {
                push_bounded(&mut self.calls, Call { mark: call, tool, since: at, limit: None, excerpt })
            }
            Event::Timed(call, limit) => {
                if let Some(call) = self.calls.iter_mut().find(|open| open.mark == call) {
                    call.limit = Some((at, limit));
                }
            }
            Event::Asked { call, reason, excerpt } => {
                push_bounded(&mut self.asks, Ask { mark: call, reason, since: at, excerpt })
            }
            Event::Replied(call) => {
                self.asks.retain(|ask| call.as_ref().is_some_and(|call| *call != ask.mark))
            }
            Event::Returned(call) => {
                self.calls.retain(|open| open.mark != call);
                self.asks.retain(|ask| ask.mark != call);
            }
            _ => {}
        }
    }
}

impl Phase {
    /// None if the event means nothing in this phase.
    fn after(&self, event: &Event) -> Option<Phase> {
        use Phase::*;
        Some(match (event, self) {
            (Event::Prompted | Event::Continued, _) | (Event::Retried, Failed(..)) => Open,
            (Event::Dropped, _) => Idle,
            (Event::UserActed, Open | Delegated) => return None,
            (Event::UserActed, _) => Idle,
            // However many records tell of one ending, it keeps its first name and so alerts once.
            (Event::Answered(_), Answered(first)) => Answered(first.clone()),
            (Event::Answered(mark), _) => Answered(mark.clone()),
            (Event::Failed(..), Failed(..)) => return None,
            (Event::Failed(mark, reason), _) => Failed(mark.clone(), *reason),
            (Event::Delegated, Completed(_)) => Delegated,
            (_, Idle | Completed(_) | Failed(..)) => return None,
            (Event::Delegated, _) => Delegated,
            (Event::Completed(_), Answered(first)) => Completed(first.clone()),
            (Event::Completed(mark), _) => Completed(mark.clone()),
            (Event::Stirred, Answered(_) | Delegated) => self.clone(),
            _ => Open,
        })
    }

    /// Whether the agent still has work in hand.
    pub fn is_running(&self) -> bool {
        matches!(self, Phase::Open | Phase::Answered(_) | Phase::Delegated)
    }
}

fn push_bounded<T>(items: &mut Vec<T>, item: T) {
    if items.len() == MOST_CALLS {
        items.remove(0);
    }
    items.push(item);
}
