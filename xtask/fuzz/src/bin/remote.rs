//! Any bytes as another machine's event stream. A line that is no snapshot stands for a lost link.

#![no_main]

use std::time::Duration;

use aggregator::{Host, Relay};
use yourturn::pipeline::protocol::news_in;
use yourturn_fuzz::Downstream;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let host = Host::new("box");
    let mut downstream = Downstream::new(std::slice::from_ref(&host));
    for line in input.split(|&byte| byte == b'\n').take(64) {
        let relay = match news_in(line).snapshot {
            Some(snapshot) => Relay::Heard { snapshot: snapshot.into(), skew: None },
            None => Relay::Lost(String::new()),
        };
        downstream.board.relay(&host, &relay, downstream.now);
        downstream.wait(Duration::from_secs(1));
    }
    downstream.finish();
});
