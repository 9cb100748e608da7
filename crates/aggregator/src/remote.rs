//! Another machine's sessions. It has decided their states; they only need names and times of ours.

use std::mem;

use watcher::{Now, Steady};

use crate::snapshot::{Host, Key, Session, Snapshot, State, Transition};

#[derive(Default)]
pub(crate) struct Remote {
    pub(crate) sessions: Vec<Session>,
    has_reported: bool,
    /// When the link was lost. None while it is up, and before it first is.
    pub(crate) lost: Option<Steady>,
}

impl Remote {
    pub(crate) fn update(&mut self, host: &Host, snapshot: &Snapshot, now: Now) {
        let (known, is_first) = (mem::take(&mut self.sessions), !self.has_reported);
        // Its own remotes are left out, since two machines can watch each other.
        for theirs in
            snapshot.sessions.iter().filter(|session| session.host.is_none() && session.hidden.is_none())
        {
            let key = (theirs.state >= State::Stalled).then(|| match &theirs.key {
                Some(key) => Key::new(format!("{host}/{key}")),
                None => Key::new(format!("{host}/{}:{}:{}", theirs.provider, theirs.id, theirs.since)),
            });
            let before = known.iter().find(|ours| (ours.provider, &ours.id) == (theirs.provider, &theirs.id));
            // Its clock may be wrong, so a change that we see happen is stamped by ours.
            let (since, backlog) = match before {
                Some(ours) if ours.state == theirs.state && ours.key == key => (ours.since, ours.backlog),
                _ if self.is_connected() => (now.wall, false),
                _ => (theirs.since.min(now.wall), is_first),
            };
            let skew = since.duration_since(theirs.since);
            let shift =
                |step: &Transition| Transition { at: step.at.checked_add(skew).unwrap_or(since), ..*step };
            let recent = theirs.recent.iter().map(shift).collect();
            self.sessions.push(Session {
                host: Some(host.clone()),
                key,
                since,
                backlog,
                recent,
                ..Session::clone(theirs)
            });
        }
        (self.has_reported, self.lost) = (true, None);
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.has_reported && self.lost.is_none()
    }
}
