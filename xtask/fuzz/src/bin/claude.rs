//! Any bytes as Claude Code's transcripts and registry, and as Claude Desktop's store.

#![no_main]

/// `seed.sh` relies on this order and this id.
const FILES: &[&str] = &[
    "projects/shop/01a00000-0000-7000-8000-000000000000.jsonl",
    "sessions/15.json",
    "projects/shop/01a00000-0000-7000-8000-000000000000/subagents/agent-a.jsonl",
    "Claude/claude-code-sessions/account/organisation/local_a.json",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    yourturn_fuzz::write_and_parse("claude", FILES, input);
});
