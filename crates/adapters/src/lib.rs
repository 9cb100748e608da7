//! Turns each provider's files and processes into evidence about its sessions.
//!
//! Invariant: it only reads, and it knows nothing of priorities, alerts or the screen.

mod activity;
mod agent;
mod checkout;
mod checks;
mod details;
mod errors;
mod evidence;
mod excerpt;
mod ids;
mod jsonl;
mod lag;
mod launch;
mod owner;
mod pace;
mod pairing;
mod panes;
mod parser;
pub mod process;
mod providers;
mod source;
mod sqlite;
mod transcript;
mod turn;
mod unreadable;
mod whereabouts;
mod written;

pub use crate::agent::{Agent, DesktopApp, Root};
pub use crate::checkout::Checkout;
pub use crate::details::{Client, Context, Details, RateLimit, Reason};
pub use crate::evidence::{Evidence, Reading, Role, Status, Vitals};
pub use crate::excerpt::{Excerpt, is_unprintable};
pub use crate::ids::{Mark, Pid, SessionId, is_plain_word};
pub use crate::jsonl::Tally;
pub use crate::owner::Owner;
pub use crate::panes::{NoPanes, Panes, title_names};
pub use crate::parser::{Parser, Places, Report};
pub use crate::providers::Provider;
pub use crate::turn::{Ask, Call, Phase, Turn};
pub use crate::whereabouts::{Sought, Whereabouts};
pub use crate::written::Written;
