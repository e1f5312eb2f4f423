//! Means and their confidence intervals.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;

/// A metric over the seeds of one combination.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub count: usize,
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    /// The sample's standard deviation; none for a single value.
    pub deviation: Option<f64>,
    /// Half the width of the mean's 95% confidence interval; none for a single value.
    pub margin: Option<f64>,
}

impl Estimate {
    pub(super) fn of(values: &[f64]) -> Option<Estimate> {
        let (first, count) = (*values.first()?, values.len());
        // Measured from the first value, so that equal values have exactly that mean.
        let mean = first + values.iter().map(|value| value - first).sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (count > 1).then(|| (squares / (count - 1) as f64).sqrt());
        Some(Estimate {
            count,
            mean,
            min: values.iter().copied().fold(first, f64::min),
            max: values.iter().copied().fold(first, f64::max),
            deviation,
            margin: deviation.map(|it| critical_t(count - 1) * it / (count as f64).sqrt()),
        })
    }
}

/// An [`Estimate`] in the making, by Welford's method.
#[derive(Clone, Copy, Default)]
pub(super) struct Running {
    count: usize,
    mean: f64,
    squares: f64,
    min: f64,
    max: f64,
}

/// Those of Student's distribution that have been worked out, by degrees of freedom.
#[derive(Default)]
pub(super) struct CriticalValues(BTreeMap<usize, f64>);

impl Running {
    pub(super) fn add(&mut self, value: Option<f64>) {
        let Some(value) = value else { return };
        if self.count == 0 {
            (self.min, self.max) = (value, value);
        }
        let deviation = value - self.mean;
        self.count += 1;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    pub(super) fn estimate(&self, CriticalValues(known): &mut CriticalValues) -> Option<Estimate> {
        let Running { count, mean, squares, min, max } = *self;
        let freedom = count.checked_sub(1)?;
        let deviation = (freedom > 0).then(|| (squares / freedom as f64).sqrt());
        let margin = deviation.map(|deviation| {
            *known.entry(freedom).or_insert_with(|| critical_t(freedom)) * deviation
                / (count as f64).sqrt()
        });
        Some(Estimate { count, mean, min, max, deviation, margin })
    }
}

/// The bound within which 95% of Student's distribution lies, by bisection.
fn critical_t(freedom: usize) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..52 {
        let middle = f64::midpoint(low, high);
        *(if share_within(middle, freedom) < 0.95 { &mut low } else { &mut high }) = middle;
    }
    (freedom as f64).sqrt() * libm::tan(low)
}

/// The probability that |t| is below `sqrt(freedom) * tan(angle)`: a finite series in the cosine.
fn share_within(angle: f64, freedom: usize) -> f64 {
    let (sine, cosine) = libm::sincos(angle);
    let odd = freedom % 2 == 1;
    let (mut term, mut sum) = (if odd { cosine } else { 1.0 }, 0.0);
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    if odd { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }
}

#[cfg(test)]
mod tests {
    #[test]
    fn critical_values_match_the_printed_tables() {
        for (freedom, value) in [(1, 12.706), (2, 4.303), (9, 2.262), (29, 2.045), (120, 1.980)] {
            assert!((super::critical_t(freedom) - value).abs() < 5e-4, "{freedom}");
        }
    }
}
