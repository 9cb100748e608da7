//! Any bytes as Gemini's chats, its log of inputs and a project's folder.

#![no_main]

/// `seed.sh` relies on this order and this id.
const FILES: &[&str] = &[
    "tmp/shop/chats/session-2027-01a00000.jsonl",
    "tmp/shop/logs.json",
    "tmp/shop/chats/01a00000-0000-7000-8000-000000000000/helper.jsonl",
    "tmp/shop/.project_root",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    yourturn_fuzz::write_and_parse("gemini", FILES, input);
});
