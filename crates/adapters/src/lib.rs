//! Turns each provider's files and processes into evidence about its sessions.
//!
//! Invariant: it only reads, and it knows nothing of priorities, alerts or the screen.

pub mod claude;
pub mod codex;
mod details;
mod evidence;
mod ids;
mod jsonl;
mod owner;
mod parser;
pub mod process;
mod provider;
mod transcript;
mod turn;

pub use crate::details::{Client, Context, Details, RateLimit, Reason};
pub use crate::evidence::{Evidence, Report, Role, Status};
pub use crate::ids::{Mark, Pid, SessionId, is_plain_word};
pub use crate::jsonl::Tally;
pub use crate::owner::Owner;
pub use crate::parser::{Parser, Places};
pub use crate::provider::Provider;
pub use crate::turn::{Ask, Phase, Turn};
