/// Whom a pipeline works for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The user's monitor.
    Resident,
    /// A command that runs on, with no monitor to ask. It stores only what the user tells it to.
    Following,
    /// The same for another machine that follows this one. It reaches no further, since remotes do not chain.
    Relaying,
    /// The same for a command that looks once. It sets no watch and reaches no other machine.
    Once,
}

impl Mode {
    pub(super) fn runs_on(self) -> bool {
        self != Mode::Once
    }

    pub(super) fn has_remotes(self) -> bool {
        matches!(self, Mode::Resident | Mode::Following)
    }
}
