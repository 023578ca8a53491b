//! The named reason behind every decision of every hook. `evals/verdicts.json` pins each one.

use serde::{Deserialize, Serialize};

/// What the agent comes to see of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Nothing.
    Pass,
    /// An answer in place of the call.
    Deny,
    /// Added context.
    Add,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Deny => "deny",
            Self::Add => "add",
        }
    }
}

macro_rules! rules {
    ($($effect:ident { $($rule:ident = $name:literal,)+ })+) => {
        /// Each rule is explained in `docs/verdicts.md`, and a test keeps that list whole.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Rule {
            $($(#[serde(rename = $name)] $rule,)+)+
        }

        impl Rule {
            pub const ALL: &[Self] = &[$($(Self::$rule,)+)+];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$rule => $name,)+)+
                }
            }

            pub fn effect(self) -> Effect {
                match self {
                    $($(Self::$rule)|+ => Effect::$effect,)+
                }
            }
        }
    };
}

rules! {
    Deny {
        LargeRead = "large-read",
        ChainedRead = "chained-read",
        SymbolRead = "symbol-read",
        IdentifierSearch = "identifier-search",
        DefinitionSearch = "definition-search",
        FragmentSearch = "fragment-search",
    }
    Add {
        Summary = "summary",
        IndexBuilding = "index-building",
        EnclosingSymbols = "enclosing-symbols",
        BrokenUses = "broken-uses",
        NewViolation = "new-violation",
        NamedInPrompt = "named-in-prompt",
    }
    Pass {
        BadInput = "bad-input",
        AnsweredElsewhere = "answered-elsewhere",
        ModeOff = "mode-off",
        ModeAdvise = "mode-advise",
        NoIndex = "no-index",
        DenyRulesChanged = "deny-rules-changed",
        NoAnswer = "no-answer",
        NoState = "no-state",
        OtherTool = "other-tool",
        OtherProgram = "other-program",
        ShellSyntax = "shell-syntax",
        SeveralCommands = "several-commands",
        Piped = "piped",
        UnknownArgument = "unknown-argument",
        OutsideRoot = "outside-root",
        NotIndexed = "not-indexed",
        Stale = "stale",
        PartlyParsed = "partly-parsed",
        SmallFile = "small-file",
        PoorOutline = "poor-outline",
        RangedRead = "ranged-read",
        LongSymbol = "long-symbol",
        TextSearch = "text-search",
        UnknownName = "unknown-name",
        NarrowSearch = "narrow-search",
        WantsContext = "wants-context",
        NoSourceCovered = "no-source-covered",
        NoHits = "no-hits",
        TooManyHits = "too-many-hits",
        RawIsShorter = "raw-is-shorter",
        IncompleteChain = "incomplete-chain",
        Repeated = "repeated",
        AlreadyOutlined = "already-outlined",
        OverriddenTwice = "overridden-twice",
        NoSource = "no-source",
        NothingToAdd = "nothing-to-add",
        AlreadyTold = "already-told",
        SameSignatures = "same-signatures",
        NoOtherUses = "no-other-uses",
        NoNewViolation = "no-new-violation",
        NothingNamed = "nothing-named",
    }
}

impl Rule {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

/// What a hook says, and the rule by which it does.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookOutput {
    pub rule: Rule,
    pub text: String,
    /// Of a denial: about how many bytes the call would have given.
    pub displaced: u64,
}

impl HookOutput {
    pub fn new(rule: Rule, text: String) -> Self {
        Self { rule, text, displaced: 0 }
    }
}

/// The error is the rule by which a hook keeps silent, so that `?` lets a call through.
pub type Decision = Result<HookOutput, Rule>;

/// Keeps silent by `rule` unless the condition holds.
pub fn require(condition: bool, rule: Rule) -> Result<(), Rule> {
    if condition { Ok(()) } else { Err(rule) }
}
