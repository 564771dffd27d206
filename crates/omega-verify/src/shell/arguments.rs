//! Words to paste into a command line.

use std::borrow::Cow;

/// The names as arguments in a shell, with `--` first if one looks like an option.
pub fn as_arguments(names: &[impl AsRef<str>]) -> String {
    fn argument(name: &str) -> Cow<'_, str> {
        let is_plain =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
        if is_plain { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")).into() }
    }
    let names = || names.iter().map(AsRef::as_ref);
    let end_of_options = names().any(|name| name.starts_with('-')).then_some("--".into());
    end_of_options.into_iter().chain(names().map(argument)).collect::<Vec<_>>().join(" ")
}
