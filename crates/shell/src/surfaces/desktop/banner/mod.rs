//! The system's own notifications as a surface. `content` decides which banners there are, and `life`
//! keeps one of them true to that.

mod content;
mod life;
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "linux.rs")]
mod os;
#[cfg(test)]
mod tests;
#[cfg(any(windows, test))]
mod toast;

use std::rc::{Rc, Weak};

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

pub use self::content::{Content, arrange};
use self::life::{PATIENCE, Shared};
pub use self::os::check;
use super::messages::Events;

pub struct Banners {
    /// Dropping a sender withdraws its banner. One that has left the screen stays here, so it comes once.
    standing: Vec<watch::Sender<Content>>,
    lives: JoinSet<()>,
    /// It lasts for as long as any banner does.
    shared: Weak<Shared>,
    events: Events,
}

impl Banners {
    pub fn new(events: Events) -> Banners {
        Banners { standing: Vec::new(), lives: JoinSet::new(), shared: Weak::new(), events }
    }

    pub fn show(&mut self, wanted: Vec<Content>) {
        while self.lives.try_join_next().is_some() {}
        self.standing.retain(|banner| wanted.iter().any(|content| content.slot == banner.borrow().slot));
        for content in wanted {
            let standing: Vec<_> = self.standing.iter().map(|banner| banner.borrow().clone()).collect();
            let content = content.told_apart_from(&standing);
            match standing.iter().position(|shown| shown.slot == content.slot) {
                Some(place) if standing[place] == content => {}
                Some(place) => drop(self.standing[place].send_replace(content)),
                None => self.begin(content),
            }
        }
    }

    /// Withdraws every banner. The future ends when they have gone, or the system has been slow for too long.
    pub fn withdraw_all(&mut self) -> impl Future<Output = ()> + use<> {
        let Banners { mut lives, .. } = std::mem::replace(self, Banners::new(self.events.clone()));
        async move { _ = timeout(PATIENCE, async { while lives.join_next().await.is_some() {} }).await }
    }

    fn begin(&mut self, content: Content) {
        let shared = self.shared.upgrade().unwrap_or_default();
        self.shared = Rc::downgrade(&shared);
        let (banner, wanted) = watch::channel(content);
        self.lives.spawn_local(life::live(shared, wanted, self.events.clone()));
        self.standing.push(banner);
    }
}
