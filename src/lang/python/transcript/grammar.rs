//! The ids that tree-sitter's grammar gives to the kinds and the fields of a transcript.

use tree_sitter::Language;

pub const NO_FIELD: u16 = 0;

/// A name that is a keyword of Rust has an underscore behind it.
macro_rules! table {
    ($table:ident: $($name:ident)+) => {
        pub struct $table { $(pub $name: u16),+ }

        impl $table {
            fn by(id_of: impl Fn(&str) -> u16) -> Self {
                Self { $($name: id_of(stringify!($name).trim_end_matches('_'))),+ }
            }
        }
    };
}

table! { Kinds:
    bar
    aliased_import argument_list as_pattern as_pattern_target assert_statement assignment attribute
    augmented_assignment await_ binary_operator block boolean_operator call case_clause
    case_pattern class_definition class_pattern comparison_operator conditional_expression
    constrained_type decorated_definition decorator default_parameter delete_statement dictionary
    dictionary_comprehension dictionary_splat dictionary_splat_pattern dotted_name elif_clause
    ellipsis except_clause expression_statement for_in_clause for_statement function_definition
    future_import_statement generator_expression generic_type identifier if_clause if_statement
    import_from_statement import_statement integer keyword_argument lambda lambda_parameters list
    list_comprehension list_splat list_splat_pattern match_statement module named_expression none
    not_operator parameters parenthesized_expression pass_statement raise_statement relative_import
    return_statement set set_comprehension slice splat_pattern string subscript true_ try_statement
    tuple type_ type_alias_statement type_parameter typed_default_parameter typed_parameter
    unary_operator while_statement wildcard_import with_statement yield_
}

table! { Fields:
    alias alternative arguments attribute body condition function left module_name name object
    parameters return_type right subscript superclasses type_ type_parameters value
}

pub fn ids(language: &Language) -> (Kinds, Fields) {
    let kinds = Kinds::by(|name| match name {
        "bar" => language.id_for_node_kind("|", false),
        _ => language.id_for_node_kind(name, true),
    });
    (kinds, Fields::by(|name| language.field_id_for_name(name).map_or(NO_FIELD, u16::from)))
}
