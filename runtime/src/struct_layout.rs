//! Compares, at compile time, a Rust struct with the C++ struct of its name.

use crate::element::{Element, Field};

/// What a C++ compiler made of a struct.
#[derive(Clone, Copy, Debug)]
pub struct StructLayout {
    /// Its name.
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
    /// Its alignment.
    pub align: usize,
    /// Its public data members.
    pub members: &'static [Field],
}

impl StructLayout {
    /// The first difference from `T`. A field answers to the member of its name, or else to any.
    pub const fn difference<T: Element>(&self) -> Option<Message> {
        let subject = Message::EMPTY.text("`").text(self.name);
        if size_of::<T>() != self.bytes {
            return Some(subject.text("` has size ").contrast(size_of::<T>(), self.bytes));
        }
        if align_of::<T>() != self.align {
            return Some(subject.text("` has alignment ").contrast(align_of::<T>(), self.align));
        }
        let mut fields = T::FIELDS;
        while let [field, rest @ ..] = fields {
            let subject = subject.text(".").text(field.name);
            match self.counterpart(field) {
                None => {
                    let subject = subject.text("` has offset ").number(field.offset);
                    return Some(subject.text(" in Rust, where C++ has no public member"));
                }
                Some(member) if member.offset != field.offset => {
                    return Some(
                        subject.text("` has offset ").contrast(field.offset, member.offset),
                    );
                }
                Some(member) if member.bytes != field.bytes => {
                    return Some(subject.text("` has size ").contrast(field.bytes, member.bytes));
                }
                Some(_) => fields = rest,
            }
        }
        None
    }

    const fn counterpart(&self, field: &Field) -> Option<&Field> {
        let (mut members, mut by_offset) = (self.members, None);
        while let [member, rest @ ..] = members {
            if equal(member.name.as_bytes(), field.name.as_bytes()) {
                return Some(member);
            }
            if member.offset == field.offset && (by_offset.is_none() || member.bytes == field.bytes)
            {
                by_offset = Some(member);
            }
            members = rest;
        }
        by_offset
    }
}

const fn equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([a, rest_a @ ..], [b, rest_b @ ..]) => *a == *b && equal(rest_a, rest_b),
        _ => a.is_empty() && b.is_empty(),
    }
}

/// Text that is put together in a constant, where `format!` is not available.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    bytes: [u8; 256],
    len: usize,
}

impl Message {
    const EMPTY: Self = Self { bytes: [0; 256], len: 0 };

    /// The text.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "a struct's layout differs between Rust and C++",
        }
    }

    const fn byte(mut self, byte: u8) -> Self {
        if self.len < self.bytes.len() {
            self.bytes[self.len] = byte;
            self.len += 1;
        }
        self
    }

    const fn text(mut self, text: &str) -> Self {
        let mut bytes = text.as_bytes();
        while let [first, rest @ ..] = bytes {
            (self, bytes) = (self.byte(*first), rest);
        }
        self
    }

    const fn number(self, number: usize) -> Self {
        let head = if number < 10 { self } else { self.number(number / 10) };
        head.byte(b'0' + (number % 10) as u8)
    }

    const fn contrast(self, rust: usize, cpp: usize) -> Self {
        self.number(rust).text(" in Rust, but ").number(cpp).text(" in C++")
    }
}
