//! One banner's whole life: it is shown, replaced as its content changes, and withdrawn.

use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::sync::{Mutex, watch};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::content::{Choice, Content};
use super::os;
use crate::surfaces::desktop::messages::{Event, Events, PopUp};

/// How long the system may take to accept a banner before the panel is used instead.
pub const PATIENCE: Duration = Duration::from_secs(3);
/// How long a banner that is late is still waited for, so that it can be withdrawn.
const LAST_CALL: Duration = Duration::from_secs(60);
/// The rest after the notification daemon has gone, in which its successor can start. It grows each time, in
/// case it is this banner that ends the daemon.
const SUCCESSION: Duration = Duration::from_millis(500);

/// The lock lets one call through at a time, in order, so nothing piles up behind a system that is frozen.
pub type Shared = Mutex<os::Service>;

/// How a banner has left the screen.
pub enum Response {
    /// With the desktop's leave to raise a window, if it gave one.
    Chose(Choice, Option<String>),
    /// It may wait in the system's history.
    Expired,
    /// The service that showed it has ended.
    #[cfg_attr(any(target_os = "macos", windows), expect(dead_code))]
    Lost,
}

/// Ends when the sender of `wanted` is dropped.
pub async fn live(shared: Rc<Shared>, wanted: watch::Receiver<Content>, events: Events) {
    let mut life = Life { shared, wanted, events, banner: None, is_on_screen: false };
    let (mut shown, mut losses) = (life.show().await, 0);
    loop {
        let response = async {
            match &mut life.banner {
                Some(banner) if life.is_on_screen => banner.response().await,
                _ => std::future::pending().await,
            }
        };
        tokio::select! {
            // An answer that has come belongs to what was shown, so it is heard before a change.
            biased;
            response = response => {
                life.is_on_screen = false;
                match response {
                    Response::Chose(choice, token) => life.obey(&shown, choice, token).await,
                    Response::Expired => {}
                    Response::Lost => {
                        life.withdraw().await;
                        losses += 1;
                        sleep(SUCCESSION * losses).await;
                        shown = life.show().await;
                    }
                }
            }
            changed = life.wanted.changed() => match changed {
                Ok(()) if life.is_on_screen || life.wanted.borrow().has_news_since(&shown) => {
                    shown = life.show().await;
                }
                Ok(()) => {}
                Err(_) => return life.withdraw().await,
            },
        }
    }
}

struct Life {
    shared: Rc<Shared>,
    wanted: watch::Receiver<Content>,
    events: Events,
    banner: Option<os::Banner>,
    is_on_screen: bool,
}

impl Life {
    /// Puts the latest content on screen, and returns it.
    async fn show(&mut self) -> Content {
        let content = self.wanted.borrow_and_update().clone();
        let events = self.events.clone();
        let fail = |error: anyhow::Error| {
            warn!(target: "desktop", "cannot show a banner: {error:#}");
            events.send(content.failure());
        };
        if !self.is_on_screen {
            self.withdraw().await;
        }
        let mut sending = pin!(self.send(&content));
        match timeout(PATIENCE, &mut sending).await {
            Ok(Ok(true)) => {
                info!(target: "desktop", alerts = content.keys().len(), "a banner is on screen");
                events.send(Event::Shown(PopUp::Banner, content.keys()));
            }
            Ok(Ok(false)) => {}
            Ok(Err(error)) => fail(error),
            Err(_) => {
                fail(anyhow!("the system does not answer"));
                // It may yet appear, and must not be left behind then.
                let _ = timeout(LAST_CALL, sending).await;
            }
        }
        content.clone()
    }

    /// False if it was withdrawn while it waited for its turn.
    async fn send(&mut self, content: &Content) -> Result<bool> {
        let mut wanted = self.wanted.clone();
        let mut service = tokio::select! {
            biased;
            _ = wanted.wait_for(|_| false) => return Ok(false),
            service = self.shared.lock() => service,
        };
        self.is_on_screen = false;
        service.show(content, &mut self.banner).await?;
        self.is_on_screen = true;
        Ok(true)
    }

    async fn obey(&mut self, shown: &Content, choice: Choice, token: Option<String>) {
        let events = token.map(Event::Token).into_iter().chain(shown.action(choice).map(Event::Asked));
        events.for_each(|event| self.events.send(event));
        // Some systems leave a banner on screen after a click.
        self.withdraw().await;
    }

    async fn withdraw(&mut self) {
        if let Some(banner) = self.banner.take() {
            self.shared.lock().await.withdraw(banner).await;
        }
    }
}
