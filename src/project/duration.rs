//! Parsing human-readable durations on the run's clock.

/// A duration such as `90s` or `10min`, in microseconds.
pub(crate) fn parse_duration(text: &str) -> Result<u64, String> {
    let (amount, unit) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let scale = match unit {
        "us" | "µs" => 1.0,
        "ms" => 1e3,
        "s" | "sec" => 1e6,
        "m" | "min" => 60e6,
        "h" => 3600e6,
        "d" => 86_400e6,
        _ if text == "0" => 0.0,
        _ => {
            return Err("give a number and a unit (us, ms, s, min, h or d), such as 90s".to_owned());
        }
    };
    match amount.trim().parse::<f64>() {
        Ok(amount) if amount >= 0.0 => Ok((amount * scale).round() as u64),
        _ => Err(format!("`{amount}` is not a number from 0 up")),
    }
}

/// A duration on the run's clock. One that is too long for it never ends.
pub(crate) fn microseconds(duration: std::time::Duration) -> u64 {
    u64::try_from(duration.as_micros()).unwrap_or(u64::MAX)
}

/// Reads a duration as `--until` does, such as `90s` or `10min`.
pub fn duration(text: &str) -> Result<std::time::Duration, crate::diagnostic::Diagnostic> {
    parse_duration(text).map(std::time::Duration::from_micros).map_err(|cause| {
        crate::diagnostic::Diagnostic::error(format!("`{text}` is not a duration: {cause}"))
    })
}
