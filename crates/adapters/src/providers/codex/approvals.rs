//! Codex writes nothing about an approval. One is pending when a call needs the user's leave, and has
//! neither started a process nor returned.

use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;

use super::script::{self, Step};
use crate::details::Reason;
use crate::ids::Mark;
use crate::jsonl::Object;
use crate::turn::Ask;

/// Codex keeps these read-only even inside a folder that it may write to.
const PROTECTED: &[&str] = &[".git", ".codex", ".agents"];

/// When Codex asks the user, as the rollout has stated it so far.
#[derive(Debug, Clone, Default)]
pub(super) struct Policy {
    asks: Asks,
    sandbox: Sandbox,
    cwd: PathBuf,
    writable: Vec<PathBuf>,
    /// The beginnings of commands that saved rules allow.
    allowed: Vec<Vec<String>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Asks {
    /// Or it asks an automatic reviewer.
    Never,
    #[default]
    ToLeaveSandbox,
    Always,
}

#[derive(Debug, Clone, Copy, Default)]
enum Sandbox {
    ReadOnly,
    Workspace,
    #[default]
    None,
}

/// A call in which some step needs leave.
#[derive(Debug, Clone)]
pub(super) struct Request {
    pub(super) call: Mark,
    /// For each step that is still to finish, what it needs.
    steps: Vec<Leave>,
    since: Timestamp,
    pub(super) process: Process,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Leave {
    None,
    ToRun,
    ToWrite,
}

/// Whether the command of the present step has started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Process {
    Unknown,
    NotStarted,
    Started,
}

impl Policy {
    /// Takes a `turn_context` or a `thread_settings`.
    pub(super) fn read_settings(&mut self, settings: &Object) {
        self.asks = match &*settings.word("approval_policy") {
            _ if settings.text("approvals_reviewer").is_some_and(|reviewer| reviewer != "user") => {
                Asks::Never
            }
            "never" => Asks::Never,
            "untrusted" => Asks::Always,
            _ => Asks::ToLeaveSandbox,
        };
        self.cwd = settings.string("cwd").map_or(self.cwd.clone(), PathBuf::from);
        if let Some(sandbox) = settings.get::<Object>("sandbox_policy") {
            self.sandbox = match &*sandbox.word("type") {
                "read-only" => Sandbox::ReadOnly,
                "workspace-write" => Sandbox::Workspace,
                _ => Sandbox::None,
            };
            self.writable = sandbox.get("writable_roots").unwrap_or_default();
            self.writable.extend((!sandbox.is_true("exclude_slash_tmp")).then(|| "/tmp".into()));
            self.writable.extend((!sandbox.is_true("exclude_tmpdir_env_var")).then(std::env::temp_dir));
        }
    }

    pub(super) fn read_world_state(&mut self, state: &Object) {
        if let Some(allowed) = state.object("permissions").get("approved_command_prefixes") {
            self.allowed = allowed;
        }
    }

    pub(super) fn request(&self, call: &Mark, tool: &str, input: &str, at: Timestamp) -> Option<Request> {
        if self.asks == Asks::Never {
            return None;
        }
        let steps: Vec<Leave> = script::steps(tool, input).iter().map(|step| self.leave_for(step)).collect();
        let needs_leave = steps.iter().any(|&leave| leave != Leave::None);
        needs_leave.then(|| Request { call: call.clone(), steps, since: at, process: Process::Unknown })
    }

    fn leave_for(&self, step: &Step) -> Leave {
        let asks_always = self.asks == Asks::Always;
        match step {
            Step::Command { text, leaves_sandbox }
                if (*leaves_sandbox || asks_always) && !self.allows(text) =>
            {
                Leave::ToRun
            }
            Step::Patch { files } if asks_always || !files.iter().all(|file| self.may_write(file)) => {
                Leave::ToWrite
            }
            _ => Leave::None,
        }
    }

    /// Only plain commands are matched. Any other that a rule allows shows that by starting.
    fn allows(&self, command: &str) -> bool {
        let begins_with = |prefix: &Vec<String>| command.split_whitespace().take(prefix.len()).eq(prefix);
        !command.contains(|c| ";&|<>$`(*?\n".contains(c)) && self.allowed.iter().any(begins_with)
    }

