//! Every number that search ranks and chooses by.
//!
//! They were tuned together, on the question sets and on commits; `docs/explore.md` says how to
//! measure a change.

// What a term counts for in each part of a symbol. In prose and code it counts each time.
pub const IN_NAME: f32 = 4.5;
pub const IN_SUMMARY: f32 = 0.8;
pub const IN_OWNER: f32 = 0.8;
pub const IN_FILE_NAME: f32 = 0.8;
pub const IN_FOLDER: f32 = 0.3;
pub const IN_PROSE: f32 = 0.6;
pub const IN_CODE: f32 = 0.4;

// BM25's saturation and length penalty.
pub const BM25_K1: f32 = 1.5;
pub const BM25_B: f32 = 0.6;

// The bonus for a name that holds nothing but words of the question.
pub const WHOLE_NAME: f32 = 0.3;

// What the words in the rest of its file count for.
pub const REST_OF_FILE: f32 = 0.3;

// What a word of the question counts for when it is written as code, or is only a way of asking.
pub const CODE_WORD: f32 = 1.2;
pub const ASKING_WORD: f32 = 0.25;

// How fast words count for less along a text, and what a repetition adds.
pub const LATER_WORD: f32 = 0.02;
pub const REPEATED_WORD: f32 = 0.3;

// What two words in a row count for, beside each alone.
pub const PHRASE: f32 = 0.3;

// How surely another form of a word, and a word of the thesaurus, stand for it.
pub const RELATIVE: f32 = 0.7;
pub const SYNONYM: f32 = 0.65;

// How likely each kind of symbol is to be meant, where a function has 1.
pub const LOCAL: f32 = 0.7;
pub const DECLARATION: f32 = 0.65;
pub const CLASS: f32 = 0.9;
pub const LONG_VALUE: f32 = 0.9;
pub const VALUE: f32 = 0.6;

// The same for each kind of file, where source has 1.
pub const WANTED_TEST: f32 = 0.8;
pub const TEST: f32 = 0.35;
pub const CONFIG: f32 = 0.7;
pub const SIDE_CODE: f32 = 0.5;

// What a symbol gains by the logarithm of its uses, and of its lines.
pub const CENTRALITY: f32 = 0.03;
pub const SUBSTANCE: f32 = 0.05;

// The most that a file gains by changing often, by commit messages like the question, and by
// changing with the best files.
pub const CHURN: f32 = 0.3;
pub const RESEMBLANCE: f32 = 0.3;
pub const COMPANION: f32 = 0.3;

// In commits: the age at which one counts for half.
pub const CHURN_HALF_LIFE: f32 = 100.0;

// Makes one message that is very like the question outweigh many that are a little like it.
pub const RESEMBLANCE_POWER: f32 = 3.0;

// What history counts for when the text is a question, where a task has 1.
pub const HISTORY_IN_QUESTION: f32 = 0.3;

// The factors for a file that the text names, and for one in the area that its title names.
pub const NAMED_FILE: f32 = 1.6;
pub const SCOPE: f32 = 1.3;

// The most that a file loses when the best matches are in another family of languages.
pub const OTHER_SIDE: f32 = 0.25;

// Scores are raised to this power, so that a crowd of fair matches does not outweigh a good one.
pub const CONTRAST: f32 = 3.0;

// The first weight of a symbol that a question spells out, and what one gains in a task. The best
// other match has 1.
pub const NAMED: f32 = 2.0;
pub const NAMED_IN_TASK: f32 = 0.5;

// What only shares some words with a name hardly matters to `Who calls X?`.
pub const BESIDE_USERS: f32 = 0.05;

// The shares of its weight that a symbol hands on.
pub const TO_CALLEES: f32 = 0.5;
pub const TO_CALLERS: f32 = 0.3;
pub const TO_CALLERS_IF_ASKED: f32 = 3.0;
pub const TO_MEMBERS: f32 = 0.5;

// What a neighbour draws without a word of the question, and the power by which many callers repel.
pub const WORDLESS_APPEAL: f32 = 0.15;
pub const UTILITY: f32 = 0.3;

// What the weight from neighbours counts for, and the power at which it levels off.
pub const GAIN: f32 = 0.7;
pub const GAIN_IN_TASK: f32 = 0.4;
pub const GAIN_POWER: f32 = 0.7;

// What a symbol keeps for each better one in its file, and for each that holds the same words.
pub const SAME_FILE: f32 = 0.95;
pub const SAME_WORDS: f32 = 0.85;

// Of a step's worth on a path, what comes from its own words. The rest is its weight.
pub const PATH_MATCH_SHARE: f32 = 0.4;

// What each step costs, so that it has to earn its place, and what a path gains by each word that
// it covers.
pub const PATH_TOLL: f32 = 0.2;
pub const PATH_COVER: f32 = 0.1;

// What a step on the path gains when source is chosen, in a flow and for a question about a place.
pub const ON_PATH: f32 = 0.4;
pub const ON_PATH_IN_PLACE: f32 = 0.15;

// As shares of the best weight: below these a symbol is not named, and its source is not shown.
pub const LEAST_LISTED: f32 = 0.03;
pub const LEAST_SHOWN_IN_FLOW: f32 = 0.18;
pub const LEAST_SHOWN_IN_PLACE: f32 = 0.3;
pub const LEAST_SHOWN_IN_TASK: f32 = 0.1;
pub const LEAST_SHOWN_OF_USERS: f32 = 0.08;

// Source is chosen by weight over size to this power.
pub const SIZE_PENALTY: f32 = 0.3;

// Of the room: what a folded function gets at least, and what the best one gets besides.
pub const LEAST_FOLD: f32 = 0.085;
pub const FOLD_BY_WEIGHT: f32 = 0.05;

// In a folded function, the interest of a line that calls a relevant symbol. A line with every word
// of the question has 1.
pub const RELEVANT_CALL: f32 = 0.2;

// In a folded function, the share of its interest that a line of comment keeps.
pub const COMMENT_INTEREST: f32 = 0.3;

// What a path gains by starting at a symbol that the question names.
pub const PATH_FROM_NAMED: f32 = 0.6;

// Of the room, the most that source takes for a place and for a flow, and that constants and types
// take.
pub const PLACE_ROOM: f32 = 0.65;
pub const FLOW_ROOM: f32 = 0.85;
pub const SUPPORT_ROOM: f32 = 0.04;

// In bytes, for the symbols whose source is not shown.
pub const LIST_ROOM: usize = 1500;
