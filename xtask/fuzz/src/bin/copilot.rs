//! Any bytes as Copilot's log, its list of open sessions, a lock and a session's name.

#![no_main]

/// `seed.sh` relies on this order and this id.
const FILES: &[&str] = &[
    "session-state/01a00000-0000-7000-8000-000000000000/events.jsonl",
    "open-sessions-state.json",
    "session-state/01a00000-0000-7000-8000-000000000000/inuse.15.lock",
    "session-state/01a00000-0000-7000-8000-000000000000/workspace.yaml",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    yourturn_fuzz::write_and_parse("copilot", FILES, input);
});
