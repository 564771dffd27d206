//! `--format dot|svg`.

use clap::ValueEnum;
use omega_core::Budget;
use omega_core::draw::Drawing;

use super::{Failure, Report, note};

/// The formats of a drawing.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Picture {
    Dot,
    Svg,
}

impl Picture {
    /// The text of `drawing` in this format.
    pub fn render(self, drawing: &Drawing, budget: &Budget) -> Result<String, Failure> {
        budget.enter("drawing");
        if self == Self::Svg {
            return drawing.to_svg().map_err(|refusal| Failure::Usage(refusal.to_string()));
        }
        let mut dot = Vec::new();
        drawing.write_dot(&mut dot)?;
        Ok(String::from_utf8(dot).expect("DOT is written as text"))
    }
}

impl Report {
    /// Adds the picture of a verdict's evidence. One that is too large for SVG becomes an excerpt,
    /// since a refusal would lose the verdict.
    pub fn picture(
        self,
        picture: Picture,
        drawing: &Drawing,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let text = match picture.render(drawing, budget) {
            Err(Failure::Usage(too_large)) => {
                note(format_args!("warning: the picture is an excerpt: {too_large}"));
                picture.render(&drawing.excerpt(), budget)
            }
            whole => whole,
        };
        Ok(self.artifact(text?))
    }
}
