//! Which process shows a session.

use std::path::Path;

use crate::details::Client;
use crate::ids::{Pid, SessionId};
use crate::process::Processes;

/// What was last known of a session that is being looked for.
#[derive(Debug, Clone, Copy)]
pub struct Sought<'a> {
    pub id: &'a SessionId,
    pub root: &'a Path,
    /// The process that writes it.
    pub pid: Option<Pid>,
    pub live: Option<bool>,
    pub client: Client,
    pub cwd: Option<&'a Path>,
    pub title: Option<&'a str>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Whereabouts {
    /// Each of these processes says that it shows the session.
    In(Vec<Pid>),
    /// One of these should show it. That is enough for a jump, but no reason to hold an alert back.
    Likely(Vec<Pid>),
    /// It runs with no terminal. The agent's program shows it when run with these arguments.
    Detached(Vec<String>),
    /// Nothing shows it, so it is safe to resume.
    Closed,
    /// It may be open somewhere, for this reason.
    Unsure(String),
}

impl Sought<'_> {
    /// For an agent whose sessions are shown by the process that writes them.
    pub(crate) fn by_its_owner(&self, processes: &dyn Processes) -> Whereabouts {
        match self.pid.filter(|&pid| processes.process(pid, &[]).is_some()) {
            Some(pid) => Whereabouts::In(vec![pid]),
            None if self.live == Some(false) => Whereabouts::Closed,
            None => Whereabouts::Unsure("the session's process cannot be told".to_owned()),
        }
    }
}
