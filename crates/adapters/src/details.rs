//! What a session says about itself. None of this decides a state.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::checkout::Checkout;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Details {
    pub title: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    /// The repository that holds `cwd`. The parser fills it in for every provider.
    pub checkout: Option<Checkout>,
    pub context: Option<Context>,
    pub rate_limits: Vec<RateLimit>,
    pub client: Client,
    /// The id under which a desktop app knows the session, where that differs from the agent's.
    pub client_id: Option<String>,
    /// The agent's version.
    pub version: Option<String>,
    /// The agent's folder that holds the session.
    pub root: PathBuf,
}

/// Why a session needs input, or why it failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reason {
    Permission,
    Question,
    Plan,
    RateLimit,
    SignIn,
    Billing,
    Api,
    Died,
    #[serde(other)]
    Other,
}

/// The kind of program in which the user talks to the agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Client {
    Editor,
    Desktop,
    #[default]
    #[serde(other)]
    Terminal,
}

/// How full the model's context is. Claude's files do not give the window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub tokens: u64,
    pub window: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RateLimit {
    pub used_percent: f64,
    pub window_minutes: Option<u64>,
    pub resets_at: Option<Timestamp>,
}

/// Enough to recognise a session, and short enough for a menu.
const TITLE_CHARS: usize = 120;

/// The first line of `text` that is not blank, cut to the length of a title.
pub(crate) fn title_from(text: &str) -> Option<String> {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(line.chars().take(TITLE_CHARS).collect())
}
