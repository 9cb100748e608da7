//! The same few records in each provider's words. `TEXT` stands for a message and `MARK` for an id.

use yourturn_adapters::Provider;

pub const SESSION: &str = "01a00000-0000-7000-8000-000000000000";

pub struct Dialect {
    pub name: &'static str,
    /// Relative to the root.
    pub transcript: &'static str,
    pub head: &'static str,
    pub prompt: &'static str,
    pub call: &'static str,
    pub output: &'static str,
    pub question: &'static str,
    /// It ends the turn in a single record, which holds the last message.
    pub completion: &'static str,
    pub failure: &'static str,
    pub interruption: &'static str,
    /// Claude's gives a title, without which a reader would go on towards the start.
    pub bookkeeping: &'static str,
    /// A record of a known type whose fields all have the wrong one.
    pub mistyped: &'static str,
}

pub const BOTH: [&Dialect; 2] = [&CLAUDE, &CODEX];

pub const CLAUDE: Dialect = Dialect {
    name: "claude",
    transcript: "projects/shop/01a00000-0000-7000-8000-000000000000.jsonl",
    head: r#"{"type":"permission-mode"}"#,
    prompt: r#"{"type":"user","message":{"content":"TEXT"},"cwd":"/shop","uuid":"MARK"}"#,
    call: r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"MARK","name":"Bash","input":{"command":"TEXT"}}]}}"#,
    output: r#"{"type":"user","message":{"content":[{"tool_use_id":"MARK","type":"tool_result","content":"TEXT"}]}}"#,
    question: r#"{"type":"assistant","message":{"content":[{"type":"tool_use","id":"MARK","name":"AskUserQuestion","input":{"question":"TEXT"}}]}}"#,
    completion: r#"{"message":{"content":[{"type":"text","text":"TEXT"}],"stop_reason":"end_turn"},"type":"assistant","uuid":"MARK"}"#,
    failure: r#"{"type":"assistant","message":{"content":[{"type":"text","text":"TEXT"}]},"isApiErrorMessage":true,"uuid":"MARK"}"#,
    interruption: r#"{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}}"#,
    bookkeeping: r#"{"type":"ai-title","aiTitle":"Login","padding":"TEXT"}"#,
    mistyped: r#"{"type":"assistant","message":{"content":7,"usage":[],"stop_reason":"tool_use"},"cwd":{},"uuid":null,"timestamp":true}"#,
};

pub const CODEX: Dialect = Dialect {
    name: "codex",
    transcript: "sessions/2027/01/02/rollout-01a00000-0000-7000-8000-000000000000.jsonl",
    head: r#"{"type":"session_meta","payload":{"cwd":"/shop","cli_version":"0.177.4"}}"#,
    prompt: concat!(
        r#"{"type":"event_msg","payload":{"type":"task_started","turn_id":"MARK"}}"#,
        "\n",
        r#"{"type":"event_msg","payload":{"type":"user_message","message":"TEXT"}}"#
    ),
    call: r#"{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"TEXT","call_id":"MARK"}}"#,
    output: r#"{"type":"response_item","payload":{"type":"function_call_output","output":"TEXT","call_id":"MARK"}}"#,
    question: r#"{"type":"response_item","payload":{"type":"function_call","name":"request_user_input","arguments":"TEXT","call_id":"MARK"}}"#,
    completion: r#"{"payload":{"last_agent_message":"TEXT","type":"task_complete","turn_id":"MARK"},"type":"event_msg"}"#,
    failure: r#"{"type":"event_msg","payload":{"type":"task_complete","error":{"message":"TEXT"},"turn_id":"MARK"}}"#,
    interruption: r#"{"type":"event_msg","payload":{"type":"turn_aborted"}}"#,
    bookkeeping: r#"{"type":"retained_context","payload":{"text":"TEXT"}}"#,
    mistyped: r#"{"type":"event_msg","payload":{"type":"token_count","info":"many","rate_limits":[1]},"timestamp":7}"#,
};

impl Dialect {
    pub fn provider(&self) -> Provider {
        self.name.parse().unwrap()
    }

    /// A transcript that ends in the middle of its first turn.
    pub fn opening(&self) -> Vec<u8> {
        [line(self.head, "", ""), line(self.prompt, "first", "Fix the login")].concat()
    }
}

/// Fills in a record. `text` goes between the quotes as it is, so it can hold what JSON forbids.
pub fn line(record: &str, mark: &str, text: impl AsRef<[u8]>) -> Vec<u8> {
    let record = record.replace("MARK", mark) + "\n";
    record.split("TEXT").map(str::as_bytes).collect::<Vec<_>>().join(text.as_ref())
}
