//! The plain types that every layer shares.

use std::fmt;
use std::fs::Metadata;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// An enum with a stored number and a printed name for each variant.
macro_rules! named_enum {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// The inverse of `as u32`. A damaged number gives the first variant, never a crash.
            pub fn from_stored(number: u32) -> Self {
                Self::ALL.get(number as usize).copied().unwrap_or(Self::ALL[0])
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(self.name())
            }
        }
    };
}

named_enum! {
    FileKind {
        Source = "source",
        Test = "test",
        /// Code that configures a tool, such as `vite.config.ts`.
        Config = "config",
        /// Examples, benchmarks, fixtures, vendored and generated code.
        Other = "other",
    }
}

named_enum! {
    SymbolKind {
        Function = "function",
        Method = "method",
        Constructor = "constructor",
        Class = "class",
        Struct = "struct",
        Interface = "interface",
        Trait = "trait",
        Enum = "enum",
        Variant = "variant",
        Type = "type",
        Namespace = "namespace",
        Constant = "constant",
        Variable = "variable",
        Property = "property",
        Macro = "macro",
        Table = "table",
        Column = "column",
        Template = "template",
    }
}

impl SymbolKind {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Constructor | Self::Macro)
    }

    pub fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Interface | Self::Trait | Self::Enum | Self::Type
        )
    }
}

named_enum! {
    EdgeKind {
        /// A call, a `new` or a JSX element.
        Call = "call",
        /// A read of a value, which includes a function passed as one.
        Reference = "reference",
        Write = "write",
        /// A name in an import or a re-export.
        Import = "import",
        UsesType = "uses-type",
        Extends = "extends",
        Implements = "implements",
        /// From a member to the member of a base class or interface that it overrides or
        /// implements.
        Overrides = "overrides",
        /// From a class to the type of a constructor parameter that it keeps.
        Injects = "injects",
    }
}

named_enum! {
    /// How the linker settled one use of a name.
    Resolution {
        /// The target could not be worked out, so any symbol of that name might be meant.
        Unknown = "unknown",
        /// Found through scopes and imports alone.
        Exact = "exact",
        /// Found through the type of a receiver.
        Inferred = "inferred",
        /// Provably no symbol of the index: a local, a member of a built-in type, or a name from a
        /// declared dependency.
        Outside = "outside",
        /// Only a framework's convention gives it. Readers see it as inferred.
        Conventional = "convention",
        /// A request that the target handles. Readers see it as inferred.
        Requested = "request",
    }
}

named_enum! {
    /// Why the target of a use is unknown.
    Doubt {
        Receiver = "receiver",
        Ambiguous = "ambiguous",
        Limit = "limit",
        Import = "import",
        /// The file is a plain script or a mixin, which sees the names of whatever runs with it.
        Global = "global",
        Package = "package",
        Library = "library",
        Undeclared = "undeclared",
        /// The same in a type, whose members need no receiver.
        Inherited = "inherited",
        Key = "key",
        /// The language is in the light tier.
        Outlined = "outlined",
    }
}

impl Doubt {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Receiver => "unknown receiver",
            Self::Ambiguous => "several declarations fit",
            Self::Limit => "a limit was reached",
            Self::Import => "unresolved import",
            Self::Package => "imported from an undeclared package",
            Self::Library => "receiver came out of a library",
            Self::Global | Self::Undeclared | Self::Inherited => "not declared in scope",
            Self::Key => "key of an unknown type",
            Self::Outlined => "matched by name",
        }
    }

    /// Whether the use is as a rule a library's, so that a namesake is too weak a hint for a guess.
    pub fn is_faint(self) -> bool {
        matches!(
            self,
            Self::Package | Self::Library | Self::Undeclared | Self::Inherited | Self::Key
        )
    }
}

