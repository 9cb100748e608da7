//! An agent that another machine's newer version knows, and of which this one has only the name.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::agent::{Agent, Root};
use crate::ids::{SessionId, is_plain_word};
use crate::source::Source;

/// Each is kept for as long as the program runs.
const MOST: usize = 32;
const LONGEST_NAME: usize = 32;

static MET: Mutex<Vec<&'static Stranger>> = Mutex::new(Vec::new());

struct Stranger(&'static str);

/// None if that cannot be an agent's name, or too many have been met.
pub(super) fn named(name: &str) -> Option<&'static dyn Agent> {
    let mut met = MET.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = met.iter().all(|stranger| stranger.0 != name);
    if is_new && met.len() < MOST && name.len() <= LONGEST_NAME && is_plain_word(name) {
        met.push(Box::leak(Box::new(Stranger(name.to_owned().leak()))));
    }
    Some(*met.iter().find(|stranger| stranger.0 == name)?)
}

impl Agent for Stranger {
    fn name(&self) -> &'static str {
        self.0
    }

    fn label(&self) -> &'static str {
        self.0
    }

    fn root(&self) -> Root {
        Root { in_home: self.0, variable: self.0, in_variable: None }
    }

    fn source(&self, _: &Path, _: &[PathBuf]) -> Box<dyn Source> {
        unreachable!("only the providers in `Provider::ALL` are read")
    }

    fn resume_arguments(&self, _: &SessionId) -> Vec<String> {
        Vec::new()
    }
}
