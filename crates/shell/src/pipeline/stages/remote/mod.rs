//! Keeps a link to another machine up, through the command that prints its event stream.

mod link;
pub mod protocol;
mod pulse;
mod wishes;

use std::sync::Arc;
use std::time::Duration;

use aggregator::{Key, Relay, Responses};
use jiff::SignedDuration;
use tokio::sync::{mpsc, oneshot};
use watcher::{Now, Steady};

use self::protocol::{Ask, News};
use self::pulse::{Pulse, Step};
use self::wishes::Wishes;
use crate::pipeline::actor::{Stage, Task};
use crate::pipeline::address::{Address, Outlet};
use crate::pipeline::rim::Thread;
use crate::storage::settings::CommandLine;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// A link that stood this long earns a quick retry.
const STABLE_AFTER: Duration = Duration::from_secs(10);
/// More than this wait only behind a command that does not read them.
const MOST_ASKS: usize = 16;

pub enum ToRemote {
    /// A step may be due, by the clock or because the user has seen something.
    Tick,
    Heard(News),
    Lost(String),
    /// The user wants these unseen again.
    Unsee(Vec<Key>),
    /// The sender is dropped once the first attempt to connect is over, and a machine that is connected
    /// knows what was seen here.
    Settle(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToRemote>,
    pub command: CommandLine,
    pub stall: Duration,
    pub relay: Outlet<Relay>,
    pub responses: Outlet<Responses>,
    /// Where its stream is parsed.
    pub thread: Arc<dyn Thread>,
}

pub struct RemoteStage {
    given: Setup,
    /// Or when to try again.
    link: Result<Link, Steady>,
    backoff: Duration,
    wishes: Wishes,
    settling: Vec<oneshot::Sender<()>>,
    _follows_responses: Task,
}

struct Link {
    pulse: Pulse,
    /// How far our clock is ahead of that machine's, once it has said.
    skew: Option<SignedDuration>,
    asks: mpsc::Sender<Ask>,
    _command: Task,
}

impl Stage for RemoteStage {
    type Message = ToRemote;
    type Setup = Setup;
    const TICK: ToRemote = ToRemote::Tick;

    async fn start(given: Setup) -> Self {
        // An actor that crashed has taken its link with it.
        if given.relay.last().is_some() {
            given.relay.send(Relay::Lost("the link was broken off".to_owned()));
        }
        let (mut changes, myself) = (given.responses.changes(), given.myself.clone());
        let follow = async move {
            while changes.changed().await.is_ok() {
                myself.send(ToRemote::Tick);
            }
        };
        RemoteStage {
            given,
            link: Err(Steady::START),
            backoff: FIRST_BACKOFF,
            wishes: Wishes::default(),
            settling: Vec::new(),
            _follows_responses: Task::spawn(follow),
        }
    }

    async fn handle(&mut self, message: ToRemote, now: Now) {
        match message {
            ToRemote::Tick => {}
            ToRemote::Heard(news) => self.hear(news, now),
            ToRemote::Lost(why) => self.lose(why, now.steady),
            ToRemote::Unsee(keys) => self.wishes.unsee(keys),
            ToRemote::Settle(done) => self.settling.push(done),
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        match self.next() {
            (_, due) if now.steady < due => {}
            (Step::Ask, _) => self.link.iter_mut().for_each(|link| link.ask_for_a_sign(now.steady)),
            (Step::Redial, _) => self.dial(now.steady),
            (Step::GiveUp(why), _) => self.lose(why.to_owned(), now.steady),
        }
        let is_settled = self.pass_on_wishes();
        self.settling.retain(|done| !is_settled && !done.is_closed());
        Some(self.next().1)
    }
}

impl RemoteStage {
    fn next(&self) -> (Step, Steady) {
        self.link.as_ref().map_or_else(|&retry| (Step::Redial, retry), |link| link.pulse.next())
    }

    fn dial(&mut self, now: Steady) {
        let Setup { command, myself, thread, stall, .. } = self.given.clone();
        let (asks, to_ask) = mpsc::channel(MOST_ASKS);
        asks.try_send(Ask::AreYouThere).ok();
        let run = async move {
            let why = link::run(&command, to_ask, &*thread, |news| myself.send(ToRemote::Heard(news))).await;
            myself.send(ToRemote::Lost(why));
        };
        self.link = Ok(Link { pulse: Pulse::new(stall, now), skew: None, asks, _command: Task::spawn(run) });
        self.wishes.start_over();
    }

    fn hear(&mut self, News { snapshot, clock }: News, now: Now) {
        let Ok(link) = &mut self.link else { return };
        link.pulse.hear(snapshot.is_some(), clock.is_some(), now.steady);
        link.skew = clock.map(|theirs| now.wall.duration_since(theirs)).or(link.skew);
        let Some(snapshot) = snapshot else { return };
        if !matches!(self.given.relay.last(), Some(Relay::Heard { .. })) {
            tracing::info!("connected");
        }
        self.given.relay.send(Relay::Heard { snapshot: Arc::new(snapshot), skew: link.skew });
    }

    fn lose(&mut self, why: String, now: Steady) {
        if self.link.as_ref().is_ok_and(|link| link.pulse.has_lasted(STABLE_AFTER, now)) {
            self.backoff = FIRST_BACKOFF;
        }
        tracing::warn!("{why}; trying again in {:?}", self.backoff);
        self.link = Err(now + self.backoff);
        self.backoff = (self.backoff * 2).min(LONGEST_BACKOFF);
        self.given.relay.send(Relay::Lost(why));
    }

    /// Returns whether there is nothing left to wait for.
    fn pass_on_wishes(&mut self) -> bool {
        let (relay, responses) = (self.given.relay.last(), self.given.responses.last().unwrap_or_default());
        self.wishes.follow(responses.acknowledged, matches!(relay, Some(Relay::Heard { .. })));
        match (&relay, &self.link) {
            (Some(Relay::Heard { snapshot, .. }), Ok(link)) if link.pulse.can_be_asked => {
                for ask in self.wishes.take_asks(snapshot) {
                    link.asks.try_send(ask).ok();
                }
                self.wishes.are_met()
            }
            _ => relay.is_some(),
        }
    }
}

impl Link {
    fn ask_for_a_sign(&mut self, now: Steady) {
        self.asks.try_send(Ask::AreYouThere).ok();
        self.pulse.ask(now);
    }
}
