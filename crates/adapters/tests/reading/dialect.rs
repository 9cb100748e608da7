//! The same few records in each provider's words. `TEXT` stands for a message and `MARK` for an id.

use yourturn_adapters::Provider;

pub const SESSION: &str = "01a00000-0000-7000-8000-000000000000";

pub struct Dialect {
    pub name: &'static str,
    /// Relative to the root.
    pub transcript: &'static str,
    /// The other files that it needs, with their text.
    pub companions: &'static [(&'static str, &'static str)],
    pub head: &'static str,
    pub prompt: &'static str,
    pub call: &'static str,
    pub output: &'static str,
    pub question: &'static str,
    /// It ends the turn, and its first record holds the last message.
    pub completion: &'static str,
    pub failure: &'static str,
    pub interruption: &'static str,
    /// Claude's gives a title, without which a reader would go on towards the start.
    pub bookkeeping: &'static str,
    /// A record of a known type whose fields all have the wrong one.
    pub mistyped: &'static str,
}

pub const ALL: [&Dialect; 5] = [&CLAUDE, &CODEX, &COPILOT, &GEMINI, &PI];

pub const CLAUDE: Dialect = Dialect {
    name: "claude",
    transcript: "projects/shop/01a00000-0000-7000-8000-000000000000.jsonl",
    companions: &[],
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
    companions: &[],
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

pub const COPILOT: Dialect = Dialect {
    name: "copilot",
    transcript: "session-state/01a00000-0000-7000-8000-000000000000/events.jsonl",
    companions: &[],
    head: r#"{"type":"session.start","data":{"context":{"cwd":"/shop"}}}"#,
    prompt: r#"{"type":"user.message","data":{"content":"TEXT"},"id":"MARK"}"#,
    call: r#"{"type":"tool.execution_start","data":{"toolCallId":"MARK","toolName":"bash","arguments":{"command":"TEXT"}}}"#,
    output: r#"{"type":"tool.execution_complete","data":{"toolCallId":"MARK","result":{"content":"TEXT"}}}"#,
    question: r#"{"type":"tool.execution_start","data":{"toolCallId":"MARK","toolName":"ask_user","arguments":{"message":"TEXT"}}}"#,
    completion: concat!(
        r#"{"data":{"content":"TEXT","toolRequests":[]},"type":"assistant.message"}"#,
        "\n",
        r#"{"type":"assistant.turn_end","data":{},"id":"MARK"}"#
    ),
    failure: r#"{"type":"session.error","data":{"errorType":"query","message":"TEXT"},"id":"MARK"}"#,
    interruption: r#"{"type":"abort","data":{"reason":"user_abort"}}"#,
    bookkeeping: r#"{"type":"system.message","data":{"content":"TEXT"}}"#,
    mistyped: r#"{"type":"session.usage_record","data":{"usage":{"inputTokens":"many"}},"id":[],"agentId":7,"timestamp":true}"#,
};

/// Its answer is believed only once it is a moment old, so that has a stamp.
pub const GEMINI: Dialect = Dialect {
    name: "gemini",
    transcript: "tmp/shop/chats/session-2027-01-02T08-59-01a00000.jsonl",
    companions: &[("tmp/shop/.project_root", "/shop"), ("tmp/worktree/.project_root", "/shop")],
    head: r#"{"sessionId":"01a00000-0000-7000-8000-000000000000","startTime":"2027-01-02T08:59:51Z","kind":"main"}"#,
    prompt: concat!(
        r#"{"id":"MARK","timestamp":"2027-01-02T08:59:51Z","type":"user","content":[{"text":"TEXT"}]}"#,
        "\n",
        r#"{"$set":{"lastUpdated":"2027-01-02T08:59:51Z"}}"#
    ),
    call: r#"{"id":"calling-MARK","type":"gemini","content":"","toolCalls":[{"id":"MARK","name":"run_shell_command","args":{"command":"TEXT"},"status":"scheduled"}]}"#,
    output: r#"{"id":"calling-MARK","type":"gemini","content":"","toolCalls":[{"id":"MARK","status":"success","result":"TEXT"}]}"#,
    question: r#"{"id":"calling-MARK","type":"gemini","content":"","toolCalls":[{"id":"MARK","name":"ask_user","args":{"questions":[{"question":"TEXT"}]},"status":"scheduled"}]}"#,
    completion: r#"{"content":"TEXT","id":"MARK","timestamp":"2027-01-02T08:59:51Z","type":"gemini"}"#,
    failure: r#"{"id":"MARK","type":"error","content":"[API Error: TEXT]"}"#,
    interruption: r#"{"id":"MARK","type":"info","content":"Request cancelled."}"#,
    bookkeeping: r#"{"$patch":{"updates":["TEXT"]}}"#,
    mistyped: r#"{"id":7,"type":"gemini","content":7,"tokens":[],"toolCalls":"many","timestamp":true}"#,
};

pub const PI: Dialect = Dialect {
    name: "pi",
    transcript: "sessions/shop/2027-01-02T08-59-00-000Z_01a00000-0000-7000-8000-000000000000.jsonl",
    companions: &[],
    head: concat!(
        r#"{"type":"session","cwd":"/shop","timestamp":"2027-01-02T08:59:00Z"}"#,
        "\n",
        r#"{"type":"message","message":{"role":"system"}}"#
    ),
    prompt: r#"{"type":"message","id":"MARK","message":{"role":"user","content":[{"type":"text","text":"TEXT"}]}}"#,
    call: r#"{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"MARK","name":"bash","arguments":{"command":"TEXT"}}],"stopReason":"toolUse"}}"#,
    output: r#"{"type":"message","message":{"role":"toolResult","toolCallId":"MARK","content":[{"type":"text","text":"TEXT"}]}}"#,
    question: r#"{"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"MARK","name":"question","arguments":{"question":"TEXT"}}],"stopReason":"toolUse"}}"#,
    completion: r#"{"message":{"role":"assistant","content":[{"type":"text","text":"TEXT"}],"stopReason":"stop"},"type":"message","id":"MARK"}"#,
    failure: r#"{"type":"message","id":"MARK","message":{"role":"assistant","stopReason":"error","errorMessage":"TEXT"}}"#,
    interruption: r#"{"type":"message","message":{"role":"assistant","stopReason":"aborted"}}"#,
    bookkeeping: r#"{"type":"custom","data":"TEXT"}"#,
    mistyped: r#"{"type":"message","message":{"role":"assistant","content":7,"usage":[],"stopReason":{}},"id":null,"timestamp":true}"#,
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
