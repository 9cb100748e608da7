//! The thread on which the tray lives on Linux. It is never the monitor's, so a hung bus cannot delay an alert.

use anyhow::Result;
use futures_lite::future::block_on;
use tokio::sync::watch;
use tracing::warn;

use super::Model;
use super::native::Native;
use crate::surfaces::desktop::messages::Events;

/// The way to the tray's thread. Only the latest model waits for it.
#[derive(Default)]
pub struct Host(Option<watch::Sender<Model>>);

/// Runs `core` beside a tray, and returns what it does. Call it on the main thread.
pub fn host(core: impl FnOnce(Host) -> Result<()> + Send + 'static) -> Result<()> {
    core(Host::default())
}

impl Host {
    /// What the user does with it comes back through `events`.
    pub(super) fn show(&mut self, model: Model, events: &Events) {
        if let Some(models) = &self.0 {
            models.send_replace(model);
            return;
        }
        let ((models, mut latest), events) = (watch::channel(model), events.clone());
        latest.mark_changed();
        // It is not waited for: the icon goes when the process does.
        let thread = std::thread::Builder::new().name("tray".into()).spawn(move || {
            let mut tray = Native::default();
            while block_on(latest.changed()).is_ok() {
                let model = latest.borrow_and_update().clone();
                tray.show(model, &events);
            }
        });
        match thread {
            Ok(_) => self.0 = Some(models),
            Err(error) => warn!(target: "desktop", "cannot show the tray icon: {error}"),
        }
    }

    /// Gives the icon up. The next model gets a new one, on the bus that the process is on then.
    pub(super) fn renew(&mut self) {
        self.0 = None;
    }
}
