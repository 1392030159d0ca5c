//! The results, as a Markdown table.

use std::fmt;

/// What a figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// One line of the table.
pub struct Row {
    work: String,
    /// The figure, or what is missing for it to be measured.
    figure: Result<f64, &'static str>,
    unit: &'static str,
    target: Target,
    /// The measurements behind the figure.
    detail: String,
}

impl Row {
    /// A figure. Its `unit` brings its own space, if it takes one.
    pub fn new(work: impl Into<String>, figure: f64, unit: &'static str, target: Target) -> Self {
        Self { work: work.into(), figure: Ok(figure), unit, target, detail: String::new() }
    }

    /// A figure that cannot be measured without what it `needs`.
    pub fn missing(work: &str, needs: &'static str, unit: &'static str, target: Target) -> Self {
        Self { figure: Err(needs), ..Self::new(work, 0.0, unit, target) }
    }

    /// This row with the measurements behind it.
    pub fn from(self, detail: String) -> Self {
        Self { detail, ..self }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, unit, detail, .. } = self;
        let (sign, bound) = match self.target {
            Target::AtLeast(bound) => ('≥', bound),
            Target::AtMost(bound) => ('≤', bound),
        };
        let figure = match (self.figure, self.target) {
            (Err(needs), _) => format!("needs {needs}"),
            (Ok(figure), Target::AtLeast(least)) if figure >= least => rounded(figure) + unit,
            (Ok(figure), Target::AtMost(most)) if figure <= most => rounded(figure) + unit,
            (Ok(figure), _) => format!("{}{unit}, **missed**", rounded(figure)),
        };
        write!(f, "{work} | {figure} | {sign} {bound}{unit} | {detail}")
    }
}

/// A figure to three digits.
pub fn rounded(figure: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|&&limit| figure < limit).count();
    format!("{figure:.decimals$}")
}

/// The hardware, and the head of the table.
pub fn heading() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!(
        "Measured on {cores} cores of {}, under {}.\n\n\
         | Name | Work | Figure | Target | From |\n| --- | --- | --- | --- | --- |",
        model.map_or(std::env::consts::ARCH, |(_, name)| name),
        std::env::consts::OS,
    )
}
