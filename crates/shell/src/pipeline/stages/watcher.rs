//! Tells a provider's parser which of its files have changed.

use tokio::sync::oneshot;
use watcher::{Interest, Now, Steady};

use super::lookout::{Lookout, Plan};
use super::parser::ToParser;
use crate::pipeline::actor::Stage;
use crate::pipeline::address::Address;

pub enum ToWatcher {
    /// A scan may be due, by the clock or because the inbox has something.
    Tick,
    Follow(Interest),
    StartOver,
    /// Checks the live files at once. The sender goes on to the parser.
    LookAgain(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Setup {
    pub myself: Address<ToWatcher>,
    pub parser: Address<ToParser>,
    pub lookout: Plan,
}

pub struct WatcherStage {
    lookout: Lookout,
    parser: Address<ToParser>,
}

impl Stage for WatcherStage {
    type Message = ToWatcher;
    type Setup = Setup;
    const TICK: ToWatcher = ToWatcher::Tick;

    async fn start(Setup { myself, parser, lookout }: Setup) -> Self {
        WatcherStage { lookout: Lookout::new(lookout, move || myself.send(ToWatcher::Tick)), parser }
    }

    async fn handle(&mut self, message: ToWatcher, now: Now) {
        match message {
            ToWatcher::Tick => {}
            ToWatcher::Follow(interest) => self.lookout.follow(interest).await,
            ToWatcher::StartOver => self.lookout.start_over().await,
            ToWatcher::LookAgain(done) => {
                let changes = self.lookout.look_now(now).await;
                self.parser.send(ToParser::LookAgain(changes, done));
            }
        }
    }

    async fn advance(&mut self, now: Now) -> Option<Steady> {
        if let Some((changes, ())) = self.lookout.scan(now, |_| ()).await {
            self.parser.send(ToParser::Changes(changes));
        }
        Some(self.lookout.rest(now).await)
    }
}
