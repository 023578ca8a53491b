//! What a family's built-in types convert to, as far as choosing an overload needs it.
//!
//! Types go by their last name, and every list is separated by spaces.

use crate::base::text::is_listed;

/// The costs of passing a value as a type. Zero is an exact match, and the conversions that a table
/// lists come next.
pub mod cost {
    /// The argument's type is unknown, so every candidate pays the same.
    pub const UNKNOWN: u32 = 20;
    /// One of the types is a library's, whose bases are not known.
    pub const PLAUSIBLE: u32 = 30;
    /// To the type that every value has.
    pub const TOP: u32 = 40;
    pub const USER_DEFINED: u32 = 50;
    /// A conversion that the repository could have defined out of the linker's sight.
    pub const ASSUMED: u32 = 70;
    /// Candidates that need no boxing are tried first, whatever else they need.
    pub const BOXING: u32 = 1000;
}

/// The type of a string literal, which each table lists among the spellings of one of its types.
pub const TEXT_LITERAL: &str = "<text>";

pub struct Conversions {
    /// A type, and its other spellings.
    pub synonyms: &'static [(&'static str, &'static str)],
    /// A type, and all the listed types that it converts to, the best first.
    pub widenings: &'static [(&'static str, &'static str)],
    /// The types that hold no reference, so that `null` is none of them.
    pub scalars: &'static str,
    /// The types besides the scalars that no other type derives from.
    pub finals: &'static str,
    /// The type that every value converts to.
    pub top: Option<&'static str>,
    /// The cost of passing a value as a type parameter.
    pub generic: u32,
    /// A class may define conversions to and from itself.
    pub has_user_conversions: bool,
    /// To box or unbox a scalar is worse than any other conversion.
    pub boxes_last: bool,
    /// Overloads may differ in nothing but type arguments.
    pub reifies_generics: bool,
}

impl Conversions {
    pub const NONE: Self = Self {
        synonyms: &[],
        widenings: &[],
        scalars: "",
        finals: "",
        top: None,
        generic: 1,
        has_user_conversions: false,
        boxes_last: false,
        reifies_generics: true,
    };

    pub fn canonical<'n>(&self, name: &'n str) -> &'n str {
        let row = self.synonyms.iter().find(|(_, spellings)| is_listed(spellings, name));
        row.map_or(name, |row| row.0)
    }

    pub fn is_top(&self, name: &str) -> bool {
        self.top.is_some_and(|top| top == self.canonical(name))
    }

    pub fn is_scalar(&self, name: &str) -> bool {
        is_listed(self.scalars, self.canonical(name))
    }

    pub fn is_known(&self, name: &str) -> bool {
        self.is_final(name) || self.targets_of(self.canonical(name)).is_some()
    }

    /// `None` when there is no conversion.
    pub fn cost(&self, from: &str, to: &str) -> Option<u32> {
        let from = self.canonical(from);
        let to = self.canonical(to);
        let targets = self.targets_of(from);
        match targets.and_then(|targets| targets.split(' ').position(|it| it == to)) {
            _ if from == to => Some(0),
            Some(place) => Some(2 + place as u32 + self.boxing(from, to)),
            None if self.is_top(from) || targets.is_some() && self.is_known(to) => None,
            None if self.is_final(to) => self.has_user_conversions.then_some(cost::ASSUMED),
            // The table lists what a final type converts to, so another is only a faint hope.
            None if self.is_final(from) => Some(cost::ASSUMED),
            None => Some(cost::PLAUSIBLE),
        }
    }

    pub fn boxing(&self, from: &str, to: &str) -> u32 {
        if self.boxes_last && self.is_scalar(from) != self.is_scalar(to) { cost::BOXING } else { 0 }
    }

    fn is_final(&self, name: &str) -> bool {
        self.is_scalar(name) || is_listed(self.finals, self.canonical(name))
    }

    fn targets_of(&self, name: &str) -> Option<&'static str> {
        self.widenings.iter().find(|row| row.0 == name).map(|row| row.1)
    }
}
