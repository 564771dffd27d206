//! Names in double quotes, as HOA and the formulas have them.

/// `name` in double quotes, with a backslash before each `"` and `\`.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""))
}

/// The name within the double quotes of `token`. A backslash stands for the character after it.
///
/// ```
/// use omega_core::syntax::{quoted, unquoted};
///
/// assert_eq!(unquoted(&quoted(r#"say "\""#)), r#"say "\""#);
/// ```
pub fn unquoted(token: &str) -> String {
    let inner = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut name = inner.unwrap_or(token).to_owned();
    if name.contains('\\') {
        let mut escapes = false;
        name.retain(|character| {
            escapes = character == '\\' && !escapes;
            !escapes
        });
    }
    name
}
