/// Whom a pipeline works for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The user's monitor.
    Resident,
    /// A command that runs on, with no monitor to ask. It stores only what the user tells it to.
    Following,
    /// The same for a command that looks once. It sets no watch and reaches no other machine.
    Once,
}

impl Mode {
    pub(super) fn runs_on(self) -> bool {
        self != Mode::Once
    }
}
