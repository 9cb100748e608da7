//! What can be done to the machine, as data.

use std::fmt;
use std::path::PathBuf;

use adapters::Pid;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// Runs a program to its end.
    Run(Call),
    /// Starts a program that stays, such as a terminal.
    Start(Call),
    /// Lends our own terminal to a program until it ends.
    TakeOver(Call),
    OpenLink(String),
    Copy {
        text: String,
        with: Call,
    },
    Raise {
        display: Option<String>,
        window: u64,
    },
    /// The only window of the first of these processes that has any, or else its only one with the title.
    RaiseWithKWin {
        bus: Option<String>,
        owners: Vec<Pid>,
        title: Option<String>,
    },
    /// Rings the bell of the terminal with this device, which then asks for attention.
    Ring(PathBuf),
}

/// A program and its arguments. No shell reads them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    pub program: String,
    pub arguments: Vec<String>,
    /// Variables to set, or with `None` to remove.
    pub variables: Vec<(&'static str, Option<String>)>,
    pub folder: Option<String>,
}

impl Call {
    pub fn new(program: &str, arguments: &[&str]) -> Call {
        Call { program: program.to_owned(), ..Call::default() }.with(arguments)
    }

    /// `None` for no words.
    pub fn from_words(words: &[String]) -> Option<Call> {
        let (program, arguments) = words.split_first()?;
        Some(Call::new(program, &[]).with(arguments))
    }

    pub fn with(mut self, arguments: &[impl AsRef<str>]) -> Call {
        self.arguments.extend(arguments.iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Sets a variable if there is a value for it.
    pub fn passing(mut self, name: &'static str, value: Option<&str>) -> Call {
        self.variables.extend(value.map(|value| (name, Some(value.to_owned()))));
        self
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Step::Run(call) | Step::TakeOver(call) => write!(f, "run {call}"),
            Step::Start(call) => write!(f, "start {call}"),
            Step::OpenLink(link) => write!(f, "open {link}"),
            Step::Copy { with, .. } => write!(f, "copy the title with {with}"),
            Step::Raise { window, .. } => write!(f, "raise window {window:#x}"),
            Step::RaiseWithKWin { .. } => f.write_str("have KWin raise the terminal's window"),
            Step::Ring(tty) => write!(f, "ring the bell of {}", tty.display()),
        }
    }
}

/// As it would be typed into a shell, but for scripts, which are left out.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |word: &str| match word {
            _ if word.starts_with("on run") => "<script>".to_owned(),
            _ => shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), String::from),
        };
        for (name, value) in &self.variables {
            write!(f, "{name}={} ", value.as_deref().map(quoted).unwrap_or_default())?;
        }
        f.write_str(&quoted(&self.program))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", quoted(argument)))?;
        self.folder.iter().try_for_each(|folder| write!(f, " (in {folder})"))
    }
}
