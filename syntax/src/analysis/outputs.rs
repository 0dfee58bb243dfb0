//! Proves that code overwrites an output, whatever it held.

/// The words that skip the statements after them.
pub(super) const JUMPS: [&str; 4] = ["return", "goto", "break", "continue"];

/// Whether every path through `statements` does `name = …;` before any other use of `name`.
pub(super) fn is_overwritten(statements: &[&str], name: &str) -> bool {
    let mut walk = Walk { name, rest: statements, is_assigned: false };
    !statements.contains(&"#") && walk.block(&JUMPS).is_some() && walk.is_assigned
}

/// Each step takes the `exits` that would leave the code from there, and gives `None` where the old
/// value may be read or kept.
struct Walk<'a> {
    name: &'a str,
    rest: &'a [&'a str],
    is_assigned: bool,
}

impl<'a> Walk<'a> {
    fn block(&mut self, exits: &[&str]) -> Option<()> {
        while !matches!(self.rest, [] | ["}", ..]) {
            self.statement(exits)?;
        }
        Some(())
    }

    fn statement(&mut self, exits: &[&str]) -> Option<()> {
        let before = self.is_assigned;
        if self.eat("{") {
            self.block(exits)?;
            self.eat("}").then_some(())?;
        } else if self.eat("if") {
            self.head(exits)?;
            self.statement(exits)?;
            let by_first_arm = std::mem::replace(&mut self.is_assigned, before);
            if self.eat("else") {
                self.statement(exits)?;
            }
            self.is_assigned &= by_first_arm;
        } else if self.eat("for") || self.eat("while") {
            self.head(exits)?;
            self.statement(&["return", "goto"])?;
            self.is_assigned = before;
        } else {
            // All of a `do` or a `switch` is taken for one plain statement, with what follows it.
            let mut value = self.take_until(";");
            let mut assigns = false;
            while let [target, "=", next, ..] = value
                && *next != "="
            {
                assigns |= *target == self.name;
                value = &value[2..];
            }
            self.check(value, exits)?;
            self.is_assigned |= assigns;
        }
        Some(())
    }

    /// The parentheses after `if`, `for` or `while`.
    fn head(&mut self, exits: &[&str]) -> Option<()> {
        self.eat("constexpr");
        self.eat("(").then_some(())?;
        let head = self.take_until(")");
        self.check(head, exits)
    }

    fn check(&self, tokens: &[&str], exits: &[&str]) -> Option<()> {
        let is_use = |(at, token): (usize, &&str)| {
            exits.contains(token)
                || *token == self.name && !matches!(tokens[..at], [.., "." | "->"])
        };
        (self.is_assigned || !tokens.iter().enumerate().any(is_use)).then_some(())
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.rest.first() == Some(&token);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// The tokens before the next `end` outside brackets, or before the end of this block.
    fn take_until(&mut self, end: &str) -> &'a [&'a str] {
        let mut depth = 0;
        let length = self.rest.iter().position(|&token| {
            let is_end = depth == 0 && (token == end || token == "}");
            depth += i32::from(matches!(token, "(" | "[" | "{"));
            depth -= i32::from(matches!(token, ")" | "]" | "}"));
            is_end
        });
        let taken;
        (taken, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.eat(end);
        taken
    }
}
