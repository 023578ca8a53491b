//! Spring: who serves the mappings that the Java reader finds.

use super::Framework;
use super::application::Application;
use crate::base::model::SymbolKind;
use crate::graph::edges;
use crate::snapshot::Symbol;

pub const FRAMEWORK: Framework =
    Framework { signs: "org.springframework org.springframework.boot", read };

fn read(app: &mut Application<'_>) {
    let is_client = |class: Symbol<'_>| class.decorators().any(|it| it.ends_with("FeignClient"));
    app.routes.retain(|route| !route.handler.and_then(Symbol::owner).is_some_and(is_client));
    for route in &mut app.routes {
        let declared = route.handler.filter(|it| {
            it.file().language().family == "java"
                && it.owner().is_some_and(|it| it.kind() == SymbolKind::Interface)
        });
        if let Some([only]) = declared.map(edges::overriders).as_deref() {
            route.handler = Some(*only);
        }
    }
}
