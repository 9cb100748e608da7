//! Text of the kind and the length that real records hold.

use std::f64::consts::TAU;

use serde_json::{Value, json};

use super::KB;
use crate::agents::Action;

const WORDS: [&str; 24] = [
    "account", "batch", "buffer", "cache", "client", "config", "cursor", "deploy", "event", "export",
    "handler", "index", "invoice", "ledger", "merge", "order", "parser", "queue", "render", "report",
    "router", "schema", "search", "worker",
];

#[derive(Clone, Copy)]
pub struct Prose {
    longest: usize,
    /// The median length of a turn's last answer.
    answer: usize,
}

impl Prose {
    pub const FULL: Prose = Prose { longest: 200 * KB, answer: 400 };
    pub const WORDY: Prose = Prose { answer: 50 * KB, ..Prose::FULL };
    pub const SMALL: Prose = Prose { longest: 80, ..Prose::FULL };

    pub fn for_action(self, action: Action) -> String {
        match action {
            Action::Prompts => format!("Please look at: {}", self.text(log_normal(140, 0.8))),
            Action::Thinks => self.text(log_normal(300, 0.8)),
            Action::Calls => format!("rg -n {} src", word()),
            Action::Returns => self.text(log_normal(1500, 1.3)),
            _ => String::new(),
        }
    }

    /// The make-believe agents write only what decides a state. This adds the bulk that real ones write too.
    pub fn fatten(self, record: &mut Value) {
        let kind = |pointer| record.pointer(pointer).and_then(Value::as_str);
        let kind = kind("/message/content/0/type").or(kind("/payload/type")).or(kind("/type"));
        let answer = || json!(self.text(log_normal(self.answer, 0.8)).replace('?', "") + "\nDone.");
        match kind.unwrap_or_default() {
            "session_meta" => record["payload"]["base_instructions"] = json!({"text": self.text(19 * KB)}),
            "turn_context" => record["payload"]["model"] = "gpt-6.3-astra".into(),
            "reasoning" => record["payload"]["encrypted_content"] = self.token(1200).into(),
            "task_complete" => record["payload"]["last_agent_message"] = answer(),
            "thinking" => record["message"]["content"][0]["signature"] = self.token(600).into(),
            "text" => record["message"]["content"][0]["text"] = answer(),
            "tool_result" => {
                let output = &record["message"]["content"][0]["content"];
                record["toolUseResult"] = json!({"stdout": output, "stderr": "", "interrupted": false});
            }
            _ => {}
        }
        if record["type"] == "assistant" {
            record["requestId"] = format!("req_011{}", self.token(21)).into();
            let message = &mut record["message"];
            message["id"] = format!("msg_01{}", self.token(22)).into();
            message["model"] = "claude-opus-5-6".into();
            message["role"] = "assistant".into();
            message["usage"]["cache_creation_input_tokens"] = fastrand::u32(50..3000).into();
            message["usage"]["output_tokens"] = fastrand::u32(20..900).into();
        }
    }

    /// Like source code, with quotes, escapes and more than ASCII.
    fn text(self, length: usize) -> String {
        let mut text = String::new();
        while text.len() < length.clamp(1, self.longest) {
            let [a, b, c, d] = [word(), word(), word(), word()];
            text += &match fastrand::u8(..23) {
                0..9 => format!("    let {a} = {b}.{c}(&{d})?;\n"),
                9..12 => format!("\tlog.info(\"{a} {b} failed: \\\"%s\\\"\", {c}.{d})\n"),
                12..16 => format!("The {a} now checks the {b} before the {c} — see `{d}`.\n"),
                16..20 => format!("test {a}::{b}_{c}_{d} ... ok ✓\n"),
                20..22 => format!("{{\"type\": \"{a}\", \"{b}\": [\"{c}\", \"{d}\"]}}\n"),
                _ => format!("// 更新 {a} {b} → {c} {d}\n"),
            };
        }
        text
    }

    fn token(self, length: usize) -> String {
        (0..length.min(self.longest)).map(|_| fastrand::alphanumeric()).collect()
    }
}

/// What Claude Code writes after each turn. A reader that looks for a title finds it here.
pub fn notes_after_turn(session: &Value) -> [Value; 4] {
    [
        json!({"type": "last-prompt", "lastPrompt": "Please look at the tests", "sessionId": session}),
        json!({"type": "ai-title", "aiTitle": "Fix the failing tests", "sessionId": session}),
        json!({"type": "mode", "mode": "normal", "sessionId": session}),
        json!({"type": "permission-mode", "permissionMode": "default", "sessionId": session}),
    ]
}

/// The name of the nth project.
pub fn project(index: usize) -> String {
    format!("{}-{index}", WORDS[index % WORDS.len()])
}

pub fn log_normal(median: usize, sigma: f64) -> usize {
    let normal = (-2.0 * (1.0 - fastrand::f64()).ln()).sqrt() * (TAU * fastrand::f64()).cos();
    (median as f64 * (sigma * normal).exp()) as usize
}

fn word() -> &'static str {
    WORDS[fastrand::usize(..WORDS.len())]
}
