//! Tells which files changed: events, a throttle with a trailing scan, and a recovery scan.
//!
//! Invariant: it never opens a file, so it never knows what is in one.

mod area;
mod inbox;
mod scanner;
mod schedule;
mod system;
mod time;
mod watches;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

pub use crate::area::{Area, Interest, files_under, is_absence};
pub use crate::inbox::Inbox;
use crate::scanner::Scanner;
pub use crate::schedule::Timing;
use crate::schedule::{Scan, Schedule};
pub use crate::system::SystemEvents;
pub use crate::time::{Now, Steady, elapsed};
pub use crate::watches::{WatchError, Watches};

/// The files that were written, made or removed. A file may be named although it is as it was.
#[derive(Debug, Default)]
pub struct Changes {
    pub paths: BTreeSet<PathBuf>,
    /// Every file that is not cold is named, so a reader with no memory can start from this.
    pub is_complete: bool,
    /// This is the periodic check, which is sent even if nothing changed.
    pub is_recovery: bool,
    /// While files keep changing: when they will next be read.
    pub next_scan: Option<Steady>,
    /// What keeps the watcher from doing its job properly, and how to cure it.
    pub troubles: Vec<String>,
}

/// A scan whose time has come.
pub struct Due {
    scan: Scan,
    announced: BTreeSet<PathBuf>,
}

pub struct Watcher {
    inbox: Inbox,
    schedule: Schedule,
    scanner: Scanner,
}

impl Watcher {
    /// Files last written more than `horizon` ago are cold, and not reported. A reader that looks once gives no
    /// `watches`, which would cost it more than the look.
    pub fn new(
        areas: Vec<Area>,
        horizon: Duration,
        timing: Timing,
        inbox: Inbox,
        watches: Option<Box<dyn Watches>>,
    ) -> Self {
        Watcher { inbox, schedule: Schedule::new(timing), scanner: Scanner::new(areas, horizon, watches) }
    }

    /// The scan that is due, if any, which must then be [run](Watcher::run). Ask when the inbox wakes, and
    /// after each rest.
    pub fn take_due(&mut self, now: Now) -> Option<Due> {
        if self.inbox.take_overflow() {
            self.schedule.start_over();
        }
        let scan = self.schedule.take_due(now, self.inbox.has_paths(), self.scanner.needs_polling())?;
        let announced = if scan == Scan::Events { self.inbox.take_paths() } else { BTreeSet::new() };
        Some(Due { scan, announced })
    }

    /// Whether running it can block. Events about files that are known need no look at the disk.
    pub fn needs_disk(&self, due: &Due) -> bool {
        due.scan != Scan::Events || !due.announced.iter().all(|file| self.scanner.knows(file))
    }

    /// None if there is nothing to tell.
    pub fn run(&mut self, Due { scan, announced }: Due, now: Now) -> Option<Changes> {
        let paths = match scan {
            Scan::Full => self.scanner.everything(now),
            Scan::Events => self.scanner.announced(announced, now),
            Scan::Poll => self.scanner.poll(now),
            Scan::Recovery => self.scanner.recover(now),
        };
        let (is_complete, is_recovery) = (scan == Scan::Full, scan == Scan::Recovery);
        (is_complete || is_recovery || !paths.is_empty()).then(|| Changes {
            paths,
            is_complete,
            is_recovery,
            next_scan: self.schedule.end_of_rest(now.steady),
            troubles: self.scanner.troubles(),
        })
    }

    /// Checks the live files outside the schedule, for a decision that must not rest on old news.
    pub fn look_now(&mut self, now: Now) -> Changes {
        let mut paths = self.scanner.announced(self.inbox.take_paths(), now);
        paths.append(&mut self.scanner.poll(now));
        Changes { paths, troubles: self.scanner.troubles(), ..Changes::default() }
    }

    /// Returns when to scan next, unless the inbox wakes first.
    pub fn rest(&self, now: Now) -> Steady {
        let rest = self.schedule.end_of_rest(now.steady).map(|end| end.since(now.steady));
        self.inbox.rest(rest);
        self.schedule.deadline(rest.is_some() || self.inbox.has_paths(), self.scanner.needs_polling())
    }

    /// Makes the next scan a complete one.
    pub fn start_over(&mut self) {
        self.schedule.start_over();
    }

    pub fn follow(&mut self, interest: Interest) {
        for path in self.scanner.follow(interest) {
            self.inbox.changed(path);
        }
    }
}
