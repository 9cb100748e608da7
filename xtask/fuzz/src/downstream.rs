//! Everything after the parsers: the board, the queue and the formatters.

use std::collections::BTreeSet;
use std::time::Duration;

use adapters::{Provider, Report};
use aggregator::{Board, Host, Key, Snapshot};
use clap::ValueEnum;
use jiff::Timestamp;
use notifier::{Notice, Queue};
use watcher::{Now, Steady};
use yourturn::cli::format::{self, Bar};
use yourturn::inbox::{Card, Inbox, words};

/// Soon after the tapes were recorded, so that their sessions are not cold.
const START: Timestamp = Timestamp::constant(1_798_897_200, 0);

pub struct Downstream {
    pub board: Board,
    pub now: Now,
    queue: Queue,
    alerted: BTreeSet<Key>,
    standing: BTreeSet<Key>,
}

impl Downstream {
    pub fn new(hosts: &[Host]) -> Downstream {
        let (mut board, now) = (Board::default(), Now { wall: START, steady: Steady::START });
        board.configure(Default::default(), Default::default(), hosts);
        board.respond(Default::default());
        for &provider in Provider::ALL {
            board.report(Report { provider, reading: Default::default(), written: Default::default() }, now);
        }
        Downstream {
            board,
            now,
            queue: Queue::default(),
            alerted: BTreeSet::new(),
            standing: BTreeSet::new(),
        }
    }

    /// Lets time pass, and checks that no key alerts twice and that only what stands is retracted.
    pub fn wait(&mut self, time: Duration) -> Snapshot {
        let snapshot = self.board.snapshot(self.now).expect("every provider has reported");
        self.queue.reconcile(&snapshot, self.now);
        self.now = Now { wall: self.now.wall + time, steady: self.now.steady + time };
        let first = self.queue.advance(self.now);
        first.looks.into_iter().for_each(|provider| self.queue.looked(provider, self.now.steady));
        for notice in first.notices.into_iter().chain(self.queue.advance(self.now).notices) {
            match notice {
                Notice::Alert(alert) => {
                    assert!(self.alerted.insert(alert.key.clone()), "{} alerted twice", alert.key);
                    Card::new(&alert);
                    self.standing.insert(alert.key);
                }
                Notice::Retract(gone) => {
                    assert!(self.standing.remove(&gone.key), "{} did not stand", gone.key)
                }
            }
        }
        snapshot
    }

    /// Shows the present snapshot in every format, and then lets everything age.
    pub fn finish(mut self) {
        let snapshot = self.wait(Duration::from_hours(5));
        let json = serde_json::to_string(&snapshot).expect("a snapshot can be printed");
        serde_json::from_str::<Snapshot>(&json).expect("a client can read a snapshot");
        let inbox = Inbox::new(snapshot.clone());
        for bar in Bar::value_variants() {
            let text = bar.render_live(&inbox, self.now.wall);
            assert!(!text.contains('\x1b'), "{bar:?} passes an escape on");
        }
        for width in [None, Some(1), Some(60)] {
            format::table(&inbox, self.now.wall, width);
        }
        for session in &snapshot.sessions {
            assert!(!words::line(session).contains(char::is_control));
            self.board.explain(session);
        }
        self.board.health();
        self.wait(Duration::ZERO);
    }
}
