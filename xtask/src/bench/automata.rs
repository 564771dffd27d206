//! The other commands on one HOA file, beside Spot. They get the inputs of complementation.

use super::complement::{JOB, answer};
use super::{Answer, Job, Tool};

pub(super) const DETERMINIZE: Job = Job {
    name: "determinize",
    omega: Tool { name: "omega", commands: &["omega buchi determinize {0}"], answer },
    peers: &[Tool {
        name: "autfilt",
        commands: &["autfilt --deterministic --parity --complete {0}"],
        answer,
    }],
    ..JOB
};

pub(super) const REDUCE: Job = Job {
    name: "reduce",
    omega: Tool { name: "omega", commands: &["omega buchi reduce {0}"], answer },
    peers: &[Tool {
        name: "autfilt",
        commands: &["autfilt --small --generic --medium {0}"],
        answer,
    }],
    ..JOB
};

pub(super) const EMPTY: Job = Job {
    name: "empty",
    omega: Tool { name: "omega", commands: &["omega buchi empty {0}"], answer: Answer::of_status },
    peers: &[Tool {
        name: "autfilt",
        commands: &["autfilt --count --invert-match --is-empty {0}"],
        answer: |status, _| Answer::either(status == 1, status == 0),
    }],
    ..JOB
};