/// What a snapshot keeps of a name that it only needs to recognise.
pub fn name_hash(name: &str) -> u32 {
    // This is FNV-1a, which is the same on every platform.
    name.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

named_enum! {
    EntryRole {
        /// What other packages import.
        Library = "library",
        /// A program: a manifest's `bin`, or a file with a `main`.
        Program = "program",
        /// A file that a manifest's scripts run.
        Script = "script",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SymbolFlags(u16);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportFlags(u8);

bitflags::bitflags! {
    impl SymbolFlags: u16 {
        /// Visible outside its file or package. A member is exported when it is public and its
        /// owner is exported.
        const EXPORTED = 1;
        const STATIC = 1 << 1;
        const PRIVATE = 1 << 2;
        /// Declared without a body: an abstract method, an interface member, a prototype.
        const ABSTRACT = 1 << 3;
        /// Declared inside a function body.
        const LOCAL = 1 << 4;
        /// May be called by a library or the language itself: marked as overriding, or a member of
        /// a type with a base outside the index, or of an object handed to one.
        const CALLED_FROM_OUTSIDE = 1 << 5;
        /// A test, by its language's convention, wherever it stands.
        const TEST = 1 << 6;
    }

    impl ImportFlags: u8 {
        /// Gone at run time: written `import type`, or only ever used as a type.
        const TYPE_ONLY = 1;
        /// Loaded later, by `import()` or from inside a function.
        const LAZY = 1 << 1;
        const REEXPORT = 1 << 2;
        /// Not written down: the file uses a name of the other, as files of one Go or Java package
        /// do.
        const IMPLICIT = 1 << 3;
        /// The module is handed on as one value, so that any of its exports may be read.
        const WHOLE = 1 << 4;
    }
}

/// A range of lines, counted from 1, with both ends included.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Lines {
    pub start: u32,
    pub end: u32,
}

impl Lines {
    pub fn contains(self, line: u32) -> bool {
        (self.start..=self.end).contains(&line)
    }

    pub fn count(self) -> u32 {
        self.end.saturating_sub(self.start).saturating_add(1)
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.start == self.end {
            write!(out, "{}", self.start)
        } else {
            write!(out, "{}-{}", self.start, self.end)
        }
    }
}

/// What the file system says of a file. While it stays the same, so does the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds since 1970, as is `changed`.
    pub modified: u64,
    pub changed: u64,
    pub inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let whole_seconds = (metadata.ctime() as u64).wrapping_mul(1_000_000_000);
            (whole_seconds.wrapping_add(metadata.ctime_nsec() as u64), metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, metadata.created().map_or(0, nanoseconds));
        Self { size: metadata.len(), modified, changed, inode }
    }

    /// Whether a second write after `moment` could have left this very stamp, because the clock had
    /// not yet ticked.
    pub fn is_racy_at(self, moment: u64) -> bool {
        let counts_whole_seconds = self.changed.is_multiple_of(1_000_000_000);
        let tick = if counts_whole_seconds { 2_000_000_000 } else { 20_000_000 };
        // A sweep takes a while, but a time far ahead of it is a wrong clock and would stay racy
        // for good.
        (moment.saturating_sub(tick)..moment.saturating_add(60_000_000_000)).contains(&self.changed)
    }
}

pub fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// The first half of a BLAKE3 hash.
pub type ContentHash = [u8; 16];

pub fn content_hash(bytes: &[u8]) -> ContentHash {
    let mut hash = ContentHash::default();
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut hash);
    hash
}

named_enum! {
    /// What a fact of the brief is about.
    Topic {
        Stack = "stack",
        Command = "command",
        Place = "place",
        /// A web framework whose routes are not read.
        UnreadRouter = "unread-router",
    }
}

named_enum! {
    /// What a line consumes.
    LeadKind {
        Url = "url",
        RouteName = "route-name",
        Procedure = "procedure",
        Table = "table",
        Template = "template",
        /// A function that a template calls.
        Helper = "helper",
        /// A member that a template uses.
        Member = "member",
    }
}
