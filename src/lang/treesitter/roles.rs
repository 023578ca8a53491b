//! The capture names that a query file may use. `docs/adding-a-language.md` explains each.

use crate::base::model::SymbolKind;

macro_rules! captures {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)+ } $($other:tt)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)+ $($other)* }

        impl $name {
            fn listed(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    };
}

captures! {
    /// What a node is: the capture on a whole pattern.
    Role {
        Extension = "extension",
        Declarator = "declarator",
        Parameter = "parameter",
        Rest = "rest",
        TypeParameter = "type_parameter",
        Bound = "bound",
        Mixin = "mixin",
        Decorator = "decorator",
        Wrapper = "wrapper",
        Block = "block",
        Return = "return",
        Assign = "assign",
        Update = "update",
        Bind = "bind",
        Each = "each",
        Identifier = "identifier",
        Member = "member",
        Field = "field",
        Global = "global",
        Generic = "generic",
        Path = "path",
        Call = "call",
        New = "new",
        Lambda = "lambda",
        This = "this",
        ThisType = "this_type",
        Super = "super",
        Same = "same",
        Cast = "cast",
        Await = "await",
        Unwrap = "unwrap",
        Index = "index",
        Either = "either",
        Both = "both",
        List = "list",
        Map = "map",
        Tuple = "tuple",
        Operation = "operation",
        Entry = "entry",
        Keyword = "keyword",
        Primitive = "primitive",
        Nothing = "nothing",
        Skip = "skip",
        Special = "special",
    }
    Declares(SymbolKind),
    /// No pattern fits, so only the children matter.
    Other,
}

captures! {
    /// What a node is to the node that a pattern matched.
    Part {
        Name = "name",
        Body = "body",
        Type = "type",
        Value = "value",
        Target = "target",
        Object = "object",
        Callee = "callee",
        Argument = "argument",
        TypeArgument = "type_argument",
        Parameter = "parameter",
        Generic = "generic",
        Base = "base",
        Implements = "implements",
        Receiver = "receiver",
        Declarator = "declarator",
        Also = "also",
        Text = "text",
    }
}

impl Role {
    pub fn named(name: &str) -> Option<Self> {
        let declared = name.strip_prefix("declare.").and_then(SymbolKind::from_name);
        declared.map(Self::Declares).or_else(|| Self::listed(name))
    }
}

impl Part {
    pub fn named(name: &str) -> Option<Self> {
        Self::listed(name)
    }
}
