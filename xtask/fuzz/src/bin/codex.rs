//! Any bytes as Codex's rollouts and its index of titles.

#![no_main]

/// `seed.sh` relies on this order and this id.
const FILES: &[&str] = &[
    "sessions/2027/01/02/rollout-01a00000-0000-7000-8000-000000000000.jsonl",
    "thread-writer-locks/01a00000-0000-7000-8000-000000000000.lock",
    "archived_sessions/rollout-01a00000-0000-7000-8000-000000000001.jsonl",
    "session_index.jsonl",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    yourturn_fuzz::write_and_parse("codex", FILES, input);
});
