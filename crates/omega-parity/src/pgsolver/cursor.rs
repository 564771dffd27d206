//! Reading is most of the work on easy games, so this walks the bytes and makes no tokens.

use omega_core::syntax::excerpt;
use omega_core::{ReadError, Source};

use crate::Player;

/// The number at the start of eight bytes, with its length, if that is 1 to 7 digits.
///
/// All digits are taken at once: a loop would end where the processor does not expect it.
#[inline]
fn short_number(bytes: [u8; 8]) -> Option<(u32, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    let others = (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0);
    let length = others.trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    let digits = digits << (64 - 8 * length);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) as u32, length as usize))
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    pub source: &'s Source<'s>,
    bytes: &'s [u8],
    pub at: usize,
}

impl<'s> Cursor<'s> {
    pub fn new(source: &'s Source<'s>) -> Self {
        Self { source, bytes: source.text().as_bytes(), at: 0 }
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.bytes.get(self.at) {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                other => return other.copied(),
            }
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[cold]
    pub fn unexpected(&self, expected: &str) -> ReadError {
        let text = self.source.text();
        let Some(word) = text[self.at..].split_ascii_whitespace().next() else {
            let end = text.trim_end().len();
            return self.source.error(end..end, format!("expected {expected}, but the text ends"));
        };
        let cause = format!("expected {expected}, found `{}`", excerpt(word));
        self.source.error(self.at..self.at + word.len(), cause)
    }

    #[inline(always)]
    pub fn number(&mut self, what: &str) -> Result<u32, ReadError> {
        self.peek();
        let short = self.bytes[self.at..].first_chunk().and_then(|&bytes| short_number(bytes));
        let Some((value, length)) = short else { return self.any_number(what) };
        self.at += length;
        Ok(value)
    }

    fn any_number(&mut self, what: &str) -> Result<u32, ReadError> {
        let (mut end, mut value) = (self.at, 0);
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(end) {
            value = value * 10 + u64::from(digit - b'0');
            if value >= u32::MAX.into() {
                return Err(self.unexpected(&format!("{what} below {}", u32::MAX)));
            }
            end += 1;
        }
        if end == self.at {
            return Err(self.unexpected(what));
        }
        self.at = end;
        Ok(value as u32)
    }

    #[inline]
    pub fn player(&mut self) -> Result<Player, ReadError> {
        self.peek();
        let at = self.at;
        match self.number("a player")? {
            number @ (0 | 1) => Ok(Player::of(number)),
            _ => Err(self.source.error(at..self.at, "a player is 0 or 1")),
        }
    }

    #[inline]
    pub fn end(&mut self) -> Result<(), ReadError> {
        if self.eat(b';') { Ok(()) } else { Err(self.unexpected("`;`")) }
    }

    /// Reads `keyword N;` if it stands here, and gives the number and the place.
    pub fn header(&mut self, keyword: &str) -> Result<Option<(u32, usize)>, ReadError> {
        self.peek();
        let at = self.at;
        if !self.bytes[at..].starts_with(keyword.as_bytes()) {
            return Ok(None);
        }
        self.at += keyword.len();
        let number = self.number("a number")?;
        self.end().map(|()| Some((number, at)))
    }

    pub fn skip_label(&mut self) -> Result<(), ReadError> {
        if self.eat(b'"') {
            let unclosed = || self.source.error(self.at - 1..self.at, "this label never ends");
            self.at += self.source.text()[self.at..].find('"').ok_or_else(unclosed)? + 1;
        }
        Ok(())
    }
}
