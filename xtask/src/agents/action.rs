//! The moves of a make-believe agent.

/// What an agent or its user does. In a scenario it is written in kebab case, with one optional word
/// or quoted text after it.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// The agent starts, or resumes the session. Any other action implies this.
    Opens,
    /// The user submits the text.
    Prompts,
    Thinks,
    /// Starts the shell command in the text.
    Calls,
    Returns,
    /// Writes its final message, but does not end the turn yet.
    Answers,
    Completes,
    /// Ends the turn with background agents at work.
    Delegates,
    /// With the HTTP status in the text.
    Fails,
    AsksPermission,
    AsksQuestion,
    /// The user grants the permission or answers the question.
    IsAnswered,
    IsInterrupted,
    /// The user runs a command that the model does not answer.
    RunsLocalCommand,
    KeepsBooks,
    IsRenamed,
    /// Appends the text to its transcript, as one line.
    Writes,
    /// Its transcript is copied into the folder in the text, or else another project's or the archive.
    IsCopied,
    /// Codex moves the transcript. For Claude it is the desktop app's record that says so.
    IsArchived,
    /// Claude Desktop rewrites its record, with the title in the text.
    IsStampedByApp,
    /// Asks the model again, with nothing in between.
    Retries,
    /// Its connection starts to receive, and stops.
    Streams,
    FallsSilent,
    /// Ctrl+Z, and `fg`.
    IsSuspended,
    IsContinued,
    /// Its pane shows the text from now on, with `|` for a line break.
    Draws,
    /// Its clock is behind by the duration in the text from now on.
    LagsBy,
    Exits,
    IsKilled,
}
