//! The session list as a surface. Its process lives until the user closes the window.

use aggregator::Snapshot;
use tracing::warn;

use super::action::Action;
use super::child::{Child, Heard};
use super::window::protocol::{Appearance, FromWindow, Kind, ToWindow};

#[derive(Default)]
pub struct List {
    child: Option<Child>,
}

impl List {
    pub fn is_open(&self) -> bool {
        self.child.is_some()
    }

    /// Opens the list, or brings it to the front.
    pub fn open(&mut self, snapshot: &Snapshot, theme: Appearance) {
        match &self.child {
            Some(child) => child.tell(ToWindow::Raise),
            None => self.child = Some(Child::start(Kind::List, contents(snapshot, theme))),
        }
    }

    pub fn show(&self, snapshot: &Snapshot, theme: Appearance) {
        if let Some(child) = &self.child {
            child.show(contents(snapshot, theme));
        }
    }

    pub fn notice(&self, text: String) {
        if let Some(child) = &self.child {
            child.tell(ToWindow::Notice(text));
        }
    }

    pub async fn next(&mut self) -> Action {
        loop {
            match Child::listen(&mut self.child).await {
                Heard::Message(FromWindow::Asked(action)) => return action,
                Heard::Message(FromWindow::Shown) | Heard::Ended(Ok(())) => {}
                Heard::Ended(Err(error)) => warn!(target: "desktop", "cannot show the list: {error:#}"),
            }
        }
    }
}

fn contents(snapshot: &Snapshot, theme: Appearance) -> ToWindow {
    ToWindow::Sessions { snapshot: snapshot.clone(), theme }
}