    fn may_write(&self, file: &str) -> bool {
        let mut path = PathBuf::new();
        for part in self.cwd.join(file).components() {
            if part == Component::ParentDir {
                path.pop();
            } else {
                path.push(part);
            }
        }
        let is_open = |inside: &Path| !PROTECTED.iter().any(|folder| inside.starts_with(folder));
        match self.sandbox {
            Sandbox::ReadOnly => false,
            Sandbox::Workspace => {
                self.writable.iter().chain([&self.cwd]).any(|root| path.strip_prefix(root).is_ok_and(is_open))
            }
            Sandbox::None => true,
        }
    }
}

impl Request {
    pub(super) fn since(&self) -> Timestamp {
        self.since
    }

    pub(super) fn finish_step(&mut self, at: Timestamp) {
        self.steps.drain(..self.steps.len().min(1));
        (self.since, self.process) = (at, Process::Unknown);
    }

    /// Only the process table can tell whether it is still waiting.
    pub(super) fn awaits_process(&self) -> bool {
        self.steps.first() == Some(&Leave::ToRun) && self.process != Process::Started
    }

    pub(super) fn ask(&self) -> Option<Ask> {
        let is_waiting = match self.steps.first()? {
            Leave::None => false,
            Leave::ToRun => self.process == Process::NotStarted,
            Leave::ToWrite => true,
        };
        let mark = Mark::new(format!("{}-{}", self.call, self.steps.len()));
        is_waiting.then_some(Ask { mark, reason: Reason::Permission, since: self.since, excerpt: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needs(settings: &str, tool: &str, input: &str) -> Vec<Leave> {
        let mut policy = Policy { allowed: vec![vec!["git".into(), "pull".into()]], ..Policy::default() };
        let settings =
            format!(r#"{{{settings} "cwd":"/src/shop","sandbox_policy":{{"type":"workspace-write"}}}}"#);
        policy.read_settings(&Object::parse(&settings).unwrap());
        policy
            .request(&Mark::new("call"), tool, input, Timestamp::UNIX_EPOCH)
            .map_or(Vec::new(), |request| request.steps)
    }

    #[test]
    fn which_calls_need_leave() {
        use Leave::*;
        let escalated = r#"{"cmd":"make","sandbox_permissions":"require_escalated"}"#;
        let cases: &[(&str, &str, &str, &[Leave])] = &[
            ("", "exec_command", escalated, &[ToRun]),
            (r#""approval_policy":"never","#, "exec_command", escalated, &[]),
            (r#""approvals_reviewer":"auto_review","#, "exec_command", escalated, &[]),
            (r#""approval_policy":"untrusted","#, "exec_command", r#"{"cmd":"make"}"#, &[ToRun]),
            ("", "exec_command", r#"{"cmd":"rg 'sandbox_permissions:\"require_escalated\"'"}"#, &[]),
            ("", "exec", "// sandbox_permissions:'require_escalated'\ntools.exec_command({cmd:'ls'})", &[]),
            (
                "",
                "exec",
                "tools.exec_command({cmd:'git pull -r', sandbox_permissions: 'require_escalated'})",
                &[],
            ),
            (
                "",
                "exec",
                "tools.exec_command({cmd:'git pull; rm x', sandbox_permissions:'require_escalated'})",
                &[ToRun],
            ),
            (
                "",
                "exec",
                "const a = {sandbox_permissions: `require_escalated`}; tools.exec_command(a)",
                &[ToRun],
            ),
            (
                "",
                "exec",
                &format!("tools.exec_command({{cmd:'ls'}}); tools.exec_command({escalated})"),
                &[None, ToRun],
            ),
            ("", "exec", r#"tools.apply_patch("*** Begin Patch\n*** Add File: ../x\n+1")"#, &[ToWrite]),
            ("", "exec", r#"tools.apply_patch("*** Begin Patch\n*** Add File: x\n+*** Add File: /x")"#, &[]),
            ("", "apply_patch", "*** Begin Patch\n*** Update File: /src/shop/.git/config\n", &[ToWrite]),
            ("", "apply_patch", "*** Begin Patch\n*** Update File: /src/shop/a/../b.rs\n", &[]),
        ];
        for (settings, tool, input, expected) in cases {
            assert_eq!(needs(settings, tool, input), *expected, "{settings} {input}");
        }
    }
}
