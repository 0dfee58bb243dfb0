//! What a row is to reach. Cards and hosts vary, so nearly every target is a ratio within one run.

use serde::{Deserialize, Serialize};

/// Starts a line of a summary that judges a whole table. The manual leaves such lines out.
pub const MUST: &str = "Must: ";

#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub measure: Measure,
    pub must: Option<f64>,
    pub goal: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Our bandwidth over the device copy's. More is better.
    OfCopy,
    /// Our speed over that of a peer. More is better.
    SpeedOf(String),
    /// Our speed over that of the fastest peer. More is better.
    SpeedOfBest,
    /// Our time over that of a peer. Less is better.
    TimeOf(String),
    /// Our time. Less is better.
    Micros,
}

impl Target {
    pub fn of_copy() -> Self {
        Measure::OfCopy.into()
    }

    pub fn speed_of(peer: &str) -> Self {
        Measure::SpeedOf(peer.into()).into()
    }

    pub fn time_of(peer: &str) -> Self {
        Measure::TimeOf(peer.into()).into()
    }

    pub fn must(self, bound: f64) -> Self {
        Self { must: Some(bound), ..self }
    }

    pub fn goal(self, bound: f64) -> Self {
        Self { goal: Some(bound), ..self }
    }

    /// A value or a bound, in this target's unit.
    pub fn show(&self, value: f64) -> String {
        match self.measure {
            Measure::OfCopy => format!("{:.1}%", value * 100.0).replace(".0%", "%"),
            Measure::Micros => format!("{value:.0}"),
            _ => format!("{value:.2}"),
        }
    }

    pub fn unit(&self) -> String {
        match &self.measure {
            Measure::OfCopy => "of copy".into(),
            Measure::SpeedOf(peer) => format!("× speed of {peer}"),
            Measure::SpeedOfBest => "× speed of best peer".into(),
            Measure::TimeOf(peer) => format!("× time of {peer}"),
            Measure::Micros => "µs".into(),
        }
    }
}

impl From<Measure> for Target {
    fn from(measure: Measure) -> Self {
        Self { measure, must: None, goal: None }
    }
}
