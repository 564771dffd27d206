//! Texts that are read a line at a time.

/// The lines that are not blank, without the space around them.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|line| !line.is_empty())
}

/// Where `part`, which is a slice of `text`, begins in it.
#[inline]
pub fn offset(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
