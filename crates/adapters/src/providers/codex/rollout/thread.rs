//! A loaded thread: its rollout, joined with what its lock and the index of names add.

use std::path::Path;

use jiff::Timestamp;
use watcher::Now;

use super::Rollout;
use crate::evidence::Role;
use crate::ids::{Pid, SessionId};
use crate::turn::Turn;

/// Deeper than subagents nest. It also ends a cycle of parents.
const GENERATIONS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Thread<'a> {
    pub(crate) rollout: &'a Rollout,
    /// The process that runs it, if that can be seen.
    pub(crate) writer: Option<Pid>,
    pub(crate) loaded: Option<Timestamp>,
    pub(crate) name: Option<&'a str>,
    /// The present, by the clock that stamps its records.
    pub(crate) now: Now,
}

impl<'a> Thread<'a> {
    pub(crate) fn id(&self) -> &'a SessionId {
        &self.rollout.id
    }

    pub(crate) fn turn(&self) -> &'a Turn {
        &self.rollout.turn
    }

    pub(crate) fn folder(&self) -> Option<&'a Path> {
        self.rollout.details.cwd.as_deref().map(Path::new)
    }

    /// The thread in whose terminal its prompts show: itself, or a subagent's first ancestor.
    pub(crate) fn root(self, among: &[Thread<'a>]) -> Thread<'a> {
        let parent = |child: &Thread<'a>| match &child.rollout.role {
            Role::Subagent { parent: Some(parent) } => among.iter().find(|it| it.id() == parent).copied(),
            _ => None,
        };
        std::iter::successors(Some(self), parent).take(GENERATIONS).last().unwrap_or(self)
    }
}
