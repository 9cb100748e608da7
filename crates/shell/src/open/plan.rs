//! A plan, and how it is told before and after it is carried out.

use std::fmt;

use anyhow::{Result, ensure};

use crate::inbox::text::plain;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    goal: Goal,
    steps: Vec<Step>,
    /// A sentence on what is left for the user to do.
    caveat: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Goal {
    /// To this place.
    Go(String),
    /// In this terminal.
    Resume(String),
    /// For this reason.
    Stay(String),
}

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

impl Plan {
    pub(super) fn new(goal: Goal, steps: Vec<Step>, caveat: Option<String>) -> Plan {
        Plan { goal, steps, caveat }
    }

    pub(super) fn stay(why: impl Into<String>) -> Plan {
        Plan::new(Goal::Stay(why.into()), Vec::new(), None)
    }

    /// False if it only says where the session is.
    pub fn goes_somewhere(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Fails only if nothing has changed. After the first step, the report says what did not work.
    pub(super) fn carry_out(mut self, mut perform: impl FnMut(&Step) -> Result<()>) -> Result<String> {
        for (index, step) in self.steps.iter().enumerate() {
            match perform(step) {
                Ok(()) => continue,
                Err(error) if index == 0 => {
                    let attempt = self.goal.told(["cannot go to", "cannot resume it in", "cannot open it:"]);
                    return Err(error.context(attempt));
                }
                Err(error) => self.caveat = Some(format!("One step failed: {error:#}.")),
            }
            break;
        }
        let report = self.told(["Went to", "Resumed it in", "Changed nothing:"]);
        ensure!(self.goes_somewhere(), report);
        Ok(report)
    }

    fn told(&self, verbs: [&str; 3]) -> String {
        let caveat = self.caveat.as_ref().map(|caveat| format!(" {}", plain(caveat)));
        format!("{}.{}", self.goal.told(verbs), caveat.unwrap_or_default())
    }
}

impl Goal {
    fn told(&self, [go, resume, stay]: [&str; 3]) -> String {
        plain(&match self {
            Goal::Go(place) => format!("{go} {place}"),
            Goal::Resume(terminal) => format!("{resume} {terminal}"),
            Goal::Stay(why) => format!("{stay} {why}"),
        })
    }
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

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.told(["Would go to", "Would resume it in", "Would change nothing:"]))?;
        self.steps.iter().try_for_each(|step| write!(f, "\n  {}", plain(&step.to_string())))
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
