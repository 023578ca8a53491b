//! What a newcomer needs first: the stack, the commands and where things are. Nothing is invented:
//! each fact stands in a manifest or in the tree.

mod commands;
mod places;
mod stack;
mod workflows;

use super::Signs;
use crate::base::model::Topic;

/// `paths` are those of the source files, each with whether it is a test.
pub fn brief(signs: &Signs, paths: &[(&str, bool)]) -> Vec<(Topic, String)> {
    let topics = [
        (Topic::Stack, stack::stack(signs)),
        (Topic::UnreadRouter, stack::unread_routers(signs)),
        (Topic::Command, commands::commands(signs, paths)),
        (Topic::Place, places::places(signs, paths)),
    ];
    topics
        .into_iter()
        .flat_map(|(topic, facts)| facts.into_iter().map(move |it| (topic, it)))
        .collect()
}
