//! Why a command has no result, and how that is said.

use std::io;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use bytesize::ByteSize;
use omega_core::{Diagnostic, ReadError, Source, Stop};
use serde_json::json;

use super::Report;

/// Why a command has no result.
#[derive(Debug)]
pub enum Failure {
    /// A fault in a text, with its line and its span there if they are at hand.
    Input(Box<Diagnostic>, Option<(String, Range<usize>)>),
    /// A request that cannot be met, or a file that cannot be opened.
    Usage(String),
    /// The result could not be written.
    Output(io::Error),
    /// A limit was reached.
    Stop(Stop),
    /// The system refused an allocation.
    OutOfMemory,
}

/// A longer line is not shown.
const MAX_LINE: usize = 1 << 16;

impl Failure {
    /// The failure of a reader of `source`, which shows the line at fault.
    pub fn reading(source: &Source, error: ReadError) -> Self {
        let ReadError::Input(diagnostic) = error else { return error.into() };
        let (text, span) = (source.text(), &diagnostic.span);
        let excerpt = text.split_at_checked(span.start).and_then(|(before, after)| {
            let before = before.rsplit(['\n', '\r']).next()?;
            let after = after.split(['\n', '\r']).next()?;
            let span = before.len()..before.len() + after.floor_char_boundary(span.len());
            (before.len() + after.len() <= MAX_LINE).then(|| ([before, after].concat(), span))
        });
        Self::Input(diagnostic, excerpt.filter(|(line, _)| !line.is_empty()))
    }

    pub(super) fn is_unknown(&self) -> bool {
        matches!(self, Self::Stop(_) | Self::OutOfMemory)
    }

    pub(super) fn status(&self) -> i32 {
        if self.is_unknown() { 3 } else { 2 }
    }

    /// What went wrong, in one line. A limit is named by its option.
    pub fn cause(&self) -> String {
        match self {
            Self::Input(diagnostic, _) => diagnostic.cause.clone(),
            Self::Usage(cause) => cause.clone(),
            Self::Output(error) => format!("cannot write the result: {error}"),
            Self::Stop(Stop::Timeout) => "the time ran out (--timeout)".to_owned(),
            Self::Stop(Stop::Cancelled) => "interrupted".to_owned(),
            Self::Stop(stop @ Stop::States(_)) => format!("{stop} (--max-states)"),
            Self::Stop(Stop::Memory(limit)) => {
                format!("more than {} of memory is needed (--max-memory)", ByteSize(*limit))
            }
            Self::Stop(stop) => stop.to_string(),
            Self::OutOfMemory => "the system has no more memory for this process".to_owned(),
        }
    }

    /// The text for standard error, with colours.
    pub(super) fn message(&self) -> String {
        let level =
            if self.is_unknown() { Level::WARNING.with_name("stopped") } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(self.cause()));
        if let Self::Input(diagnostic, excerpt) = self {
            let Diagnostic { file, position, .. } = &**diagnostic;
            group = match excerpt {
                Some((line, span)) => group.element(
                    Snippet::source(line)
                        .path(file)
                        .line_start(position.line)
                        .annotation(AnnotationKind::Primary.span(span.clone())),
                ),
                None => group
                    .element(Origin::path(file).line(position.line).char_column(position.column)),
            };
        }
        Renderer::styled().render(&[group])
    }

    pub(super) fn report(&self) -> Report {
        let mut error = json!({ "message": self.cause() });
        match self {
            Self::Stop(_) | Self::OutOfMemory => return Report::unknown(self.cause()),
            Self::Input(diagnostic, _) => {
                error["file"] = diagnostic.file.as_str().into();
                error["line"] = diagnostic.position.line.into();
                error["column"] = diagnostic.position.column.into();
            }
            Self::Usage(_) | Self::Output(_) => {}
        }
        Report::no_verdict().key("error", error)
    }
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Where the source is at hand, [`Failure::reading`] says more.
impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Input(diagnostic) => Self::Input(diagnostic, None),
            ReadError::Stop(stop) => Self::Stop(stop),
        }
    }
}
