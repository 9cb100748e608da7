//! How the rest of the monitor reaches the desktop. It is there in every build: without a desktop, nothing
//! is on screen and nothing answers.

use aggregator::Key;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};

use crate::system::login::Login;

/// The default leads to no desktop.
#[derive(Clone)]
pub struct Screen {
    orders: mpsc::Sender<Order>,
    reach: watch::Receiver<Reach>,
}

/// The desktop's end of a [`Screen`].
pub struct Backstage {
    pub orders: mpsc::Receiver<Order>,
    pub reach: watch::Sender<Reach>,
}

pub enum Order {
    /// The user has started the program again, in this login.
    SecondStart(Login),
    Follow(Login),
    Test(oneshot::Sender<Vec<Finding>>),
    Check(Login, oneshot::Sender<Vec<Finding>>),
}

/// How far alerts get on the desktop.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reach {
    /// The monitor is in a graphical login that has not ended.
    pub has_desktop: bool,
    /// The alerts that neither the panel nor a banner could show.
    pub unshown: Vec<Key>,
}

/// How one part is, as a line of `doctor` or `test-alert`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub subject: String,
    pub verdict: Verdict,
    pub text: String,
}

/// Displays as `doctor` prints it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    #[strum(to_string = "ok")]
    Works,
    /// A user may not want it anyway.
    #[strum(to_string = "note")]
    Missing,
    #[strum(to_string = "fault")]
    Fault,
}

/// More than this many orders wait only for a desktop that hangs.
const QUEUE: usize = 8;

impl Screen {
    pub fn new() -> (Screen, Backstage) {
        let ((orders, queue), (reached, reach)) = (mpsc::channel(QUEUE), watch::channel(Reach::default()));
        (Screen { orders, reach }, Backstage { orders: queue, reach: reached })
    }

    /// Without a desktop in this build, `changed` on it fails at once.
    pub fn reach(&self) -> watch::Receiver<Reach> {
        self.reach.clone()
    }

    /// Moves to `login` if that is another desktop, and otherwise opens the session list.
    pub fn second_start(&self, login: Login) {
        self.orders.try_send(Order::SecondStart(login)).ok();
    }

    /// Moves to `login` if that is another desktop.
    pub fn follow(&self, login: Login) {
        self.orders.try_send(Order::Follow(login)).ok();
    }

    /// Shows a sample alert for a few seconds, and says how each pop-up fared.
    pub async fn test(&self) -> Vec<Finding> {
        self.ask(Order::Test).await
    }

    /// The desktop as the monitor finds it, for a user who asks from `login`.
    pub async fn check(&self, login: Login) -> Vec<Finding> {
        self.ask(|reply| Order::Check(login, reply)).await
    }

    async fn ask(&self, order: impl FnOnce(oneshot::Sender<Vec<Finding>>) -> Order) -> Vec<Finding> {
        let (reply, answer) = oneshot::channel();
        self.orders.try_send(order(reply)).ok();
        answer.await.unwrap_or_default()
    }
}

impl Default for Screen {
    fn default() -> Screen {
        Screen::new().0
    }
}

impl Finding {
    pub fn new(subject: impl ToString, verdict: Verdict, text: impl ToString) -> Finding {
        Finding { subject: subject.to_string(), verdict, text: text.to_string() }
    }
}
