//! CTL formulas, components, Aldebaran files and SMV.

use ctl_check::components::Network;
use ctl_check::{Engine, Formula, Options, Refusal, Report, Source, smv};

use crate::{budget, read, read_back, source};

/// A formula is printed as itself.
pub fn ctl(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let text = read(&source, |_| Formula::read(&source))?.to_string();
    assert_eq!(read_back(&text, |text, _| Formula::read(text))?.to_string(), text);
    Some(())
}

/// Both engines give the same verdicts.
pub fn components(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let network = read(&source, |budget| Network::read(&source, &[], budget))?;
    engines_agree(|options| network.check(options, &budget()))
}

/// The same, for the text after the `des` that begins an Aldebaran file.
pub fn aldebaran(bytes: &[u8]) -> Option<()> {
    let bytes = [b"des", bytes.strip_prefix(b"des").unwrap_or(bytes)].concat();
    let (source, formula) = (source(&bytes)?, Source::new("formula", "AG EF state.0"));
    read(&source, |budget| Network::read(&source, &[], budget))?;
    let network = Network::read(&source, &[formula], &budget()).ok()?;
    engines_agree(|options| network.check(options, &budget()))
}

/// Both engines give the same verdicts.
pub fn smv(bytes: &[u8]) -> Option<()> {
    let source = source(bytes)?;
    let model = read(&source, |budget| smv::Model::read(&source, &[], budget))?;
    engines_agree(|options| model.check(options, &budget()))
}

fn engines_agree(check: impl Fn(Options) -> Result<Report, Refusal>) -> Option<()> {
    let verdicts = |engine| match check(Options { engine, ..Options::default() }) {
        Err(Refusal::Stop(_)) => None,
        // With nothing to check, the symbolic engine does not look at the model.
        Ok(report) if report.properties.is_empty() => None,
        Err(_) => Some(None),
        Ok(report) => Some(Some(Vec::from_iter(report.properties.iter().map(|one| one.verdict)))),
    };
    assert_eq!(verdicts(Engine::Explicit)?, verdicts(Engine::Symbolic)?);
    Some(())
}
